"""Which findings are of one and the same work."""

from collections.abc import Hashable, Sequence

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


def _is_exact(finding: Finding) -> bool:
    return finding.place.precision is Precision.EXPRESSION


def _on_line(finding: Finding) -> Hashable:
    return finding.rule, finding.place.name, finding.place.line, finding.place.stale, finding.subject


def _clearest_first(finding: Finding) -> tuple[int, bool, bool]:
    """An OSR compilation's figures are per entry to a loop, which says less than a function's per call."""
    is_osr = any(each.compiled.compilation.osr for each in finding.evidence)
    return SEVERITIES.index(finding.severity), not _is_exact(finding), is_osr
