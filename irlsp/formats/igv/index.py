"""One quick pass over a file: where each method's graphs are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from irlsp.formats.igv.graph import parse_properties
from irlsp.formats.records import Records, attributes
from irlsp.formats.stream import CutError
from irlsp.ir.dump import DumpError

_CLOSINGS = {
    b"<graph ": b"</graph>",
    b"<graph>": b"</graph>",
    b"<group": b">",
    b"</group": b">",
    b"<properties>": b"</properties>",
    b"<method ": b">",
    b"</method": b">",
    b"<![CDATA[": b"]]>",
    b"</graphDocument": b">",
}
_GRAPH_PROPERTIES = re.compile(rb"<graph[^>]*>\s*(<properties>.*?</properties>)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class GraphSpan:
    name: str
    node_count: int
    """In a group of differences, only the nodes that are new or changed."""
    start: int
    end: int


@dataclass(slots=True)
class Group:
    """One compilation."""

    start: int
    differences: bool
    """Each graph is saved as its difference from the one before."""
    properties: dict[str, str] = field(default_factory=dict)
    methods: tuple[int, int] | None = None
    """The bytes of its tree of inlined methods."""
    graphs: list[GraphSpan] = field(default_factory=list)
    closed: bool = False


def scan(path: Path, start: int, groups: list[Group]) -> Iterator[DumpError]:
    """Adds to `groups` all that is whole, and yields what is wrong."""
    records = Records(path, start, _CLOSINGS)
    finished = False
    try:
        for opening, offset, record in records:
            finished = opening == b"</graphDocument"
            if opening == b"<group":
                groups.append(Group(offset, attributes(record).get("difference") in ("1", "true")))
            elif groups and not groups[-1].closed:
                try:
                    _add(groups[-1], opening, offset, record)
                except DumpError as error:
                    yield DumpError(f"the element at byte {offset} is {error}")
    except DumpError as error:
        yield error
        return
    if records.unclosed:
        yield DumpError(f"{records.unclosed} elements that never close were passed over")
    if not finished:
        yield CutError("the file ends early: its whole graphs were read")


def _add(group: Group, opening: bytes, start: int, record: bytes) -> None:
    end = start + len(record)
    match opening:
        case b"<graph " | b"<graph>":
            name = attributes(record).get("name")
            if name is None and (found := _GRAPH_PROPERTIES.match(record)):
                name = parse_properties(found[1]).get("name")
            group.graphs.append(
                GraphSpan(name or "", record.count(b"<node ", 0, record.find(b"</nodes>")), start, end)
            )
        case b"<properties>" if not group.properties:
            group.properties = parse_properties(record)
        case b"<method " | b"</method":
            group.methods = group.methods[0] if group.methods else start, end
        case b"</group":
            group.closed = True
