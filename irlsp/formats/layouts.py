"""The object layout that a VM's arguments choose, and the file in which a run keeps it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from irlsp.ir.layout import ASSUMED, Layout

LAYOUT_FILE = "layout.json"

_FLAG = re.compile(r"(?:-XX:)?(?:([+-])(\w+)|(\w+)=(\S+))")
_SIZE = re.compile(r"(\d{1,20})([kmgt]?)", re.IGNORECASE)
_SHORT_NAMES = {"-Xmx": "MaxHeapSize", "-Xms": "InitialHeapSize"}
_HEAP_SIZES = ("MaxHeapSize", "InitialHeapSize", "MinHeapSize")
_BY_MACHINE = re.compile(r"MaxRAM|(Max|Min|Initial)RAM(Percentage|Fraction)|AggressiveHeap")
"""Without one of these, a VM keeps its default heap small enough for compressed references."""
_DECIDING = re.compile(
    rf"{_BY_MACHINE.pattern}|{'|'.join(_HEAP_SIZES)}|Use\w+GC|UseCompressedOops|ObjectAlignmentInBytes"
    "|UnlockExperimentalVMOptions"
)
_ALIGNMENTS = {str(2**power): 2**power for power in range(3, 9)}
_MARGIN = 2**30
"""How far below its limit a heap loses compressed references depends on the collector and the release."""
_OWN_CLASS_POINTERS, _FILLED_GAPS, _PACKED_ARRAYS, _COMPACT_BY_DEFAULT = 15, 15, 23, 27
"""The releases of the JDK that brought these."""


def from_arguments(arguments: Iterable[str], release: int) -> Layout:
    """`release` is the JDK's. The layout is assumed where it depends on the machine's memory."""
    flags = flags_of(arguments)
    alignment = _ALIGNMENTS.get(flags.get("ObjectAlignmentInBytes", ""), 8)
    compressed = _compresses(flags, limit=2**32 * alignment)
    wide = flags.get("UseCompressedClassPointers") == "-" or (
        compressed is False and release < _OWN_CLASS_POINTERS
    )
    compact = flags.get("UseCompactObjectHeaders", "+" if release >= _COMPACT_BY_DEFAULT else "-") == "+"
    header = 16 if wide else 8 if compact else 12
    array_header = 24 if wide and release < _PACKED_ARRAYS else header + 4
    reference, traces = 8 if compressed is False else 4, flags.get("StackTraceInThrowable") != "-"
    fills = not 0 < release < _FILLED_GAPS
    return Layout(header, array_header, reference, alignment, compressed is None, traces, fills)


def flags_of(arguments: Iterable[str]) -> dict[str, str]:
    """The last value of each -XX flag. A switch's is `+` or `-`."""
    return dict(filter(None, map(_flag, arguments)))


def deciding(arguments: Iterable[str]) -> list[str]:
    """Those that bear on whether references are compressed."""
    return [word for word in arguments if (flag := _flag(word)) and _DECIDING.fullmatch(flag[0])]


def of_dump(dump: Path, told: Layout = ASSUMED) -> Layout:
    """What the dump tells, or else what its run keeps."""
    if told.assumed:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(dump.with_name(LAYOUT_FILE).read_bytes(), type=Layout)
    return told


def keep(layout: Layout, folder: Path) -> None:
    with suppress(OSError):  # sizes then say that they are assumed
        (folder / LAYOUT_FILE).write_bytes(msgspec.json.encode(layout))


def _flag(word: str) -> tuple[str, str] | None:
    if word[:4] in _SHORT_NAMES:
        return _SHORT_NAMES[word[:4]], word[4:]
    found = _FLAG.fullmatch(word)
    return (found[2] or found[3], found[1] or found[4]) if found else None


def _compresses(flags: dict[str, str], limit: int) -> bool | None:
    heap = max(_bytes(flags.get(name, "")) for name in _HEAP_SIZES)
    asked = flags.get("UseCompressedOops")
    if asked == "-" or flags.get("UseZGC") == "+" or heap >= limit:
        return False
    by_machine = "MaxHeapSize" not in flags and any(map(_BY_MACHINE.fullmatch, flags))
    return True if asked or not (by_machine or heap > limit - _MARGIN) else None


def _bytes(text: str) -> int:
    size = _SIZE.fullmatch(text)
    return int(size[1]) << 10 * " kmgt".index(size[2].lower() or " ") if size else 0
