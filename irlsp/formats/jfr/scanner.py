"""The loops that touch every byte of a chunk. They know how values are stored, not what they mean."""

from collections.abc import Callable
from typing import Any

from irlsp.formats.classfile import java_text
from irlsp.formats.jfr.kinds import ARRAY, BYTE, FLOAT, INT, LONG, RECORD, STRING, UNKNOWN
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING, MAX_STRING_BYTES

_EMPTY, _POOLED, _CHARS, _LATIN1 = 1, 2, 4, 5  # 0 is null, and 3 is UTF-8
_INT_SIGN = 2**31
_LAST_BYTE = 2**56

Sums = dict[int, list[Any]]
"""By slice of time: weight, count, and the number of objects that the weight stands for."""


class Layout:
    """How a type's fields are stored."""

    def __init__(self) -> None:
        self.kinds = b""
        self.parts: list[Layout] = []
        """For each field, the layout of its record or of its array's elements."""


class Tlabs:
    """Shares a TLAB's bytes among the objects that did not fit into it.

    The first of those is the fair sample of what the TLAB holds. But the VM puts a large one outside, and
    goes on filling the TLAB with smaller ones, of which one then starts the next. To credit that one with the
    whole TLAB would give it the bytes of all the large ones that did fit.
    """

    def __init__(self) -> None:
        self.room: dict[int, int] = {}
        """By thread, in its last TLAB."""
        self.left: dict[int, int] = {}
        """By thread, what of that room has not been credited yet."""

    def weigh_outside(self, thread: int, size: int) -> int:
        """It also stands for the part of the TLAB that such an object did fit into."""
        left = self.left.get(thread, 0)
        if not 0 < size < left:
            return size
        self.left[thread] = size
        return left

    def weigh_new(self, thread: int, tlab: int, size: int) -> int:
        credited = self.room.get(thread, 0) - self.left.get(thread, 0)
        size = min(max(size, 0), tlab)
        self.room[thread] = self.left[thread] = tlab - size
        return max(tlab - credited, size)


class Tally:
    """The sums of one type of event. The numbers are its fields' places, or -1."""

    def __init__(
        self, layout: Layout, time: int, thread: int, stack: int, subject: int, weight: int, size: int
    ) -> None:
        self.layout = layout
        self.time, self.thread, self.stack = time, thread, stack
        self.subject, self.weight, self.size = subject, weight, size
        self.sums: dict[tuple[int, int, int], Sums] = {}
        """By the ids of thread, stack and subject."""
        self.earliest: dict[int, tuple[int, int, list[Any]]] | None = None
        """Where asked for: by thread, the ticks and weight of its first event, and the sums that have it."""
        self.tlabs: Tlabs | None = None
        """For the events of TLABs. For an object outside one, `weight` and `size` are one field."""


class Table:
    """From a record's bytes to others, which are worked out once."""

    def __init__(self, work_out: Callable[[bytes], bytes]) -> None:
        self.work_out = work_out
        self.known: dict[bytes, bytes] = {}


class Scanner:
    def __init__(self, content: bytes, base: int = 0) -> None:
        """`base` is the content's offset in its file."""
        self.content = content
        self.base = base
        self.at = 0
        self.end = len(content)
        self.max_nesting = MAX_NESTING
        self.max_string = MAX_STRING_BYTES

    def damage(self, what: str) -> DumpError:
        return DumpError(f"damaged at byte {self.base + self.at}: {what}")

    def refuse_end(self) -> int:
        raise self.damage("a value goes past the end of its event")

    def seek(self, at: int) -> int:
        self.at, self.end = at, len(self.content)
        return at

    def open_event(self, at: int) -> int:
        """Gives its type's id. Nothing past its end can be read until the next `seek`."""
        self.seek(at)
        size = self.int32()
        if size <= 0 or size > self.end - at:
            raise self.damage(f"an event of {size} bytes")
        self.end = at + size
        return self.int64()

    def byte(self) -> int:
        if self.at >= self.end:
            self.refuse_end()
        self.at += 1
        return self.content[self.at - 1]

    def int64(self) -> int:
        value = shift = 0
        while shift < 56:
            byte = self.byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value
            shift += 7
        byte = self.byte()
        return value + ((byte ^ 128) - 128) * _LAST_BYTE

    def int32(self) -> int:
        value = self.int64()
        return (value & (_INT_SIGN - 1)) - (value & _INT_SIGN)

    def count(self) -> int:
        """Of things that each take a byte or more."""
        count = self.int32()
        if count < 0 or count > self.end - self.at:
            raise self.damage(f"a length of {count}")
        return count

    def string(self) -> str | int:
        """Its text, or its id among the constants."""
        encoding = self.byte()
        if encoding <= _EMPTY:
            return ""
        if encoding == _POOLED:
            return self.int64()
        length = self.string_length(encoding)
        if encoding == _CHARS:
            halves = []
            for _ in range(length):
                halves.append(chr(self.int64() & 65535))
            return "".join(halves).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        self.at += length
        data = self.content[self.at - length : self.at]
        return data.decode("latin-1") if encoding == _LATIN1 else java_text(data)

    def string_length(self, encoding: int) -> int:
        if encoding > _LATIN1:
            raise self.damage(f"an unknown encoding of a string, {encoding}")
        length = self.count()
        if length > self.max_string:
            raise self.damage(f"a string of {length} bytes, past the limit of {MAX_STRING_BYTES}")
        return length

    def skip_string(self) -> int:
        encoding = self.byte()
        if encoding == _POOLED:
            self.int64()
        elif encoding == _CHARS:
            for _ in range(self.string_length(encoding)):
                self.int64()
        elif encoding > _EMPTY:
            length = self.string_length(encoding)
            self.at += length
        return 0

    def skip(self, layout: Layout, depth: int) -> int:
        if depth > self.max_nesting:
            raise self.damage(f"nested past the limit of {MAX_NESTING} levels")
        for place in range(len(layout.kinds)):
            self.number(layout, place, depth)
        return 0

    def number(self, layout: Layout, place: int, depth: int) -> int:
        """Steps over any field. One that holds no whole number gives 0."""
        kind = layout.kinds[place]
        if kind == LONG:
            return self.int64()
        if kind == INT:
            return self.int32()
        if kind == BYTE:
            return self.byte()
        if kind == STRING:
            self.skip_string()
        elif kind == RECORD:
            self.skip(layout.parts[place], depth + 1)
        elif kind == ARRAY:
            part = layout.parts[place]
            for _ in range(self.count()):
                self.skip(part, depth + 1)
        elif kind == UNKNOWN:
            raise self.damage("a value of a type that the recording does not describe")
        else:
            for _ in range(4 if kind == FLOAT else 8):
                self.byte()
        return 0

    def values(self, layout: Layout) -> list[Any]:
        """A record's fields. A record inside it stays bytes, and an array gives 0."""
        values: list[Any] = []
        for place in range(len(layout.kinds)):
            kind, start = layout.kinds[place], self.at
            if kind == STRING:
                values.append(self.string())
            elif kind == ARRAY and place == len(layout.kinds) - 1:
                values.append(0)
            else:
                number = self.number(layout, place, 0)
                values.append(self.content[start : self.at] if kind == RECORD else number)
        return values

    def look_up_elements(self, layout: Layout, place: int, table: Table) -> bytes:
        """What the table has for each element of a record's array, end to end."""
        for before in range(place):
            self.number(layout, before, 0)
        part, found = layout.parts[place], []
        for _ in range(self.count() if layout.kinds[place] == ARRAY else 0):
            start = self.at
            self.skip(part, 1)
            element = self.content[start : self.at]
            entry = table.known.get(element)
            if entry is None:
                entry = table.known[element] = table.work_out(element)
                self.seek(start + len(element))  # working it out reads other constants
            found.append(entry)
        return b"".join(found)

    def index_constants(self, layout: Layout, offsets: dict[int, int]) -> None:
        """Notes where each constant of one pool is, by its id."""
        for _ in range(self.count()):
            key = self.int64()
            offsets[key] = self.at
            self.skip(layout, 0)

    def element(self, strings: list[str], depth: int) -> tuple[str, dict[str, str], list[Any]]:
        """A node of the metadata's tree: its name, attributes and children."""
        if depth > self.max_nesting:
            raise self.damage(f"nested past the limit of {MAX_NESTING} levels")
        name, attributes, children = self.listed(strings), {}, []
        for _ in range(self.count()):
            key = self.listed(strings)
            attributes[key] = self.listed(strings)
        for _ in range(self.count()):
            children.append(self.element(strings, depth + 1))
        return name, attributes, children

    def listed(self, strings: list[str]) -> str:
        index = self.int64()
        if index < 0 or index >= len(strings):
            raise self.damage(f"a reference to string {index} of {len(strings)}")
        return strings[index]

    def read_events(self, start: int, wanted: dict[int, Tally | list[int]], clock: "Clock") -> None:
        """By its type's id, an event is added to a tally, or has its offset put on a list."""
        at = start
        while at < len(self.content):
            target = wanted.get(self.open_event(at))
            if isinstance(target, Tally):
                self.add(target, clock)
            elif target is not None:
                target.append(at)
            at = self.end

    def add(self, tally: Tally, clock: "Clock") -> int:
        ticks = thread = stack = subject = size = 0
        weight = 1
        for place in range(len(tally.layout.kinds)):
            value = self.number(tally.layout, place, 0)
            if place == tally.time:
                ticks = value
            elif place == tally.thread:
                thread = value
            elif place == tally.stack:
                stack = value
            elif place == tally.subject:
                subject = value
            if place == tally.weight:
                weight = max(value, 0)
            if place == tally.size:
                size = value
        if tally.tlabs is not None:
            if tally.weight == tally.size:
                weight = tally.tlabs.weigh_outside(thread, weight)
            else:
                weight = tally.tlabs.weigh_new(thread, weight, size)
        key, slice_ = (thread, stack, subject), clock.slice_of(ticks)
        slices = tally.sums.get(key)
        if slices is None:
            slices = tally.sums[key] = {}
        sums = slices.get(slice_)
        if sums is None:
            sums = slices[slice_] = [0, 0, 0.0]
        sums[0] += weight
        sums[1] += 1
        if size > 0:
            sums[2] += float(weight) / float(size)
        if tally.earliest is not None and (thread not in tally.earliest or ticks < tally.earliest[thread][0]):
            tally.earliest[thread] = ticks, weight, sums
        return 0


class Clock:
    """Sorts ticks into the slices from `first` to `last`."""

    def __init__(self, slices_per_tick: float, at_zero: float, first: int, last: int) -> None:
        self.slices_per_tick, self.at_zero = slices_per_tick, at_zero
        self.first, self.last = first, last

    def slice_of(self, ticks: int) -> int:
        place = self.at_zero + float(ticks) * self.slices_per_tick - self.first
        if place >= self.last - self.first:
            return self.last
        return self.first + int(place) if place > 0 else self.first
