"""The chosen nodes, their inputs and usages, and the control flow around them."""

from collections.abc import Iterable, Sequence

import networkx as nx

from irlsp.ir.graph import Edge, EdgeKind, Role
from irlsp.view.difference import Change
from irlsp.view.picture import Box, Link, Picture, printable
from irlsp.view.rows import Scene

_CHOSEN = 12
_NEIGHBOURS = 8
"""How many one node brings in at a time: a parameter can have thousands."""
_COMFORTABLE = 16
"""Nodes that are two steps away are added only up to this many in all."""
_ROUNDED = (Role.DATA, Role.PHI, Role.CONSTANT, Role.PI, Role.VIRTUAL)


def draw_neighbourhood(scene: Scene, grown: Sequence[int]) -> Picture:
    """`grown` are the nodes whose neighbours were asked for since, once for each time."""
    graph = scene.folded.graph
    edges = scene.folded.edges()
    order = {node: place for place, node in enumerate(n for block in graph.blocks for n in block.nodes)}
    web: nx.Graph[int] = nx.Graph()
    web.add_nodes_from(graph.nodes)
    control: nx.DiGraph[int] = nx.DiGraph()
    values: nx.DiGraph[int] = nx.DiGraph()
    for edge in edges:
        web.add_edge(edge.source, edge.target)
        if edge.kind is EdgeKind.CONTROL:
            control.add_edge(edge.source, edge.target)
        elif edge.kind is EdgeKind.DATA:
            values.add_edge(edge.source, edge.target)

    chosen = list(scene.focus)[:_CHOSEN]
    shown = dict.fromkeys(chosen)

    def add(nodes: Iterable[int], limit: int = _NEIGHBOURS) -> None:
        shown.update(dict.fromkeys([node for node in nodes if node not in shown][: max(limit, 0)]))

    def grow(node: int) -> None:
        add(
            sorted(web[node], key=lambda other: (not control.has_edge(other, node), _gap(order, node, other)))
        )

    for node in chosen:
        grow(node)
    # A floating node is in the control flow through the nearest fixed node that it is connected to.
    anchors = [node for node in chosen if node in control] or _way_to_control(web, control, chosen)
    add(anchors)
    for direction in (control.reverse(copy=False), control):
        for anchor in filter(control.has_node, anchors):
            add(
                nx.single_source_shortest_path_length(direction, anchor, 2),
                min(3, 2 * _COMFORTABLE - len(shown)),
            )
    for node in filter(values.has_node, chosen):
        add(
            nx.single_source_shortest_path_length(values.reverse(copy=False), node, 2),
            _COMFORTABLE - len(shown),
        )
    for node in grown:
        if node in shown:
            grow(node)

    nodes = sorted(shown, key=lambda node: order.get(node, node))
    boxes = [
        Box(
            [scene.boxed(node)],
            "single chosen" if node in scene.focus else "single",
            more=sum(other not in shown for other in web[node]),
            rounded=graph.nodes[node].role in _ROUNDED,
        )
        for node in nodes
    ]
    box_of = {node: place for place, node in enumerate(nodes)}
    drawn = [edge for edge in edges if edge.source in shown and edge.target in shown]
    return Picture(boxes, list(dict.fromkeys(_link(scene, edge, box_of, order) for edge in drawn)))


def _gap(order: dict[int, int], node: int, other: int) -> int:
    return abs(order.get(node, node) - order.get(other, other))


def _way_to_control(web: "nx.Graph[int]", control: "nx.DiGraph[int]", chosen: list[int]) -> list[int]:
    ways = nx.single_source_shortest_path(web, chosen[0], 3) if chosen else {}
    return next((way for end, way in ways.items() if end in control), [])


def _link(scene: Scene, edge: Edge, box_of: dict[int, int], order: dict[int, int]) -> Link:
    flows = edge.kind is EdgeKind.CONTROL
    into_loop = flows or scene.folded.graph.nodes[edge.target].role is Role.PHI
    back = into_loop and order.get(edge.source, -1) > order.get(edge.target, len(order))
    gone = Change.REMOVED in (scene.changes.get(edge.source), scene.changes.get(edge.target))
    named = flows or (edge.kind is EdgeKind.DATA and edge.target in scene.focus)
    return Link(
        box_of[edge.source],
        box_of[edge.target],
        f"{edge.kind} removed" if gone else edge.kind,
        printable(edge.name, 16) if named else "",
        back,
        weight=8 if flows and not back else 1,
    )
