"""The rows of one block. In a brief picture, a run of routine nodes is one row that opens on a click."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from irlsp.findings.wording import counted
from irlsp.ir.frames import Frame, GuestFrame
from irlsp.ir.graph import Graph, Role
from irlsp.view.picture import Box, Cell, Row
from irlsp.view.records import file_and_line
from irlsp.view.rows import Scene

_ROWS_AT_A_TIME = 200
_CONTEXT = 3
"""Rows on each side of a chosen node."""
_SHORTEST_RUN = 3
_MOST = 0.8
_NOUNS = {Role.EFFECT: "effect", Role.GUARD: "guard", Role.PHI: "phi"}


def list_nodes(
    scene: Scene, block: Sequence[int], opened: Collection[int], id_width: int, brief: bool
) -> list[Row]:
    nodes = [node for node in block if node not in scene.folded.hidden]
    wanted = set() if brief else set(nodes[:_ROWS_AT_A_TIME])
    for place, node in enumerate(nodes):
        if node in opened:
            wanted.update(nodes[place : place + _ROWS_AT_A_TIME])
        if node in scene.focus:
            wanted.update(nodes[max(place - _CONTEXT, 0) : place + _CONTEXT + 1])
    wanted.update((node for node in nodes if not scene.is_routine(node)), block[-1:])

    rows = []
    for is_wanted, members in groupby(nodes, wanted.__contains__):
        run = list(members)
        if is_wanted or len(run) < _SHORTEST_RUN:
            rows += [scene.listed(node, id_width) for node in run]
        else:
            nouns = Counter(_NOUNS.get(scene.folded.graph.nodes[node].role, "value") for node in run)
            text = ", ".join(counted(count, noun) for noun, count in nouns.most_common())
            rows.append(Row([[Cell("…".rjust(id_width)), Cell(text)]], "fold", opens=run[0]))
    return rows


def note_lines(graph: Graph, boxes: Iterable[Box]) -> None:
    """Names the line of the compiled function's own source, wherever it changes."""
    lines = _own_lines(graph)
    for box in boxes:
        last = None
        for row in box.rows:
            if row.node in lines and lines[row.node] != last:
                last = lines[row.node]
                row.aside = f"line {last}  {row.aside}".strip()


def _own_lines(graph: Graph) -> dict[int | None, int]:
    """Empty unless most chains end in one place: a guest function with no sections has no line of its own."""
    nodes = graph.nodes.values()
    outermost: dict[int, Frame] = {node.id: node.position.guest[-1] for node in nodes if node.position.guest}
    outermost = outermost or {node.id: node.position.host[-1] for node in nodes if node.position.host}
    homes = Counter(map(_home, outermost.values()))
    lines = {
        node: file_and_line(frame)[1]
        for node, frame in outermost.items()
        if homes[_home(frame)] > _MOST * len(outermost)
        and (not isinstance(frame, GuestFrame) or frame.names_expression)
    }
    return {node: line for node, line in lines.items() if line is not None}


def _home(frame: Frame) -> object:
    return frame.uri if isinstance(frame, GuestFrame) else frame.method
