"""The chosen nodes, their inputs and usages, and the control flow around them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import networkx as nx

from irlsp.ir.graph import Edge, EdgeKind, Role
from irlsp.view.difference import Change
from irlsp.view.picture import Box, Link, Picture, printable
from irlsp.view.rows import Scene

_NEIGHBOURS = 8
"""How many one node brings in at a time: a parameter can have thousands."""
_CROWDED = 9
"""Further chosen nodes, such as a loop's peeled copies, are left out from this many nodes on."""
_COMFORTABLE = 14
"""Nodes that are two steps away are added only up to this many in all."""
_SIDE_BY_SIDE = 3
"""More inputs than this are staggered, and not named, to keep the picture narrow."""
_ROUNDED = (Role.DATA, Role.PHI, Role.CONSTANT, Role.PI, Role.VIRTUAL)


def draw_neighbourhood(scene: Scene, grown: Sequence[int]) -> Picture:
    """`grown` are the nodes whose neighbours were asked for since, once for each time."""
    around = _Neighbourhood(scene)
    around.surround(scene.focus)
    for node in grown:
        if node in around.shown:
            around.grow(node)
    return around.picture()


class _Neighbourhood:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.graph = scene.folded.graph
        self.edges = scene.folded.edges()
        rows = (node for block in self.graph.blocks for node in block.nodes)
        self.order = {node: place for place, node in enumerate(rows)}
        self.web: nx.Graph[int] = nx.Graph()
        self.web.add_nodes_from(scene.focus)
        self.web.add_edges_from((edge.source, edge.target) for edge in self.edges)
        self.control = _directed(edge for edge in self.edges if edge.kind is EdgeKind.CONTROL)
        self.values = _directed(edge for edge in self.edges if edge.kind is EdgeKind.DATA)
        self.shown: set[int] = set()

    def surround(self, focus: Iterable[int]) -> None:
        chosen = []
        for node in focus:
            if len(self.shown) < _CROWDED:
                chosen.append(node)
                self.shown.add(node)
                self.grow(node)
        anchors = [node for node in chosen if node in self.control] or self._way_to_control(chosen)
        self.shown.update(anchors)
        for direction in (self.control.reverse(copy=False), self.control):
            self._add_two_steps(direction, anchors, 2)
        self._add_two_steps(self.values.reverse(copy=False), chosen, _SIDE_BY_SIDE)

    def grow(self, node: int) -> None:
        def distance(other: int) -> tuple[bool, int]:
            in_flow = self.control.has_edge(other, node) or self.control.has_edge(node, other)
            return not in_flow, abs(self._place(node) - self._place(other))

        self._add(sorted(self.web[node], key=distance), _NEIGHBOURS)

    def _add(self, nodes: Iterable[int], limit: int) -> None:
        self.shown.update([node for node in nodes if node not in self.shown][: max(limit, 0)])

    def _add_two_steps(self, direction: "nx.DiGraph[int]", starts: list[int], limit: int) -> None:
        for start in filter(direction.has_node, starts):
            reached = nx.single_source_shortest_path_length(direction, start, 2)
            self._add(reached, min(limit, _COMFORTABLE - len(self.shown)))

    def _way_to_control(self, chosen: list[int]) -> list[int]:
        """A floating node is in the control flow through the nearest fixed node that it is connected to."""
        ways = nx.single_source_shortest_path(self.web, chosen[0], 3) if chosen else {}
        return next((way for end, way in ways.items() if end in self.control), [])

    def _place(self, node: int) -> int:
        return self.order.get(node, node)

    def picture(self) -> Picture:
        nodes = sorted(self.shown, key=self._place)
        boxes = [
            Box(
                [self.scene.boxed(node)],
                "single chosen" if node in self.scene.focus else "single",
                more=sum(other not in self.shown for other in self.web[node]),
                rounded=self.graph.nodes[node].role in _ROUNDED,
            )
            for node in nodes
        ]
        return Picture(boxes, self._links({node: place for place, node in enumerate(nodes)}))

    def _links(self, box_of: dict[int, int]) -> list[Link]:
        drawn = (edge for edge in self.edges if edge.source in box_of and edge.target in box_of)
        edges = list({(edge.source, edge.target, edge.kind): edge for edge in drawn}.values())
        flow = _directed(edges)
        inputs = Counter(edge.target for edge in edges if edge.kind is EdgeKind.DATA)
        links = []
        for place, edge in enumerate(edges):
            control = edge.kind is EdgeKind.CONTROL
            crowded = edge.kind is EdgeKind.DATA and inputs[edge.target] > _SIDE_BY_SIDE
            named = control or (
                edge.kind is EdgeKind.DATA and edge.target in self.scene.focus and not crowded
            )
            gone = Change.REMOVED in map(self.scene.changes.get, (edge.source, edge.target))
            upward = self._place(edge.source) > self._place(edge.target)
            back = upward and nx.has_path(flow, edge.target, edge.source)
            links.append(
                Link(
                    box_of[edge.source],
                    box_of[edge.target],
                    f"{edge.kind} removed" if gone else edge.kind,
                    printable(edge.name, 16) if named else "",
                    back,
                    weight=8 if control and not back else 1,
                    length=1 + place % 3 if crowded else 1,
                )
            )
        return links


def _directed(edges: Iterable[Edge]) -> "nx.DiGraph[int]":
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_edges_from((edge.source, edge.target) for edge in edges)
    return graph
