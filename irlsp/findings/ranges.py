"""Which findings are of one and the same work."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from irlsp.findings.model import SEVERITIES, Finding, range_key
from irlsp.grouping import grouped
from irlsp.sources.place import Precision


def same_work(ranked: Sequence[Finding]) -> list[list[Finding]]:
    """Grouped by rule and range, in the order given. In each group, the one to show comes first."""
    exact = {_on_line(each): each.place for each in reversed(ranked) if _is_exact(each)}

    def key(finding: Finding) -> Hashable:
        # One compilation may tell the expression where another tells only its line.
        place = finding.place if _is_exact(finding) else exact.get(_on_line(finding), finding.place)
        return finding.rule, range_key(place), place.line or finding.function

    groups = grouped(ranked, key)
    return [sorted(group, key=_clearest_first) if group[1:] else group for group in groups]


def one_each(ranked: Sequence[Finding]) -> list[Finding]:
    """The clearest of each rule, range and function. A function's own are kept for its lens."""
    kept: dict[int, Finding] = {}
    for own in grouped(ranked, lambda each: each.function):
        for same in same_work(own):
            for at, copies in enumerate(grouped(same, lambda each: each.owner)):
                first = copies[0]
                if copies[1:] and first.bytes_share is not None:
                    first = replace(first, bytes_share=sum(each.bytes_share or 0 for each in copies))
                if copies[1:] and first.time_share is not None:
                    first = replace(first, time_share=sum(each.time_share or 0 for each in copies))
                kept[id(copies[0])] = replace(first, repeat=True) if at else first
    return [kept[id(each)] for each in ranked if id(each) in kept]


def _is_exact(finding: Finding) -> bool:
    return finding.place.precision is Precision.EXPRESSION


def _on_line(finding: Finding) -> Hashable:
    return finding.rule, finding.place.name, finding.place.line, finding.place.stale, finding.subject


def _clearest_first(finding: Finding) -> tuple[int, bool, bool]:
    """An OSR compilation's figures are per entry to a loop, which says less than a function's per call."""
    is_osr = any(each.compiled.compilation.osr for each in finding.evidence)
    return SEVERITIES.index(finding.severity), not _is_exact(finding), is_osr
