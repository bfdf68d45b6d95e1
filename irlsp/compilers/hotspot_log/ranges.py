"""Bounds on an integer, where its arithmetic gives some: `i % 100` always comes from the box cache."""

from math import inf

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.values import Source, Value

Bounds = tuple[float, float]

_ANY: Bounds = (-inf, inf)
_BYTE: Bounds = (-128, 127)
_ADD, _SUBTRACT, _REMAINDER, _AND = (96, 97), (100, 101), (112, 113), (126, 127)
_CONVERSIONS = (133, 136, 146, 147)  # i2l, l2i, i2c and i2s keep a small value as it is
_TO_CHAR = 146
_GIVE_BYTES = (51, 145)  # baload and i2b
_MAX_DEPTH = 4


def cache_misses(activation: Activation, bci: int) -> float | None:
    """The share of the values given to the `valueOf` at `bci` that are not from -128 to 127, if it shows."""
    operands = activation.operands(bci)
    if not operands:
        return None
    low, high = _bounds(activation, operands[0], _MAX_DEPTH)
    if high - low < inf:
        cached = max(min(high, _BYTE[1]) - max(low, _BYTE[0]) + 1, 0)
        return 1 - cached / (high - low + 1)
    return None


def exact(activation: Activation, value: Value) -> int | None:
    low, high = _bounds(activation, value, _MAX_DEPTH)
    return int(low) if low == high else None


def _bounds(activation: Activation, value: Value, depth: int) -> Bounds:
    if len(value) > _MAX_DEPTH:
        return _ANY
    each = [_of_one(activation, frozenset([origin]), depth) for origin in value]
    return min(low for low, _ in each), max(high for _, high in each)


def _of_one(activation: Activation, value: Value, depth: int) -> Bounds:
    match activation.resolve(value):
        case _, (Source.CONSTANT, number):
            return number, number
        case maker, (Source.RESULT, bci) if depth and maker.body:
            opcode, operands = maker.body.instructions[bci].opcode, maker.operands(bci)
            if opcode in _GIVE_BYTES:
                return _BYTE
            if opcode in (*_ADD, *_SUBTRACT, *_REMAINDER, *_AND, *_CONVERSIONS):
                left, right = (_bounds(maker, operands[slot], depth - 1) for slot in (0, -1))
                return _combined(opcode, left, right)
    return _ANY


def _combined(opcode: int, left: Bounds, right: Bounds) -> Bounds:
    if opcode in _ADD:
        return left[0] + right[0], left[1] + right[1]
    if opcode in _SUBTRACT:
        return left[0] - right[1], left[1] - right[0]
    if opcode in _REMAINDER:
        largest = max(-right[0], right[1]) - 1
        return (-largest, largest) if largest >= 0 else _ANY
    if opcode in _AND:
        masks = [high for low, high in (left, right) if low >= 0]
        return (0, min(masks)) if masks else _ANY
    return left if left[0] >= _BYTE[0] * (opcode != _TO_CHAR) and left[1] <= _BYTE[1] else _ANY
