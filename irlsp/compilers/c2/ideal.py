"""One ideal graph, with its control flow and frequencies."""

import re
from functools import cached_property

from irlsp.compilers.c2.positions import PositionParser
from irlsp.formats.igv.graph import Properties, RawGraph
from irlsp.ir.flow import build_blocks
from irlsp.ir.graph import Block
from irlsp.ir.layout import Layout

_PROBABILITY = re.compile(r"P=(-?\d+[.,]\d+), C=(-?)")
_PROJECTION = re.compile(r"#(\d{1,9})")
_FREQUENCY = re.compile(r"\d+\.\d+")
_STARTS = ("Start", "StartOSR")
_OUTER_LOOP = "OuterStripMinedLoop"


class Ideal:
    def __init__(self, raw: RawGraph, positions: PositionParser, layout: Layout) -> None:
        self.layout = layout
        self.raw = raw
        self.nodes = raw.nodes
        self.positions = positions
        self.inputs = {
            node: {
                index: source
                for index, source in sorted(raw.inputs.get(node, {}).items())
                if source in raw.nodes
            }
            for node in raw.nodes
        }

    def name(self, node: int | None) -> str:
        return self.properties(node).get("name", "")

    def spec(self, node: int | None) -> str:
        return self.properties(node).get("dump_spec", "")

    def properties(self, node: int | None) -> Properties:
        return {} if node is None else self.nodes[node]

    def projection(self, node: int) -> int | None:
        """Which of its input's results a projection takes. A branch's true side is 1."""
        found = _PROJECTION.match(self.spec(node))
        return int(found[1]) if found else None

    def is_merge(self, node: int) -> bool:
        return self.inputs[node].get(0) == node and self.name(node) not in ("Root", *_STARTS)

    @cached_property
    def uses(self) -> dict[int, list[tuple[int, int]]]:
        """Each user, with the index of its input."""
        uses: dict[int, list[tuple[int, int]]] = {node: [] for node in self.nodes}
        for node, inputs in self.inputs.items():
            for index, source in inputs.items():
                uses[source].append((node, index))
        return uses

    @cached_property
    def successors(self) -> dict[int, list[int]]:
        """Keyed by every control node. Root is both entry and exit, so it is left out."""
        control: dict[int, list[int]] = {
            node: []
            for node, properties in self.nodes.items()
            if (properties.get("category") in ("control", "mixed") or "is_block_proj" in properties)
            and self.name(node) != "Root"
        }
        for node in control:
            for index, source in self.inputs[node].items():
                if source in control and source != node and (index == 0 or self.is_merge(node)):
                    control[source].append(node)
        for targets in control.values():
            if len(targets) > 1:
                targets.sort(key=lambda target: self.projection(target) or 0)
        return control

    @cached_property
    def blocks(self) -> list[Block]:
        start = next((node for node in self.successors if self.name(node) in _STARTS), None)
        if start is None:
            return []
        splits = {
            node: self._shares(node, targets) for node, targets in self.successors.items() if len(targets) > 1
        }
        shares = {node: known for node, (known, _) in splits.items()}
        # Strip mining wraps a loop in another with the same odds, which would square its trips.
        for node in self.successors:
            if self.name(node) == _OUTER_LOOP and (way_back := self._branch_before(self.inputs[node].get(2))):
                shares[way_back[0]] = [
                    float(target != way_back[1]) for target in self.successors[way_back[0]]
                ]
        blocks = build_blocks(
            start, self.successors, shares, {node for node in splits if not splits[node][1]}
        )
        for header in blocks:
            if header.loop == header.id and self.name(header.nodes[0]) == _OUTER_LOOP:
                _unwrap(blocks, header)
        return blocks

    @cached_property
    def block_of(self) -> dict[int, Block]:
        """For the control nodes that can be reached, in reverse postorder."""
        return {node: block for block in self.blocks for node in block.nodes}

    @cached_property
    def scheduled(self) -> dict[str, Block]:
        """Ours for each of C2's own blocks, which nodes name from code motion on."""
        blocks: dict[str, Block] = {}
        for node, block in self.block_of.items():
            if "block" in self.nodes[node]:
                blocks.setdefault(self.nodes[node]["block"], block)
        return blocks

    def _shares(self, node: int, targets: list[int]) -> tuple[list[float], bool]:
        """And whether they are more than a guess."""
        name = self.name(node)
        if name in ("Catch", "NeverBranch"):
            return [float(self.projection(target) == 0) for target in targets], True
        if name == "ParsePredicate":
            return [float(self.name(target) == "IfTrue") for target in targets], True
        found = _PROBABILITY.search(self.spec(node))
        profiled = not (found and found[2])
        # Block ordering swaps a branch's sides but not its odds, so from code motion on the blocks tell.
        frequencies = [self._own_frequency(target) for target in targets]
        if total := sum(frequencies):
            return [frequency / total for frequency in frequencies], profiled
        if found and len(targets) == 2:
            taken = float(found[1].replace(",", "."))
            return [taken if self.name(target) == "IfTrue" else 1 - taken for target in targets], profiled
        return [], False

    def _own_frequency(self, projection: int) -> float:
        following = next(iter(self.successors[projection]), None)
        found = _FREQUENCY.fullmatch(self.properties(following).get("frequency", "")[:20])
        return float(found[0]) if found else 0.0

    def _branch_before(self, node: int | None) -> tuple[int, int] | None:
        """The split that a straight path comes from, and its side of it."""
        for _ in range(len(self.nodes)):
            if node is None:
                break
            before = self.inputs[node].get(int(self.is_merge(node)))
            if before is not None and len(self.successors.get(before, ())) > 1:
                return before, node
            node = before
        return None


def _unwrap(blocks: list[Block], header: Block) -> None:
    """A strip-mining loop is none of the program's: its blocks go to the loop around it."""
    around = next((block.loop for block in blocks[: header.id] if header.id in block.successors), None)
    own = [block for block in blocks if block.loop == header.id]
    inner = {
        target for block in own for target in block.successors if blocks[target].loop_depth > block.loop_depth
    }
    for block in (*own, *(block for block in blocks if block.loop in inner)):
        block.loop_depth -= 1
    for block in own:
        block.loop = around
