"""A frame's place in the user's files."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from irlsp.ir.frames import Frame, HostFrame, Method, Span
from irlsp.ir.sites import Kind


class Precision(StrEnum):
    EXPRESSION = "expression"
    LINE = "line"
    FUNCTION = "function"


class Outline(Struct, frozen=True, array_like=True, gc=False):
    """A function in one version of a text."""

    header: Span
    """Its name or first line."""
    extent: Span


class Place(Struct, frozen=True, array_like=True, gc=False):
    name: str
    """The path for people: relative to the root, with slashes; the dump's own where there is no file."""
    line: int | None
    precision: Precision
    file: Path | None = None
    """Absolute, and inside the workspace or a source folder."""
    span: Span | None = None
    """None without a file, and when stale."""
    library: bool = False
    """In the JDK, the guest language's own library, or an installed package."""
    stale: bool = False
    """The file is there, but its text at this place is no longer what was compiled."""
    function: Outline | None = None
    """The one around it, by which it is followed through edits."""


class Origin(Struct, frozen=True, array_like=True, gc=False):
    """A frame's file. The fields are those of `Place`."""

    name: str
    file: Path | None = None
    library: bool = False


class Wanted(Struct, frozen=True, array_like=True, gc=False):
    """Which expression on a Java line is meant."""

    kind: Kind | None = None
    subject: str = ""
    callee: Method | None = None
    """For an outer frame of a chain, the method that it calls."""


class Located(Struct, frozen=True, gc=False):
    """A frame in one version of a text."""

    span: Span
    precision: Precision
    function: Outline | None = None

    @classmethod
    def on(cls, function: Outline) -> "Located":
        return cls(function.header, Precision.FUNCTION, function)


def wanted_along(chain: Sequence[HostFrame], kind: Kind | None) -> Iterator[tuple[HostFrame, Wanted]]:
    """A node is its own kind of work in its innermost frame, and a call in each frame around that."""
    wanted = Wanted(kind)
    for frame in chain:
        yield frame, wanted
        wanted = Wanted(callee=frame.method)


def as_dumped(frame: Frame) -> tuple[int | None, Precision]:
    """With no text there are no columns, so no expression."""
    if isinstance(frame, HostFrame):
        return frame.line, Precision.FUNCTION if frame.line is None else Precision.LINE
    if frame.expression:
        return frame.expression.line, Precision.LINE
    return frame.line, Precision.FUNCTION if frame.whole_function else Precision.LINE


def covers(span: Span | None, point: Span) -> bool:
    """Whether the character after the point is in the span."""
    return span is not None and (
        (span.line, span.column) <= (point.line, point.column) < (span.end_line, span.end_column)
    )


def breadth(span: Span | None) -> tuple[int, int]:
    """Orders spans around one point from the innermost out."""
    return (span.end_line - span.line, span.end_column - span.column) if span else (0, 0)


def touches(span: Span | None, line: int) -> bool:
    return span is not None and span.line <= line <= span.end_line
