"""Grades findings by their facts, and ranks them. Nothing else decides a severity."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from irlsp.findings.model import SEVERITIES, WARNINGS, Finding, Totals, range_key
from irlsp.findings.rules import RULES
from irlsp.findings.steps.measure.tally import ENOUGH_SAMPLES
from irlsp.grouping import grouped
from irlsp.settings import Settings, Severity

FIRST_FEW = 10
"""So many expressions are warned of even below the threshold."""
_RICH_PROFILE = 200
"""Samples. With so many, work that got none or very few is known to be small."""
_NOISE = 0.002
"""In a rich profile, a smaller share is no warning even among the first few."""


def graded(
    findings: Sequence[Finding], settings: Settings, totals: Totals | None, *, small_program: bool
) -> list[Finding]:
    """The most important first."""
    graded = _ranked([_graded(each, settings) for each in findings])
    if totals is None:
        return graded
    mattering = _mattering(graded, settings, totals)

    def stays(finding: Finding) -> bool:
        samples = _samples_of_its_kind(finding, totals)
        if finding.severity == "hint" or not samples or _expression(finding) in mattering:
            return True
        # A small program has few warnings, and keeps all that the dumps are sure of.
        refuted = finding.is_doubtful and finding.by_bytes and totals.allocation_samples >= _RICH_PROFILE
        return (small_program or finding.benchmarked) and not (finding.sampled_only or refuted)

    return _ranked([each if stays(each) else replace(each, severity="hint", small=True) for each in graded])


def _ranked(findings: Sequence[Finding]) -> list[Finding]:
    """One edit tends to mend a whole line, so its first expression ranks by the bytes of all of them."""
    lines: dict[Hashable, float] = {}
    allocating = (each for each in findings if each.bytes_share and each.place.line)
    for line in grouped(allocating, lambda each: (each.place.name, each.place.line)):
        first = max(line, key=lambda each: each.importance)
        lines[_expression(first)] = sum(each.bytes_share or 0 for each in line)
    return sorted(findings, key=lambda each: rank(each, lines.get(_expression(each), 0) if lines else 0))


def rank(
    finding: Finding, line_share: float = 0
) -> tuple[bool, bool, int, bool, float, float, float, str, int, str]:
    """The user's own code before all else, then by severity, then by share or, without one, by cost."""
    place = finding.place
    return (
        place.library,
        place.file is None,
        SEVERITIES.index(finding.severity),
        finding.mirror,
        -max(finding.importance, line_share),
        -((finding.bytes_share if finding.by_bytes else finding.time_share) or 0),
        -finding.cost,
        place.name,
        place.line or 0,
        finding.function,
    )


def _graded(finding: Finding, settings: Settings) -> Finding:
    def severity(*, confirmed: bool, refuted: bool) -> Severity:
        chosen = settings.severity.get(finding.rule, RULES[finding.rule].severity)
        if chosen == "off" or finding.harmless or (finding.only_uninlined and not confirmed):
            return "hint"
        unsure = (finding.doubtful and not confirmed) or refuted or finding.unprofiled
        lesser = finding.minor or finding.first_tier or unsure
        return max(chosen, "information" if lesser else "error", key=SEVERITIES.index)

    return replace(
        finding,
        severity=severity(confirmed=finding.confirmed, refuted=finding.refuted),
        compiled_severity=None if finding.sampled_only else severity(confirmed=False, refuted=False),
    )


def _mattering(ranked: Sequence[Finding], settings: Settings, totals: Totals) -> set[Hashable]:
    """The expressions that have their share of the run, or are among the first few."""

    def has(finding: Finding, share: float) -> bool:
        return finding.samples >= ENOUGH_SAMPLES and finding.importance >= share

    def may_matter(finding: Finding) -> bool:
        is_rich = totals.allocation_samples + totals.execution_samples >= _RICH_PROFILE
        return has(finding, _NOISE) or not (is_rich or finding.sampled_only)

    eligible = (each for each in ranked if each.severity in WARNINGS and not each.place.library)
    first = list(dict.fromkeys(map(_expression, filter(may_matter, eligible))))[:FIRST_FEW]
    threshold = settings.share_threshold
    return {
        *first,
        *(
            _expression(each)
            for each in ranked
            if not (threshold or each.sampled_only) or has(each, threshold)
        ),
    }


def _samples_of_its_kind(finding: Finding, totals: Totals) -> int:
    return (
        totals.allocation_samples if finding.by_bytes and not totals.by_function else totals.execution_samples
    )


def _expression(finding: Finding) -> Hashable:
    return finding.rule, range_key(finding.place)
