"""A parsed Java file, and small questions about its nodes."""

from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from irlsp.ir.frames import Span
from irlsp.sources.text import Text

_JAVA = Language(tree_sitter_java.language())

TYPE_BODIES = ("class_body", "interface_body", "enum_body", "annotation_type_body")


class Syntax:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.root = Parser(_JAVA).parse("\n".join(text.lines).encode(errors="replace")).root_node

    def all(self, *types: str) -> list[Node]:
        found = QueryCursor(_query(types)).captures(self.root).get("node", [])
        return sorted(found, key=lambda node: node.start_byte)

    def span(self, first: Node, last: Node) -> Span:
        (row, start), (end_row, end) = first.start_point, last.end_point
        return Span(
            row + 1,
            self.text.from_units(row + 1, start, "utf-8"),
            end_row + 1,
            self.text.from_units(end_row + 1, end, "utf-8"),
        )

    def in_comment(self, span: Span) -> bool:
        start = span.line - 1, self.text.to_units(span.line, span.column, "utf-8")
        end = span.end_line - 1, self.text.to_units(span.end_line, span.end_column, "utf-8")
        node = self.root.descendant_for_point_range(start, end)
        return node is not None and node.type.endswith("comment")


@cache
def _query(types: tuple[str, ...]) -> Query:
    return Query(_JAVA, f"[{' '.join(f'({name})' for name in types)}] @node")


def source(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def part(node: Node, field: str) -> Node:
    """A field that the grammar requires. In code that doesn't parse, the node stands in for it."""
    return node.child_by_field_name(field) or node


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def name_of(node: Node) -> str:
    return source(node.child_by_field_name("name"))


def receiver_name(call: Node) -> str:
    """`java.lang.Long.valueOf(1)` gives `Long`."""
    return source(call.child_by_field_name("object")).rpartition(".")[2]


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def lines_of(node: Node) -> range:
    return range(first_line(node), last_line(node) + 1)


def enclosing(node: Node, *types: str) -> Node | None:
    above = node.parent
    while above and above.type not in types:
        above = above.parent
    return above


def child_of_type(node: Node, *types: str) -> Node | None:
    return next((child for child in node.children if child.type in types), None)


def modifier(declaration: Node, keyword: str) -> Node | None:
    modifiers = child_of_type(declaration, "modifiers")
    return child_of_type(modifiers, keyword) if modifiers else None


def erased(type_: Node | None) -> str:
    """`java.util.Map.Entry<K, V>[]` gives `Entry[]`."""
    if type_ is None:
        return ""
    match type_.type:
        case "array_type":
            return erased(type_.child_by_field_name("element")) + dimensions(type_)
        case "generic_type":
            return erased(parts(type_)[0])
        case "scoped_type_identifier" | "annotated_type":
            return erased(parts(type_)[-1])
    return source(type_)


def dimensions(node: Node) -> str:
    """The brackets that follow a type or a variable's name."""
    brackets = node.children_by_field_name("dimensions")
    return "[]" * sum(child.type == "[" for each in brackets for child in each.children)


def parameters(declaration: Node) -> list[Node]:
    given = declaration.child_by_field_name("parameters")
    if given and given.type == "identifier":
        return [given]
    return [parameter for parameter in parts(given) if parameter.type != "receiver_parameter"]


def parameter_type(parameter: Node) -> str:
    """Empty where it is inferred."""
    if parameter.type == "spread_parameter":
        return erased(next(child for child in parts(parameter) if child.type != "modifiers")) + "[]"
    return erased(parameter.child_by_field_name("type")) + dimensions(parameter)
