"""The expressions on a line of Kotlin that may do work, with the names that the bytecode has for it."""

from collections.abc import Iterator
from enum import Enum, auto

import tree_sitter_kotlin
from msgspec import Struct
from tree_sitter import Language, Node

from irlsp.sources.tree import Tree, first_line, last_line, parts, source

KOTLIN = Language(tree_sitter_kotlin.language())

_FUNCTIONS = ("lambda_literal", "anonymous_function", "object_literal", "callable_reference")
_OPERATORS = {
    "+": ("plus",),
    "+=": ("plus", "add", "addAll", "put", "putAll"),
    "-": ("minus",),
    "-=": ("minus", "remove", "removeAll"),
    "==": ("areEqual", "equals"),
    "!=": ("areEqual", "equals"),
}


class Form(Enum):
    CALL = auto()
    CALL_WITH_LAMBDA = auto()  # likely of an inline function, whose work has other names than its own
    FUNCTION = auto()
    TEXT = auto()  # a template, or a sum that may be of strings
    VARIABLE = auto()
    OTHER = auto()  # it counts only where its name fits


class Expression(Struct, frozen=True):
    form: Form
    names: tuple[str, ...]
    node: Node
    shown: tuple[Node, Node]
    """The first and last node to underline."""


def expressions_on(tree: Tree, line: int) -> list[Expression]:
    found: list[Expression] = []
    pending = [(tree.root, False)]
    while pending:
        node, is_covered = pending.pop()
        if not is_covered:
            found += _expressions(node, line)
        callee = node.children[0] if node.type == "call_expression" else None
        member = parts(node)[-1] if node.type == "navigation_expression" else None
        for child in tree.touching(node, range(line, line + 1)):
            pending.append((child, child == member or (child == callee and _is_part_of_call(child, node))))
    return found


def _is_part_of_call(callee: Node, call: Node) -> bool:
    """`f(x) { ... }` is parsed as a call of `f(x)`."""
    return callee.type != "call_expression" or call.children[1].type == "annotated_lambda"


def _expressions(node: Node, line: int) -> Iterator[Expression]:
    type_, inner = node.type, parts(node)
    whole = node, node if first_line(node) == last_line(node) or not node.children else node.children[0]
    if type_ in ("call_expression", "constructor_invocation"):
        yield from _call(node, line)
    elif type_ == "for_statement" and len(inner) > 1 and first_line(inner[1]) == line:
        yield Expression(Form.OTHER, ("iterator", "hasNext", "next"), node, (inner[1], inner[1]))
    elif type_ == "navigation_expression" and first_line(inner[-1]) == line:
        if node.children[-2].type == "::":
            yield Expression(Form.FUNCTION, (), node, whole)
        else:
            yield Expression(Form.OTHER, _accessors(source(inner[-1])), node, (_start(node), node))
    elif type_ in ("binary_expression", "assignment") and (sign := node.child_by_field_name("operator")):
        if first_line(node) <= line and (names := _OPERATORS.get(source(sign))):
            yield Expression(Form.TEXT if source(sign) == "+" else Form.OTHER, names, node, (node, node))
    elif type_.endswith("string_literal") and "$" in source(node):
        yield Expression(Form.TEXT, (), node, (node, node))
    elif first_line(node) != line:
        return
    elif type_ == "identifier":  # It may be a property of `this`.
        yield Expression(Form.OTHER, _accessors(source(node))[1:], node, whole)
    elif type_ == "property_declaration" and any(child.type == "var" for child in node.children):
        yield Expression(Form.VARIABLE, (), node, whole)
    elif type_ in _FUNCTIONS:
        yield Expression(Form.FUNCTION, (), node, whole)
    elif type_ == "index_expression":
        yield Expression(Form.OTHER, ("get", "set", "put", "charAt"), node, whole)
    elif type_ == "in_expression":
        yield Expression(Form.OTHER, ("contains", "containsKey"), node, whole)
    elif type_ == "range_expression":
        yield Expression(Form.OTHER, ("IntRange", "LongRange", "CharRange", "rangeTo"), node, whole)
    elif type_ == "infix_expression" and len(inner) == 3:
        yield Expression(Form.CALL, (source(inner[1]),), node, whole)


def _call(node: Node, line: int) -> Iterator[Expression]:
    callee = node.children[0]
    if callee.type == "call_expression" and _is_part_of_call(callee, node):
        callee = callee.children[0]
    is_member = callee.type == "navigation_expression"
    name = parts(callee)[-1] if is_member else callee
    if first_line(name) == line:
        has_lambda = node.children[-1].type == "annotated_lambda"
        shown = _start(callee) if is_member else callee, node if last_line(node) == line else name
        spelled = source(name).partition("<")[0].rpartition(".")[2].strip("`")
        yield Expression(Form.CALL_WITH_LAMBDA if has_lambda else Form.CALL, (spelled,), node, shown)


def _start(member: Node) -> Node:
    """Leaves out the calls that a chain made before."""
    receiver, name = member.children[0], parts(member)[-1]
    return name if receiver.type == "call_expression" or first_line(name) > first_line(member) else member


def _accessors(name: str) -> tuple[str, ...]:
    capital = name[:1].upper() + name[1:]
    collections = {"keys": "keySet", "entries": "entrySet"}
    return collections.get(name, name), f"get{capital}", f"set{capital}"
