"""An exception's stack trace, which the VM makes, and which is most of its bytes."""

from enum import Enum, auto

from msgspec.structs import replace

from irlsp.ir.layout import Layout
from irlsp.ir.sites import Site

THROWABLE = "java.lang.Throwable"
FILLS_IN = "fillInStackTrace"

_FRAMES = 32
"""HotSpot keeps a trace in pieces of so many frames, each with these arrays."""
_ARRAYS = (("Object", 6), ("short", _FRAMES), ("int", _FRAMES), ("Object", _FRAMES), ("long", _FRAMES))


class Trace(Enum):
    NONE = auto()
    MAYBE = auto()
    SURE = auto()


def is_named_as_one(class_name: str) -> bool:
    """For where its ancestry is not known."""
    return class_name.endswith(("Exception", "Error", "Throwable"))


def with_trace(site: Site, trace: Trace, layout: Layout) -> Site:
    if trace is Trace.NONE or not layout.stack_traces:
        return site
    piece = sum(layout.array_size(*array) for array in _ARRAYS)
    is_sure = trace is Trace.SURE
    proviso = "" if is_sure else ", if it has one,"
    note = f"Its stack trace{proviso} takes {piece} bytes for each {_FRAMES} frames."
    return replace(site, size_range=((site.size or 0) + piece * is_sure, None), notes=(*site.notes, note))
