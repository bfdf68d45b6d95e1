"""The edits of one fix, in the file's own line ends and indentation."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from irlsp.fixes.names import Unit
from irlsp.ir.frames import Span
from irlsp.sources.java.syntax import child_of_type, descendants, name_of
from irlsp.sources.text import LINE_END
from irlsp.sources.tree import first_line, last_line, parts, source


class Fix(NamedTuple):
    title: str
    edits: tuple[tuple[Span, str], ...]
    """In order. None touches another."""


class Rewrite:
    def __init__(self, unit: Unit, span: Span) -> None:
        """`span` is the finding's."""
        self.unit = unit
        self._span = span
        self._text = unit.tree.text
        self._edits: list[tuple[int, int, str]] = []
        self._added: set[str] = set()
        """Names."""

    def calls(self, *names: str) -> list[Node]:
        """Those that have their name in the finding's range, from the last to the first."""
        start, end = self._text.offsets(self._span)
        named = (
            (self.start(each.child_by_field_name("name") or each), each)
            for each in descendants(self.unit.tree.root, "method_invocation")
            if name_of(each) in names
        )
        return [each for at, each in sorted(named, key=lambda pair: -pair[0]) if start <= at < end]

    def expression(self) -> Node:
        """The smallest that holds the finding's range."""
        span, root = self._span, self.unit.tree.root
        start = span.line - 1, self._text.to_units(span.line, span.column, "utf-8")
        end = span.end_line - 1, self._text.to_units(span.end_line, span.end_column, "utf-8")
        return root.named_descendant_for_point_range(start, end) or root

    def start(self, node: Node) -> int:
        return self._text.offsets(self.unit.tree.span(node, node))[0]

    def end(self, node: Node) -> int:
        return self._text.offsets(self.unit.tree.span(node, node))[1]

    def change(self, start: int, end: int, new: str) -> None:
        self._edits.append((start, end, new))

    def insert(self, at: int, new: str) -> None:
        self.change(at, at, new)

    def replace(self, node: Node, new: str) -> None:
        self.change(self.start(node), self.end(node), new)

    def add_lines(self, before: Node, new: str) -> None:
        """After a node, and after any comment on its last line."""
        while (following := before.next_sibling) and following.is_extra:
            if first_line(following) != last_line(before) or last_line(following) != last_line(before):
                break
            before = following
        self.insert(self.end(before), new)

    def indent(self, node: Node) -> str:
        """Of the line on which it starts."""
        line = self._text.line(first_line(node))
        return line.removesuffix(line.lstrip())

    def starts_line(self, node: Node) -> bool:
        return node.start_point[1] == len(self.indent(node))

    def new_name(self, wanted: str, inherited: Iterable[str] = ()) -> str:
        taken = {*self.unit.words, *self._added, *inherited}
        numbered = (f"{wanted}{'_' * wanted.isupper()}{number}" for number in range(2, len(taken) + 3))
        name = next(each for each in (wanted, *numbered) if each not in taken)
        self._added.add(name)
        return name

    def class_name(self, qualified: str, at: Node) -> str:
        """How to write a class of the JDK there. It is imported if its name is free."""
        simple = qualified.rpartition(".")[2]
        if qualified not in self.unit.imports and self.unit.may_inherit_type(simple, at):
            return qualified
        if simple in self.unit.words or (qualified.count(".") == 2 and qualified.startswith("java.lang.")):
            return simple if self.unit.means(simple, qualified, at) else qualified
        if simple not in self._added:
            self._added.add(simple)
            self._import(qualified)
        return simple

    def drop_import(self, qualified: str) -> None:
        """Where the name's only use is going."""
        simple, node = qualified.rpartition(".")[2], self.unit.imports.get(qualified)
        if node and len(re.findall(rf"\b{simple}\b", self._text.content)) == 2:
            line = first_line(node)
            if self._text.line_span(line) == self.unit.tree.span(node, node):
                self.change(self._text.offset(line, 1), self._text.offset(line + 1, 1), "")

    def fix(self, title: str) -> Fix:
        line_end = match[0] if (match := LINE_END.search(self._text.content)) else "\n"
        joined: list[tuple[int, int, str]] = []
        for start, end, new in sorted(self._edits, key=lambda edit: edit[:2]):
            if joined and joined[-1][1] == start:
                start, _, earlier = joined.pop()
                new = earlier + new
            joined.append((start, end, new))
        edits = ((self._text.span(start, end), new.replace("\n", line_end)) for start, end, new in joined)
        return Fix(title, tuple(edits))

    def _import(self, qualified: str) -> None:
        root, line = self.unit.tree.root, f"import {qualified};"
        plain = {name: each for name, each in self.unit.imports.items() if not child_of_type(each, "static")}
        near = {name: each for name, each in plain.items() if name.startswith("java.")} or plain
        earlier = [each for name, each in near.items() if name < qualified]
        if earlier:
            self.add_lines(earlier[-1], f"\n{line}")
        elif near:
            self.insert(self.start(next(iter(near.values()))), f"{line}\n")
        elif head := [
            each for each in parts(root) if each.type in ("package_declaration", "import_declaration")
        ]:
            self.add_lines(head[-1], f"\n\n{line}")
        else:
            # After a licence, but before the first type's own comment.
            first = next(
                each for each in root.children if not each.is_extra or source(each).startswith("/**")
            )
            self.insert(self.start(first), f"{line}\n\n")


def has_comment(node: Node) -> bool:
    return bool(descendants(node, "line_comment", "block_comment"))
