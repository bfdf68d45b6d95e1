"""An AST, a call tree or an inlining tree, as an outline: these are too deep and wide for boxes."""

from collections import deque
from collections.abc import Collection

from irlsp.findings.wording import counted
from irlsp.view.picture import Box, Cell, Picture, Row
from irlsp.view.rows import Scene

_ROWS = 1500


def draw_outline(scene: Scene, opened: Collection[int]) -> Picture:
    graph = scene.folded.graph
    parents: dict[int, int] = {}
    slots: dict[int, str] = {}
    children: dict[int | None, list[int]] = {}
    for edge in graph.edges:
        if edge.target not in parents:
            parents[edge.target], slots[edge.target] = edge.source, edge.name
            children.setdefault(edge.source, []).append(edge.target)
    children[None] = [node for node in graph.nodes if node not in parents]

    shown: set[int] = set()
    for start in [None, *opened]:
        _add_breadth_first(shown, children, start)
    for node in scene.focus:
        ancestor: int | None = node
        while ancestor is not None and ancestor not in shown:
            shown.add(ancestor)
            ancestor = parents.get(ancestor)

    rows = []
    pending = [(root, "", "") for root in reversed(children[None]) if root in shown]
    while pending:
        node, guide, indent = pending.pop()
        rows.append(scene.indented(node, guide, slots.get(node, "")))
        own = children.get(node, [])
        visible = [child for child in own if child in shown]
        if len(visible) < len(own):
            text = f"{indent}… {counted(len(own) - len(visible), 'more subtree')}"
            rows.append(Row([[Cell(text)]], "fold", opens=node))
        for child in reversed(visible):
            last = child == visible[-1]
            pending.append((child, indent + ("└" if last else "├"), indent + ("  " if last else "│ ")))
    return Picture([Box(rows, "outline")] if rows else [])


def _add_breadth_first(shown: set[int], children: dict[int | None, list[int]], start: int | None) -> None:
    limit = len(shown) + _ROWS
    pending = deque(children.get(start, ()))
    while pending and len(shown) < limit:
        node = pending.popleft()
        shown.add(node)
        if node != start:
            pending.extend(children.get(node, ()))
