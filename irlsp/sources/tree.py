"""A parsed file in any language, and where its nodes are."""

from bisect import bisect_left

from tree_sitter import Language, Node, Parser

from irlsp.ir.frames import Span
from irlsp.sources.text import Text


class Tree:
    def __init__(self, text: Text, language: Language) -> None:
        self.text = text
        self.root = Parser(language).parse("\n".join(text.lines).encode(errors="replace")).root_node
        self._children: dict[Node, tuple[list[Node], list[int]]] = {}

    def touching(self, node: Node, lines: range) -> list[Node]:
        """The parts of a node that are on any of these lines."""
        if node not in self._children:
            children = parts(node)
            self._children[node] = children, list(map(last_line, children))
        children, ends = self._children[node]
        found = children[bisect_left(ends, lines.start) : bisect_left(ends, lines.stop) + 1]
        return found[:-1] if found and first_line(found[-1]) >= lines.stop else found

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


def source(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1
