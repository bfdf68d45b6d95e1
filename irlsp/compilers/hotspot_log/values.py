"""Where each instruction's operands come from, within one method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from irlsp.formats import bytecode as op
from irlsp.formats.bytecode import Instruction
from irlsp.formats.classfile import Member
from irlsp.ir.frames import parameter_types


class Source(Enum):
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
_TWO_SLOTS = (op.LDC2_W, op.ILOAD + 1, op.ILOAD + 3, op.ISTORE + 1, op.ISTORE + 3)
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
) -> Values:
    values = Values()
    states: dict[int, _State] = {0: ({}, [])}
    pending = {0} & blocks.keys()
    steps = 0
    while pending:
        pending.remove(start := min(pending))
        state = dict(states[start][0]), list(states[start][1])
        steps += len(blocks[start]) + len(state[0]) * len(successors[start])
        if steps > _MAX_STEPS:
            return Values()
        for instruction in blocks[start]:
            popped, pushed = _effect(instruction, state, members, integer)
            if popped > len(state[1]):
                return Values()
            kept = len(state[1]) - popped
            if popped and instruction.opcode not in _SHUFFLES:
                values.operands[instruction.bci] = state[1][kept:]
            state[1][kept:] = pushed
        for target in successors[start]:
            merged = _merge(states[target], state) if target in states else state
            if merged != states.get(target):
                states[target] = merged
                pending.add(target)
    return values


def _effect(
    instruction: Instruction,
    state: _State,
    members: Mapping[int, Member],
    integer: Callable[[int], int | None],
) -> tuple[int, list[Value]]:
    """How many slots the instruction pops and what it pushes. It stores to locals itself."""
    bci, opcode, operand, _, dimensions = instruction
    local, stack = state
    width = 1 + (opcode in _TWO_SLOTS)
    result = frozenset([(Source.RESULT, bci)])
    if opcode in op.LOADS:
        return 0, [_local(local, operand)] * width
    if opcode in op.STORES or opcode == op.IINC:
        local[operand] = stack[-1] if stack and opcode != op.IINC else result
        return width * (opcode != op.IINC), []
    if opcode in _SHUFFLES:
        popped, order = _SHUFFLES[opcode]
        return popped, [stack[place - popped] for place in order if popped <= len(stack)]
    if opcode == op.CHECKCAST:
        return 0, []
    if opcode == op.ACONST_NULL:
        return 0, [frozenset([(Source.NULL, 0)])]
    if opcode in (op.BIPUSH, op.SIPUSH, op.LDC, op.LDC_W, op.LDC2_W):
        constant = operand if opcode < op.LDC else integer(operand)
        return 0, [result if constant is None else frozenset([(Source.CONSTANT, constant)])] * width
    if bci in members:
        popped, pushed = _member_effect(opcode, members[bci].descriptor)
    else:
        popped, pushed = (dimensions, 1) if opcode == op.MULTIANEWARRAY else _EFFECTS.get(opcode, (0, 0))
    return popped, [result] * pushed


def _member_effect(opcode: int, descriptor: str) -> tuple[int, int]:
    size = {"V": 0, "J": 2, "D": 2}.get(descriptor.rpartition(")")[2], 1)
    receiver = opcode not in (op.GETSTATIC, op.PUTSTATIC, op.INVOKESTATIC, op.INVOKEDYNAMIC)
    if opcode in (op.PUTSTATIC, op.PUTFIELD):
        return receiver + size, 0
    parameters = parameter_types(descriptor) if opcode in op.INVOKES else []
    return receiver + sum(1 + (type_ in ("long", "double")) for type_ in parameters), size


def _local(local: Mapping[int, Value], slot: int) -> Value:
    return local.get(slot) or frozenset([(Source.PARAMETER, slot)])


def _merge(one: _State, other: _State) -> _State:
    local = {slot: _local(one[0], slot) | _local(other[0], slot) for slot in one[0].keys() | other[0].keys()}
    return local, [left | right for left, right in zip(one[1], other[1], strict=False)] + one[1][
        len(other[1]) :
    ]
