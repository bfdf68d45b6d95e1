"""One analysis, sorted by file. Requests read the latest, so they never wait for the next."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from irlsp.compilers import ClassPath, open_dump
from irlsp.findings.analysis import analyse
from irlsp.findings.expectations import Status, Verdict, check
from irlsp.findings.merge import for_editor
from irlsp.findings.model import Analysis, Finding, Function, Hint
from irlsp.ir.sites import Problem, Summary
from irlsp.server.positions import P
from irlsp.server.regions import Region, find_regions
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources


@dataclass(frozen=True)
class Indexed:
    """What the index held at one moment."""

    summaries: Sequence[Summary] = ()
    problems: Sequence[Problem] = ()
    classes: ClassPath = field(default_factory=ClassPath)
    complete: bool = False


@dataclass(frozen=True)
class Snapshot:
    sources: Sources
    indexed: Indexed = field(default_factory=Indexed)
    analysis: Analysis = field(default_factory=Analysis)
    findings: Mapping[Path, Sequence[Finding]] = field(default_factory=dict)
    functions: Mapping[Path, Sequence[Function]] = field(default_factory=dict)
    hints: Mapping[Path, Sequence[Hint]] = field(default_factory=dict)
    unmet: Mapping[Path, Sequence[Verdict]] = field(default_factory=dict)
    source_problems: Sequence[str] = ()
    _regions: dict[Path, list[Region]] = field(default_factory=dict)

    async def regions(self, file: Path) -> list[Region]:
        if file not in self._regions:
            findings = self.findings.get(file, ())
            self._regions[file] = await asyncio.to_thread(
                find_regions, file, self.analysis.functions, findings, self.sources
            )
        return self._regions[file]

    def knows(self, file: Path) -> bool:
        return file in self.functions or file in self.findings or file in self.hints


def take_snapshot(indexed: Indexed, sources: Sources, settings: Settings, open_files: list[Path]) -> Snapshot:
    analysis = analyse(indexed.summaries, sources, settings)
    functions = _by_file(analysis.functions)
    verdicts = check(analysis, sources, settings, open_dump, {*open_files, *functions})
    # What can't be judged yet may be in a dump that is still to be read.
    quiet = {Status.HOLDS} if indexed.complete else {Status.HOLDS, Status.UNJUDGED}
    return Snapshot(
        sources,
        indexed,
        analysis,
        findings=_by_file(for_editor(analysis.findings, settings)),
        functions=functions,
        hints=_by_file(analysis.hints),
        unmet=_by_file(each for each in verdicts if each.status not in quiet),
        source_problems=sources.problems(),
    )


def _by_file(items: Iterable[P]) -> dict[Path, list[P]]:
    """Leaves out what has no range in today's text."""
    found: dict[Path, list[P]] = {}
    for item in items:
        place = item.place
        if place.file and place.span:
            found.setdefault(place.file, []).append(item)
    return found
