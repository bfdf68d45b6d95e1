"""Tells cold code from the rest by the jumps alone: the VM prints no frequencies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise

from irlsp.formats.hotspot_log.code import Code
from irlsp.formats.hotspot_log.instructions import Flow, Instruction

_TRAP = "deoptimization"
_BARRIER = "GC barrier"
_PURPOSES = [
    (re.compile(pattern, re.IGNORECASE), purpose)
    for pattern, purpose in (
        (r"UncommonTrap|Deoptimization", _TRAP),
        (r"(?<![a-z])new_(instance|array)", "allocation's slow path"),
        (r"monitor_?(un)?locking|monitor_?(enter|exit)", "lock's slow path"),
        (r"Safepoint", "safepoint"),
        (r"entry_barrier|ic_miss", "entry check"),
        (r"barrier|write_ref_field|ShenandoahRuntime", _BARRIER),
        (r"debug64|breakpoint", "unreachable"),
    )
]
_THREAD_AS_SECOND = ("rsi,r15", "rdx,r15", "%r15,%rsi", "%r15,%rdx", "x1,x28")
_LONGEST_DETOUR = 100
"""In instructions, with those that save registers."""
_VERIFIED_ENTRY = "Verified Entry Point"


def purpose_of(instruction: Instruction) -> str:
    """Of a routine of the VM that code calls only when its quick way fails. Empty for all else."""
    symbol = instruction.symbol if instruction.relocation == "runtime_call" else ""
    return next((purpose for pattern, purpose in _PURPOSES if symbol and pattern.search(symbol)), "")


def straight_runs(instructions: Sequence[Instruction]) -> Iterator[Sequence[Instruction]]:
    """Code that may run from its first instruction to its last."""
    ends = [at for at, each in enumerate(instructions, 1) if not _goes_on(each)]
    return (instructions[start:end] for start, end in pairwise(sorted({0, *ends, len(instructions)})))


def cold_addresses(instructions: Sequence[Instruction], code: Code, *, osr: bool) -> set[int]:
    """All but what lies on a way from the entry to an exit or round a loop that takes no slow path."""
    own = [each for each in instructions if each.address < code.stubs]
    entry = next((address for address, name in code.sections if name == _VERIFIED_ENTRY), code.start)
    if osr and own and (own[0].flow is Flow.STOP or purpose_of(own[0])):
        entry = own[0].end  # a loop's code starts with a breakpoint, since it is never called
    successors = {each.address: _successors(each, code) for each in own}
    starts = {entry}
    # The targets of a switch's table are not printed, so any code that nothing else leads to may be one.
    if any(each.flow is Flow.JUMP and each.target is None and not each.relocation for each in own):
        starts |= {each.address for each in own if each.address > entry}.difference(*successors.values())
    exits = {each.address for each in own if _is_exit(each, code)}
    slow = {each.address for each in own if purpose_of(each)} | set(_barriers(own, successors))
    traps = {each.address for each in own if purpose_of(each) == _TRAP}
    # An array that is too large for the quick way always takes the slow one.
    for avoided in (slow, traps):
        allowed = {address: after for address, after in successors.items() if address not in avoided}
        usual = _without_dead_ends(_reached(starts, allowed), allowed, exits)
        if entry in usual:
            return {each.address for each in instructions} - usual
    return {each.address for each in instructions} - _reached(starts, successors)


def _goes_on(instruction: Instruction) -> bool:
    return instruction.falls_through and not (
        instruction.flow is Flow.CALL and purpose_of(instruction) == _TRAP
    )


def _is_inside(address: int | None, code: Code) -> bool:
    return address is not None and code.start <= address < code.stubs


def _successors(instruction: Instruction, code: Code) -> list[int]:
    after = [instruction.end] if _goes_on(instruction) else []
    if instruction.flow is not Flow.CALL and instruction.target and _is_inside(instruction.target, code):
        after.append(instruction.target)
    return after


def _is_exit(instruction: Instruction, code: Code) -> bool:
    leaves = instruction.flow is Flow.JUMP and not _is_inside(instruction.target, code)
    return leaves or instruction.flow is Flow.RETURN


def _barriers(instructions: Sequence[Instruction], successors: Mapping[int, Sequence[int]]) -> Iterator[int]:
    """The calls of the collector's barriers, and the starts of the detours that lead to them."""
    ending = {each.end: each for each in instructions}
    calls = {each.address for each in instructions if each.flow is Flow.CALL}
    for at, call in enumerate(instructions):
        if call.flow is not Flow.CALL or not _is_barrier(call, instructions[max(at - 5, 0) : at]):
            continue
        yield call.address
        back = next((each for each in islice(instructions, at, None) if not each.falls_through), call).target
        guard = ending.get(back or 0)
        if guard and guard.flow is Flow.BRANCH and guard.target and guard.target > guard.end:
            detour = _reached([guard.target], successors, until=guard.end)
            if detour & calls == {call.address} and len(detour) <= _LONGEST_DETOUR:
                yield guard.target


def _is_barrier(call: Instruction, before: Sequence[Instruction]) -> bool:
    """JDK 17 does not name these routines. They take the thread as their second argument."""
    if call.symbol or call.safepoint:
        return purpose_of(call) == _BARRIER
    return any(each.operands.replace(" ", "") in _THREAD_AS_SECOND for each in before)


def _reached(starts: Iterable[int], successors: Mapping[int, Sequence[int]], until: int = 0) -> set[int]:
    found: set[int] = set()
    pending = list(starts)
    while pending:
        address = pending.pop()
        if address in successors and address not in found and address != until:
            found.add(address)
            pending += successors[address]
    return found


def _without_dead_ends(found: set[int], successors: Mapping[int, Sequence[int]], exits: set[int]) -> set[int]:
    ways_on = {address: found.intersection(successors[address]) for address in found}
    predecessors = defaultdict(list)
    for address, after in ways_on.items():
        for each in after:
            predecessors[each].append(address)
    pending = [address for address, after in ways_on.items() if not after and address not in exits]
    dead = set()
    while pending:
        dead.add(address := pending.pop())
        for before in predecessors[address]:
            ways_on[before].remove(address)
            pending += [] if ways_on[before] else [before]
    return found - dead
