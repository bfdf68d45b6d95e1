"""The phrases that sum a function up."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.model import SEVERITIES, Finding, Function
from irlsp.findings.rule import FunctionRule
from irlsp.findings.rules import RULES
from irlsp.grouping import grouped
from irlsp.ir.method_sizes import Size
from irlsp.ir.sites import Compiler, Tier
from irlsp.results.heads import leads_its_line
from irlsp.runs.history import succeeded
from irlsp.sources.text import Text

_FAILED = RULES["compilation-failed"].noun[0]
_LEAST_SHARE = 0.001
_NEAR = 0.15
"""Of a limit on a method's size."""


def summary(function: Function, ignored: Sequence[Finding], before: Function | None, earlier_run: str) -> str:
    """`ignored` are the findings that comments silence, and `before` is how the run before left it."""
    parts = [
        *_shares(function),
        *_verdict(function, ignored),
        *(["its classes may be out of date"] if function.newer_source and not function.edited else []),
        *_size(function.size),
        *_change(function, before),
    ]
    return " · ".join([*parts, *(["from an earlier run"] if earlier_run else [])])


def told_apart(functions: Sequence[Function], text: Text | None) -> list[Function]:
    """Names a lambda whose summary would pass for that of an uncompiled function on its line."""
    on_line = Counter(each.place.line for each in functions)
    return [
        replace(each, summary=f"{each.short_name.rpartition('.')[2]}: {each.summary}")
        if text and on_line[each.place.line] == 1 and not leads_its_line(each, text)
        else each
        for each in functions
    ]


def _shares(function: Function) -> list[str]:
    shares = {"all bytes": function.bytes_share or 0, "the time": function.time_share or 0}
    return [f"{wording.share(share)} of {whole}" for whole, share in shares.items() if share >= _LEAST_SHARE]


def _size(size: Size | None) -> list[str]:
    """Only where a small edit would cross a limit, or where the method is never compiled."""
    if size is None:
        return []
    for limit, of in ((size.limits.compiled, "compiling"), (size.limits.inlined, "inlining")):
        if limit and (size.is_huge or abs(size.bytecode - limit) <= _NEAR * limit):
            over = size.bytecode - limit
            distance = f"{abs(over):,} {'over' if over > 0 else 'under'}" if over else "at"
            return [f"{size.bytecode:,} B of bytecode, {distance} the limit for {of}"]
    return []


def _verdict(function: Function, ignored: Sequence[Finding]) -> list[str]:
    counts = _counts(function) + [f"{_count(same)} ignored" for same in _by_rule(ignored)]
    if (function.failed or function.failed_late) and _FAILED not in counts:
        counts.insert(0, _FAILED)
    if function.edited:
        return [*counts, "edited since it was compiled"]
    if function.edited_callee:
        return [*counts, "inlines code that was edited since"]
    if not function.chosen:
        return counts or ["never compiled" if function.size else "only samples"]
    compilation = function.chosen[0].compilation
    if not succeeded(compilation):
        return counts or ["not judged: the dump ends too early"]
    if compilation.tier is Tier.FIRST:
        alone = (
            "compiled by C1 only, not judged" if compilation.compiler is Compiler.C1 else "first tier only"
        )
        return [
            f"judged where it is inlined: {function.inlined_into}" if function.inlined_into else alone,
            *counts,
        ]
    if counts:
        return counts
    if compilation.incomplete:
        return ["not fully judged"]
    if any(heap.witnessed for heap in function.heap):
        return ["samples show allocation"]
    hinted = [each for each in function.findings if RULES[each.rule].severity == "warning" and not each.minor]
    hinted = [each for each in hinted if not each.sampled_only]
    if not all(each.only_uninlined for each in hinted):
        return ["only hints"]
    # Whatever its own code shows, `clean` must not stand beside a share of the bytes or above a warning.
    if (function.bytes_share or 0) >= _LEAST_SHARE:
        return ["samples show allocation"]
    if function.warned_in:
        return [f"has work where it is inlined: {function.warned_in}"]
    if hinted:
        return ["clean where inlined"]
    return ["cold paths allocate" if _is_lower_bound(function) else "clean"]


def _is_lower_bound(function: Function) -> bool:
    return any(heap.unknown for heap in function.heap)


def _counts(function: Function) -> list[str]:
    """Of the worst fork, since forks run the function under different parameters and don't add up."""
    forks = grouped(filter(_is_counted, function.findings), lambda each: each.function)
    worst = max(forks, key=lambda fork: sum(each.cost for each in fork), default=[])
    unit = "op" if any(each.compilation.benchmark for each in function.chosen) else "call"
    return [*map(_count, _by_rule(worst)), *_bytes(worst, unit, lower_bound=_is_lower_bound(function))]


def _is_counted(finding: Finding) -> bool:
    """Work that is too small for a warning is still there."""
    is_small = finding.small and (finding.confirmed or not (finding.sampled_only or finding.is_doubtful))
    return (finding.severity != "hint" or is_small) and not (
        finding.mirror or finding.minor or finding.place.stale
    )


def _by_rule(findings: Sequence[Finding]) -> list[list[Finding]]:
    ranked = sorted(filter(_is_counted, findings), key=lambda each: SEVERITIES.index(each.severity))
    return grouped(ranked, lambda each: each.rule)


def _bytes(findings: Sequence[Finding], unit: str, *, lower_bound: bool) -> list[str]:
    sized = [each for each in findings if each.bytes_per_call]
    partial = any(each.size_unknown or (each.bytes_share and not each.bytes_per_call) for each in findings)
    if not sized:
        return ["size not known"] if partial and not any(each.bytes_share for each in findings) else []
    total = wording.size(sum(each.bytes_per_call or 0 for each in sized), "B")
    source = "measured" if all(each.size_measured for each in sized) else "estimate"
    partial |= lower_bound and not any(each.size_measured for each in sized)
    return [f"{'at least ' if partial else '~'}{total}/{unit} ({source})"]


def _count(same: Sequence[Finding]) -> str:
    rule = RULES[same[0].rule]
    return rule.noun[0] if isinstance(rule, FunctionRule) else wording.counted(len(same), *rule.noun)


def _change(function: Function, before: Function | None) -> list[str]:
    if before is None or before.warnings is None or function.warnings is None:
        return []
    growth = Counter(function.warnings)
    growth.subtract(before.warnings)
    return [
        f"{wording.counted(abs(count), *RULES[name].noun)} {'more' if count > 0 else 'fewer'}"
        for name, count in sorted(growth.items())
        if count and not isinstance(RULES[name], FunctionRule)
    ]
