"""The types that one file gives away. An empty string is a type that it doesn't."""

from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from irlsp.ir.frames import PRIMITIVES, simple_name
from irlsp.ir.layout import BOXED
from irlsp.sources.java.syntax import (
    TYPE_BODIES,
    TYPES,
    child_of_type,
    descendants,
    dimensions,
    enclosing,
    erased,
    members,
    modifier,
    name_of,
    parameter_type,
    parameters,
    part,
)
from irlsp.sources.tree import parts, source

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
_ABOVE_BOXES = ("Object", "Number", "Comparable", "Serializable", "Constable", "ConstantDesc")
_TESTS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!")
PATTERN_VARIABLES = ("instanceof_expression", "type_pattern", "record_pattern_component")
"""Their scope follows the flow of control. Here it is taken to last to the end of their block."""
_DECLARATIONS = (
    "variable_declarator",
    "formal_parameter",
    "catch_formal_parameter",
    "enhanced_for_statement",
    "lambda_expression",
    "resource",
    *PATTERN_VARIABLES,
    "method_declaration",
)
_ABOVE_MEMBERS = (*TYPES, *TYPE_BODIES, "enum_body_declarations", "program", "ERROR")
_BLOCKS = ("block", "constructor_body", "switch_block", "for_statement", "program", *TYPE_BODIES)


@dataclass(frozen=True, slots=True)
class _Variable:
    visible: range
    """In bytes."""
    declaration: Node
    type: str
    static: bool = False


class _Declarations:
    """Those of one member with all that is in it, or those that a type's body makes itself."""

    def __init__(self, nodes: list[Node]) -> None:
        self.methods: dict[str, list[Node]] = {}
        self._named: dict[str, list[Node]] = {}
        self._variables: dict[str, list[_Variable]] = {}
        for node in nodes:
            match node.type:
                case "method_declaration":
                    self.methods.setdefault(name_of(node), []).append(node)
                case "lambda_expression":
                    for each in parameters(node):
                        if each.type == "identifier":
                            self._named.setdefault(source(each), []).append(node)
                case "type_pattern" | "record_pattern_component":
                    self._named.setdefault(source(child_of_type(node, "identifier")), []).append(node)
                case _:
                    self._named.setdefault(name_of(node), []).append(node)

    def variables(self, name: str) -> list[_Variable]:
        if name not in self._variables:
            self._variables[name] = list(map(_declared_by, self._named.get(name, [])))
        return self._variables[name]


class FileTypes:
    """Keeps the declarations that the methods of a file share."""

    def __init__(self) -> None:
        self._declarations: dict[Node, _Declarations] = {}

    def around(self, scope: Node) -> list[_Declarations]:
        """All that a scope can see."""
        path = [scope]
        while parent := path[-1].parent:
            path.append(parent)
        member = next((node for node in reversed(path) if node.type not in _ABOVE_MEMBERS), scope)
        bodies = [node for node in path[path.index(member) + 1 :] if node.type in (*TYPE_BODIES, "program")]
        if member not in self._declarations:
            self._declarations[member] = _Declarations(descendants(member, *_DECLARATIONS))
        for body in bodies:
            if body not in self._declarations:
                self._declarations[body] = _Declarations(_declared_in(body))
        return [self._declarations[node] for node in (member, *bodies)]


class Types:
    """In one method, initializer or lambda."""

    def __init__(self, file: FileTypes, scope: Node) -> None:
        self._file = file
        self._scope = scope
        self._known: dict[Node, str] = {}

    @cached_property
    def _visible(self) -> list[_Declarations]:
        return self._file.around(self._scope)

    def of(self, node: Node) -> str:
        if node not in self._known:
            self._known[node] = ""  # `var x = x` must not loop.
            self._known[node] = _FIXED.get(node.type) or self._infer(node)
        return self._known[node]

    def declared(self, declarator: Node) -> str:
        return self._variable_type(self._variable(part(declarator, "name")))

    def declaration(self, at: Node, name: str = "") -> Node | None:
        """Of the variable that an identifier means, or that another name would mean there."""
        variable = self._variable(at, spelled=name)
        return variable.declaration if variable else None

    def callees(self, call: Node) -> list[Node]:
        """The methods of this file that a call without a receiver may mean."""
        if call.type != "method_invocation" or source(call.child_by_field_name("object")) not in ("", "this"):
            return []
        name, count = name_of(call), len(parts(call.child_by_field_name("arguments")))
        found = (
            method
            for declarations in self._visible
            for method in declarations.methods.get(name, [])
            if call.start_byte in range(*(method.parent or method).byte_range)
            and (len(parameters(method)) == count or is_varargs(method))
        )
        return list(dict.fromkeys(found))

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

    def _variable(self, name: Node, field: bool = False, spelled: str = "") -> _Variable | None:
        spelled, at = spelled or source(name), name.start_byte
        visible = [each for known in self._visible for each in known.variables(spelled) if at in each.visible]
        if field and (body := enclosing(name, *TYPE_BODIES)):  # An outer class's is not `this` one's.
            visible = [each for each in visible if each.visible.stop == body.end_byte]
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


def may_hold_box(type_: str) -> bool:
    """A name in capitals is taken for a type variable."""
    return type_ in PRIMITIVE_OF or type_ in _ABOVE_BOXES or type_.isupper() or not type_


def may_be_passed(type_: str, parameter: str) -> bool:
    """False where another overload would surely have been chosen, had there been one."""
    if not type_:
        return True
    if is_primitive(parameter):
        return unboxed(type_) in (parameter, NUMBER)
    return not is_primitive(type_) and (parameter != "java.lang.String" or type_ in ("String", "Object"))


def is_varargs(method: Node) -> bool:
    return any(parameter.type == "spread_parameter" for parameter in parameters(method))


def _declared_in(body: Node) -> list[Node]:
    components = parameters(body.parent) if body.parent else []
    found = [child_of_type(each, "variable_declarator") or each for each in components]  # Varargs have one.
    for member in members(body):
        is_method = member.type == "method_declaration"
        found += [member] if is_method else member.children_by_field_name("declarator")
    return found


def _declared_by(node: Node) -> _Variable:
    parent = node.parent or node
    match node.type:
        case "lambda_expression":
            return _Variable(range(*node.byte_range), node, "")
        case "formal_parameter":
            return _Variable(_owner_range(node), node, parameter_type(node))
        case "variable_declarator" if parent.type == "spread_parameter":
            return _Variable(_owner_range(parent), node, parameter_type(parent))
        case "enhanced_for_statement":
            return _Variable(range(*part(node, "body").byte_range), node, parameter_type(node))
        case "catch_formal_parameter":
            return _Variable(range(*parent.byte_range), node, parameter_type(node))
        case "resource":
            body = part(parent.parent or parent, "body")
            return _Variable(range(node.start_byte, body.end_byte), node, parameter_type(node))
        case "variable_declarator":
            type_ = erased(parent.child_by_field_name("type")) + dimensions(node)
        case "instanceof_expression":
            type_ = erased(node.child_by_field_name("right"))
        case _:  # A pattern's variable.
            type_ = erased(next(iter(parts(node)), None))
    block = enclosing(parent, *_BLOCKS) or node
    visible = range(block.start_byte if block.type in TYPE_BODIES else node.start_byte, block.end_byte)
    return _Variable(visible, node, type_, static=bool(modifier(parent, "static")))


def _agreed(types: list[str]) -> str:
    return types[0] if len(set(types)) == 1 else ""


def _owner_range(parameter: Node) -> range:
    owner = parameter.parent and parameter.parent.parent
    return range(*(owner or parameter).byte_range)
