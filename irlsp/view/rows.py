"""How one node reads in a picture."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from irlsp.ir.graph import EdgeKind, Node, Role
from irlsp.view.difference import Change
from irlsp.view.folding import CLUTTER, Folded
from irlsp.view.picture import Cell, Line, Row, printable

_SIGNS = {Change.ADDED: "+", Change.REMOVED: "\N{MINUS SIGN}", Change.CHANGED: "~"}
_TELLING = {Role.CONTROL, Role.CALL, *CLUTTER}
"""Clutter gets as far as a row only if the reader asked for it."""
_LABEL_WIDTH = 42
_BOX_LINE = re.compile(r".{1,26}(?:[ .#]|$)|[^ .#]+.?")
_TREE_LABEL_WIDTH = 100
_CONSTANT_WIDTH = 18
_OPERANDS_WIDTH = 24
_BADGE_WIDTH = 48
_TREE_BADGE_WIDTH = 1000
"""A reason for not inlining is what a tree is read for."""


@dataclass(frozen=True, slots=True)
class Scene:
    """A graph, and all that a picture says about its nodes."""

    folded: Folded
    focus: Collection[int]
    findings: Mapping[int, str]
    """The rule of the finding that each node is behind."""
    changes: Mapping[int, Change]

    def is_routine(self, node_id: int) -> bool:
        node = self.folded.graph.nodes[node_id]
        marked = (
            node_id in self.findings or node_id in self.changes or node.badges.keys() & {"escape", "spill"}
        )
        return not (marked or node.work or node.role in _TELLING)

    def listed(self, node_id: int, id_width: int) -> Row:
        """One line, with the inputs by id."""
        node = self.folded.graph.nodes[node_id]
        line = [*self._name(node, _LABEL_WIDTH, id_width), *self._operands(node_id), *self._remarks(node)]
        return Row([line], self._style(node), node_id)

    def boxed(self, node_id: int) -> Row:
        """For a picture that draws the edges: operands are written only if one is a folded constant."""
        node = self.folded.graph.nodes[node_id]
        *prefix, label = self._name(node, 2 * _LABEL_WIDTH)
        first, *rest = _BOX_LINE.findall(label.text) or [""]
        lines = [[*prefix, Cell(_abridged(first, _LABEL_WIDTH), "label")]]
        lines += [[Cell(_abridged(text, _LABEL_WIDTH), "label")] for text in rest]
        if any(operand in self.folded.hidden for operand in self._values(node_id)):
            lines.append(self._operands(node_id))
        lines += [[remark] for remark in self._remarks(node)]
        return Row(lines, self._style(node), node_id)

    def indented(self, node_id: int, guide: str, slot: str) -> Row:
        """`slot` is what the parent calls this child."""
        node = self.folded.graph.nodes[node_id]
        indent = [Cell(guide, "guide")] if guide else []
        line = [*indent, *self._name(node, _TREE_LABEL_WIDTH), *self._remarks(node, _TREE_BADGE_WIDTH)]
        if slot:
            line.append(Cell(f"as {printable(slot, _LABEL_WIDTH)}", "guide"))
        return Row([line], self._style(node), node_id)

    def _style(self, node: Node) -> str:
        styles = ["node", node.role, self.changes.get(node.id), _escape_style(node)]
        styles += [
            "finding" if node.id in self.findings else None,
            "spill" if "spill" in node.badges else None,
        ]
        return " ".join(filter(None, styles))

    def _name(self, node: Node, limit: int, id_width: int = 0) -> Line:
        change = self.changes.get(node.id)
        sign = _SIGNS[change] if change else " "
        return [
            *([Cell(sign, "sign")] if change or (self.changes and id_width) else []),
            Cell(str(node.id).rjust(id_width), "id"),
            Cell(_abridged(node.label or node.class_name, limit), "label"),
        ]

    def _values(self, node: int) -> list[int]:
        """The sources of the node's data and frame-state edges. Removed nodes show only in removed rows."""
        gone = self.changes.get(node) is Change.REMOVED
        return [
            edge.source
            for edge in self.folded.operands(node)
            if edge.kind in (EdgeKind.DATA, EdgeKind.STATE)
            and (gone or self.changes.get(edge.source) is not Change.REMOVED)
        ]

    def _operands(self, node: int) -> Line:
        cells: Line = []
        room = _OPERANDS_WIDTH
        for source in self._values(node):
            if room <= 0:
                return [*cells, Cell("…", "operand")]
            if source in self.folded.hidden:
                cell = Cell(printable(self.folded.graph.nodes[source].label, _CONSTANT_WIDTH), "literal")
            else:
                cell = Cell(f"#{source}", "operand", source)
            cells.append(cell)
            room -= len(cell.text) + 1
        return cells

    def _remarks(self, node: Node, width: int = _BADGE_WIDTH) -> Line:
        cells = [Cell(f"[{printable(text, width)}]", "badge") for text in node.badges.values()]
        if node.id in self.findings:
            cells.append(Cell(f"▲ {self.findings[node.id]}", "rule"))
        return cells


def _abridged(label: str, limit: int) -> str:
    """Cut in the middle, as the name of a method or field comes last."""
    text = printable(label.strip())
    head = limit // 3
    return text if len(text) <= limit else f"{text[:head]}…{text[head + 1 - limit :]}"


def _escape_style(node: Node) -> str | None:
    state = node.badges.get("escape", "").lower()
    return next((f"escape-{word}" for word in ("global", "arg", "no") if word in state), None)
