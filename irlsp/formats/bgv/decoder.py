"""Decodes pool entries and properties on demand, anywhere in a file that has been skimmed."""

from struct import unpack_from
from typing import Any
from urllib.parse import unquote

from irlsp.formats.bgv.records import Field, NodeClass, NodeReference, Port
from irlsp.formats.bgv.scanner import Scanner, damage
from irlsp.formats.bgv.tokens import (
    POOL_CLASS,
    POOL_ENUM,
    POOL_FIELD,
    POOL_METHOD,
    POOL_NODE,
    POOL_NODE_CLASS,
    POOL_NULL,
    POOL_POSITION,
    POOL_SIGNATURE,
    POOL_STRING,
    PROPERTY_ARRAY,
    PROPERTY_DOUBLE,
    PROPERTY_FALSE,
    PROPERTY_FLOAT,
    PROPERTY_INT,
    PROPERTY_LONG,
    PROPERTY_POOL,
    PROPERTY_TRUE,
)
from irlsp.ir.frames import GuestFrame, HostFrame, Method

_NO_FILE = "(Unknown%20Source)"


class Subgraph:
    """A graph inside a property."""

    def __init__(self, at: int) -> None:
        self.at = at

    def __str__(self) -> str:
        return "(a graph)"


class Decoder:
    def __init__(self, scanner: Scanner) -> None:
        """`scanner` must have ended its skim."""
        self.scanner = scanner
        self.entries: list[Any] = [None] * scanner.definition_count

    def string(self, at: int) -> str:
        return self.scanner.content[at + 4 : self.scanner.skip_bytes(at)].decode("utf-8", "replace")

    def entry(self, at: int) -> Any:
        """The pool entry that is defined or referred to at `at`."""
        if self.scanner.byte(at) == POOL_NULL:
            return None
        rank = self.scanner.rank(at)
        value = self.entries[rank]
        if value is None:
            value = self.entries[rank] = self.decode(self.scanner.definition(at))
        return value

    def expect(self, at: int, kind: int) -> Any:
        """Each kind of entry refers only to simpler kinds, so this check also rules out cycles."""
        start = self.scanner.definition(at)
        if not start or self.scanner.byte(start + 3) != kind:
            raise damage("a constant of the wrong kind", at)
        return self.entry(at)

    def decode(self, start: int) -> Any:
        scanner = self.scanner
        kind = scanner.byte(start + 3)
        at = start + 4
        if kind in (POOL_STRING, POOL_CLASS):
            return self.string(at)
        if kind == POOL_POSITION:
            return SourcePosition(self, at)
        if kind == POOL_ENUM:
            return self.enum_constant(at)
        if kind == POOL_NODE:
            return NodeReference(scanner.int32(at))
        if kind == POOL_NODE_CLASS:
            return self.node_class(at)
        if kind == POOL_SIGNATURE:
            types = self.strings(at + 2, scanner.uint16(at) + 1)
            return f"({''.join(types[:-1])}){types.pop()}"
        holder = self.expect(at, POOL_CLASS)
        at = scanner.skip_pool(at, 0)
        if kind == POOL_FIELD:
            return Field(holder, *self.strings(at, 2))
        return Method(
            holder, self.expect(at, POOL_STRING), self.expect(scanner.skip_pool(at, 0), POOL_SIGNATURE)
        )

    def strings(self, at: int, count: int) -> list[str]:
        strings = []
        for _ in range(count):
            strings.append(self.expect(at, POOL_STRING))
            at = self.scanner.skip_pool(at, 0)
        return strings

    def enum_constant(self, at: int) -> Any:
        scanner = self.scanner
        self.expect(at, POOL_CLASS)
        names = scanner.skip_bytes(scanner.definition(at) + 4)
        ordinal = scanner.count(scanner.skip_pool(at, 0))
        # A constant with a body has a class of its own, which lists no names.
        if scanner.byte(names) == 0 or ordinal >= scanner.count(names + 1):
            return str(ordinal)
        return self.expect(scanner.skip_pools(names + 5, ordinal, 0), POOL_STRING)

    def node_class(self, at: int) -> NodeClass:
        scanner = self.scanner
        name = self.expect(at, POOL_CLASS)
        at = scanner.skip_pool(at, 0)
        template = self.string(at)
        at = scanner.skip_bytes(at)
        inputs: list[Port] = []
        successors: list[Port] = []
        lists = bytearray()
        for ports in (inputs, successors):
            count = scanner.uint16(at)
            at += 2
            for _ in range(count):
                lists.append(scanner.byte(at))
                port = self.expect(at + 1, POOL_STRING)
                at = scanner.skip_pool(at + 1, 0)
                type_ = None
                if ports is inputs:
                    type_ = self.expect(at, POOL_ENUM) if scanner.byte(at) != POOL_NULL else None
                    at = scanner.skip_pool(at, 0)
                ports.append(Port(port, type_))
        slots = {port.name: slot for slot, port in enumerate(inputs + successors)}
        simple = name.rpartition(".")[2]
        return NodeClass(simple, name, template, tuple(inputs), tuple(successors), bytes(lists), slots)

    def value(self, at: int) -> Any:
        scanner = self.scanner
        kind = scanner.byte(at)
        if kind == PROPERTY_POOL:
            return self.entry(at + 1)
        if kind == PROPERTY_INT:
            return scanner.int32(at + 1)
        if kind in (PROPERTY_TRUE, PROPERTY_FALSE):
            return kind == PROPERTY_TRUE
        if kind == PROPERTY_LONG:
            return unpack_from(">q", scanner.content, at + 1)[0]
        if kind in (PROPERTY_DOUBLE, PROPERTY_FLOAT):
            return unpack_from(">d" if kind == PROPERTY_DOUBLE else ">f", scanner.content, at + 1)[0]
        if kind != PROPERTY_ARRAY:
            return Subgraph(at + 1)
        kind = scanner.byte(at + 1)
        count = scanner.count(at + 2)
        at += 6
        if kind != PROPERTY_POOL:
            return list(unpack_from(f">{count}{'i' if kind == PROPERTY_INT else 'd'}", scanner.content, at))
        values = []
        for _ in range(count):
            values.append(self.entry(at))
            at = scanner.skip_pool(at, 0)
        return values

    def properties(self, at: int) -> dict[str, Any]:
        scanner = self.scanner
        properties = {}
        count = scanner.property_count(at)
        at = scanner.first_property(at)
        for _ in range(count):
            name = self.expect(at, POOL_STRING)
            at = scanner.skip_pool(at, 0)
            properties[name] = self.value(at)
            at = scanner.skip_value(at, 0)
        return properties

    def find(self, at: int, name: str) -> Any:
        """One of the properties at `at`, or None."""
        scanner = self.scanner
        count = scanner.property_count(at)
        at = scanner.first_property(at)
        for _ in range(count):
            found = self.entry(at) == name
            at = scanner.skip_pool(at, 0)
            if found:
                return self.value(at)
            at = scanner.skip_value(at, 0)
        return None


class SourcePosition:
    """One frame of a node's inlining chain. Chains share their tails, and each frame is decoded once."""

    def __init__(self, decoder: Decoder, at: int) -> None:
        self.decoder = decoder
        self.read(at)

    def read(self, at: int) -> None:
        scanner = self.decoder.scanner
        self.method: Method = self.decoder.expect(at, POOL_METHOD)
        at = scanner.skip_pool(at, 0)
        self.bci = scanner.int32(at)
        at += 4
        self.locations = at
        self.location_count = 0
        while scanner.byte(at) != POOL_NULL:
            at = scanner.skip_location(at, 0)
            self.location_count += 1
        self.caller_at = at + 1

    def caller(self) -> "SourcePosition | None":
        if self.decoder.scanner.byte(self.caller_at) == POOL_NULL:
            return None
        caller: SourcePosition = self.decoder.expect(self.caller_at, POOL_POSITION)
        return caller

    def host(self) -> HostFrame:
        scanner = self.decoder.scanner
        if not self.location_count:
            return HostFrame(self.method, self.bci)
        file = self.decoder.expect(self.locations, POOL_STRING)
        line = scanner.int32(scanner.skip_bytes(scanner.skip_pool(self.locations, 0)))
        name = None if file == _NO_FILE else unquote(file)
        return HostFrame(self.method, self.bci, name, line if line > 0 else None)

    def has_sections(self) -> bool:
        """Whether this frame or one of its callers is in guest code."""
        return self.location_count > 1

    def section(self) -> GuestFrame | None:
        """The guest section of this very frame. Its list goes on with those of all its callers."""
        caller = self.caller()
        if self.location_count <= max(1, caller.location_count if caller is not None else 1):
            return None
        scanner = self.decoder.scanner
        at = scanner.skip_location(self.locations, 0)
        language = scanner.skip_pool(at, 0)
        numbers = scanner.skip_bytes(language)
        return GuestFrame(
            self.decoder.expect(at, POOL_STRING),
            self.decoder.string(language),
            scanner.int32(numbers),
            scanner.int32(numbers + 4),
            scanner.int32(numbers + 8),
        )

    def __str__(self) -> str:
        return f"{self.method} [bci {self.bci}]"
