"""Findings as people see them: each range once, and library code as a count."""

from collections.abc import Hashable, Iterable, Sequence

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.grouping import grouped
from irlsp.findings.model import SEVERITIES, Finding
from irlsp.findings.ranking import rank
from irlsp.findings.work import range_key
from irlsp.ir.frames import Span
from irlsp.settings import Settings
from irlsp.sources.place import Place, Precision

_MAX_CALLERS = 12


def by_range(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings of each rule and range, one a compiled function; worst first, and none that is stale."""
    return same_work(each for each in findings if not each.place.stale)


def same_work(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Grouped by rule and range, the worst group first; in each, the one that should speak is first."""
    ranked = sorted(findings, key=rank)
    exact = {_on_line(each): each.place for each in reversed(ranked) if _is_exact(each)}

    def key(finding: Finding) -> Hashable:
        # One compilation may tell the expression where another tells only its line.
        place = finding.place if _is_exact(finding) else exact.get(_on_line(finding), finding.place)
        return finding.rule, range_key(place), place.line or finding.function

    return [sorted(group, key=_clearest_first) for group in grouped(ranked, key)]


def _is_exact(finding: Finding) -> bool:
    return finding.place.precision is Precision.EXPRESSION


def _on_line(finding: Finding) -> Hashable:
    return finding.rule, finding.place.name, finding.place.line, finding.place.stale, finding.subject


def _clearest_first(finding: Finding) -> tuple[int, bool, bool]:
    """An OSR compilation's figures are per entry to a loop, which says less than a function's per call."""
    is_osr = any(each.compiled.compilation.osr for each in finding.evidence)
    return SEVERITIES.index(finding.severity), not _is_exact(finding), is_osr


def merged(same: Sequence[Finding]) -> Finding:
    """The worst speaks, with the callers and evidence of all."""
    worst = same[0]
    if len(same) == 1:
        return worst
    callers = dict.fromkeys(caller for each in same for caller in each.callers)
    evidence = tuple(evidence for each in same for evidence in each.evidence)
    return replace(worst, callers=tuple(callers)[:_MAX_CALLERS], evidence=evidence)


def for_editor(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    each_once = [merged(same) for same in by_range(findings)]
    if settings.show_library:
        return each_once
    library = grouped((each for each in each_once if each.place.library), lambda each: each.place.name)
    return [*(each for each in each_once if not each.place.library), *map(_folded, library)]


def _folded(in_file: Sequence[Finding]) -> Finding:
    worst = in_file[0]
    start = Span(1, 1, 1, 1) if worst.place.file else None
    return Finding(
        rule=worst.rule,
        severity="hint",
        message=f"{wording.counted(len(in_file), 'finding')} in this library file",
        place=Place(worst.place.name, 1, Precision.LINE, worst.place.file, start, library=True),
        function=worst.function,
        advice="Switch the showLibrary setting on to see them.",
    )
