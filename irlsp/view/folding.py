"""A graph without its clutter: edges pass through what is folded, and constants become text."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from irlsp.ir.graph import Edge, EdgeKind, Graph, Role

CLUTTER = frozenset({Role.STATE, Role.CONSTANT, Role.PI, Role.MARKER})


class Folded:
    def __init__(self, graph: Graph, roles: Collection[Role], pinned: Collection[int]) -> None:
        """Folds the nodes that have one of `roles`, but none of `pinned`."""
        self.graph = graph
        self._arriving: dict[int, list[Edge]] = {node: [] for node in graph.nodes}
        self._users: dict[int, list[int]] = {node: [] for node in graph.nodes}
        for edge in graph.edges:
            self._arriving[edge.target].append(edge)
            self._users[edge.source].append(edge.target)
        self.hidden = {
            node.id for node in graph.nodes.values() if node.role in roles and "spill" not in node.badges
        }
        self._folds_states = Role.STATE in roles
        if self._folds_states:
            # An object that only frame states mention is part of them.
            self.hidden.update(
                node.id
                for node in graph.nodes.values()
                if node.role is Role.VIRTUAL
                and all(graph.nodes[user].role is Role.STATE for user in self._users[node.id])
            )
        self.hidden.difference_update(pinned)

    def operands(self, node: int) -> list[Edge]:
        """The node's inputs in order. A source is hidden only if it is a constant."""
        edges = filter(self._is_wanted, self._arriving[node])
        return [found for edge in edges for found in self._see_through(edge)]

    def edges_at(self, node: int) -> list[Edge]:
        """Those between this node and other visible ones."""
        reached = {node}
        users: list[int] = []
        pending = [node]
        while pending:
            for target in self._users[pending.pop()]:
                if target not in reached:
                    reached.add(target)
                    (pending if target in self.hidden else users).append(target)
        return [
            *(edge for edge in self.operands(node) if edge.source not in self.hidden),
            *(edge for user in users for edge in self.operands(user) if edge.source == node),
        ]

    def _is_wanted(self, edge: Edge) -> bool:
        """Where states have no nodes of their own, their edges are what is folded."""
        if edge.kind is not EdgeKind.STATE or not self._folds_states:
            return True
        return any(self.graph.nodes[end].role is Role.STATE for end in (edge.source, edge.target))

    def _see_through(self, edge: Edge) -> Iterator[Edge]:
        pending = [edge]
        passed = set()
        while pending:
            edge = pending.pop()
            role = self.graph.nodes[edge.source].role
            if edge.source not in self.hidden or role is Role.CONSTANT:
                yield edge
            elif role in (Role.PI, Role.MARKER) and edge.source not in passed:
                passed.add(edge.source)
                pending.extend(reversed(self._passed_on(edge, role)))

    def _passed_on(self, edge: Edge, role: Role) -> list[Edge]:
        """The edges that stand in for one whose source is folded."""
        if edge.kind is EdgeKind.ASSOCIATION:
            return []
        arriving = self._arriving[edge.source]
        earlier = [other for other in arriving if other.kind is edge.kind]
        if role is Role.PI:
            earlier = (earlier or arriving)[:1]
        # A branch is named where it starts, and an operand where it is used.
        inherit = edge.kind is EdgeKind.CONTROL or role is Role.MARKER
        return [
            replace(edge, source=other.source, name=(other.name if inherit else "") or edge.name)
            for other in earlier
        ]
