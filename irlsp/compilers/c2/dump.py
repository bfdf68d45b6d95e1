"""An ideal graph file of a debug JDK as a dump."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import msgspec
from msgspec import Struct

from irlsp.compilers import ClassPath, NotADumpError
from irlsp.compilers.c2.compilation import GroupReader
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats import layouts
from irlsp.formats.content import Content
from irlsp.formats.igv.index import Group, scan
from irlsp.formats.records import opens_with
from irlsp.formats.stream import CutError
from irlsp.ir.dump import Dump, DumpError, Phase, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.sites import Compilation, Problem, Summary
from irlsp.ir.tracks import Tracks


class _Progress(Struct, array_like=True):
    """`Summary.resume`: the start of the last group, which may not have been whole, and what precedes it."""

    offset: int = 0
    units: int = 0
    phases: int = 0


def open_dump(path: Path, classes: ClassPath) -> Dump:
    if not opens_with(path, "graphDocument"):
        raise NotADumpError("not an ideal graph file of -XX:PrintIdealGraphFile")
    return IdealGraphDump(path, classes)


class IdealGraphDump(Dump):
    def __init__(self, path: Path, class_path: ClassPath) -> None:
        self._path = path
        self._content = Content(path)
        self._classes = Classes(ClassSearch(class_path.entries, {}, path), layout=layouts.of_dump(path))

    @property
    def problems(self) -> Sequence[Problem]:
        return self._index[1]

    @cached_property
    def units(self) -> Sequence[Unit]:
        groups = self._index[0]
        return [self._unit(index, *each) for index, each in enumerate(_with_first_phases(groups, 0))]

    def graph(self, phase: int) -> Graph:
        from irlsp.compilers.c2.picture import neutral_graph  # imports networkx

        for group, first in _with_first_phases(self._index[0], 0):
            if first <= phase < first + len(group.graphs):
                return neutral_graph(self._reader(group).ideal(phase - first))
        raise DumpError(f"the file has no graph {phase}")

    def tracks(self, unit: Unit) -> Tracks:
        from irlsp.compilers.c2.tracks import C2Tracks

        return C2Tracks(unit, self._reader(self._index[0][unit.index]))

    def summarize(self, earlier: Summary | None = None) -> Summary:
        done = (
            msgspec.msgpack.decode(earlier.resume, type=_Progress)
            if earlier and earlier.resume
            else _Progress()
        )
        groups, problems = self._scan(done.offset) if done.offset else self._index
        kept = [each for each in earlier.compilations if each.unit < done.units] if earlier else []
        # C2 retries a method with fewer optimizations under the same id, and the last try counts.
        compilations = {each.id: each for each in kept}
        problems, progress = list(problems), done
        for unit, (group, first) in enumerate(_with_first_phases(groups, done.phases), done.units):
            progress = _Progress(group.start, unit, first)
            try:
                for compilation in self._compilation(group, unit, first):
                    compilations[compilation.id] = compilation
            except DumpError as error:
                problems.append(
                    Problem(str(self._path), f"{group.properties.get('name', 'a group')}: {error}")
                )
        growing = bool(problems) and all(problem.cut for problem in problems)
        companions = {
            *self._classes.search.consulted,
            *(earlier.companions if earlier and done.offset else ()),
        }
        return Summary(
            str(self._path),
            tuple(compilations.values()),
            problems=tuple(problems),
            companions=tuple(sorted(companions)),
            resume=msgspec.msgpack.encode(progress) if growing else b"",
        )

    def _compilation(self, group: Group, unit: int, first_phase: int) -> Iterator[Compilation]:
        """Its outline, which stands if its graphs are damaged, and then the whole. A stub has neither."""
        reader = self._reader(group)
        outline = reader.outline(unit, first_phase, str(self._path.parent))
        if outline.function:
            yield outline
            yield reader.judge(outline)

    @cached_property
    def _index(self) -> tuple[list[Group], list[Problem]]:
        return self._scan(0)

    def _scan(self, offset: int) -> tuple[list[Group], list[Problem]]:
        groups: list[Group] = []
        errors = list(scan(self._path, offset, groups))
        return groups, [Problem(str(self._path), str(error), isinstance(error, CutError)) for error in errors]

    def _reader(self, group: Group) -> GroupReader:
        return GroupReader(group, self._content, self._classes)

    def _unit(self, index: int, group: Group, first: int) -> Unit:
        reader = self._reader(group)
        phases = tuple(
            Phase(at, entry.name, entry.node_count) for at, entry in enumerate(group.graphs, first)
        )
        entry = " OSR" * ("osr" in group.properties)
        name = f"{reader.name} [C2 #{group.properties.get('compilationId', index)}{entry}]"
        return Unit(index, name, phases, None if reader.judged is None else first + reader.judged)


def _with_first_phases(groups: list[Group], first: int) -> Iterator[tuple[Group, int]]:
    return zip(groups, accumulate((len(group.graphs) for group in groups), initial=first), strict=False)
