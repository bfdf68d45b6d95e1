"""Finds the nodes that were chosen in one graph again in another."""

from collections.abc import Callable, Sequence

from irlsp.ir.frames import Frame
from irlsp.ir.graph import Graph, Node, Role
from irlsp.ir.tracks import is_inside
from irlsp.view.folding import CLUTTER

_MOST_HEIRS = 8


def carry_over(chosen: Sequence[Node], graph: Graph, same_compilation: bool) -> tuple[int, ...]:
    """By id within a compilation; else the same expression's nodes, the most alike and hottest first."""
    if same_compilation and (kept := tuple(node.id for node in chosen if node.id in graph.nodes)):
        return kept
    related = _related(chosen, graph)
    classes, work = {node.class_name for node in chosen}, {node.work for node in chosen} - {None}

    def frequency(node: Node) -> float:
        return 1 if node.block is None else graph.blocks[node.block].frequency

    related.sort(
        key=lambda node: (frequency(node) == 0, node.role not in (Role.EFFECT, Role.CALL), -frequency(node))
    )
    alike = [node for node in related if node.class_name in classes] or [
        node for node in related if node.work in work
    ]
    others = [node for node in related if node.role not in CLUTTER][:_MOST_HEIRS]
    return tuple(node.id for node in alike or others)


def _related(chosen: Sequence[Node], graph: Graph) -> list[Node]:
    """What they were lowered or inlined to; else the same code under other callers; else their source."""
    positions, origins = {node.position for node in chosen}, {_origin(node) for node in chosen} - {None}
    tests: Sequence[Callable[[Node], bool]] = (
        lambda node: any(is_inside(node.position, each) for each in positions),
        lambda node: _origin(node) in origins,
        lambda node: node.work is not None and any(is_inside(each, node.position) for each in positions),
    )
    return next(filter(None, (list(filter(test, graph.nodes.values())) for test in tests)), [])


def _origin(node: Node) -> tuple[Frame, ...] | None:
    return (*node.position.guest[:1], *node.position.host[:1]) or None
