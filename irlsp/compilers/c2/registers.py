"""Register allocation: where each value is, and the stack traffic in loops."""

import re
from collections import Counter
from collections.abc import Iterator

from irlsp.compilers.c2.ideal import Ideal
from irlsp.ir.frames import NOWHERE, Position
from irlsp.ir.graph import Block
from irlsp.ir.sites import Kind, Site

_STACK_SLOT = re.compile(r"\w+ \+ #\d+")
"""An offset from the frame pointer, whatever the CPU calls that: `rsp + #8`."""
_UNASSIGNED = re.compile(r"L\d+|Special|Bad|<.*>|")
_USUAL_PATH = 0.1
"""The share of a loop's iterations that a block must run in. Slow paths save registers too."""
_LIVE_RANGE_FACTS = {"mask_size": "allowed registers", "degree": "interference degree", "cost": "spill cost"}


def register_badges(graph: Ideal, node: int) -> dict[str, str]:
    badges = {
        "register": _register(graph, node),
        "range": _live_range(graph, node),
        "spill": _spill(graph, node),
    }
    return {name: text for name, text in badges.items() if text}


def register_facts(graph: Ideal, node: int) -> dict[str, str]:
    badges = register_badges(graph, node)
    place = "stack slot" if _on_stack(graph, node) else "register"
    names = {"register": place, "range": "live range", "spill": "spill copy"}
    number = badges.get("range", "")[1:9]
    live_range = graph.raw.live_ranges.get(int(number), {}) if number.isdecimal() else {}
    return {names[name]: text for name, text in badges.items()} | {
        words: live_range[name] for name, words in _LIVE_RANGE_FACTS.items() if name in live_range
    }


def spill_sites(final: Ideal, phase: int) -> list[Site]:
    """One for each loop of the source, however many copies of it the compiler made."""
    hottest = {}
    for site in sorted(_spilling_loops(final, phase), key=lambda site: site.frequency or 0):
        hottest[site.position] = site
    return list(hottest.values())


def _spilling_loops(graph: Ideal, phase: int) -> Iterator[Site]:
    loops: dict[int, dict[int, str]] = {}
    for node, properties in graph.nodes.items():
        block = graph.scheduled.get(properties.get("block", ""))
        if block is None or block.loop is None:
            continue
        if block.frequency >= _USUAL_PATH * graph.blocks[block.loop].frequency:
            traffic = "operand" if "is_cisc_alternate" in properties else _spill(graph, node)
            loops.setdefault(block.loop, {})[node] = traffic
    for loop, traffic_of in loops.items():
        header, counts = graph.blocks[loop], Counter(traffic_of.values())
        moves = [node for node, kind in traffic_of.items() if kind in ("store", "reload", "stack move")]
        if not moves:
            continue
        notes = [f"Stores to the stack: {counts['store']}. Reloads: {counts['reload']}."]
        if counts["operand"]:
            notes.append(f"Other instructions that read a stack slot directly: {counts['operand']}.")
        yield Site(
            Kind.SPILL,
            _loop_position(graph, header),
            frequency=header.frequency,
            estimated=header.estimated,
            loop_depth=header.loop_depth,
            nodes=tuple(moves),
            later_phase=phase,
            count=len(moves),
            notes=tuple(notes),
        )


def _loop_position(graph: Ideal, header: Block) -> Position:
    """Its exit test's, which is on the loop's own line. Spill copies have no position."""
    body = [block for block in graph.blocks if block.loop == header.id]
    leaving = [
        (block.frequency * share, block.nodes[-1])
        for block in body
        for target, share in zip(block.successors, block.probabilities, strict=True)
        if graph.blocks[target].loop != header.id and graph.blocks[target].loop_depth <= header.loop_depth
    ]
    exits = [node for _, node in sorted(leaving, reverse=True)]
    positions = (graph.positions.of(graph.nodes[node]) for node in (*exits, *header.nodes))
    return next((position for position in positions if position.host), NOWHERE)


def _spill(graph: Ideal, node: int) -> str:
    if not graph.name(node).endswith("SpillCopy"):
        return ""
    source = graph.inputs[node].get(1)
    if not _register(graph, node):
        return "copy"
    if _register(graph, node) == _register(graph, source):
        return "coalesced"
    if _on_stack(graph, node):
        return "stack move" if _on_stack(graph, source) else "store"
    return "reload" if _on_stack(graph, source) else "move"


def _register(graph: Ideal, node: int | None) -> str:
    register = graph.properties(node).get("reg", "")
    return "" if _UNASSIGNED.fullmatch(register) else register


def _on_stack(graph: Ideal, node: int | None) -> bool:
    return bool(_STACK_SLOT.fullmatch(_register(graph, node)))


def _live_range(graph: Ideal, node: int | None) -> str:
    number = graph.properties(node).get("lrg", "0")
    return "" if number == "0" else f"L{number}"
