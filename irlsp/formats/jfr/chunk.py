"""One chunk of a recording: its events, and the constants that they refer to by id."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from irlsp.formats.jfr.kinds import STRING
from irlsp.formats.jfr.metadata import NO_TYPE, Metadata, Type
from irlsp.formats.jfr.scanner import Clock, Layout, Scanner, Table, Tally

HEADER_BYTES = 68
_STATE_AT = 64
_CONSTANTS_EVENT = 1
_STRING = "java.lang.String"


class Header(NamedTuple):
    size: int
    constants_at: int
    metadata_at: int
    start_nanos: int
    """Since the epoch."""
    duration_nanos: int
    start_ticks: int
    ticks_per_second: int
    state: int
    """0 once the chunk is finished."""


class Chunk:
    """Raises `DumpError` on damage. A constant is decoded only when it is asked for."""

    def __init__(self, header: Header, scanner: Scanner, metadata: Metadata) -> None:
        self.header = header
        self.started = header.start_nanos / 1e9
        self.ended = self.started + header.duration_nanos / 1e9
        self._scanner = scanner
        self._metadata = metadata
        self._constants: dict[Type, dict[int, int]] = {}
        self._texts: dict[tuple[Type, int], str] = {}
        self._events: dict[str, list[int]] = {}
        self._chain = self._follow_constants()

    def type(self, name: str) -> Type:
        """One without fields, where the chunk has no such type."""
        return self._metadata.types.get(self._metadata.ids.get(name, -1), NO_TYPE)

    def seconds(self, ticks: int) -> float:
        """Since the epoch."""
        return self.started + (ticks - self.header.start_ticks) / self.header.ticks_per_second

    def read_events(self, tallies: Mapping[str, Tally], others: tuple[str, ...], clock: Clock) -> None:
        """Adds up the events of some types, and notes those of the others for `events`."""
        self._events = {name: [] for name in others}
        ids = self._metadata.ids
        by_name: dict[str, Tally | list[int]] = {**tallies, **self._events}
        constants: list[int] = []
        wanted = {ids[name]: target for name, target in by_name.items() if name in ids}
        self._scanner.read_events(HEADER_BYTES, wanted | {_CONSTANTS_EVENT: constants}, clock)
        for at in set(constants).difference(self._chain):  # a damaged link would hide them in silence
            self._index_constants(at)

    def events(self, name: str) -> Iterator["Record"]:
        type_ = self.type(name)
        for at in self._events[name]:
            self._scanner.open_event(at)
            yield Record(self, type_, self._scanner.values(type_.layout))

    def without_texts_of(self, names: tuple[str, ...]) -> bytearray:
        """The chunk's bytes, marked as finished, with no string in the events of these types."""
        scanner = self._scanner
        content = bytearray(scanner.content)
        content[_STATE_AT] = 0
        self.read_events({}, names, Clock(0, 0, 0, 0))
        for name, offsets in self._events.items():
            layout, field = self.type(name).layout, Layout()
            for at in offsets:
                scanner.open_event(at)
                start, kept = scanner.at, b""
                for place, kind in enumerate(layout.kinds):
                    before = scanner.at
                    field.kinds, field.parts = bytes([kind]), [layout.parts[place]]
                    scanner.values(field)
                    kept += b"\0" if kind == STRING else scanner.content[before : scanner.at]
                # The event keeps its size, as offsets lead past it.
                content[start : scanner.end] = kept.ljust(scanner.end - start, b"\0")
        return content

    def constant(self, type_: Type, id_: int) -> "Record":
        """One without fields, where there is none."""
        offsets = self._constants.get(type_)
        if offsets is None or id_ not in offsets:
            return Record(self, NO_TYPE, [])
        self._scanner.seek(offsets[id_])
        return Record(self, type_, self._scanner.values(type_.layout))

    def constants(self, type_: Type) -> Iterator["Record"]:
        return (self.constant(type_, id_) for id_ in self._constants.get(type_, ()))

    def text(self, type_: Type, id_: int) -> str:
        """Symbols, thread states and the like are constants of one string."""
        if (type_, id_) not in self._texts:
            value = next(iter(self.constant(type_, id_).values), "")
            if isinstance(value, int) and type_.name != _STRING:
                value = self.text(self.type(_STRING), value)
            self._texts[type_, id_] = value if isinstance(value, str) else ""
        return self._texts[type_, id_]

    def look_up_elements(self, type_: Type, id_: int, array: str, table: Table) -> bytes:
        """What the table has for each element of a constant's array, end to end. `unpack` reads one."""
        at = self._constants.get(type_, {}).get(id_)
        if at is None or array not in type_.fields:
            return b""
        self._scanner.seek(at)
        return self._scanner.look_up_elements(type_.layout, type_.place(array), table)

    def unpack(self, type_: Type, data: bytes) -> "Record":
        """A record that another one holds."""
        return Record(self, type_, Scanner(data).values(type_.layout))

    def _follow_constants(self) -> list[int]:
        """They come in several events, each of which points back to the one before."""
        chain = [self.header.constants_at]
        while step := self._index_constants(chain[-1]):
            if not HEADER_BYTES <= chain[-1] + step < chain[-1]:
                raise self._scanner.damage("its constants lead out of the chunk")
            chain.append(chain[-1] + step)
        return chain

    def _index_constants(self, at: int) -> int:
        """Gives the step to the event before. An id's first definition holds, as in the JDK's reader."""
        scanner = self._scanner
        if scanner.open_event(at) != _CONSTANTS_EVENT:
            raise scanner.damage("its constants are not where they are said to be")
        _start, _duration, step = scanner.int64(), scanner.int64(), scanner.int64()
        scanner.byte()  # why it was written
        for _ in range(scanner.count()):
            type_ = self._metadata.types.get(scanner.int64())
            if type_ is None:
                raise scanner.damage("constants of a type that the recording does not describe")
            scanner.index_constants(type_.layout, self._constants.setdefault(type_, {}))
        if scanner.at != scanner.end:
            raise scanner.damage("constants that do not fill their event")
        return step


class Record:
    """A field that is missing, or is not of the kind that is asked for, is empty or 0."""

    __slots__ = ("_chunk", "_type", "values")

    def __init__(self, chunk: Chunk, type_: Type, values: list[Any]) -> None:
        self._chunk, self._type, self.values = chunk, type_, values

    def number(self, name: str) -> int:
        """Of a field that refers to a constant, the id."""
        value = self._value(name)
        return value if isinstance(value, int) else 0

    def text(self, name: str) -> str:
        value = self._value(name)
        if isinstance(value, int):
            return self._chunk.text(self._type.held(name), value)
        return value if isinstance(value, str) else ""

    def record(self, name: str) -> "Record":
        value = self._value(name)
        if isinstance(value, bytes):
            return self._chunk.unpack(self._type.held(name), value)
        return self._chunk.constant(self._type.held(name), self.number(name))

    def _value(self, name: str) -> object:
        field = self._type.fields.get(name)
        return self.values[field.place] if field else None
