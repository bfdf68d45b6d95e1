"""Small questions about the nodes of a parsed Java file."""

from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Query, QueryCursor

from irlsp.sources.tree import first_line, last_line, parts, source

JAVA = Language(tree_sitter_java.language())

TYPES = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
)
TYPE_BODIES = ("class_body", "interface_body", "enum_body", "annotation_type_body")


def descendants(node: Node, *types: str) -> list[Node]:
    found = QueryCursor(_query(types)).captures(node).get("node", [])
    return sorted(found, key=lambda each: each.start_byte)


def members(body: Node) -> list[Node]:
    """Of a type's body, or of a compact source file."""
    found = parts(body)
    return [*found[:-1], *parts(found[-1])] if found and found[-1].type == "enum_body_declarations" else found


@cache
def _query(types: tuple[str, ...]) -> Query:
    return Query(JAVA, f"[{' '.join(f'({name})' for name in types)}] @node")


def part(node: Node, field: str) -> Node:
    """A field that the grammar requires. In code that doesn't parse, the node stands in for it."""
    return node.child_by_field_name(field) or node


def name_of(node: Node) -> str:
    return source(node.child_by_field_name("name"))


def receiver_name(call: Node) -> str:
    """`java.lang.Long.valueOf(1)` gives `Long`."""
    return source(call.child_by_field_name("object")).rpartition(".")[2]


def lines_of(node: Node) -> range:
    return range(first_line(node), last_line(node) + 1)


def enclosing(node: Node, *types: str) -> Node | None:
    above = node.parent
    while above and above.type not in types:
        above = above.parent
    return above


def child_of_type(node: Node, *types: str) -> Node | None:
    for child in node.children:
        if child.type in types:
            return child
    return None


def modifier(declaration: Node, keyword: str) -> Node | None:
    modifiers = child_of_type(declaration, "modifiers")
    return child_of_type(modifiers, keyword) if modifiers else None


def is_annotated(declaration: Node) -> bool:
    modifiers = child_of_type(declaration, "modifiers")
    return modifiers is not None and child_of_type(modifiers, "annotation", "marker_annotation") is not None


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
