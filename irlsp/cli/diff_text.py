"""A comparison for people: the totals, then the largest changes on one screen."""

from collections import Counter
from collections.abc import Iterator, Sequence

from irlsp.cli.terminal import Line
from irlsp.findings import wording
from irlsp.findings.steps.severity import FIRST_FEW
from irlsp.results.diff.changes import Change, Direction
from irlsp.results.diff.totals import Total

_COLOURS = {Direction.CAME: "bold red", Direction.GREW: "bold yellow"}
_VERDICTS = {"better": "bold green", "worse": "bold red", "same": "bold"}
_SOURCES = {
    "samples": "in the whole recording of the same command",
    "jmh": "measured by JMH",
    "estimate": "the compiler's estimate for the benchmark method",
}


def lines(
    totals: Sequence[Total], notices: Sequence[str], changes: Sequence[Change], *, everything: bool
) -> Iterator[Line]:
    yield from map(_total, totals)
    yield from (((notice, ""),) for notice in notices)
    if totals or notices:
        yield ()
    real = changes if everything else [each for each in changes if not each.by_chance]
    warnings = sum(change.is_new_warning for change in changes)
    shown = real if everything else real[: max(FIRST_FEW, warnings)]
    for change in shown:
        yield from _change(change)
        yield ()
    rest = {
        ("smaller change", "smaller changes"): len(real) - len(shown),
        ("difference that no edit explains", "differences that no edit explains"): len(changes) - len(real),
    }
    if counted := [wording.counted(count, *nouns) for nouns, count in rest.items() if count]:
        yield ((f"{wording.listed(counted)}: irlsp diff --all", ""),)
    counts = Counter(change.direction for change in real)
    always = (each for each in Direction if each is not Direction.SHRANK or counts[each])
    summary = ", ".join(f"{counts[direction]} {direction}" for direction in always)
    verdict = wording.counted(warnings, "new warning") if warnings else "no new warning"
    yield ((f"{summary}: {verdict}." if real else "No new warning." if changes else "No change.", "bold"),)


def _total(total: Total) -> Line:
    old, new = (
        _size(each) if total.unit == "bytes" else f"{_number(each)} {total.unit}"
        for each in (total.old, total.new)
    )
    change = f"{total.new / total.old - 1:+z.1%}, " if total.old else ""
    verdict = "no clear change" if total.verdict == "same" else total.verdict
    return (
        (f"{total.name}: {old} -> {new} ({change}{verdict})", _VERDICTS[total.verdict]),
        (f", {_SOURCES[total.source]}.", ""),
    )


def _number(value: float) -> str:
    """To three digits, since two would hide a change of a few percent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _size(count: float) -> str:
    limit, unit = next(
        each for each in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (0, "bytes")) if count >= each[0]
    )
    return f"{_number(count / (limit or 1))} {unit}"


def _change(change: Change) -> Iterator[Line]:
    finding, before = change.finding, change.before
    where = ":".join(str(part) for part in (finding.path, finding.line, finding.column) if part)
    yield (
        (f"{where or finding.function}: ", "bold"),
        (f"{change.direction}: ", _COLOURS.get(change.direction, "bold green")),
        (f"{finding.severity}: {finding.message}", ""),
        (f" [{finding.rule}]", "dim"),
    )
    is_new = change.is_new_warning
    details = {
        "bytes": change.bytes and " -> ".join(map(wording.size, change.bytes)),
        "in": finding.function if is_new or not change.bytes else None,
        "was": before and (is_new or not change.bytes) and f"{before.severity}: {before.message}",
        "why": finding.why if is_new or change.outweighed else None,
        "note": change.outweighed and "The change saves more than this, so it is no new warning.",
    }
    yield from (((f"{label:>6}: ", "cyan"), (text, "")) for label, text in details.items() if text)
