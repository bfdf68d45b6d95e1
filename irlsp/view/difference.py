"""What a phase did: the nodes that it added, removed and changed."""

from dataclasses import replace
from enum import StrEnum

from irlsp.ir.graph import EdgeKind, Graph, Node


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"


def compare(before: Graph, after: Graph) -> dict[int, Change]:
    """A node has changed if its class, label, stamp, badges or inputs have. A new neighbour in the
    control flow is no change, and nor are other properties, which phases rewrite all the time."""
    old_inputs, new_inputs = _inputs(before), _inputs(after)
    changes = {node: Change.REMOVED for node in before.nodes if node not in after.nodes}
    for node in after.nodes.values():
        old = before.nodes.get(node.id)
        if old is None:
            changes[node.id] = Change.ADDED
        elif _look(old) != _look(node) or old_inputs.get(node.id) != new_inputs.get(node.id):
            changes[node.id] = Change.CHANGED
    return changes


def _look(node: Node) -> object:
    # Live ranges are numbered anew in each round of register allocation.
    return node.class_name, node.label, node.stamp, node.badges | {"range": ""}


def _inputs(graph: Graph) -> dict[int, list[int]]:
    inputs: dict[int, list[int]] = {}
    for edge in graph.edges:
        if edge.kind in (EdgeKind.DATA, EdgeKind.MEMORY):
            inputs.setdefault(edge.target, []).append(edge.source)
    return inputs


def with_removed(before: Graph, after: Graph) -> Graph:
    """`after`, and each removed node behind the last survivor that preceded it."""
    removed = {
        node.id: replace(node, block=None) for node in before.nodes.values() if node.id not in after.nodes
    }
    blocks = [replace(block, nodes=[]) for block in after.blocks]
    if blocks:
        followers = _followers(before, after)
        for block, original in zip(blocks, after.blocks, strict=True):
            for node in original.nodes:
                block.nodes.append(node)
                for follower in followers.get(node, ()):
                    block.nodes.append(follower)
                    removed[follower].block = block.id
    lost_edges = [edge for edge in before.edges if edge.source in removed or edge.target in removed]
    return Graph({**after.nodes, **removed}, after.edges + lost_edges, blocks)


def _followers(before: Graph, after: Graph) -> dict[int, list[int]]:
    followers: dict[int, list[int]] = {}
    leaders = {0: after.blocks[0].nodes[0]}
    for block in before.blocks:
        leader = leaders.get(block.id, leaders[0])
        for node in block.nodes:
            if node not in after.nodes:
                followers.setdefault(leader, []).append(node)
            elif after.nodes[node].block is not None:
                leader = node
        for successor in block.successors:
            leaders.setdefault(successor, leader)
    return followers
