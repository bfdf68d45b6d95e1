"""Answers the viewer's page: joins what `jobs` reads from a dump with the findings and the sources."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from irlsp.compilers import ClassPath, may_be_dump
from irlsp.findings.analysis import analyse
from irlsp.findings.model import Finding
from irlsp.findings.wording import short_name
from irlsp.ir.dump import Unit
from irlsp.ir.frames import Frame, HostFrame
from irlsp.ir.sites import Compilation, Summary
from irlsp.settings import Settings
from irlsp.sources.place import Place, Wanted, wanted_along
from irlsp.sources.workspace import Sources
from irlsp.view import jobs
from irlsp.view.choose import ViewError, default_phase
from irlsp.view.editions import Edition, current_edition
from irlsp.view.jobs import Chosen, Details, Shown
from irlsp.view.picture import Options, printable
from irlsp.view.records import Json, file_and_line, phase_json

T = TypeVar("T")


class Workspace(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def sources(self) -> Sources: ...
    @property
    def summaries(self) -> Sequence[Summary]: ...
    @property
    def classes(self) -> ClassPath: ...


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


def findings_of(workspace: Workspace, summary: Summary, unit: int) -> Sequence[Finding]:
    """Judged on its own, as the compilation that is shown need not be the newest."""
    alone = replace(summary, compilations=tuple(each for each in summary.compilations if each.unit == unit))
    findings = analyse([alone], workspace.sources, workspace.settings).findings
    return [finding for finding in findings if not finding.mirror]


def rules_by_node(findings: Sequence[Finding]) -> dict[int, str]:
    marked = [finding for finding in findings if finding.severity != "hint" or finding.place.stale]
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
        self._unindexed: tuple[Edition, Summary] | None = None

    async def open(self, target: Target) -> Json:
        edition = current_edition(target.dump, self._workspace.classes)
        units, problems = await self.run(jobs.contents, edition)
        unit = _unit_for(target, units, problems)
        phase = target.phase if any(each.index == target.phase for each in unit.phases) else None
        summary = await self._summary(edition)
        findings = await asyncio.to_thread(findings_of, self._workspace, summary, unit.index)
        compilation = _compilation(summary, unit.index)
        return {
            "title": printable(short_name(compilation) if compilation else unit.name),
            "shown": to_builtins(
                Shown(edition, unit.index, default_phase(unit).index if phase is None else phase)
            ),
            "judged": unit.judged,
            "phases": [phase_json(each) | {"name": printable(each.name)} for each in unit.phases],
            "compilations": [
                {"label": printable(each.name), "target": {"dump": target.dump, "unit": each.index}}
                for each in units
            ],
            "companions": [
                {"label": f"More graphs, in {printable(Path(file).name)}", "target": {"dump": file}}
                for file in summary.companions
                if _is_second_part(Path(file), Path(target.dump))
            ],
            "findings": [
                {"rule": each.rule, "text": _finding_text(each), "nodes": _nodes(each)} for each in findings
            ],
            "rules": {str(node): rule for node, rule in rules_by_node(findings).items()},
            "problems": [printable(problem) for problem in problems],
        }

    async def picture(
        self, shown: Shown, options: Options, chosen: Chosen | None, before: int | None, rules: dict[int, str]
    ) -> Json:
        hot = self._workspace.settings.hot_threshold
        return await self.run(jobs.picture, shown, options, chosen, before, rules, hot)

    async def panels(self, shown: Shown, nodes: Sequence[int]) -> list[Json]:
        details = await self.run(jobs.details, shown, nodes)
        compilation = _compilation(await self._summary(shown.edition), shown.unit)
        return await asyncio.to_thread(self._with_frames, details, compilation)

    def _with_frames(self, details: Sequence[Details], compilation: Compilation | None) -> list[Json]:
        @cache
        def link(frame: Frame, wanted: Wanted) -> Json:
            place = compilation and self._workspace.sources.place(frame, compilation, wanted)
            file, line = (place.name, place.line) if place else file_and_line(frame)
            excerpt = self._workspace.sources.excerpt(place).strip().partition("\n")[0] if place else ""
            return {
                "method": printable(frame.method.short_name) if isinstance(frame, HostFrame) else None,
                "place": printable(file if line is None else f"{file}:{line}"),
                "excerpt": printable(excerpt.rstrip(), 80),
                "location": self._locate(place) if place else None,
            }

        host_first = self._workspace.settings.view == "host"
        panels = []
        for each in details:
            guest = [link(frame, Wanted()) for frame in each.position.guest]
            host = [link(frame, wanted) for frame, wanted in wanted_along(each.position.host, each.work)]
            panels.append({**each.panel, "frames": host + guest if host_first else guest + host})
        return panels

    async def _summary(self, edition: Edition) -> Summary:
        for summary in self._workspace.summaries:
            if summary.path == edition.path:
                return summary
        if self._unindexed is None or self._unindexed[0] != edition:
            self._unindexed = edition, await self.run(jobs.summary, edition)
        return self._unindexed[1]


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


def _compilation(summary: Summary, unit: int) -> Compilation | None:
    return next((each for each in summary.compilations if each.unit == unit), None)


def _finding_text(finding: Finding) -> str:
    place = finding.place
    line = "" if place.line is None else f":{place.line}"
    return printable(f"{place.name.rpartition('/')[2]}{line}: {finding.message}")
