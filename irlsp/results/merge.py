"""Findings as people see them: each range once, and library code as a count."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.model import Finding
from irlsp.findings.ranges import same_work
from irlsp.grouping import grouped
from irlsp.ir.frames import Span
from irlsp.settings import Settings
from irlsp.sources.place import Place, Precision

_MAX_CALLERS = 12


def by_range(ranked: Iterable[Finding]) -> list[list[Finding]]:
    """The findings of each rule and range, one a compiled function, and none that is stale."""
    return same_work([each for each in ranked if not each.place.stale])


def merged(same: Sequence[Finding]) -> Finding:
    """The clearest, with the callers, evidence and shares of all."""
    first = same[0]
    if len(same) == 1:
        return first
    callers = dict.fromkeys(caller for each in same[: 2 * _MAX_CALLERS] for caller in each.callers)
    of_its_run = [each for each in same if each.earlier_run == first.earlier_run]
    return replace(
        first,
        callers=tuple(callers)[:_MAX_CALLERS],
        evidence=tuple(evidence for each in same for evidence in each.evidence),
        bytes_share=_sum(each.bytes_share for each in of_its_run),
        time_share=_sum(each.time_share for each in of_its_run),
    )


def for_editor(ranked: Iterable[Finding], settings: Settings) -> list[Finding]:
    each_once = [merged(same) for same in by_range(ranked)]
    if settings.show_library:
        return each_once
    library = grouped((each for each in each_once if each.place.library), lambda each: each.place.name)
    return [*(each for each in each_once if not each.place.library), *map(_folded, library)]


def _sum(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return sum(known) if known else None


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
