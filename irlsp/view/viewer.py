"""Answers the viewer's page: joins what `jobs` reads from a dump with the findings and the sources."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct, convert, to_builtins

from irlsp.compilers import ClassPath, may_be_dump
from irlsp.findings.model import Finding
from irlsp.index.stamps import stamp_of
from irlsp.ir.dump import Unit
from irlsp.ir.frames import Frame, HostFrame
from irlsp.results.current import Results
from irlsp.results.newest import Newest
from irlsp.results.single import analyse_unit
from irlsp.results.store import decoded
from irlsp.settings import Settings
from irlsp.sources.as_run import RunText
from irlsp.sources.place import Place, Precision, Wanted, wanted_along
from irlsp.sources.workspace import Sources
from irlsp.view import jobs
from irlsp.view.choose import ViewError, default_phase
from irlsp.view.editions import Edition, current_edition
from irlsp.view.jobs import Chosen, Details, Shown
from irlsp.view.picture import Options, printable
from irlsp.view.records import Json, phase_json

T = TypeVar("T")


class Workspace(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def sources(self) -> Sources: ...
    @property
    def root(self) -> Path: ...
    @property
    def classes(self) -> ClassPath: ...
    def texts_of(self, dump: str) -> Mapping[str, RunText]: ...


class Runner(Protocol):
    def __call__(self, function: Callable[..., T], /, *arguments: object) -> Awaitable[T]: ...


class Target(Struct, frozen=True, omit_defaults=True):
    """What to show. By default the dump's last compilation, and the phase that it is judged on."""

    dump: str
    unit: int | None = None
    phase: int | None = None
    nodes: tuple[int, ...] = ()


async def in_this_process(function: Callable[..., T], /, *arguments: object) -> T:
    return function(*arguments)


def rules_by_node(findings: Sequence[Finding]) -> dict[int, str]:
    marked = [finding for finding in findings if finding.severity != "hint" and not finding.mirror]
    return {node: finding.rule for finding in reversed(marked) for node in _nodes(finding)}


def _is_second_part(companion: Path, dump: Path) -> bool:
    """As the file with a compilation's ASTs is. A log's companions are classes and its threads' files."""
    named_after = companion.name.startswith(dump.name.partition(".")[0])
    return named_after and may_be_dump(companion.name) and companion.is_file()


def _nodes(finding: Finding) -> list[int]:
    return list(dict.fromkeys(node for evidence in finding.evidence for node in evidence.nodes))


class Viewer:
    def __init__(
        self,
        workspace: Workspace,
        run: Runner = in_this_process,
        locate: Callable[[Place], object] = lambda place: None,
    ) -> None:
        """`locate` gives the editor's URI and range of a place."""
        self._workspace = workspace
        self.run = run
        self._locate = locate
        self._last: tuple[object, Newest, Sequence[str]] | None = None

    async def open(self, target: Target) -> Json:
        edition = current_edition(target.dump, self._workspace.classes)
        units, problems = await self.run(jobs.contents, edition)
        unit = _unit_for(target, units, problems)
        phase = target.phase if any(each.index == target.phase for each in unit.phases) else None
        results, companions = await self.results_of(target.dump, unit.index)
        findings = [each for each in results.findings if not each.mirror]
        return {
            "title": printable(results.functions[0].short_name if results.functions else unit.name),
            "shown": to_builtins(
                Shown(edition, unit.index, default_phase(unit).index if phase is None else phase)
            ),
            "judged": unit.judged,
            "phases": await self._phases(edition, unit),
            "compilations": [
                {"label": printable(each.name), "target": {"dump": target.dump, "unit": each.index}}
                for each in units
            ],
            "companions": [
                {"label": f"More graphs, in {printable(Path(file).name)}", "target": {"dump": file}}
                for file in companions
                if _is_second_part(Path(file), Path(target.dump))
            ],
            "findings": [_finding_json(each) for each in findings],
            "rules": {str(node): rule for node, rule in rules_by_node(findings).items()},
            "problems": [printable(problem) for problem in problems],
        }

    async def read_ahead(self, target: Target) -> None:
        """Does what opening the target would take longest for, and keeps it."""
        shown = (await self.open(target))["shown"]
        await self.run(jobs.read_ahead, convert(shown, Shown))

    async def _phases(self, edition: Edition, unit: Unit) -> list[Json]:
        """Lowering turns allocations into plain loads, stores and calls, so later counts would mislead."""
        phases = [
            phase_json(each)
            | {
                "name": printable(each.name),
                "counted": not each.tree and unit.judged is not None and each.index <= unit.judged,
            }
            for each in unit.phases
        ]
        if len(phases) == 1 and phases[0]["tree"]:  # A log's skim counts only the calls.
            phases[0]["nodes"] = await self.run(
                jobs.node_count, Shown(edition, unit.index, unit.phases[0].index)
            )
        return phases

    async def picture(
        self, shown: Shown, options: Options, chosen: Chosen | None, before: int | None, rules: dict[int, str]
    ) -> Json:
        hot = self._workspace.settings.hot_threshold
        return await self.run(jobs.picture, shown, options, chosen, before, rules, hot)

    async def panels(self, shown: Shown, nodes: Sequence[int]) -> list[Json]:
        details = await self.run(jobs.details, shown, nodes)
        results, _ = await self.results_of(shown.edition.path, shown.unit)
        return await asyncio.to_thread(self._with_frames, details, results)

    def _with_frames(self, details: Sequence[Details], results: Results) -> list[Json]:
        @cache
        def link(frame: Frame, wanted: Wanted) -> Json:
            place = results.place(results.newest.runs[0], frame, wanted)
            file, line = place.name, place.line
            excerpt = self._workspace.sources.excerpt(place).strip().partition("\n")[0]
            return {
                "method": printable(frame.method.short_name) if isinstance(frame, HostFrame) else None,
                "place": printable(file if line is None else f"{file}:{line}"),
                "excerpt": printable(excerpt.rstrip(), 80),
                "location": self._locate(place),
                "vague": place.precision is Precision.FUNCTION,
            }

        host_first = self._workspace.settings.view == "host"
        panels = []
        for each in details:
            guest = [link(frame, Wanted()) for frame in each.position.guest]
            host = [link(frame, wanted) for frame, wanted in wanted_along(each.position.host, each.work)]
            panels.append({**each.panel, "frames": host + guest if host_first else guest + host})
        return panels

    async def results_of(self, dump: str, unit: int) -> tuple[Results, Sequence[str]]:
        """Of one compilation by itself, and the dump's companions."""
        workspace = self._workspace
        key = dump, stamp_of(dump), unit, workspace.settings
        if self._last is None or self._last[0] != key:
            inputs = workspace.classes, unit, workspace.root, workspace.settings, workspace.texts_of(dump)
            data, companions = await self.run(analyse_unit, dump, *inputs)
            self._last = key, Newest(decoded(data), workspace.sources), companions
        return Results(self._last[1], workspace.sources, workspace.settings), self._last[2]


def _unit_for(target: Target, units: Sequence[Unit], problems: list[str]) -> Unit:
    name = Path(target.dump).name
    if not units:
        raise ViewError("; ".join([f"{name} holds no graph", *problems]))
    if target.unit is None:
        return next((unit for unit in reversed(units) if unit.judged is not None), units[-1])
    for unit in units:
        if unit.index == target.unit:
            return unit
    raise ViewError(f"{name} has no graph of this compilation.")


def _finding_json(finding: Finding) -> Json:
    place = finding.place
    line = "" if place.line is None else f":{place.line}"
    return {
        "rule": finding.rule,
        "text": printable(f"{place.name.rpartition('/')[2]}{line}: {finding.message}"),
        "nodes": _nodes(finding),
        "phase": finding.evidence[0].phase if finding.evidence else None,
        # Spills are spread over a whole loop.
        "view": "blocks" if finding.rule == "spill" else "neighbourhood",
    }
