"""Which blocks a picture shows: the hot paths and those that were asked for, up to a readable size."""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence

from irlsp.ir.graph import Block

_FIRST_BLOCKS = 400
_FIRST_NODES = 6000
_OPENED_BLOCKS = 60
_LEAD_IN_BLOCKS = 25


def predecessors(blocks: Sequence[Block]) -> list[list[int]]:
    """Without the back edges of loops."""
    found: list[list[int]] = [[] for _ in blocks]
    for block in blocks:
        for successor in block.successors:
            if successor > block.id:
                found[successor].append(block.id)
    return found


def shown_blocks(
    blocks: Sequence[Block], hot: float, opened: Iterable[int], wanted: Iterable[int]
) -> set[int]:
    """`opened` blocks come with what follows them, and `wanted` ones with the likeliest way there and on."""
    shown: set[int] = set()
    before = predecessors(blocks)
    _grow(blocks, shown, 0, hot, _FIRST_BLOCKS)
    for start in opened:
        _grow(blocks, shown, start, hot * min(blocks[start].frequency, 1), _OPENED_BLOCKS)
    for start in wanted:
        if start not in shown:
            _grow(blocks, shown, start, hot, _LEAD_IN_BLOCKS)
            _lead_in(blocks, before, shown, start)
    return shown


def _grow(blocks: Sequence[Block], shown: set[int], start: int, hot: float, budget: int) -> None:
    pending = [(0, start)]
    room = _FIRST_NODES
    while pending and budget > 0 and room > 0:
        block = blocks[heapq.heappop(pending)[1]]
        if block.id in shown:
            continue
        shown.add(block.id)
        budget -= 1
        room -= len(block.nodes)
        likeliest = max(block.probabilities, default=0)
        for successor, share in zip(block.successors, block.probabilities, strict=True):
            frequency = blocks[successor].frequency
            if frequency >= hot or share == likeliest:
                # By order of magnitude, so that both sides of an even branch come before what follows.
                heapq.heappush(pending, (-round(math.log10(frequency or 1e-99)), successor))


def _lead_in(blocks: Sequence[Block], before: list[list[int]], shown: set[int], block: int) -> None:
    for _ in range(_LEAD_IN_BLOCKS):
        if not before[block] or not shown.isdisjoint(before[block]):
            return
        block = max(before[block], key=lambda source: blocks[source].frequency)
        shown.add(block)


def folded_regions(blocks: Sequence[Block], shown: Collection[int]) -> dict[int, list[int]]:
    """The blocks that are not shown, each under the first way into them from one that is."""
    regions: dict[int, list[int]] = {}
    entries: dict[int, int] = {}
    for block, sources in enumerate(predecessors(blocks)):
        if block not in shown:
            inner = sources and all(source in entries for source in sources)
            entries[block] = entries[sources[0]] if inner else block
            regions.setdefault(entries[block], []).append(block)
    return regions
