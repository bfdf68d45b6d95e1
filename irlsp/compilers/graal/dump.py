"""A Graal dump."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.asts import Root, find_roots
from irlsp.compilers.graal.compilation import describe, function_name
from irlsp.compilers.graal.positions import PositionFinder
from irlsp.compilers.graal.tables import Tables
from irlsp.compilers.graal.units import Graphs, sort_graphs
from irlsp.formats import layouts
from irlsp.formats.bgv.document import Document
from irlsp.formats.stream import CutError
from irlsp.ir.dump import Counts, Dump, DumpError, Phase, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.sites import Kind, Problem, Run, Summary
from irlsp.ir.tracks import Tracks


def open_dump(path: Path, classes: ClassPath) -> Dump:
    return GraalDump(path)


class GraalDump(Dump):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._document = Document.read(path)
        if self._document.error and not self._document.entries:
            raise self._document.error
        self._tables = Tables(path.parent)
        self._units = sort_graphs(self._document)

    @cached_property
    def units(self) -> Sequence[Unit]:
        return [
            Unit(index, function_name(unit), _phases(unit), unit.judged.index if unit.judged else None)
            for index, unit in enumerate(self._units)
        ]

    @property
    def problems(self) -> Sequence[Problem]:
        error = self._document.error
        if error is None:
            return []
        message = f"{error}; the graphs before that were read"
        return [Problem(str(self._path), message, cut=isinstance(error, CutError))]

    def graph(self, phase: int) -> Graph:
        from irlsp.compilers.graal.neutral import neutral_graph, neutral_tree  # brings networkx

        entry = self._document.entries[phase]
        raw = self._document.graph(entry)
        unit = next((unit for unit in self._units if entry in unit.graphs), None)
        if unit is None:
            return neutral_tree(raw)
        return neutral_graph(raw, PositionFinder(raw, self._roots(unit), self._tables))

    def tracks(self, unit: Unit) -> Tracks:
        from irlsp.compilers.graal.tracks import GraalTracks

        roots = self._roots(self._units[unit.index])
        return GraalTracks(unit, self._document, lambda raw: PositionFinder(raw, roots, self._tables))

    def counts(self, phase: int) -> Counts:
        raw = self._document.graph(self._document.entries[phase])
        allocating = (Kind.ALLOCATION, Kind.BOX)
        nodes = (node for node in raw.nodes.values() if vocabulary.work(node) in allocating)
        return Counts(
            allocations=sum(
                len(node.all("virtualObjects")) if node.name in vocabulary.COMMITS else 1 for node in nodes
            ),
            calls=len(raw.of_class(*vocabulary.INVOKES)),
        )

    def summarize(self, earlier: Summary | None = None) -> Summary:
        compilations = []
        problems = list(self.problems)
        process = str(self._document.properties.get("vm.uuid", ""))
        companions: list[Path] = []
        layout = layouts.of_dump(self._path)
        for index, unit in enumerate(self._units):
            if not unit.is_compilation:
                continue
            if unit.is_truffle and not unit.asts:
                companions = self._ast_files()
            command = str(unit.properties.get("sun.java.command") or "")
            run = Run(f"{self._path.parent}:{process}", process=process, command=command)
            try:
                compilations.append(
                    describe(self._document, unit, index, run, self._roots(unit), layout, self._tables)
                )
            except DumpError as error:
                problems = problems or [Problem(str(self._path), str(error))]
        return Summary(
            str(self._path),
            tuple(compilations),
            problems=tuple(problems),
            companions=tuple(map(str, companions)),
        )

    def _roots(self, unit: Graphs) -> list[Root] | None:
        if not unit.is_truffle:
            return None
        if unit.asts:
            return [root for entry in unit.asts for root in find_roots(self._document.graph(entry))]
        return self._roots_beside

    def _ast_files(self) -> list[Path]:
        """Where 22.x and 23.0 put the ASTs."""
        stem = self._path.name[: self._path.name.lower().rindex(".bgv")]
        return [self._path.with_name(f"{stem}_1.bgv{packed}") for packed in ("", ".gz")]

    @cached_property
    def _roots_beside(self) -> list[Root]:
        for path in self._ast_files():
            try:
                document = Document.read(path)
                asts = [entry for unit in sort_graphs(document) for entry in unit.asts]
                return [root for entry in asts for root in find_roots(document.graph(entry))]
            except (OSError, DumpError):
                continue  # that file reports its own problem
        return []


def _phases(unit: Graphs) -> tuple[Phase, ...]:
    trees = {**dict.fromkeys(unit.asts, "AST: "), **dict.fromkeys(unit.call_trees, "Call tree: ")}
    callees = unit.callees
    prefixes = trees | {entry: f"{callee}: " for entry, callee in callees.items()}
    return tuple(
        Phase(
            entry.index,
            prefixes.get(entry, "") + entry.name,
            entry.node_count,
            tree=entry in trees,
            callee=callees.get(entry, ""),
        )
        for entry in unit.entries
    )
