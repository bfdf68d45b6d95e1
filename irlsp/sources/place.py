"""A frame's place in the user's files."""

from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from irlsp.ir.frames import Span


class Precision(StrEnum):
    EXPRESSION = "expression"
    LINE = "line"
    FUNCTION = "function"


class Place(Struct, frozen=True, gc=False):
    name: str
    """The path for people: relative to the root, with slashes; the dump's own where there is no file."""
    line: int | None
    precision: Precision
    file: Path | None = None
    """Absolute, and inside the workspace or a source folder."""
    span: Span | None = None
    """In the file's current text. None without a file, and when stale."""
    library: bool = False
    """In the JDK, the guest language's own library, or an installed package."""
    stale: bool = False
    """The file is there, but its text at this place is no longer what was compiled."""
