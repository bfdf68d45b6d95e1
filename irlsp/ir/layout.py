"""Object sizes on a 64-bit VM."""

from collections.abc import Iterable
from itertools import chain
from typing import Annotated

from msgspec import Meta, Struct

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

_Bytes = Annotated[int, Meta(ge=4, le=256)]


class Layout(Struct, frozen=True, gc=False):
    """The defaults are HotSpot's with a heap below 32 GB."""

    header: _Bytes = 12
    array_header: _Bytes = 16
    reference: _Bytes = 4
    alignment: _Bytes = 8
    assumed: bool = False
    """The dump doesn't tell all of it."""
    stack_traces: bool = True
    fills_gaps: bool = True
    """Whether a class's fields go into the gaps between those of its parents."""

    def object_size(self, field_types: Iterable[str]) -> int:
        """Types are spelled as in Java: `int`, `java.lang.String`, `long[]`."""
        return self._aligned(self.header + sum(map(self._width, field_types)))

    def inherited_size(self, classes: Iterable[Iterable[str]]) -> int:
        """From the field types of each class, a parent before its child."""
        if self.fills_gaps:
            return self.object_size(chain.from_iterable(classes))
        end = self.header
        for widths in (list(map(self._width, types)) for types in classes):
            small = sum(width for width in widths if width < 8)
            gap = end % 8 if small < sum(widths) else 0
            end += sum(widths) + max(gap - small, 0)
            end += -end % self.reference
        return self._aligned(end)

    def array_size(self, element_type: str, length: int) -> int:
        return self._aligned(self.array_header + self._width(element_type) * length)

    def nested_array_size(self, type_: str, lengths: Iterable[int]) -> int | None:
        """Of `new int[2][3]` with all its rows. None where no heap could hold it."""
        size, arrays = 0, 1
        for length in lengths:
            type_ = type_.removesuffix("[]")
            size += arrays * self.array_size(type_, length)
            arrays *= length
        return size if size.bit_length() < 63 else None

    def __str__(self) -> str:
        return f"{self.header}-byte headers and {self.reference}-byte references"

    def _width(self, type_: str) -> int:
        return _WIDTHS.get(type_, self.reference)

    def _aligned(self, size: int) -> int:
        return -(-size // self.alignment) * self.alignment


ASSUMED = Layout(assumed=True)
NATIVE_IMAGE = Layout(reference=8, assumed=True)
"""Of the Community Edition, counting the identity hash. Some classes also get a slot for their lock."""
