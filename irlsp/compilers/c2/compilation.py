"""One group of an IGV file: which of its graphs to judge, and what a summary keeps of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

from irlsp.compilers.c2 import sites
from irlsp.compilers.c2.escape import escape_note
from irlsp.compilers.c2.ideal import Ideal
from irlsp.compilers.c2.nodes import unrecognised
from irlsp.compilers.c2.positions import Inlined, PositionParser, erased_method
from irlsp.compilers.c2.registers import spill_sites
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.exceptions import with_traces
from irlsp.compilers.wrappers import as_its_body
from irlsp.formats import layouts
from irlsp.formats.content import Content
from irlsp.formats.igv.graph import Properties, RawGraph, find_node, parse_graph
from irlsp.formats.igv.index import Group
from irlsp.formats.igv.methods import ListedMethod, parse_methods
from irlsp.ir.frames import HostFrame
from irlsp.ir.layout import Layout
from irlsp.ir.sites import Compilation, Compiler, Kind, Run, Site

# Phase names change case between releases, and repeat with a number.
_EXPANDED = re.compile(r"(after )?macro expan", re.IGNORECASE)
_PARSED = re.compile(r"after parsing", re.IGNORECASE)
_ANALYSIS_STEP = re.compile(r"EA: ")
_ANALYSED = re.compile(r"after escape analysis", re.IGNORECASE)
_FINAL = re.compile(r"final code", re.IGNORECASE)
_FAILED = re.compile(r"failure:? *", re.IGNORECASE)
_TIME = re.compile(r"Time: \w+ (\w+) +(\d+) (\d+):(\d+):(\d+) (\d{4})")
_RELEASE = re.compile(r"build (\d{1,3})")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_TOO_FEW_GRAPHS = "The dump has no graph from just before macro expansion: use -XX:PrintIdealGraphLevel=2."


class GroupReader:
    """Graphs are numbered within the group."""

    def __init__(self, group: Group, content: Content, classes: Classes) -> None:
        self._group = group
        self._content = content
        self._classes = classes
        self._steps: dict[int, bytes] = {}

    @cached_property
    def judged(self) -> int | None:
        """The last before macro expansion: allocations and locks are still single nodes, and final."""
        expanded = next(self._named(_EXPANDED), 0)
        return expanded - 1 if expanded else None

    @cached_property
    def name(self) -> str:
        return str(self._positions.root) if self._positions.root else self._group.properties.get("name", "")

    def ideal(self, index: int) -> Ideal:
        return Ideal(self._raw(index), self._positions, self._layout)

    def alone(self, node: Properties) -> Ideal:
        """A graph of only this node, as node 0."""
        return Ideal(RawGraph({0: node}), self._positions, self._layout)

    def whole_graph(self, index: int) -> bytes | None:
        """Its XML, unless that is only a difference."""
        return None if self._group.differences else self._read(index)

    def outline(self, unit: int, first_phase: int, folder: str) -> Compilation:
        properties, root = self._group.properties, self._positions.root
        process, number = properties.get("processId", ""), properties.get("compilationId", "")[:9]
        failed = [_FAILED.sub("", self._group.graphs[index].name) for index in self._named(_FAILED)]
        finished = next(self._named(_FINAL), None) is not None
        return Compilation(
            unit=unit,
            compiler=Compiler.C2,
            id=int(number) if number.isdecimal() else unit,
            run=Run(f"{folder}#{process}", process=process),
            time=_time(properties.get("dateTime", "")),
            name=self.name,
            function=root.frame(0, None) if root else None,
            osr="osr" in properties,
            # Only the full name tells lambdas' classes apart, and overloads whose class file is missing.
            target=properties.get("osr", "") + properties.get("name", ""),
            phase=None if self.judged is None else first_phase + self.judged,
            judged=False,
            failure=failed[0] if failed else None,
            advice=(_TOO_FEW_GRAPHS,) * (finished and self.judged is None),
        )

    def judge(self, outline: Compilation) -> Compilation:
        root = self._positions.root
        if self.judged is None or root is None or outline.failure is not None:
            return outline
        # In the order of the file, so that a gzipped one is read once.
        parsed = [self.ideal(index) for index in self._named(_PARSED)][:1]
        self._steps = {index: self._read(index) for index in self._named(_ANALYSIS_STEP, _ANALYSED)}
        graph = self.ideal(self.judged)
        found = sites.surviving(graph, self._escape_note)
        for early in parsed:
            found += [*sites.removed(early, graph, found, self._escape_note), *sites.inlined_calls(early)]
        has_boxes = any(site.kind is Kind.BOX for site in found)
        strange = tuple(sorted(set(unrecognised(graph))))
        judged = replace(
            outline,
            judged=True,
            incomplete=bool(strange),
            unrecognised=strange,
            function=_entry(graph) or outline.function,
            assumed_layout=self._layout if self._layout.assumed and has_boxes else None,
            sites=(
                *with_traces(found, self._classes),
                *self._spills(graph, (outline.phase or 0) - self.judged),
            ),
            inlined=tuple(dict.fromkeys(method.frame(0, None) for method in root.descendants())),
        )
        return as_its_body(judged)

    def _spills(self, judged: Ideal, first_phase: int) -> Iterator[Site]:
        if any(block.loop is not None for block in judged.blocks):
            for index in self._named(_FINAL):
                yield from spill_sites(self.ideal(index), first_phase + index)

    def _escape_note(self, node: int) -> str:
        steps = [(self._group.graphs[index].name, self._node(index, node)) for index in self._steps]
        # The release that began to print an allocation's escape flags also began to name itself.
        return escape_note(steps, flags_printed="vm" in self._group.properties)

    def _node(self, index: int, node: int) -> Properties:
        if self._group.differences:
            return self._raw(index).nodes.get(node, {})
        return find_node(self._steps[index], node)

    @cached_property
    def _layout(self) -> Layout:
        """Only for boxes that are still calls: an allocation has its size in the graph."""
        properties = self._group.properties
        release = _RELEASE.search(properties.get("vm", ""))
        if release is None or not self._classes.layout.assumed:
            return self._classes.layout
        return layouts.from_arguments(properties.get("arguments", "").split(), int(release[1]))

    @cached_property
    def _positions(self) -> PositionParser:
        name = self._group.properties.get("name", "")
        listed = parse_methods(self._content.read(*self._group.methods)) if self._group.methods else None
        erased = erased_method(name)
        return PositionParser(
            Inlined(listed or ListedMethod(name), erased, None, self._classes) if erased else None
        )

    def _raw(self, index: int) -> RawGraph:
        graph = RawGraph()
        for step in range(0 if self._group.differences else index, index + 1):
            graph = parse_graph(self._read(step), graph)
        return graph

    def _read(self, index: int) -> bytes:
        entry = self._group.graphs[index]
        return self._content.read(entry.start, entry.end)

    def _named(self, *patterns: re.Pattern[str]) -> Iterator[int]:
        for index, entry in enumerate(self._group.graphs):
            if any(pattern.match(entry.name) for pattern in patterns):
                yield index


def _entry(graph: Ideal) -> HostFrame | None:
    """The method with its first line, which its parameters carry."""
    frames = (
        graph.positions.of(graph.nodes[node]).host for node in graph.nodes if graph.name(node) == "Parm"
    )
    return next((replace(chain[-1], bci=0) for chain in frames if chain), None)


def _time(text: str) -> float:
    """Taken as UTC: the zone's abbreviation is ambiguous, and only the order of runs matters."""
    if found := _TIME.match(text):
        with suppress(ValueError, OverflowError):
            day, hour, minute, second, year = map(int, found.groups()[1:])
            month = _MONTHS.split().index(found[1]) + 1
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return 0.0
