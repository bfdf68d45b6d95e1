"""One line that sums a function up."""

from collections import Counter
from collections.abc import Sequence

from irlsp.findings import wording
from irlsp.findings.grouping import grouped
from irlsp.findings.history import History, is_final, succeeded
from irlsp.findings.model import SEVERITIES, Compiled, Finding
from irlsp.findings.placing import Reading
from irlsp.findings.rule import FunctionRule
from irlsp.findings.rules import RULE_OF_KIND, RULES
from irlsp.findings.work import hot_work
from irlsp.ir.sites import Compiler, Kind, Tier
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources

_COMPARED = {kind for kind, rule in RULE_OF_KIND.items() if rule.severity == "warning"} - {Kind.UNBOX}


def summary(history: History, findings: Sequence[Finding], change: Sequence[str], *, edited: bool) -> str:
    compilation = history.representative
    if not succeeded(compilation):
        failed = any(each.compilation.failure is not None for each in history.current)
        return "compilation failed" if failed else "not judged: the dump ends too early"
    if compilation.compiler is Compiler.C1:
        return " · ".join(["compiled by C1 only, not judged", *_counts(findings)])
    parts = _counts(findings)
    if edited or any(each.place.stale for each in findings):
        return " · ".join([*parts, "edited since it was compiled"])
    if compilation.tier is Tier.FIRST:
        return " · ".join(["first tier only", *parts])
    if history.current[0].compilation.failure is not None and "compilation failed" not in parts:
        parts.insert(0, "compilation failed")
    if not parts:
        inlined_away = any(each.bytes_per_call for each in findings)
        parts = [
            "clean where inlined" if inlined_away else "nothing found" if compilation.advice else "clean"
        ]
    return " · ".join([*parts, *change])


def _counts(findings: Sequence[Finding]) -> list[str]:
    """Of the worst fork, since forks run the function under different parameters and don't add up."""
    shown = (each for each in findings if each.severity != "hint" and not each.mirror)
    forks = grouped(shown, lambda each: each.function)
    worst = max(forks, key=lambda fork: sum(each.cost for each in fork), default=[])
    worst.sort(key=lambda each: SEVERITIES.index(each.severity))
    parts = [_count(same) for same in grouped(worst, lambda each: each.noun)]
    if total := sum(each.bytes_per_call or 0 for each in worst):
        unit = (
            "op" if any(each.evidence and each.evidence[0].compiled.benchmark for each in worst) else "call"
        )
        parts.append(f"~{wording.size(total, 'B')}/{unit}")
    return parts


def _count(same: Sequence[Finding]) -> str:
    one, many = same[0].noun
    return one if isinstance(RULES[same[0].rule], FunctionRule) else wording.counted(len(same), one, many)


def change(history: History, sources: Sources, settings: Settings) -> list[str]:
    """Against the run before. Its text may be gone, so both are counted by the dumps' own lines."""
    if not history.previous or not all(
        is_final(each.compilation) for each in history.speaking + history.previous
    ):
        return []
    now, before = (_tally(each, sources, settings) for each in (history.speaking, history.previous))
    return [
        f"{wording.counted(abs(now[name] - before[name]), *RULES[name].noun)} "
        + ("more" if now[name] > before[name] else "fewer")
        for name in RULES
        if now[name] != before[name] and settings.severity.get(name) != "off"
    ]


def _tally(speaking: Sequence[Compiled], sources: Sources, settings: Settings) -> Counter[str]:
    tally: Counter[str] = Counter()
    for compiled in speaking:
        work = hot_work(compiled, _COMPARED, sources, settings, Reading.NONE)
        tally |= Counter(RULE_OF_KIND[each.site.kind].name for each in work if not each.mirror)
    return tally
