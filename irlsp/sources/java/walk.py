"""What a method's source does, in the order of its bytecode."""

from tree_sitter import Node

from irlsp.sources.java.operations import ANONYMOUS, Act, Operation
from irlsp.sources.java.syntax import (
    TYPE_BODIES,
    child_of_type,
    erased,
    lines_of,
    modifier,
    name_of,
    parameter_type,
    parameters,
    part,
    receiver_name,
)
from irlsp.sources.java.types import (
    NUMBER,
    PRIMITIVE_OF,
    Types,
    is_primitive,
    is_varargs,
    may_hold_box,
    unboxed,
)
from irlsp.sources.tree import Tree, first_line, last_line, parts, source

_COMMON_VARARGS = {
    "format",
    "formatted",
    "printf",
    "asList",
    "hash",
    "addAll",
    "join",
    "invoke",
    "newInstance",
}
_TAKE_PRIMITIVES = {"Math", "StrictMath", *PRIMITIVE_OF}
_FOR_PARTS = ("init", "condition", "body", "update")
_COMPOUND = {
    "block",
    "constructor_body",
    "static_initializer",
    "if_statement",
    "while_statement",
    "do_statement",
    "labeled_statement",
    "switch_block",
    "switch_block_statement_group",
    "try_statement",
    "catch_clause",
    "finally_clause",
}


def operations_of(tree: Tree, scope: Node, lines: range, types: Types | None) -> list[Operation]:
    """Of the statements that touch these lines. Without types, those that are `INFERRED` are left out."""
    return _Walk(tree, scope, lines, types).operations


class _Walk:
    def __init__(self, tree: Tree, scope: Node, lines: range, types: Types | None) -> None:
        self.operations: list[Operation] = []
        self._tree = tree
        self._lines = lines
        self._types = types
        self._returns = parameter_type(scope) if types and scope.type == "method_declaration" else ""
        # `new` has no line of its own: it takes the last one that javac marked, such as a call's.
        self._marked = first_line(scope)
        self._enter(scope)

    def _enter(self, scope: Node) -> None:
        body = scope.child_by_field_name("body")
        if keyword := modifier(scope, "synchronized"):
            self._add(Act.LOCK, "", keyword, lines_of(scope))
        if scope.type.endswith("constructor_declaration") and not (
            body and child_of_type(body, "explicit_constructor_invocation")
        ):
            name = part(scope, "name")
            self._add(Act.CONSTRUCT, "", name, range(first_line(scope), first_line(body or scope) + 1))
        match scope.type:
            case "lambda_expression" if body:
                self._value(body, "")
            case "enum_constant":
                self._creation(scope)
            case "method_reference":  # javac makes lambdas of some: `int[]::new`, or one to a varargs method.
                self._reference(scope, lines_of(scope))
            case "field_declaration" | "constant_declaration" | "block" | "static_initializer":
                self._visit(scope)
            case _:
                for child in [body] if body else parts(scope):
                    self._visit(child)

    def _add(
        self,
        act: Act,
        name: str,
        node: Node,
        lines: range,
        likely: bool = True,
        subject: Node | None = None,
        last: Node | None = None,
    ) -> None:
        self.operations.append(Operation(act, name, node, lines, likely, subject, last))

    def _touches(self, node: Node) -> bool:
        return first_line(node) < self._lines.stop and last_line(node) >= self._lines.start

    def _since_mark(self, line: int) -> range:
        return range(min(self._marked, line), max(self._marked, line) + 1)

    def _visit(self, node: Node) -> None:
        type_ = node.type
        if type_ in _COMPOUND:
            self._compound(node)
            return
        if type_.endswith(("_statement", "_declaration", "switch_rule", "switch_expression")):
            self._marked = first_line(node)
        match type_:
            case "identifier":
                pass
            case "method_invocation" | "explicit_constructor_invocation":
                self._call(node)
            case "object_creation_expression":
                self._creation(node)
            case "array_creation_expression":
                self._array(node, parameter_type(node))
            case "lambda_expression" | "method_reference":
                self._function(node)
            case "variable_declarator" if value := node.child_by_field_name("value"):
                self._value(
                    value, self._types.declared(node) if self._types else parameter_type(node.parent or node)
                )
            case "assignment_expression" | "update_expression":
                self._assignment(node)
            case "binary_expression":
                self._binary(node)
            case "cast_expression" | "return_statement" | "yield_statement":
                target = self._returns if node.type == "return_statement" else parameter_type(node)
                for value in parts(node)[-1:]:
                    self._value(value, target)
            case "ternary_expression":
                self._ternary(node, "")
            case "enhanced_for_statement":
                self._for_each(node)
            case "for_statement":
                for child in (each for field in _FOR_PARTS for each in node.children_by_field_name(field)):
                    if self._touches(child):
                        self._marked = first_line(child)
                        self._visit(child)
            case "synchronized_statement" | "switch_expression":
                self._guarded_block(node)
            case "switch_rule" if parts(node)[-1].type == "expression_statement":
                self._visit_all(parts(node)[:-1])
                self._marked = first_line(parts(node)[-1])
                self._value(parts(node)[-1].children[0], "")
            case "assert_statement":
                self._visit_all(parts(node)[:1])
                self._add(Act.NEW, "AssertionError", node, lines_of(node))
                self._visit_all(parts(node)[1:])
                self._add(Act.CONSTRUCT, "AssertionError", node, lines_of(node))
            case "try_with_resources_statement":
                self._visit_all(parts(node))
                for resource in reversed(parts(node.child_by_field_name("resources"))):
                    self._add(Act.CALL, "close", resource, lines_of(node), likely=False)
            case "record_pattern":
                self._add(Act.CALL, "", node, self._since_mark(last_line(node)), likely=False)
            case other if other not in TYPE_BODIES and other != "modifiers":
                self._visit_all(parts(node))

    def _compound(self, node: Node) -> None:
        """Without recursion, since each `else if` is a part of the one before it."""
        pending = [node]
        while pending:
            node = pending.pop()
            if node.type in _COMPOUND:
                pending += reversed(self._tree.touching(node, self._lines))
            else:
                self._marked = first_line(node)
                self._visit(node)

    def _visit_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._visit(node)

    def _value(self, node: Node, target: str) -> None:
        """An expression that is converted to a type."""
        if node.type == "array_initializer":
            self._array(node, target)
        elif node.type == "ternary_expression":
            self._ternary(node, target)
        else:
            self._visit(node)
        if self._types and node.type != "block" and may_hold_box(target):
            self._box(node, self._types.of(node), target)

    def _box(self, node: Node, type_: str, target: str) -> None:
        if type_ and not is_primitive(type_):
            return
        primitive = unboxed(target) if unboxed(target) != target else type_
        if primitive != "void":
            self._add(Act.BOX, primitive.removesuffix(NUMBER), node, lines_of(node), subject=node)

    def _ternary(self, node: Node, target: str) -> None:
        self._visit(part(node, "condition"))
        for branch in parts(node)[1:]:
            self._marked = first_line(branch)
            # With one primitive type on both sides, only the result is boxed.
            self._value(branch, (self._types and self._types.of(node)) or target)

    def _call(self, node: Node) -> None:
        chain = [node]
        while (receiver := chain[-1].child_by_field_name("object")) and receiver.type == "method_invocation":
            chain.append(receiver)
        if receiver:
            self._visit(receiver)
        for call in reversed(chain):
            name = name_of(call)
            self._arguments(
                call, name, of_primitives=call is chain[-1] and receiver_name(call) in _TAKE_PRIMITIVES
            )
            keyword = call.child_by_field_name("name") or part(call, "constructor")
            self._marked = first_line(part(call, "arguments"))
            # Eclipse's compiler gives `super(...)` the line of its last argument.
            lines = range(first_line(keyword), self._marked + 1) if name else lines_of(call)
            if self._types and name == "valueOf" and receiver_name(call) in PRIMITIVE_OF:
                self._add(Act.BOX, PRIMITIVE_OF[receiver_name(call)], call, lines)
            self._add(Act.CALL if name else Act.CONSTRUCT, name, call, lines, subject=call)

    def _arguments(self, call: Node, name: str, of_primitives: bool = False) -> None:
        if of_primitives or not self._types:
            self._visit_all(parts(call.child_by_field_name("arguments")))
            return
        callees = self._types.callees(call)
        spreads = any(map(is_varargs, callees))
        likely = spreads or (not callees and name in _COMMON_VARARGS)
        arguments = parts(call.child_by_field_name("arguments"))
        for index, argument in enumerate([*arguments, None]):
            # The array is made after the fixed arguments, however many those are.
            if (spreads or not callees) and (argument or likely or not arguments):
                lines = self._since_mark(first_line(argument or call))
                self._add(Act.VARARGS, name, call, lines, likely, call)
            if argument:
                targets = {_parameter_type_at(callee, index) for callee in callees}
                self._value(argument, targets.pop() if len(targets) == 1 else "")

    def _creation(self, node: Node) -> None:
        anonymous = child_of_type(node, "class_body")
        name = ANONYMOUS if anonymous else erased(node.child_by_field_name("type"))
        self._add(Act.NEW, name, node, self._since_mark(first_line(node)))
        if node.children[0].type != "new" and node.type != "enum_constant":
            self._visit(node.children[0])
        self._arguments(node, name)
        self._add(
            Act.CONSTRUCT,
            name,
            node,
            _spanning(self._since_mark(first_line(node)), node),
            subject=node,
        )

    def _array(self, node: Node, type_: str) -> None:
        self._visit_all(node.children_by_field_name("dimensions"))
        initializer = node if node.type == "array_initializer" else node.child_by_field_name("value")
        lines = self._since_mark(first_line(node) if initializer else last_line(node))
        self._add(Act.ARRAY, type_.rstrip("[]"), node, lines)
        for element in parts(initializer):
            self._value(element, type_.removesuffix("[]"))

    def _function(self, node: Node) -> None:
        is_reference = node.type == "method_reference"
        if is_reference:
            self._visit(node.children[0])
        lines = self._since_mark(first_line(child_of_type(node, "->", "::") or node))
        if self._types:
            self._add(Act.LAMBDA, "", node, lines, self._types.captures(node))
        if is_reference:
            self._reference(node, lines)

    def _reference(self, node: Node, lines: range) -> None:
        name = source(node.children[-1])
        self._add(
            Act.REFERENCE, erased(node.children[0]).rstrip("[]") if name == "new" else name, node, lines
        )

    def _assignment(self, node: Node) -> None:
        target, *values = parts(node)
        type_ = self._types.of(target) if self._types else ""
        operator = source(node.child_by_field_name("operator"))
        self._visit(target)
        if operator == "=":
            self._value(part(node, "right"), type_)
            return
        self._visit_all(values)
        if not self._types:
            return
        if operator == "+=" and not is_primitive(unboxed(type_)):
            self._add(Act.CONCAT, "", node, lines_of(node), likely=bool(type_))
        if not is_primitive(type_) and type_ != "String":
            self._add(Act.BOX, unboxed(type_), node, lines_of(node))

    def _binary(self, node: Node) -> None:
        operands = [node]
        adds = _is_sum(node)
        while operands[0] == node or (adds and _is_sum(operands[0])):
            operands[:1] = parts(operands[0])
        lines = _spanning(self._since_mark(first_line(node)), node)
        self._visit_all(operands)
        if adds and self._types and not is_primitive(type_ := self._types.of(node)):
            self._add(Act.CONCAT, "", node, lines, likely=bool(type_))

    def _for_each(self, node: Node) -> None:
        value, body = part(node, "value"), part(node, "body")
        header = range(first_line(node), last_line(value) + 1)
        if header.stop > self._lines.start:
            self._visit(value)
        type_ = self._types.of(value) if self._types else ""
        if not type_.endswith("[]"):
            for name in ("iterator", "hasNext", "next"):
                self._add(Act.CALL, name, value, header)
        element = type_.removesuffix("[]")
        if self._types and not is_primitive(parameter_type(node)) and (not type_ or is_primitive(element)):
            self._add(Act.BOX, element, part(node, "name"), header, last=value)
        if body != node:
            self._visit(body)

    def _guarded_block(self, node: Node) -> None:
        """`synchronized (x) { ... }` or `switch (x) { ... }`."""
        keyword, (subject, *rest) = node.children[0], parts(node)
        if last_line(subject) >= self._lines.start:
            self._visit(subject)
        act = Act.LOCK if node.type == "synchronized_statement" else Act.SWITCH
        self._add(act, "", keyword, range(first_line(node), last_line(subject) + 1), last=subject)
        self._visit_all(rest)


def _is_sum(node: Node) -> bool:
    return node.type == "binary_expression" and source(node.child_by_field_name("operator")) == "+"


def _parameter_type_at(method: Node, index: int) -> str:
    declared = parameters(method)
    if is_varargs(method) and index >= len(declared) - 1:
        return parameter_type(declared[-1]).removesuffix("[]")
    return parameter_type(declared[index])


def _spanning(lines: range, node: Node) -> range:
    return range(lines.start, max(lines.stop, last_line(node) + 1))
