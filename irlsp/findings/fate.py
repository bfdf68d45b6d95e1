"""What becomes of an expression's objects."""

from enum import StrEnum

from msgspec import Struct


class End(StrEnum):
    """Where an object has several ends, the first of these counts."""

    KEPT = "kept"  # in the field, array or collection that `Fate.names` has
    RESULT = "result"  # returned or made a part of another object, and followed no further
    UNKNOWN = "unknown"
    REPLACED = "replaced"  # by the next turn of a loop, in that variable
    DROPPED = "dropped"  # once those methods or fields have been read from it
    PASSED = "passed"  # to those methods, which only read it
    APPENDED = "appended"  # to other text


class Fate(Struct, frozen=True):
    end: End = End.UNKNOWN
    function: str = ""
    file: str = ""
    line: int = 0
    names: tuple[str, ...] = ()
    holder: str = ""
    """The type of the outermost object that it has become a part of."""
    giver: str = ""
    """The method that last returned it."""
    depth: int = 0
    """How many callers up from the expression this is."""
    share: float | None = None
    """Of the expression's bytes."""
