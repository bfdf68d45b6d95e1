"""The chosen nodes, their inputs and usages, and the control flow around them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import networkx as nx

from irlsp.ir.graph import EdgeKind, Role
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
            around.grow_in_place(node)
    return around.picture()


class _Neighbourhood:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.graph = scene.folded.graph
        self.edges_at = cache(scene.folded.edges_at)
        rows = (node for block in self.graph.blocks for node in block.nodes)
        self.order = {node: place for place, node in enumerate(rows)}
        self.shown: set[int] = set()
        self.added: dict[int, int] = {}
        """As in `Picture`."""
        self.first_left_out: dict[int, int] = {}

    def surround(self, focus: Iterable[int]) -> None:
        chosen = []
        for node in focus:
            if len(self.shown) < _CROWDED:
                chosen.append(node)
                self.shown.add(node)
                self.grow(node)
        anchors = [node for node in chosen if self._in_flow(node)] or self._way_into_flow(chosen[:1])
        self.shown.update(anchors)
        self._add_two_steps(anchors, lambda node: self._sources(node, EdgeKind.CONTROL), 2)
        self._add_two_steps(anchors, lambda node: self._targets(node, EdgeKind.CONTROL), 2)
        self._add_two_steps(chosen, lambda node: self._sources(node, EdgeKind.DATA), _SIDE_BY_SIDE)
        self._set_crowds_aside(chosen)
        self._note_left_out()

    def grow_in_place(self, node: int) -> None:
        before = set(self.shown)
        self.grow(node)
        self.added |= {other: node for other in self._nearest(node) if other in self.shown - before}
        self._note_left_out()

    def _set_crowds_aside(self, chosen: list[int]) -> None:
        """A layout in levels would put all the usages of a node in one row."""
        for node in chosen:
            users = [edge.target for edge in self.edges_at(node) if edge.kind is not EdgeKind.CONTROL]
            # Those that are in the drawn control flow are below each other anyway.
            loose = [
                user
                for user in dict.fromkeys(users)
                if user in self.shown and user not in chosen and self.shown.isdisjoint(self._in_flow(user))
            ]
            if len(loose) > _SIDE_BY_SIDE:
                self.added |= dict.fromkeys(loose, node)

    def _note_left_out(self) -> None:
        self.first_left_out = {node: self._left_out(node) for node in self.shown} | self.first_left_out

    def _left_out(self, node: int) -> int:
        return sum(other not in self.shown for other in self._neighbours(node))

    def grow(self, node: int) -> None:
        self._add(self._nearest(node), _NEIGHBOURS)

    def _nearest(self, node: int) -> list[int]:
        nearest = sorted(
            self._neighbours(node), key=lambda other: abs(self._place(node) - self._place(other))
        )
        return [*self._in_flow(node), *nearest]

    def _add(self, nodes: Iterable[int], limit: int) -> None:
        self.shown.update([node for node in dict.fromkeys(nodes) if node not in self.shown][: max(limit, 0)])

    def _add_two_steps(self, starts: list[int], step: Callable[[int], list[int]], limit: int) -> None:
        for start in starts:
            reached = [*step(start), *(far for near in step(start) for far in step(near))]
            self._add(reached, min(limit, _COMFORTABLE - len(self.shown)))

    def _way_into_flow(self, starts: list[int]) -> list[int]:
        """A floating node is in the control flow through the nearest fixed node that it is connected to."""
        ways = [[start] for start in starts]
        for _ in range(3):
            ways = [[*way, other] for way in ways for other in self._neighbours(way[-1])[:_NEIGHBOURS]]
            for way in ways:
                if self._in_flow(way[-1]):
                    return way
        return []

    def _sources(self, node: int, kind: EdgeKind) -> list[int]:
        return [edge.source for edge in self.edges_at(node) if edge.kind is kind and edge.target == node]

    def _targets(self, node: int, kind: EdgeKind) -> list[int]:
        return [edge.target for edge in self.edges_at(node) if edge.kind is kind and edge.source == node]

    def _in_flow(self, node: int) -> list[int]:
        return self._sources(node, EdgeKind.CONTROL) + self._targets(node, EdgeKind.CONTROL)

    def _neighbours(self, node: int) -> list[int]:
        ends = (edge.source if edge.target == node else edge.target for edge in self.edges_at(node))
        return list(dict.fromkeys(ends))

    def _place(self, node: int) -> int:
        return self.order.get(node, node)

    def picture(self) -> Picture:
        nodes = sorted(self.shown, key=self._place)
        box_of = {node: place for place, node in enumerate(nodes)}
        boxes = [
            Box(
                [self.scene.boxed(node)],
                "single chosen" if node in self.scene.focus else "single",
                more=self._left_out(node),
                most=self.first_left_out[node],
                rounded=self.graph.nodes[node].role in _ROUNDED,
            )
            for node in nodes
        ]
        added = {box_of[node]: box_of[beside] for node, beside in self.added.items()}
        # The links of the first picture must not depend on what was added since.
        first = {node: box for node, box in box_of.items() if node not in self.added}
        later = [link for link in self._links(box_of) if link.source in added or link.target in added]
        return Picture(boxes, self._links(first) + later, added=added)

    def _links(self, box_of: dict[int, int]) -> list[Link]:
        drawn = (
            edge
            for node in box_of
            for edge in self.edges_at(node)
            if edge.target == node and edge.source in box_of
        )
        edges = list({(edge.source, edge.target, edge.kind): edge for edge in drawn}.values())
        flow: nx.DiGraph[int] = nx.DiGraph([(edge.source, edge.target) for edge in edges])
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
