"""Numbers each frame and stack of a recording once. The ids in the file hold for one chunk only."""

from collections.abc import Callable
from typing import TypeVar

from irlsp.formats.jfr.chunk import Chunk, Record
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

        def read_frame(data: bytes) -> tuple[int, int]:
            record = chunk.unpack(frame_type, data)
            method, line = methods[record.number("method")], record.number("lineNumber")
            if method.holder.startswith(_RECORDER):
                return -1, 0
            frame = HostFrame(method, record.number("bytecodeIndex"), None, line if line > 0 else None)
            return _index(frame, self.frames, "frames"), _TYPES.get(record.text("type"), FrameType.NATIVE)

        frames = Memo(read_frame)

        def read_stack(id_: int) -> int | None:
            record = chunk.constant(stack_type, id_)
            elements = record.elements("frames")
            indexes, types = zip(*map(frames.__getitem__, elements), strict=True) if elements else ((), ())
            if -1 in indexes:
                return None
            return _index(Stack.of(indexes, types, bool(record.number("truncated"))), self.stacks, "stacks")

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
