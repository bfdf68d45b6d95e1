"""Numbers each frame and stack of a recording once. The ids in the file hold for one chunk only."""

import struct
from array import array
from collections.abc import Callable
from typing import TypeVar

from irlsp.formats.jfr.chunk import Chunk, Record
from irlsp.formats.jfr.scanner import Table
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import HostFrame, Method, type_name
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.limits import MAX_STACKS
from irlsp.ir.samples import FrameType, Stack

_TYPES = {
    "Interpreted": FrameType.INTERPRETED,
    "JIT compiled": FrameType.COMPILED,
    "Inlined": FrameType.INLINED,
    "C1 compiled": FrameType.FIRST_TIER,
}
_RECORDER = "jdk.jfr."
_ENTRY, _TYPE_AT = struct.Struct("=IB3x"), 4
"""A frame's index and type. As bytes, a stack's are joined and taken apart with no loop in Python."""
_RECORDERS_FRAME = 255
_NOT_JAVA = ")L;"
"""How async-profiler ends the descriptor of a function of C or the kernel."""

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Memo(dict[_Key, _Value]):
    """Works out what it lacks. Unlike a cached function's, its hits cost one look-up."""

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: _Key) -> _Value:
        self[key] = value = self._compute(key)
        return value


class Stacks:
    def __init__(self) -> None:
        self.frames: dict[HostFrame, int] = {}
        self.stacks: dict[Stack, int] = {}

    def of(self, chunk: Chunk) -> Callable[[int], int | None]:
        """From a stack's id in the chunk to its index, or to None where it is the recorder's own work."""
        stack_type = chunk.type("jdk.types.StackTrace")
        frame_type = stack_type.held("frames")
        methods = Memo[int, Method](lambda id_: method_of(chunk.constant(frame_type.held("method"), id_)))

        def read_frame(data: bytes) -> bytes:
            record = chunk.unpack(frame_type, data)
            method, line = methods[record.number("method")], record.number("lineNumber")
            if method.holder.startswith(_RECORDER):
                return _ENTRY.pack(0, _RECORDERS_FRAME)
            frame = HostFrame(method, record.number("bytecodeIndex"), None, line if line > 0 else None)
            type_ = _TYPES.get(record.text("type"), FrameType.NATIVE)
            return _ENTRY.pack(_index(frame, self.frames, "frames"), type_)

        frames = Table(read_frame)

        def read_stack(id_: int) -> int | None:
            entries = chunk.look_up_elements(stack_type, id_, "frames", frames)
            types = entries[_TYPE_AT :: _ENTRY.size]
            if _RECORDERS_FRAME in types:
                return None
            cut = bool(chunk.constant(stack_type, id_).number("truncated"))
            indexes = array("I", entries)[::2].tolist()
            return _index(Stack.of(indexes, types, cut), self.stacks, "stacks")

        return Memo(read_stack).__getitem__


def method_of(record: Record) -> Method:
    name, descriptor = record.text("name"), record.text("descriptor")
    if descriptor.endswith(_NOT_JAVA):
        return Method("", name)
    return Method(class_name(record.record("type").text("name")), name, descriptor)


def class_name(stored: str) -> str:
    """`[Ldemo/Main$$Lambda+0x7f3a01;` gives `demo.Main$$Lambda[]`."""
    return lasting_name(type_name(stored) if stored.startswith("[") else stored.replace("/", "."))


def _index(item: _Key, indexes: dict[_Key, int], what: str) -> int:
    if len(indexes) >= MAX_STACKS and item not in indexes:
        raise DumpError(f"the recording has more distinct {what} than the limit of {MAX_STACKS}")
    return indexes.setdefault(item, len(indexes))
