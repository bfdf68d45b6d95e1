"""Decodes JVM bytecode. The numbers are those of the JVM specification, chapter 6."""

import struct
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from irlsp.formats.classfile import ClassFormatError

ACONST_NULL, ICONST_0, BIPUSH, SIPUSH, LDC, LDC_W, LDC2_W = 1, 3, 16, 17, 18, 19, 20
ILOAD, ISTORE, AASTORE, IINC = 21, 54, 83, 132
IFEQ, IF_ACMPEQ, GOTO, JSR, RET, TABLESWITCH, LOOKUPSWITCH = 153, 165, 167, 168, 169, 170, 171
ARETURN, GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD = 176, 178, 179, 180, 181
INVOKESPECIAL, INVOKESTATIC, INVOKEDYNAMIC = 183, 184, 186
NEW, NEWARRAY, ANEWARRAY, ATHROW, CHECKCAST, MONITORENTER = 187, 188, 189, 191, 192, 194
ARRAYLENGTH = 190
WIDE, MULTIANEWARRAY, IFNULL, IFNONNULL, GOTO_W, JSR_W = 196, 197, 198, 199, 200, 201

LOADS, STORES = range(21, 26), range(54, 59)
ARRAY_LOADS, ARRAY_STORES = range(46, 54), range(79, 87)
INVOKES = range(182, 187)
CONDITIONALS = frozenset((*range(153, 167), IFNULL, IFNONNULL))
SWITCHES = (TABLESWITCH, LOOKUPSWITCH)
EXITS = frozenset((*range(172, 178), ATHROW, RET))

ARRAY_ELEMENTS = dict(enumerate(("boolean", "char", "float", "double", "byte", "short", "int", "long"), 4))
"""By the operand of `newarray`."""

_JUMPS = CONDITIONALS | {GOTO, JSR, GOTO_W, JSR_W}
_LAYOUTS = {
    opcode: struct.Struct(layout)
    for layout, opcodes in {
        ">b": (BIPUSH,),
        ">B": (LDC, *LOADS, *STORES, RET, NEWARRAY),
        ">h": (SIPUSH, GOTO, JSR, *CONDITIONALS),
        ">H": (LDC_W, LDC2_W, *range(178, 185), NEW, ANEWARRAY, CHECKCAST, 193),
        ">Hxx": (185, INVOKEDYNAMIC),
        ">Bx": (IINC,),
        ">i": (GOTO_W, JSR_W),
    }.items()
    for opcode in opcodes
}
# The short forms, as their general instruction and its operand.
_SHORT_FORMS = {
    **{ICONST_0 + value: (BIPUSH, value) for value in range(-1, 6)},
    **{26 + place: (ILOAD + place // 4, place % 4) for place in range(20)},
    **{59 + place: (ISTORE + place // 4, place % 4) for place in range(20)},
}
_ONE_BYTE = {
    opcode: (*_SHORT_FORMS.get(opcode, (opcode, 0)), (), 1)
    for opcode in range(JSR_W + 1)
    if opcode not in (*_LAYOUTS, *SWITCHES, WIDE, MULTIANEWARRAY)
}


class Instruction(NamedTuple):
    bci: int
    opcode: int
    """Short and wide forms have their general form's."""
    operand: int = 0
    """A constant, a local's slot, or an index into the constant pool."""
    targets: tuple[int, ...] = ()
    dimensions: int = 1


_instruction = partial(tuple.__new__, Instruction)
"""From all five fields. It takes half the time of the constructor, which is written in Python."""


def decode(code: bytes) -> list[Instruction]:
    instructions = []
    at, end = 0, len(code)
    try:
        while at < end:
            opcode = code[at]
            if fields := _ONE_BYTE.get(opcode):
                instructions.append(_instruction((at, *fields)))
                at += 1
            elif layout := _LAYOUTS.get(opcode):
                (operand,) = layout.unpack_from(code, at + 1)
                targets = (at + operand,) if opcode in _JUMPS else ()
                instructions.append(_instruction((at, opcode, operand, targets, 1)))
                at += 1 + layout.size
            else:
                instruction, at = _irregular(code, at)
                instructions.append(instruction)
    except struct.error:
        raise ClassFormatError(f"damaged bytecode at index {at}") from None
    reached = {target for instruction in instructions for target in instruction.targets}
    if reached.difference(map(itemgetter(0), instructions)):
        raise ClassFormatError("a jump leads to no instruction")
    return instructions


def _irregular(code: bytes, at: int) -> tuple[Instruction, int]:
    opcode = code[at]
    if opcode in SWITCHES:
        return _switch(code, at)
    if opcode == MULTIANEWARRAY:
        index, dimensions = struct.unpack_from(">HB", code, at + 1)
        return Instruction(at, opcode, index, dimensions=dimensions), at + 4
    if opcode != WIDE:
        raise ClassFormatError(f"unknown opcode {opcode} at index {at}")
    opcode, slot = struct.unpack_from(">BH", code, at + 1)
    if opcode not in (*LOADS, *STORES, RET, IINC):
        raise ClassFormatError(f"opcode {opcode} at index {at} has no wide form")
    return Instruction(at, opcode, slot), at + (6 if opcode == IINC else 4)


def _switch(code: bytes, at: int) -> tuple[Instruction, int]:
    start = (at + 4) & ~3
    if code[at] == TABLESWITCH:
        default, low, high = struct.unpack_from(">3i", code, start)
        start, words, step = start + 12, high - low + 1, 1
    else:
        default, pairs = struct.unpack_from(">2i", code, start)
        start, words, step = start + 8, 2 * pairs, 2
    offsets = struct.unpack_from(f">{words}i", code, start)[step - 1 :: step]
    targets = tuple(dict.fromkeys(at + offset for offset in (*offsets, default)))
    return Instruction(at, code[at], 0, targets), start + 4 * words
