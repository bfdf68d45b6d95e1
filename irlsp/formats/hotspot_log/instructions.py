"""Turns what the VM printed into instructions, each with the VM's comments on it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from irlsp.formats.hotspot_log.code import WORD, X86, Annotation, Code, Place
from irlsp.ir.dump import DumpError

UNKNOWN = ".byte"
_ARM = "aarch64"
_ADDRESS = re.compile(r"#?0x([0-9a-f]{5,16})$|\b([0-9a-f]{9,16})h$")
_BRANCHING_BYTECODES = ("if", "goto", "tableswitch", "lookupswitch")


class Flow(Enum):
    NEXT = auto()
    CALL = auto()
    BRANCH = auto()
    JUMP = auto()
    RETURN = auto()
    STOP = auto()


_FLOWS = [
    (re.compile(pattern), flow)
    for pattern, flow in (
        (r"call\w?|bl|blr\w*", Flow.CALL),
        (r"jmp\w?|b|br", Flow.JUMP),
        (r"j[a-z]+|b\.\w+|[ct]bn?z", Flow.BRANCH),
        (r"ret\w*", Flow.RETURN),
        (r"hlt|ud2|int3|brk|udf|dcps\d", Flow.STOP),
    )
]


@dataclass(slots=True)
class Instruction:
    address: int
    end: int
    mnemonic: str
    operands: str
    flow: Flow = Flow.NEXT
    target: int | None = None
    """Of a direct jump or call. Its operands then lack it."""
    relocation: str = ""
    symbol: str = ""
    """The routine, class or object that the relocation names."""
    bytecode: str = ""
    chain: tuple[Place, ...] = ()
    """Innermost first."""
    safepoint: bool = False

    @property
    def falls_through(self) -> bool:
        return self.flow in (Flow.NEXT, Flow.CALL, Flow.BRANCH)


def decode(code: Code) -> list[Instruction]:
    rows = _printed(code) if code.instructions else _disassembled(code)
    instructions = [_instruction(*row) for row in rows]
    if not instructions:
        raise DumpError("The machine code is empty.")
    starts, ends = [each.address for each in instructions], [each.end for each in instructions]
    width = 1 if code.instructions else WORD
    for note in code.annotations:
        first, last = note.address, note.address + width
        starting = instructions[bisect_left(starts, first) : bisect_left(starts, last)]
        ending = instructions[bisect_right(ends, first) : bisect_right(ends, last)]
        if note.relocation and starting:
            relocated = max(starting, key=lambda each: _fit_for_relocation(each, note))
            relocated.relocation, relocated.symbol = note.relocation, note.target
        if note.chain and (candidates := starting if code.instructions else ending or starting):
            owner = max(candidates, key=lambda each: _fit_for_chain(each, note))
            owner.chain, owner.bytecode, owner.safepoint = note.chain, note.bytecode, note.safepoint
    _name_calls_through_registers(instructions)
    padding = {
        each.address for before, each in pairwise(instructions) if before.mnemonic == each.mnemonic == "hlt"
    }
    padding -= {each.target for each in instructions}
    return [each for each in instructions if each.address not in padding]


def spread_chains(run: Sequence[Instruction]) -> None:
    """A chain describes the code before it. What follows the last, such as an epilogue, goes with that."""
    chain = next((each.chain for each in reversed(run) if each.chain), ())
    for instruction in reversed(run):
        chain = instruction.chain = instruction.chain or chain


def _printed(code: Code) -> Iterator[tuple[int, int, str, str]]:
    beyond = code.instructions[-1][0] + 1, ""
    for (address, text), (end, _) in pairwise([*code.instructions, beyond]):
        mnemonic, _, operands = text.partition(" ")
        yield address, end, mnemonic, operands


def _disassembled(code: Code) -> Iterator[tuple[int, int, str, str]]:
    import capstone  # type: ignore[import-untyped]

    if code.architecture == _ARM:
        disassembler = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)
    elif code.architecture in X86:
        mode = capstone.CS_MODE_32 if code.architecture == "x86" else capstone.CS_MODE_64
        disassembler = capstone.Cs(capstone.CS_ARCH_X86, mode)
    else:
        machine = code.architecture or "a machine that the log does not name"
        raise DumpError(f"The code is for {machine}. Without hsdis in the JDK, irlsp reads x86 and AArch64.")
    disassembler.skipdata = True
    # Padding and unknown instructions can put a disassembler out of step, so each section starts afresh.
    bounds = {0, len(code.data), code.stubs - code.start, *(at - code.start for at, _ in code.sections)}
    for start, end in pairwise(sorted(each for each in bounds if 0 <= each <= len(code.data))):
        for address, size, *text in disassembler.disasm_lite(code.data[start:end], code.start + start):
            yield address, address + size, text[0], text[1]


@lru_cache(maxsize=2**11)
def _flow(mnemonic: str) -> Flow:
    return next((flow for pattern, flow in _FLOWS if pattern.fullmatch(mnemonic)), Flow.NEXT)


def _instruction(address: int, end: int, mnemonic: str, operands: str) -> Instruction:
    flow = _flow(mnemonic)
    target = None
    if flow in (Flow.CALL, Flow.JUMP, Flow.BRANCH):
        operands = operands.partition("//")[0].rstrip()  # binutils adds a condition's other names
        if found := _ADDRESS.search(operands):
            operands, target = operands[: found.start()], int(found[1] or found[2], 16)
    return Instruction(address, end, mnemonic, operands, flow, target)


def _fit_for_relocation(instruction: Instruction, note: Annotation) -> tuple[bool, int]:
    leaves = instruction.flow in (Flow.CALL, Flow.JUMP, Flow.BRANCH)
    return leaves == note.relocation.endswith("_call"), instruction.end - instruction.address


def _fit_for_chain(instruction: Instruction, note: Annotation) -> tuple[bool, bool]:
    branches = instruction.flow in (Flow.BRANCH, Flow.JUMP)
    return instruction.flow is Flow.CALL, branches == note.bytecode.startswith(_BRANCHING_BYTECODES)


def _name_calls_through_registers(instructions: Sequence[Instruction]) -> None:
    """A far routine's address is loaded first, and the VM comments on the load."""
    loaded = None
    for each in instructions:
        if each.flow is Flow.NEXT:
            loaded = each if each.relocation == "runtime_call" else loaded
            continue
        if loaded and each.target is None and not each.relocation:
            each.relocation, each.symbol = loaded.relocation, loaded.symbol
            loaded.relocation = loaded.symbol = ""
        loaded = None
