"""Grades findings by their facts, and ranks them. Nothing else decides a severity."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from irlsp.findings.model import SEVERITIES, WARNINGS, Finding, Totals, range_key
from irlsp.findings.rules import RULES
from irlsp.findings.steps.measure import ENOUGH_SAMPLES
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
    graded = [_graded(each, settings, small_program=small_program) for each in findings]
    if totals:
        mattering = _mattering(graded, settings, totals)
        rich = totals.allocation_samples >= _RICH_PROFILE
        for at, each in enumerate(graded):
            # A small program has few warnings, and keeps all that the dumps are sure of.
            stays = small_program and not each.sampled_only and not (each.doubtful and rich)
            if each.severity != "hint" and not (stays or _expression(each) in mattering):
                graded[at] = replace(each, severity="hint", small=True)
    return sorted(graded, key=rank)


def rank(finding: Finding) -> tuple[bool, bool, int, bool, float, float, float, str, int, str]:
    """The user's own code before all else, then by severity, then by share or, without one, by cost."""
    place = finding.place
    return (
        place.library,
        place.file is None,
        SEVERITIES.index(finding.severity),
        finding.mirror,
        -finding.importance,
        -(finding.bytes_share or finding.time_share or 0),
        -finding.cost,
        place.name,
        place.line or 0,
        finding.function,
    )


def _graded(finding: Finding, settings: Settings, *, small_program: bool) -> Finding:
    def severity(*, confirmed: bool) -> Severity:
        chosen = settings.severity.get(finding.rule, RULES[finding.rule].severity)
        if chosen == "off" or finding.harmless or (finding.only_uninlined and not confirmed):
            return "hint"
        unsure = (finding.doubtful and not confirmed) or (finding.unprofiled and not small_program)
        lesser = finding.minor or finding.first_tier or unsure
        return max(chosen, "information" if lesser else "error", key=SEVERITIES.index)

    return replace(
        finding,
        severity=severity(confirmed=finding.confirmed),
        compiled_severity=None if finding.sampled_only else severity(confirmed=False),
    )


def _mattering(findings: Sequence[Finding], settings: Settings, totals: Totals) -> set[Hashable]:
    """The expressions that have their share of the run, or are among the first few."""
    rich = totals.allocation_samples + totals.execution_samples >= _RICH_PROFILE

    def has(finding: Finding, share: float) -> bool:
        return finding.samples >= ENOUGH_SAMPLES and finding.importance >= share

    eligible = (
        each
        for each in sorted(findings, key=rank)
        if each.severity in WARNINGS
        and not each.place.library
        and (has(each, _NOISE) or not (rich or each.sampled_only))
    )
    first = list(dict.fromkeys(map(_expression, eligible)))[:FIRST_FEW]
    threshold = settings.share_threshold
    return {*first, *(_expression(each) for each in findings if not threshold or has(each, threshold))}


def _expression(finding: Finding) -> Hashable:
    return finding.rule, range_key(finding.place)
