"""The phrases that sum a function up."""

from collections import Counter
from collections.abc import Sequence

from irlsp.findings import wording
from irlsp.findings.grouping import grouped
from irlsp.findings.history import History, succeeded
from irlsp.findings.model import SEVERITIES, Finding
from irlsp.findings.rule import FunctionRule
from irlsp.findings.rules import RULES
from irlsp.findings.work import range_key
from irlsp.ir.sites import Compilation, Compiler, Tier

_FAILED = RULES["compilation-failed"].noun[0]


def summary(
    history: History, findings: Sequence[Finding], inliners: Sequence[Compilation], *, edited: bool
) -> list[str]:
    compilation = history.representative
    counts = _counts(findings)
    failed = history.failed_late or history.current[0].compilation.failure is not None
    if failed and _FAILED not in counts:
        counts.insert(0, _FAILED)
    if not succeeded(compilation):
        parts = counts or ["not judged: the dump ends too early"]
    elif edited or any(each.place.stale for each in findings):
        parts = [*counts, "edited since it was compiled"]
    elif compilation.tier is Tier.FIRST:
        parts = [_first_tier(compilation, inliners), *counts]
    else:
        parts = counts or [_uncounted(compilation, findings, inliners)]
    return parts


def _uncounted(compilation: Compilation, findings: Sequence[Finding], inliners: Sequence[Compilation]) -> str:
    if compilation.incomplete:
        return "not fully judged"
    if any(RULES[each.rule].severity == "warning" and not each.minor for each in findings):
        return "clean where inlined" if inliners else "only hints"
    return "clean"


def _first_tier(compilation: Compilation, inliners: Sequence[Compilation]) -> str:
    if inliners:
        return f"judged where it is inlined: {wording.function_names(inliners, 1)}"
    return "compiled by C1 only, not judged" if compilation.compiler is Compiler.C1 else "first tier only"


def _counts(findings: Sequence[Finding]) -> list[str]:
    """Of the worst fork, since forks run the function under different parameters and don't add up."""
    shown = (each for each in findings if each.severity != "hint" and not (each.mirror or each.minor))
    forks = grouped(shown, lambda each: each.function)
    worst = max(forks, key=lambda fork: sum(each.cost for each in fork), default=[])
    worst.sort(key=lambda each: SEVERITIES.index(each.severity))
    parts = [_count(same) for same in grouped(worst, lambda each: each.rule)]
    return [*parts, *_bytes(worst)]


def _bytes(findings: Sequence[Finding]) -> list[str]:
    total = sum(each.bytes_per_call or 0 for each in findings)
    partial = any(each.size_unknown for each in findings)
    if not total:
        return ["size not known"] if partial else []
    benchmark = any(evidence.compiled.benchmark for each in findings for evidence in each.evidence)
    return [f"{'at least ' if partial else '~'}{wording.size(total, 'B')}/{'op' if benchmark else 'call'}"]


def _count(same: Sequence[Finding]) -> str:
    rule = RULES[same[0].rule]
    return rule.noun[0] if isinstance(rule, FunctionRule) else wording.counted(len(same), *rule.noun)


def change(before: Sequence[Finding], now: Sequence[Finding]) -> list[str]:
    growth = _warnings(now)
    growth.subtract(_warnings(before))
    return [
        f"{wording.counted(abs(count), *RULES[name].noun)} {'more' if count > 0 else 'fewer'}"
        for name, count in sorted(growth.items())
        if count
    ]


def _warnings(findings: Sequence[Finding]) -> Counter[str]:
    serious = (each for each in findings if each.severity in ("error", "warning") and not each.mirror)
    return Counter(rule for rule, _ in {(each.rule, range_key(each.place)) for each in serious})
