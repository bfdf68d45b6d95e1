"""What becomes of an expression's objects."""

from enum import Enum, StrEnum, auto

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


class Store(Enum):
    """How an object is kept."""

    UNKNOWN = auto()
    FIELD = auto()
    ELEMENT = auto()  # of an array or a collection
    STACKED = auto()
    LAZY = auto()  # in a field or element that had no value yet
    PUBLISHED = auto()  # for other threads: atomically, or in a volatile field
    CHAINED = auto()  # by the object that the loop's next turn makes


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
    store: Store = Store.UNKNOWN
    is_conditional: bool = False
    """It is made first, and only then is it decided whether to keep it."""
