"""The values on a line of Kotlin that may be boxed. Types are mostly inferred, so few are known."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from irlsp.sources.tree import Tree, first_line, last_line, parts, source

_WIDEST_FIRST = ("double", "float", "long", "int")
_PRIMITIVES = (*_WIDEST_FIRST, "short", "byte", "char", "boolean")
_OBJECT = "object"
_BY_LITERAL = {"character_literal": "char"} | dict.fromkeys(
    ("string_literal", "multiline_string_literal", "lambda_literal", "object_literal", "callable_reference"),
    _OBJECT,
)
_END_WITH_A_VALUE = ("value_argument", "return_expression", "function_body", "property_declaration")
_BITWISE = ("and", "or", "xor", "shl", "shr", "ushr")
_CONVERSION = re.compile(r".*\.to(Double|Float|Long|Int|Short|Byte|Char)\(\)", re.DOTALL)


def boxed_value(tree: Tree, line: int, primitive: str) -> Node | None:
    """None where several may be. Of one inside another, the outer: its range holds the box either way."""
    found = list(_outermost(tree, tree.root, line, primitive))
    # An `Int` beside other values is as often passed as it is.
    if len(found) > 1 and primitive != "int":
        found = [each for each in found if _type_of(each) == primitive]
    return found[0] if len(found) == 1 else None


def _outermost(tree: Tree, root: Node, line: int, primitive: str) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if first_line(node) == last_line(node) and _is_handed_on(node) and _type_of(node) in (primitive, ""):
            yield node
        else:
            pending += tree.touching(node, range(line, line + 1))


def _is_handed_on(node: Node) -> bool:
    """Whether its value goes where an object may be needed."""
    parent = node.parent
    if parent is None or node.type in ("block", "variable_declaration", "getter", "setter"):
        return False
    if _updates(node):
        return True
    if parent.type == "infix_expression":
        return source(parts(parent)[1]) == "to" and node != parts(parent)[1]
    if parent.type == "index_expression":
        return node != parts(parent)[0]
    if parent.type == "property_declaration" and not any(":" in source(each) for each in parts(parent)[:-1]):
        return False
    return parent.type in (*_END_WITH_A_VALUE, "assignment") and node == parts(parent)[-1]


def _updates(node: Node) -> bool:
    operator = source(node.child_by_field_name("operator"))
    return operator in ("++", "--") or (node.type == "assignment" and operator != "=")


def _type_of(node: Node, depth: int = 0) -> str:
    """A primitive, `_OBJECT`, or empty where it is not known."""
    text, inner = source(node), parts(node)
    if depth > 20 or _updates(node):
        return ""
    match node.type:
        case "number_literal":
            return "long" if text.endswith("L") else ""
        case "float_literal":
            return "float" if text.endswith(("f", "F")) else "double"
        case "identifier":
            return _OBJECT if text in ("null", "true", "false") else _declared(node)
        case "parenthesized_expression" if inner:
            return _type_of(inner[0], depth + 1)
        case "infix_expression" if len(inner) == 3:
            return _type_of(inner[0], depth + 1) if source(inner[1]) in _BITWISE else ""
        case "binary_expression" if source(node.child_by_field_name("operator")) in tuple("+-*/%"):
            return _of_arithmetic(inner, depth)
        case "call_expression":
            if conversion := _CONVERSION.fullmatch(text):
                return conversion[1].lower()
            return _OBJECT if inner[0].type == "identifier" and text[0].isupper() else ""
    return _BY_LITERAL.get(node.type, "")


def _of_arithmetic(operands: list[Node], depth: int) -> str:
    types = [_type_of(each, depth + 1) or ("int" if source(each).isdecimal() else "") for each in operands]
    if _OBJECT in types[:1]:
        return _OBJECT
    if "double" in types or all(each in _WIDEST_FIRST for each in types):
        return next((each for each in _WIDEST_FIRST if each in types), "")
    return ""


def _declared(name: Node) -> str:
    """Only a parameter's type is sure to be written."""
    function = name.parent
    while function and function.type not in ("function_declaration", "lambda_literal"):
        function = function.parent
    lists = (each for each in parts(function) if each.type == "function_value_parameters")
    for parameter in (each for one in lists for each in parts(one) if each.type == "parameter"):
        if source(parts(parameter)[0]) == source(name):
            written = source(parts(parameter)[-1]).lower()
            return written if written in _PRIMITIVES else _OBJECT if written == "string" else ""
    return ""
