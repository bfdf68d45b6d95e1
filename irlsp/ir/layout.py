"""Object sizes on a 64-bit HotSpot with compressed pointers, its default below a 32 GB heap."""

from collections.abc import Iterable

OBJECT_HEADER = 12
ARRAY_HEADER = 16
REFERENCE = 4
ALIGNMENT = 8

_WIDTHS = {"boolean": 1, "byte": 1, "char": 2, "short": 2, "int": 4, "float": 4, "long": 8, "double": 8}

BOXED = {
    "java.lang.Boolean": "boolean",
    "java.lang.Byte": "byte",
    "java.lang.Character": "char",
    "java.lang.Short": "short",
    "java.lang.Integer": "int",
    "java.lang.Float": "float",
    "java.lang.Long": "long",
    "java.lang.Double": "double",
}
"""Each box class, and its primitive."""


def object_size(field_types: Iterable[str]) -> int:
    """Types are spelled as in Java: `int`, `java.lang.String`, `long[]`."""
    return _aligned(OBJECT_HEADER + sum(_WIDTHS.get(type_, REFERENCE) for type_ in field_types))


def array_size(element_type: str, length: int) -> int:
    return _aligned(ARRAY_HEADER + _WIDTHS.get(element_type, REFERENCE) * length)


def nested_array_size(type_: str, lengths: Iterable[int]) -> int | None:
    """Of `new int[2][3]` with all its rows. None where no heap could hold it."""
    size, arrays = 0, 1
    for length in lengths:
        type_ = type_.removesuffix("[]")
        size += arrays * array_size(type_, length)
        arrays *= length
    return size if size.bit_length() < 63 else None


def _aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
