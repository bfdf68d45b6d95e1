"""The types that one file gives away. An empty string is a type that it doesn't."""

from dataclasses import dataclass

from tree_sitter import Node

from irlsp.ir.frames import PRIMITIVES, simple_name
from irlsp.ir.layout import BOXED
from irlsp.sources.java.syntax import (
    TYPE_BODIES,
    Syntax,
    child_of_type,
    dimensions,
    enclosing,
    erased,
    modifier,
    name_of,
    parameter_type,
    parameters,
    part,
    parts,
    source,
)

PRIMITIVE_OF = {simple_name(box): primitive for box, primitive in BOXED.items()}
NUMBER = "<number>"
"""Some primitive."""

_FIXED = {
    "string_literal": "String",
    "character_literal": "char",
    "true": "boolean",
    "false": "boolean",
    "instanceof_expression": "boolean",
    "null_literal": "Object",
    "this": "Object",
    "class_literal": "Class",
    "lambda_expression": "Object",
    "method_reference": "Object",
    "array_initializer": "Object",
}
_TESTS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!")
_DECLARATIONS = (
    "variable_declarator",
    "formal_parameter",
    "catch_formal_parameter",
    "enhanced_for_statement",
    "lambda_expression",
    "resource",
    "instanceof_expression",
    "type_pattern",
    "record_pattern_component",
    "method_declaration",
)
_BLOCKS = ("block", "constructor_body", "switch_block", "for_statement", "program", *TYPE_BODIES)


@dataclass(frozen=True, slots=True)
class _Variable:
    visible: range
    """In bytes."""
    declaration: Node
    type: str
    static: bool = False


class Types:
    def __init__(self, syntax: Syntax) -> None:
        self._variables: dict[str, list[_Variable]] = {}
        self._methods: dict[str, list[Node]] = {}
        self._known: dict[Node, str] = {}
        for node in syntax.all(*_DECLARATIONS):
            self._declare(node)

    def of(self, node: Node) -> str:
        if node not in self._known:
            self._known[node] = ""  # `var x = x` must not loop.
            self._known[node] = _FIXED.get(node.type) or self._infer(node)
        return self._known[node]

    def declared(self, declarator: Node) -> str:
        return self._variable_type(self._variable(part(declarator, "name")))

    def callees(self, call: Node) -> list[Node]:
        """The methods of this file that a call without a receiver may mean."""
        if call.type != "method_invocation" or source(call.child_by_field_name("object")) not in ("", "this"):
            return []
        count = len(parts(call.child_by_field_name("arguments")))
        return [
            method
            for method in self._methods.get(name_of(call), [])
            if call.start_byte in range(*(method.parent or method).byte_range)
            and (len(parameters(method)) == count or is_varargs(method))
        ]

    def captures(self, function: Node) -> bool:
        """False where a lambda or method reference surely captures nothing, so that it is made only once."""
        pending = parts(function)[:1] if function.type == "method_reference" else [part(function, "body")]
        while pending:
            node = pending.pop()
            receiver = node.child_by_field_name("object")
            if node.type in ("this", "super") or (node.type == "method_invocation" and receiver is None):
                return True
            if node.type == "identifier" and not self._is_constant_or_inside(node, function):
                return True
            pending += [receiver, *parts(node.child_by_field_name("arguments"))] if receiver else parts(node)
        return False

    def _is_constant_or_inside(self, name: Node, function: Node) -> bool:
        variable = self._variable(name)
        if variable is None:
            return source(name)[:1].isupper()
        return variable.static or variable.declaration.start_byte >= function.start_byte

    def _declare(self, node: Node) -> None:
        parent = node.parent or node
        block = enclosing(node, *_BLOCKS) or node
        name, type_ = name_of(node), parameter_type(node)
        visible = range(node.start_byte, block.end_byte)
        match node.type:
            case "method_declaration":
                self._methods.setdefault(name, []).append(node)
                return
            case "lambda_expression":
                for each in parameters(node):
                    if each.type == "identifier":
                        self._add(source(each), _Variable(range(*node.byte_range), each, ""))
                return
            case "variable_declarator" if parent.type == "spread_parameter":
                type_, visible = parameter_type(parent), _owner_range(parent)
            case "variable_declarator":
                type_ = erased(parent.child_by_field_name("type")) + dimensions(node)
                if block.type in TYPE_BODIES:
                    visible = range(*block.byte_range)
            case "formal_parameter":
                visible = _owner_range(node)
            case "enhanced_for_statement":
                visible = range(*part(node, "body").byte_range)
            case "instanceof_expression":
                type_ = erased(node.child_by_field_name("right"))
            case "type_pattern" | "record_pattern_component":
                name, type_ = source(child_of_type(node, "identifier")), erased(next(iter(parts(node)), None))
        self._add(name, _Variable(visible, node, type_, static=bool(modifier(parent, "static"))))

    def _add(self, name: str, variable: _Variable) -> None:
        self._variables.setdefault(name, []).append(variable)

    def _variable(self, name: Node, field: bool = False) -> _Variable | None:
        visible = [each for each in self._variables.get(source(name), []) if name.start_byte in each.visible]
        if field:
            visible = [each for each in visible if _is_field(each.declaration)]
        return max(visible, key=lambda each: each.visible.start, default=None)

    def _variable_type(self, variable: _Variable | None) -> str:
        if variable is None or variable.type != "var":
            return variable.type if variable else ""
        value = variable.declaration.child_by_field_name("value")
        return self.of(value) if value and variable.declaration.type == "variable_declarator" else ""

    def _infer(self, node: Node) -> str:
        match node.type:
            case "identifier":
                return self._variable_type(self._variable(node))
            case "field_access":
                holder, field = part(node, "object"), part(node, "field")
                if holder.type == "this":
                    return self._variable_type(self._variable(field, field=True))
                return "int" if source(field) == "length" and self.of(holder).endswith("[]") else ""
            case "array_access":
                array = self.of(part(node, "array"))
                return array.removesuffix("[]") if array.endswith("[]") else ""
            case "method_invocation":
                return _agreed([parameter_type(method) for method in self.callees(node)])
            case "cast_expression" | "object_creation_expression":
                return erased(node.child_by_field_name("type"))
            case "array_creation_expression":
                return parameter_type(node)
            case "parenthesized_expression" | "update_expression" | "assignment_expression":
                return _agreed([self.of(operand) for operand in parts(node)[:1]])
            case "ternary_expression":
                return _agreed([self.of(branch) for branch in parts(node)[1:]])
            case "binary_expression" | "unary_expression":
                return self._operator_type(node)
        if node.type.endswith("integer_literal"):
            return "long" if source(node)[-1:] in "lL" else "int"
        if node.type.endswith("floating_point_literal"):
            return "float" if source(node)[-1:] in "fF" else "double"
        return ""

    def _operator_type(self, node: Node) -> str:
        operator = source(node.child_by_field_name("operator"))
        if operator in _TESTS:
            return "boolean"
        operands = [unboxed(self.of(operand)) for operand in parts(node)]
        if operator == "+" and len(operands) == 2 and not all(map(is_primitive, operands)):
            return "String" if any(each and not is_primitive(each) for each in operands) else ""
        if operator in ("<<", ">>", ">>>"):
            operands = operands[:1]
        if "double" not in operands and not all(each in PRIMITIVES.values() for each in operands):
            return NUMBER
        return next((each for each in ("boolean", "double", "float", "long") if each in operands), "int")


def is_primitive(type_: str) -> bool:
    return type_ == NUMBER or type_ in PRIMITIVES.values()


def unboxed(type_: str) -> str:
    return PRIMITIVE_OF.get(type_, type_)


def is_varargs(method: Node) -> bool:
    return any(parameter.type == "spread_parameter" for parameter in parameters(method))


def _agreed(types: list[str]) -> str:
    return types[0] if len(set(types)) == 1 else ""


def _owner_range(parameter: Node) -> range:
    owner = parameter.parent and parameter.parent.parent
    return range(*(owner or parameter).byte_range)


def _is_field(declaration: Node) -> bool:
    return declaration.parent is not None and declaration.parent.type == "field_declaration"
