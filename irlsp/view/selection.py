"""Finds the nodes that were chosen in one graph again in another."""

from collections.abc import Sequence

from irlsp.ir.frames import Frame
from irlsp.ir.graph import Graph, Node
from irlsp.view.folding import CLUTTER


def carry_over(chosen: Sequence[Node], graph: Graph, same_compilation: bool) -> tuple[int, ...]:
    """By id within a compilation; else the nodes from the same expression, of the same class if any are."""
    if same_compilation and (kept := tuple(node.id for node in chosen if node.id in graph.nodes)):
        return kept
    origins = {_origin(node) for node in chosen} - {None}
    related = [node for node in graph.nodes.values() if _origin(node) in origins]
    classes = {node.class_name for node in chosen}
    alike = [node for node in related if node.class_name in classes]
    return tuple(node.id for node in alike or [node for node in related if node.role not in CLUTTER])


def _origin(node: Node) -> tuple[Frame, ...] | None:
    return (*node.position.guest[:1], *node.position.host[:1]) or None
