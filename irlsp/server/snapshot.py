"""One analysis, sorted by file. Requests read the latest, so they never wait for the next."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from irlsp.compilers import ClassPath
from irlsp.findings.analysis import analyse
from irlsp.findings.merge import for_editor
from irlsp.findings.model import Analysis, Finding, Function, Hint
from irlsp.ir.sites import Problem, Summary
from irlsp.server.regions import Region, find_regions
from irlsp.settings import Settings
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources

T = TypeVar("T")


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
    source_problems: Sequence[str] = ()
    _regions: dict[Path, list[Region]] = field(default_factory=dict)

    def regions(self, file: Path) -> list[Region]:
        if file not in self._regions:
            findings = self.findings.get(file, ())
            self._regions[file] = find_regions(file, self.analysis.functions, findings, self.sources)
        return self._regions[file]

    def knows(self, file: Path) -> bool:
        return file in self.functions or file in self.findings or file in self.hints


def take_snapshot(indexed: Indexed, sources: Sources, settings: Settings, open_files: list[Path]) -> Snapshot:
    analysis = analyse(indexed.summaries, sources, settings)
    return Snapshot(
        sources,
        indexed,
        analysis,
        findings=_by_file(for_editor(analysis.findings, settings), lambda finding: finding.place),
        functions=_by_file(analysis.functions, lambda function: function.place),
        hints=_by_file(analysis.hints, lambda hint: hint.place),
        source_problems=sources.problems(),
    )


def _by_file(items: Iterable[T], place_of: Callable[[T], Place]) -> dict[Path, list[T]]:
    """Leaves out what has no range in today's text."""
    found: dict[Path, list[T]] = {}
    for item in items:
        place = place_of(item)
        if place.file and place.span:
            found.setdefault(place.file, []).append(item)
    return found
