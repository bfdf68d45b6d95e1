"""One analysis, sorted by file. Requests read the latest, so they never wait for the next."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from irlsp.findings.analysis import analyse
from irlsp.findings.merge import for_editor
from irlsp.findings.model import Analysis, Finding, Function, Hint
from irlsp.ir.sites import Summary
from irlsp.settings import Settings
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources

T = TypeVar("T")


@dataclass(frozen=True)
class Snapshot:
    summaries: Sequence[Summary] = ()
    analysis: Analysis = field(default_factory=Analysis)
    findings: Mapping[Path, Sequence[Finding]] = field(default_factory=dict)
    functions: Mapping[Path, Sequence[Function]] = field(default_factory=dict)
    hints: Mapping[Path, Sequence[Hint]] = field(default_factory=dict)


def take_snapshot(
    summaries: Sequence[Summary], sources: Sources, settings: Settings, open_files: Collection[Path]
) -> Snapshot:
    analysis = analyse(summaries, sources, settings)
    return Snapshot(
        summaries,
        analysis,
        findings=_by_file(for_editor(analysis.findings, settings), lambda finding: finding.place),
        functions=_by_file(analysis.functions, lambda function: function.place),
        hints=_by_file(analysis.hints, lambda hint: hint.place),
    )


def _by_file(items: Iterable[T], place_of: Callable[[T], Place]) -> dict[Path, list[T]]:
    """Leaves out what has no range in today's text."""
    found: dict[Path, list[T]] = {}
    for item in items:
        place = place_of(item)
        if place.file and place.span:
            found.setdefault(place.file, []).append(item)
    return found
