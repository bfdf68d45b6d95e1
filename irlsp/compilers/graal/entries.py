"""Finds the guest functions that a call from Java, such as `Value.execute`, has inlined."""

from collections import defaultdict
from collections.abc import Container, Sequence

from irlsp.compilers.graal.call_tree import CallTree
from irlsp.compilers.graal.chains import frames, source_position
from irlsp.compilers.graal.judged import Judged
from irlsp.ir.frames import GuestFrame
from irlsp.ir.graph import Block
from irlsp.ir.sites import GuestEntry

_HOST_TO_GUEST = ".HostToGuestRootNode"


def entries(judged: Judged, tree: CallTree) -> tuple[GuestEntry, ...]:
    """Of a compilation with no guest source. A built-in has none, since its callbacks are part of it."""
    nodes = list(judged.fixed_nodes())
    chains = (frames(source_position(node)) for node in nodes)
    if not any(frame.method.holder.endswith(_HOST_TO_GUEST) for chain in chains for frame in chain):
        return ()
    blocks: dict[GuestFrame, set[int]] = defaultdict(set)
    inlined: dict[GuestFrame, dict[GuestFrame, None]] = defaultdict(dict)
    for node in [*nodes, *judged.graph.of_class("VirtualInstanceNode")]:
        functions = [each.function for each in judged.positions.activation(node).outward() if each.function]
        if functions:
            inlined[functions[-1]] |= dict.fromkeys(functions[:-1])
            if block := judged.control.block_of.get(node.id):
                blocks[functions[-1]].add(block.id)
    counted = tree.counted(blocks.keys())
    found = [
        GuestEntry(function, *counted[function], frequency, tuple(inlined[function]))
        for function, inside in blocks.items()
        if function in counted and (frequency := times_entered(judged.control.blocks, inside))
    ]
    return tuple(found) if len(found) == len(blocks) else ()


def times_entered(blocks: Sequence[Block], inside: Container[int]) -> float:
    """For each call. The compiler may have copied the code, so it can have several starts."""
    past: set[int] = set()
    arriving = defaultdict(float, {0: 1.0})
    total = 0.0
    for block in blocks:
        if block.id in inside and block.id not in past:
            # A loop's header runs more often than it is entered.
            total += min(block.frequency, arriving[block.id])
        if block.id in inside or block.id in past:
            past.update(block.successors)
        for successor in block.successors:
            arriving[successor] += block.frequency
    return total
