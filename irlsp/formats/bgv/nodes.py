"""One graph as the file has it. A node's properties and edges are decoded when they are asked for."""

from typing import Any

from irlsp.formats.bgv.decoder import Decoder
from irlsp.formats.bgv.records import NodeClass
from irlsp.formats.bgv.tokens import POOL_NODE_CLASS


class RawGraph:
    def __init__(self, decoder: Decoder, at: int) -> None:
        self.decoder = decoder
        self.nodes: dict[int, RawNode] = {}
        self.by_class: dict[str, list[RawNode]] = {}
        self.read_nodes(decoder.scanner.skip_properties(at, 0))

    def read_nodes(self, at: int) -> None:
        scanner = self.decoder.scanner
        count = scanner.count(at)
        at += 4
        for _ in range(count):
            node = RawNode(self, scanner.int32(at), self.decoder.expect(at + 4, POOL_NODE_CLASS))
            node.properties_at = scanner.skip_pool(at + 4, 0) + 1
            node.edges_at = scanner.skip_properties(node.properties_at, 0)
            at = scanner.skip_edges(node.lists, node.edges_at)
            self.nodes[node.id] = node
            self.by_class.setdefault(node.name, []).append(node)

    def of_class(self, *names: str) -> "list[RawNode]":
        return [node for name in names for node in self.by_class.get(name, ())]

    def usages(self, of: "list[RawNode]", ignoring: tuple[str, ...]) -> "dict[RawNode, list[RawNode]]":
        """The users of these nodes, less those of some classes."""
        users: dict[RawNode, list[RawNode]] = {node: [] for node in of}
        for user in self.nodes.values():
            if user.name not in ignoring:
                for slot in range(len(user.node_class.inputs)):
                    for source in user.slot(slot):
                        if source is not None and source in users:
                            users[source].append(user)
        return users


class RawNode:
    def __init__(self, graph: RawGraph, id_: int, node_class: NodeClass) -> None:
        self.graph = graph
        self.id = id_
        self.node_class = node_class
        self.name = node_class.name
        self.lists = node_class.lists
        self.properties_at = 0
        self.edges_at = 0

    def get(self, name: str) -> Any:
        return self.graph.decoder.find(self.properties_at, name)

    def properties(self) -> dict[str, Any]:
        return self.graph.decoder.properties(self.properties_at)

    def slot_at(self, slot: int) -> int:
        scanner = self.graph.decoder.scanner
        at = self.edges_at
        for earlier in range(slot):
            at += 2 + 4 * scanner.uint16(at) if self.lists[earlier] else 4
        return at

    def node_at(self, at: int) -> "RawNode | None":
        return self.graph.nodes.get(self.graph.decoder.scanner.int32(at))

    def slot(self, slot: int) -> "list[RawNode | None]":
        """The nodes on one of `node_class`'s ports. Nulls are kept: a frame state's are its dead locals."""
        at = self.slot_at(slot)
        if not self.lists[slot]:
            return [self.node_at(at)]
        nodes = []
        for index in range(self.graph.decoder.scanner.uint16(at)):
            nodes.append(self.node_at(at + 2 + 4 * index))
        return nodes

    def all(self, port: str) -> "list[RawNode | None]":
        slot = self.node_class.slots.get(port)
        return [] if slot is None else self.slot(slot)

    def one(self, port: str) -> "RawNode | None":
        for node in self.all(port):
            return node
        return None

    def successors(self) -> "list[RawNode]":
        nodes = []
        for slot in range(len(self.node_class.inputs), len(self.lists)):
            for node in self.slot(slot):
                if node is not None:
                    nodes.append(node)
        return nodes
