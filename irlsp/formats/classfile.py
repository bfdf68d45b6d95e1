"""JVM class files: the members, bytecode and line tables that a compilation log refers to."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

MAGIC = b"\xca\xfe\xba\xbe"
STATIC = 0x08
SYNCHRONIZED = 0x20

_UTF8, _INTEGER, _LONG, _DOUBLE, _CLASS, _METHOD_HANDLE = 1, 3, 5, 6, 7, 15
_CONSTANT_BYTES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 2),
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4),
    **{_METHOD_HANDLE: 3, _LONG: 8, _DOUBLE: 8},
}
_SURROGATE_PAIR = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")
_LINE_MAPPING = re.compile(r"^(\d{1,9})(?:#\d+)?(?:,(\d{1,9}))?:(\d{1,9})(?:,(\d{1,9}))?$", re.MULTILINE)


class ClassFormatError(Exception):
    """The bytes are not a class file, or a damaged one."""


class Member(NamedTuple):
    holder: str
    """With dots; empty for a dynamic call site."""
    name: str
    descriptor: str


@dataclass(frozen=True, slots=True)
class Code:
    bytecode: bytes
    lines: list[tuple[int, int]]
    """The first bytecode index of each line, in order."""
    handlers: tuple[tuple[range, int], ...] = ()
    """Each exception handler's start, after the indexes that it guards."""

    def line(self, bci: int) -> int | None:
        place = bisect_right(self.lines, bci, key=itemgetter(0))
        return self.lines[max(place - 1, 0)][1] if self.lines else None


class ClassHeader:
    """The constants, and the class's name and parent. It raises `ClassFormatError` on damage."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(MAGIC):
            raise ClassFormatError("not a class file")
        self._data = data
        self._pool = [0]
        self._texts: dict[int, str] = {}
        at = self._index_pool()
        _, this, parent, interfaces = self._read(">4H", at)
        self.name = self.class_name(this)
        self.parent = self.class_name(parent) if parent else None
        self._fields_at = at + 8 + 2 * interfaces

    def class_name(self, index: int) -> str:
        """With dots; an array class is a descriptor."""
        return self._text(self._u2(self._entry(index, _CLASS))).replace("/", ".")

    def _index_pool(self) -> int:
        data, pool = self._data, self._pool
        count, at = self._u2(8), 10
        try:
            while len(pool) < count:
                tag = data[at]
                pool.append(at + 1)
                if tag == _UTF8:
                    at += 3 + (data[at + 1] << 8 | data[at + 2])
                    continue
                at += 1 + _CONSTANT_BYTES[tag]
                if tag in (_LONG, _DOUBLE):
                    pool.append(0)
        except (IndexError, KeyError):
            raise ClassFormatError(f"damaged constant pool at byte {at}") from None
        return at

    def _entry(self, index: int, tag: int | None = None) -> int:
        at = self._pool[index] if index < len(self._pool) else 0
        if not at or tag not in (None, self._data[at - 1]):
            raise ClassFormatError(f"bad reference to constant {index}")
        return at

    def _text(self, index: int) -> str:
        if index not in self._texts:
            data, at = self._data, self._entry(index, _UTF8) + 2
            self._texts[index] = java_text(data[at : at + (data[at - 2] << 8 | data[at - 1])])
        return self._texts[index]

    def _u2(self, at: int) -> int:
        return self._read(">H", at)[0]

    def _read(self, layout: str, at: int) -> tuple[int, ...]:
        try:
            return struct.unpack_from(layout, self._data, at)
        except struct.error:
            raise ClassFormatError(f"ends early, at byte {at}") from None


class ClassFile(ClassHeader):
    """The constructor and every method raise `ClassFormatError` on damage."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._named: dict[int, Member] = {}
        fields, at = self._members(self._fields_at)
        self.instance_fields = [
            descriptor for (_, descriptor), (flags, _) in fields.items() if not flags & STATIC
        ]
        self._methods, at = self._members(at)
        attributes, _ = self._attribute_offsets(at)
        self._bootstraps = attributes.get("BootstrapMethods", len(data))
        source = attributes.get("SourceFile")
        self.source_file = self._text(self._u2(source)) if source else None
        self._source_map = attributes.get("SourceDebugExtension")

    def code(self, name: str, descriptor: str) -> Code | None:
        """None where there is no such method. An abstract or native one has no bytecode."""
        if (name, descriptor) not in self._methods:
            return None
        _, attributes = self._methods[name, descriptor]
        if "Code" not in attributes:
            return Code(b"", [])
        start = attributes["Code"] + 8
        end = start + self._read(">I", start - 4)[0]
        table = self._attribute_offsets(end + 2 + 8 * self._u2(end))[0].get("LineNumberTable")
        entries = self._read(f">{2 * self._u2(table)}H", table + 2) if table else ()
        lines = map(self.written_line, entries[1::2]) if self._source_map else entries[1::2]
        caught = self._read(f">{4 * self._u2(end)}H", end + 2)
        handlers = tuple(zip(map(range, caught[::4], caught[1::4]), caught[2::4], strict=True))
        return Code(self._data[start:end], sorted(zip(entries[::2], lines, strict=True)), handlers)

    def written_line(self, line: int) -> int:
        return next((call for lines, call in self.inlined_lines if line in lines), line)

    @cached_property
    def inlined_lines(self) -> list[tuple[range, int]]:
        """Kotlin numbers an inline function's lines past the end of the file, and maps them to its call."""
        if not (at := self._source_map):
            return []
        source_map = java_text(self._data[at : at + self._read(">I", at - 4)[0]])
        calls = source_map.partition("*S KotlinDebug")[2].partition("*L")[2].partition("*")[0]
        return [
            (range(int(first), int(first) + int(repeats or 1) * int(count or 1)), int(call))
            for call, repeats, first, count in _LINE_MAPPING.findall(calls)
        ]

    @property
    def methods(self) -> Iterable[tuple[str, str]]:
        """Names and descriptors."""
        return self._methods.keys()

    def integer(self, index: int) -> int | None:
        at = self._entry(index)
        layout = {_INTEGER: ">i", _LONG: ">q"}.get(self._data[at - 1])
        return self._read(layout, at)[0] if layout else None

    def member(self, index: int) -> Member:
        if index not in self._named:
            holder, signature = self._read(">2H", self._entry(index))
            self._named[index] = Member(self.class_name(holder), *self._signature(signature))
        return self._named[index]

    def call_site(self, index: int) -> Member:
        return Member("", *self._signature(self._u2(self._entry(index) + 2)))

    def implementation(self, index: int) -> Member | None:
        """The first method that a dynamic call site is given: a lambda's body, or what `::` names."""
        at = self._bootstraps + 2
        for _ in range(self._u2(self._entry(index))):
            at += 4 + 2 * self._u2(at + 2)
        for argument in self._read(f">{self._u2(at + 2)}H", at + 4):
            entry = self._entry(argument)
            if self._data[entry - 1] == _METHOD_HANDLE:
                return self.member(self._u2(entry + 1))
        return None

    def _signature(self, index: int) -> tuple[str, str]:
        name, descriptor = self._read(">2H", self._entry(index))
        return self._text(name), self._text(descriptor)

    def _members(self, at: int) -> tuple[dict[tuple[str, str], tuple[int, dict[str, int]]], int]:
        members = {}
        count, at = self._u2(at), at + 2
        for _ in range(count):
            flags, name, descriptor = self._read(">3H", at)
            attributes, at = self._attribute_offsets(at + 6)
            members[self._text(name), self._text(descriptor)] = flags, attributes
        return members, at

    def _attribute_offsets(self, at: int) -> tuple[dict[str, int], int]:
        offsets = {}
        count, at = self._u2(at), at + 2
        for _ in range(count):
            name, length = self._read(">HI", at)
            offsets[self._text(name)] = at + 6
            at += 6 + length
        return offsets, at


def java_text(data: bytes) -> str:
    """The JVM's modified UTF-8, which has two bytes for NUL, and writes a surrogate pair half by half."""
    try:
        return data.decode()  # which refuses both
    except UnicodeDecodeError:
        return _SURROGATE_PAIR.sub(_joined, data.replace(b"\xc0\x80", b"\0")).decode(errors="replace")


def _joined(pair: re.Match[bytes]) -> bytes:
    halves = pair[0].decode("utf-8", "surrogatepass")
    return halves.encode("utf-16", "surrogatepass").decode("utf-16").encode()
