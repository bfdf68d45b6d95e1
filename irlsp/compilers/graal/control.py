"""A Graal graph's control flow."""

import re
from collections.abc import Iterator
from functools import cached_property

from irlsp.compilers.graal.vocabulary import MERGES, STARTS
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.flow import build_blocks
from irlsp.ir.graph import Block

_NUMBER = re.compile(r"\d+\.\d+(?:E-?\d+)?")


class Control:
    def __init__(self, graph: RawGraph) -> None:
        self.graph = graph
        self.successors: dict[int, list[int]] = {}
        self._probabilities: dict[int, list[float]] = {}
        self._unprofiled: set[int] = set()
        for nodes in graph.by_class.values():
            if nodes[0].node_class.successors:
                for node in nodes:
                    targets = self.successors[node.id] = [target.id for target in node.successors()]
                    if len(targets) > 1:
                        self._weigh(node, targets)
        # An end is an input of its merge, and a loop's begin an input of its ends.
        for merge in graph.of_class(*MERGES):
            self.successors.update({end.id: [merge.id] for end in merge.all("ends") if end})
        for end in sorted(graph.of_class("LoopEndNode"), key=lambda end: str(end.get("endIndex")).zfill(9)):
            if begin := end.one("loopBegin"):
                self.successors[end.id] = [begin.id]
        self.start = next(iter(graph.of_class(*STARTS)), None)
        self.blocks: list[Block] = []
        if self.start:
            self.blocks = build_blocks(self.start.id, self.successors, self._probabilities, self._unprofiled)
        self.block_of = {node: block for block in self.blocks for node in block.nodes}

    def _weigh(self, node: RawNode, targets: list[int]) -> None:
        if unwinding := node.one("exceptionEdge") or node.one("overflowSuccessor"):
            self._probabilities[node.id] = [float(target != unwinding.id) for target in targets]
            return
        # Before 21.1 a split has bare probabilities, and no word on where they came from.
        profile = (
            node.get("profileData") or node.get("trueSuccessorProbability") or node.get("keyProbabilities")
        )
        text = str(profile)
        shares = [float(number) for number in _NUMBER.findall(text)]
        if text.startswith("UNKNOWN"):
            self._unprofiled.add(node.id)
        if taken := node.one("trueSuccessor"):
            shares = [
                share if target == taken.id else 1 - share for share in shares[:1] for target in targets
            ]
        elif isinstance(keys := node.get("keySuccessors"), list):
            by_key, shares = shares, [0.0] * len(targets)
            for successor, share in zip(keys, by_key, strict=False):
                if successor in range(len(targets)):
                    shares[int(successor)] = min(1.0, shares[int(successor)] + share)
        self._probabilities[node.id] = shares

    @cached_property
    def order(self) -> dict[int, int]:
        """Each reachable fixed node's rank. Apart from loops, a node runs after those of lower rank."""
        return {node: rank for rank, node in enumerate(self.block_of)}

    @cached_property
    def _predecessor(self) -> dict[int, int]:
        ranked = sorted(self.successors, key=lambda node: self.order.get(node, len(self.order)), reverse=True)
        return {target: node for node in ranked for target in self.successors[node]}

    def before(self, node: RawNode) -> Iterator[RawNode]:
        """One way back to the start, which passes all that dominate the node."""
        at = node.id
        while self.order.get(at):
            at = self._predecessor[at]
            yield self.graph.nodes[at]

    def state_holder(self, node: RawNode) -> RawNode | None:
        """The closest node before this one that has a frame state. Merges have one, so it dominates."""
        return next((earlier for earlier in self.before(node) if earlier.one("stateAfter")), None)
