"""Moves to and from the stack in the hot loops of the machine code.

The VM prints no frequencies. But C2 lays out a loop's usual path in one piece, with rare paths after it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.formats.hotspot_log.code import Code
from irlsp.formats.hotspot_log.instructions import Flow, Instruction, decode
from irlsp.ir.frames import Position
from irlsp.ir.sites import Kind, Site

_HOT = 32
"""Iterations per call. Only code with such a loop is disassembled, since that is slow."""
_SLOT = re.compile(r"\[(?:[re]sp|sp)\b|\(%[re]sp\)")
_MOVE = re.compile(r"[vk]?mov|ld[rp]$|st[rp]$")

_Loop = tuple[Activation, int]
"""With the bytecode index of its header."""


def has_hot_loop(root: Activation) -> bool:
    own = (each for each in (root, *root.inlined()) if not each.in_jdk and each.weights)
    return any(
        _is_hot((each, head)) for each in own if each.weights for head in set(each.weights.headers.values())
    )


def spill_sites(root: Activation, code: Code) -> Iterator[Site]:
    """One for each loop of the source. Of its copies the longest counts, which is the unrolled one."""
    longest: dict[_Loop, list[Instruction]] = {}
    for path in sorted(_loop_paths(decode(code)), key=len):
        if loop := _source_loop(root, path):
            longest[loop] = path
    for (activation, header), path in longest.items():
        counts = Counter(map(_traffic, path))
        moves = counts["store"] + counts["reload"]
        if not moves or activation.in_jdk or not activation.body or not _is_hot((activation, header)):
            continue
        notes = [f"Stores to the stack: {counts['store']}. Reloads: {counts['reload']}."]
        if counts["operand"]:
            notes.append(f"Other instructions that read a stack slot directly: {counts['operand']}.")
        weight, test = activation.weight(header), activation.body.blocks[header][-1]
        yield Site(
            Kind.SPILL,
            Position(activation.frames(test.bci if test.targets else header)),
            frequency=weight.frequency,
            estimated=weight.estimated,
            loop_depth=weight.loop_depth,
            count=moves,
            notes=tuple(notes),
            outdated=activation.outdated,
        )


def _is_hot(loop: _Loop) -> bool:
    activation, header = loop
    return activation.weight(header).frequency >= _HOT


def _loop_paths(instructions: Sequence[Instruction]) -> Iterator[list[Instruction]]:
    """The usual path of each loop, less those of the loops in it."""
    at = {each.address: each for each in instructions}
    backward = [
        (each.address - each.target, each.target, each.address)
        for each in instructions
        if each.flow in (Flow.BRANCH, Flow.JUMP) and each.target in at and each.target < each.address
    ]
    inner: set[int] = set()
    for _, first, last in sorted(backward):
        path = [each for each in _usual_path(at, first, last) if each.address not in inner]
        inner.update(each.address for each in path)
        if path:
            yield path


def _usual_path(at: Mapping[int, Instruction], address: int, last: int) -> list[Instruction]:
    """Empty where the jump at `last` only comes back from a rare path."""
    path = []
    exits: list[int] = []
    while address <= last and (each := at.get(address)):
        path.append(each)
        if address == last:
            return path
        if each.flow is Flow.CALL and each.relocation == "runtime_call" and each.safepoint:
            break
        if each.flow is Flow.BRANCH and each.target and each.address < each.target <= last:
            exits.append(each.target)
        if each.falls_through:
            address = each.end
        elif each.flow is Flow.JUMP and each.target and each.target > address:
            address = each.target
        elif each.flow is Flow.JUMP and each.end in exits:
            address = each.end  # an inner loop ends here
        else:
            break
    return []


def _source_loop(root: Activation, path: Sequence[Instruction]) -> _Loop | None:
    """By the chains nearest to the jump back. C2 moves other instructions across loops."""
    for each in reversed(path):
        if each.chain:
            innermost, bci = root.find(each.chain)
            activation: Activation | None = innermost
            while activation:
                if (
                    activation.weights
                    and bci >= 0
                    and (header := activation.weights.header_of(bci)) is not None
                ):
                    return activation, header
                bci, activation = activation.bci, activation.caller
    return None


def _traffic(instruction: Instruction) -> str:
    slot = _SLOT.search(instruction.operands)
    if slot is None or instruction.mnemonic.startswith(("lea", "lock")):
        return ""
    if not _MOVE.match(instruction.mnemonic):
        return "operand"
    if instruction.mnemonic.startswith(("ld", "st")):
        return "store" if instruction.mnemonic.startswith("st") else "reload"
    # Intel's syntax names the destination first, and AT&T's last.
    is_first = "," not in instruction.operands[: slot.start()]
    return "store" if is_first != slot[0].startswith("(") else "reload"
