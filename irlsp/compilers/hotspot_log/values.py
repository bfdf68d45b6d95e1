"""Where each instruction's operands come from, within one method."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from irlsp.formats import bytecode as op
from irlsp.formats.bytecode import Instruction
from irlsp.formats.classfile import Member
from irlsp.ir.frames import parameter_types


class Source(StrEnum):
    CONSTANT = "an integer"
    NULL = "null"
    PARAMETER = "a parameter's slot"
    RESULT = "the bytecode index of the instruction that made it"


Origin = tuple[Source, int]
Value = frozenset[Origin]
"""All that a slot may hold. A long or a double takes two slots."""

_State = tuple[dict[int, Value], list[Value]]

# Slots popped and pushed by each opcode whose effect is fixed, from the first opcode of each row.
_EFFECTS = {
    first + place: (int(effect[0]), int(effect[1]))
    for first, row in {
        9: "02 02 01 01 01 02 02",
        46: "21 22 21 22 21 21 21 21",
        79: "30 40 30 40 30 30 30 30 10 20",
        96: "21 42 " * 10 + "11 22 11 22 " + "21 32 " * 3 + "21 42 " * 3,
        133: "12 11 12 21 21 22 11 12 12 21 22 21 11 11 11 41 21 21 41 41",
        153: "10 " * 6 + "20 " * 8 + "00 01 00 10 10 10 20 10 20 10 00",
        187: "01 11 11 11 10 00 11 10 10 00 00 10 10 00 01",
    }.items()
    for place, effect in enumerate(row.split())
}
# `dup` to `swap`: slots popped, and which of them are pushed.
_SHUFFLES = {
    89: (1, (0, 0)),
    90: (2, (1, 0, 1)),
    91: (3, (2, 0, 1, 2)),
    92: (2, (0, 1, 0, 1)),
    93: (3, (1, 2, 0, 1, 2)),
    94: (4, (2, 3, 0, 1, 2, 3)),
    95: (2, (1, 0)),
}
# Slots moved by the instruction for an int, a long, a float, a double and a reference.
_LOADS = dict(zip(op.LOADS, (1, 2, 1, 2, 1), strict=True))
_STORES = dict(zip(op.STORES, (1, 2, 1, 2, 1), strict=True)) | {op.IINC: 0}
_PUSHES_CONSTANT = (op.BIPUSH, op.SIPUSH, op.LDC, op.LDC_W, op.LDC2_W)
_NULL: Value = frozenset([(Source.NULL, 0)])
_EXCEPTION = -1
"""Stands for the instruction that made what a handler catches."""
_MAX_STEPS = 200_000


@dataclass
class Values:
    operands: dict[int, list[Value]] = field(default_factory=dict)
    """The slots that each instruction pops, deepest first. Empty where the method is beyond following."""

    @cached_property
    def uses(self) -> dict[Origin, list[tuple[int, int]]]:
        """Bytecode index and operand slot."""
        uses: dict[Origin, list[tuple[int, int]]] = {}
        for bci, operands in sorted(self.operands.items()):
            for slot, value in enumerate(operands):
                for origin in value:
                    uses.setdefault(origin, []).append((bci, slot))
        return uses


def trace_values(
    blocks: Mapping[int, Sequence[Instruction]],
    successors: Mapping[int, Sequence[int]],
    members: Mapping[int, Member],
    integer: Callable[[int], int | None],
    catchers: Mapping[int, Sequence[int]],
) -> Values:
    """Exception handlers get their values last, and give none back, since most of them never run."""
    values = Values()
    states: dict[int, _State] = {}
    caught: dict[int, _State] = {0: ({}, [])}
    steps = 0

    def at_call(bci: int, local: dict[int, Value]) -> None:
        nonlocal steps
        for handler in catchers[bci]:
            steps += len(local)
            _enter(caught, handler, local, [_result(_EXCEPTION)])

    while pending := (caught.keys() & blocks.keys()) - states.keys():
        settled = set(states)
        states.update((start, caught.pop(start)) for start in pending)
        while pending:
            pending.remove(start := min(pending))
            local, stack = states[start][0].copy(), states[start][1].copy()
            steps += len(blocks[start]) + len(local) * len(successors[start])
            for part in _ending_at(blocks[start], catchers):
                if steps > _MAX_STEPS or not _run(part, (local, stack), members, integer, values.operands):
                    return Values()
                if part[-1].bci in catchers:
                    at_call(part[-1].bci, local)
            onward = (target for target in successors[start] if target not in settled)
            pending.update(target for target in onward if _enter(states, target, local, stack))
    return values


def _ending_at(block: Sequence[Instruction], ends: Collection[int]) -> list[Sequence[Instruction]]:
    if not ends:
        return [block]
    cuts = [at + 1 for at, instruction in enumerate(block[:-1]) if instruction.bci in ends]
    return [block[start:end] for start, end in pairwise([0, *cuts, len(block)])]


def _enter(states: dict[int, _State], start: int, local: dict[int, Value], stack: list[Value]) -> bool:
    """Whether this way into a block brings anything new."""
    if start in states:
        return _merge(states[start], local, stack)
    states[start] = local.copy(), stack.copy()
    return True


def _run(
    block: Sequence[Instruction],
    state: _State,
    members: Mapping[int, Member],
    integer: Callable[[int], int | None],
    operands: dict[int, list[Value]],
) -> bool:
    """Takes the state through the block, and notes the operands. False where the stack runs out."""
    local, stack = state
    for bci, opcode, operand, _, dimensions in block:
        if opcode in _LOADS:
            stack += [local.get(operand) or _parameter(operand)] * _LOADS[opcode]
            continue
        if bci in members:
            popped, pushed = _member_effect(opcode, members[bci].descriptor)
        elif opcode in _STORES:
            popped, pushed = _STORES[opcode], 0
            local[operand] = stack[-1] if stack and popped else _result(bci)
        elif opcode in _PUSHES_CONSTANT:
            constant = operand if opcode < op.LDC else integer(operand)
            value = _result(bci) if constant is None else frozenset([(Source.CONSTANT, constant)])
            stack += [value] * (1 + (opcode == op.LDC2_W))
            continue
        elif opcode in _SHUFFLES:
            popped, order = _SHUFFLES[opcode]
            if popped > len(stack):
                return False
            stack[-popped:] = [stack[place - popped] for place in order]
            continue
        elif opcode in (op.CHECKCAST, op.ACONST_NULL):
            stack += [_NULL] * (opcode == op.ACONST_NULL)
            continue
        else:
            popped, pushed = (dimensions, 1) if opcode == op.MULTIANEWARRAY else _EFFECTS.get(opcode, (0, 0))
        if popped > len(stack):
            return False
        if popped:
            operands[bci] = stack[-popped:]
            del stack[-popped:]
        if pushed:
            stack += [_result(bci)] * pushed
    return True


@lru_cache(maxsize=2**14)
def _member_effect(opcode: int, descriptor: str) -> tuple[int, int]:
    size = {"V": 0, "J": 2, "D": 2}.get(descriptor.rpartition(")")[2], 1)
    receiver = opcode not in (op.GETSTATIC, op.PUTSTATIC, op.INVOKESTATIC, op.INVOKEDYNAMIC)
    if opcode in (op.PUTSTATIC, op.PUTFIELD):
        return receiver + size, 0
    parameters = parameter_types(descriptor) if opcode in op.INVOKES else []
    return receiver + sum(1 + (type_ in ("long", "double")) for type_ in parameters), size


@cache
def _result(bci: int) -> Value:
    return frozenset([(Source.RESULT, bci)])


@cache
def _parameter(slot: int) -> Value:
    """What a local holds until it is stored to."""
    return frozenset([(Source.PARAMETER, slot)])


def _merge(state: _State, local: dict[int, Value], stack: list[Value]) -> bool:
    """Adds what another way into a block brings, and says whether any of it is new."""
    known_local, known_stack = state
    grew = False
    for slot, _ in known_local.items() ^ local.items():
        known, value = known_local.get(slot) or _parameter(slot), local.get(slot) or _parameter(slot)
        if not value <= known:
            known_local[slot], grew = known | value, True
    for slot, value in enumerate(stack[: len(known_stack)]):
        if not value <= known_stack[slot]:
            known_stack[slot], grew = known_stack[slot] | value, True
    return grew
