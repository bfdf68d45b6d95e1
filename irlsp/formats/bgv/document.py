"""A BGV file's outline: its groups, and where each graph starts."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from irlsp.formats.bgv.decoder import Decoder
from irlsp.formats.bgv.nodes import RawGraph
from irlsp.formats.bgv.scanner import Scanner, damage
from irlsp.formats.bgv.tokens import BEGIN_DOCUMENT, BEGIN_GRAPH, BEGIN_GROUP, CLOSE_GROUP, MAGIC
from irlsp.formats.stream import CutError, read_growing
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING, MAX_RECORDS

OLDEST = (6, 1)
NEWEST = (8, 0)
_HEADER = len(MAGIC) + 2
_PLACEHOLDER = re.compile(r"%[-\d.]*[a-zA-Z]")


@dataclass(slots=True, eq=False)
class Group:
    at: int
    parent: "Group | None"
    name: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    closed: bool = False


@dataclass(slots=True, eq=False)
class GraphOutline:
    """A graph that is in the file, whole."""

    index: int
    title_at: int
    body_at: int
    group: Group | None
    node_count: int
    nodes_at: int
    nodes_end: int
    name: str = ""


class Document:
    """Raises `DumpError` for a file that is no dump. Damage further in only sets `error`."""

    def __init__(self, content: bytes) -> None:
        self.groups: list[Group] = []
        self.entries: list[GraphOutline] = []
        self.properties: dict[str, Any] = {}
        self.error: DumpError | None = None
        self._properties_at: list[int] = []
        self._scanner = Scanner(content)
        if not MAGIC.startswith(content[: len(MAGIC)]):
            raise DumpError("not a Graal dump: it does not start with BIGV, at byte 0")
        try:
            self._skim(self._skip_header(0))
        except DumpError as error:
            self.error = error
        self._scanner.end_skim()
        self._decoder = Decoder(self._scanner)
        for at in self._properties_at:
            self.properties.update(self._decoder.properties(at))
        self._describe(self.groups)
        self._describe(self.entries)

    @classmethod
    def read(cls, path: Path) -> "Document":
        for content, error in read_growing(path):
            document = cls(content)
            if error and not (document.error and isinstance(error, CutError)):
                document.error = error
            if document.error and not isinstance(document.error, CutError):
                break
        return document

    def graph(self, entry: GraphOutline) -> RawGraph:
        return RawGraph(self._decoder, entry.body_at)

    def have_same_nodes(self, one: GraphOutline, other: GraphOutline) -> bool:
        """Byte for byte and with the same schedule, as after a phase that changed nothing."""
        content = self._scanner.content
        return content.startswith(memoryview(content)[one.nodes_at : one.nodes_end], other.nodes_at)

    def graph_properties(self, entry: GraphOutline) -> dict[str, Any]:
        return self._decoder.properties(entry.body_at)

    def _skip_header(self, at: int) -> int:
        header = self._scanner.content[at : at + _HEADER]
        if not MAGIC.startswith(header[: len(MAGIC)]):
            raise damage(f"an unknown kind of record, {header[0]}", at)
        if len(header) < _HEADER:
            raise CutError(f"ends early, at byte {self._scanner.size}")
        major, minor = header[len(MAGIC) :]
        if not OLDEST <= (major, minor) <= NEWEST:
            known = "{}.{} to {}.{}".format(*OLDEST, *NEWEST)
            raise DumpError(f"unknown BGV version {major}.{minor}, at byte {at}: irlsp reads {known}")
        self._scanner.long_counts = major >= 8
        return at + _HEADER

    def _skim(self, at: int) -> None:
        scanner = self._scanner
        open_groups: list[Group] = []
        for _ in range(MAX_RECORDS):
            if at == scanner.size:
                return
            token, start = scanner.content[at], at + 1
            group = open_groups[-1] if open_groups else None
            if token == BEGIN_GRAPH:
                at = self._skim_graph(start, group)
            elif token == BEGIN_GROUP:
                if len(open_groups) >= MAX_NESTING:
                    raise damage(f"groups nested past the limit of {MAX_NESTING} levels", at)
                at = scanner.skip_properties(scanner.skip_pools(start, 3, 0) + 4, 0)
                open_groups.append(Group(start, group))
                self.groups.append(open_groups[-1])
            elif token == CLOSE_GROUP:
                at = start
                if open_groups:
                    open_groups.pop().closed = True
            elif token == BEGIN_DOCUMENT:
                at = scanner.skip_properties(start, 0)
                self._properties_at.append(start)
            else:  # another file, appended to this one
                at = self._skip_header(at)
                open_groups.clear()
        raise damage(f"past the limit of {MAX_RECORDS} graphs and groups", at)

    def _skim_graph(self, start: int, group: Group | None) -> int:
        scanner = self._scanner
        arguments = scanner.skip_bytes(start + 4)
        body = arguments + 4
        for _ in range(scanner.count(arguments)):
            body = scanner.skip_value(body, 0)
        nodes = scanner.skip_properties(body, 0)
        end = scanner.skip_nodes(nodes, 0)
        self.entries.append(
            GraphOutline(len(self.entries), start + 4, body, group, scanner.count(nodes), nodes, end)
        )
        return end

    def _describe(self, records: list[Group] | list[GraphOutline]) -> None:
        """Decodes what the skim stepped over. A record that is damaged goes, with all those after it."""
        scanner, decoder = self._scanner, self._decoder
        for index in range(len(records)):
            record = records[index]
            try:
                if isinstance(record, GraphOutline):
                    record.name = self._title(record)
                else:
                    record.name = str(decoder.entry(record.at))
                    record.properties = decoder.properties(scanner.skip_pools(record.at, 3, 0) + 4)
            except DumpError as error:
                self.error = error
                del records[index:]
                return

    def _title(self, entry: GraphOutline) -> str:
        at = self._scanner.skip_bytes(entry.title_at) + 4
        arguments = []
        while at < entry.body_at:
            arguments.append(str(self._decoder.value(at)))
            at = self._scanner.skip_value(at, 0)
        remaining = iter(arguments)
        return _PLACEHOLDER.sub(lambda match: next(remaining, match[0]), self._decoder.string(entry.title_at))
