"""The report for people: by default, the first few findings on one screen."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from irlsp.cli.excerpts import location, source_lines
from irlsp.cli.terminal import Line, print_lines
from irlsp.findings import wording
from irlsp.findings.model import SEVERITIES, Finding, Related, Totals
from irlsp.findings.steps.severity import FIRST_FEW
from irlsp.grouping import grouped
from irlsp.results.current import Results
from irlsp.results.merge import by_range, merged
from irlsp.sources.workspace import Sources

_COLOURS = {"error": "bold red", "warning": "bold yellow", "information": "bold blue", "hint": "dim"}
_NOUNS = {"information": ("for information",) * 2}
_PACKAGE_OR_PARAMETERS = re.compile(r"^([a-z]\w*\.)+(?=[A-Z])|(?<=[\w>])\([^)]*\)")
_MAX_FOLDED_FILES = 8
_MAX_FOLDERS = 7
_WORTH_SAYING = 0.05
"""A share of the bytes that no finding has."""

_Same = list[Finding]
"""The findings of one rule and range."""


def print_text(
    results: Results, findings: Sequence[Finding], top: int | None = None, *, everything: bool = False
) -> None:
    """By default, all of a small program's findings are listed, and the first few of a larger one's."""
    print_lines(_report(results, findings, top, everything))


def _report(
    results: Results, findings: Sequence[Finding], top: int | None, everything: bool
) -> Iterator[Line]:
    runs = [run.analysis for run in results.newest.shown]
    own, folded = _apart(results, findings)
    listed = [same for same in own if same[0].severity != "hint" or (everything and same[0].small)]
    is_brief = not everything and (top is not None or not all(run.small_program for run in runs))
    entries = grouped(listed, _fix)[: top or FIRST_FEW] if is_brief else [[same] for same in listed]
    shown = [same for entry in entries for same in entry]

    totals = runs[0].totals if runs else None
    if totals:
        yield from (((_headline(totals, shown, len(entries)), "bold"),), ())
    elif is_brief and entries:
        yield (
            (
                "Nothing was measured, so this order is an estimate. `irlsp run` measures a JVM program.",
                "bold",
            ),
        )
        yield ()
    told: set[str] = set()
    for same, *others in entries:
        yield from _finding(same, others, results.sources, told, is_brief=is_brief)
        yield ()
    if not is_brief:
        yield from _folded(folded)
    for notice in results.notices:
        yield ("note: ", "bold"), (notice, "")
    if rest := sum(same[0].severity != "hint" or same[0].small for same in own) - len(shown):
        yield ((f"{wording.counted(rest, 'smaller finding')}: irlsp report --all", ""),)
    if results.functions:
        yield ((_totals(results, [same[0] for same in own], len(folded)), "bold"),)


def _apart(results: Results, findings: Sequence[Finding]) -> tuple[list[_Same], list[Finding]]:
    """The user's findings, and those in libraries."""
    has_sources = any(each.place.file and not each.place.library for each in results.functions)
    own, folded = [], []
    for same in by_range(findings):
        place = same[0].place
        # Beside the user's own code, code with no source is a dependency.
        foreign = place.library or (has_sources and place.file is None and not same[0].mirror)
        if not foreign or results.settings.show_library:
            own.append(same)
        elif same[0].severity != "hint":
            folded.append(same[0])
    return own, folded


def _fix(same: _Same) -> Hashable:
    """One change mends the like work of one function, where it has one cause."""
    first = same[0]
    place = first.place
    if not (place.function and first.why):
        return id(first)
    cause = first.cause.place if first.cause else first.why.partition(":")[0]
    return first.rule, first.severity, place.name, place.function, first.subject, first.advice, cause


def _headline(totals: Totals, shown: Sequence[_Same], entries: int) -> str:
    if not totals.bytes:
        return f"No allocation was sampled in {totals.window}."
    rate = f"{wording.size(totals.bytes / totals.seconds)}/s, " if totals.seconds else ""
    parts = [f"{rate}{wording.size(totals.bytes)} allocated in {totals.window}"]
    if share := sum(each.bytes_share or 0 for same in shown for each in same if not each.earlier_run):
        these = "this finding makes" if entries == 1 else f"these {entries} findings make"
        parts.append(f"{these} {wording.share(share)} of it")
    others = {"warm-up": totals.warm_up_share, "outside your code": totals.elsewhere_share}
    parts += (f"{wording.share(part)} is {name}" for name, part in others.items() if part >= _WORTH_SAYING)
    return "; ".join(parts) + "."


def _finding(
    same: _Same, others: Sequence[_Same], sources: Sources, told: set[str], *, is_brief: bool
) -> Iterator[Line]:
    """A warning has all its notes, since they qualify it. Others repeat none that is in `told`."""
    finding = same[0]
    colour = _COLOURS[finding.severity]
    yield (
        (f"{location(finding.place) or finding.function}: ", "bold"),
        (f"{finding.severity}: ", colour),
        (finding.message, ""),
        (f" [{finding.rule}]", "dim"),
    )
    yield from source_lines(finding.place, sources, colour)
    callers = ", ".join(f"{each.message} ({_short(each)})" for each in finding.hot_callers)
    details = [("in", "" if is_brief and callers else _functions(same)), ("why", finding.why)]
    notes: Sequence[str] = ()
    if finding.severity != "information":
        details.append(("try", finding.advice))
        details += (("node", f"{each.message} ({location(each.place)})") for each in _own(finding)[:1])
        notes = finding.notes
    elif finding.is_doubtful or finding.earlier_run:
        notes = [note for note in finding.notes if note not in told]
        told.update(notes)
    details.append(("calls", callers))
    if is_brief:
        notes = [" ".join([_also(others), *notes]).strip()]
    for label, text in (*details, *(("note", note) for note in notes)):
        if text:
            yield (f"{label:>6}: ", "cyan"), (text, "")


def _also(others: Sequence[_Same]) -> str:
    if not others:
        return ""
    lines = sorted({same[0].place.line or 0 for same in others})
    share = sum(merged(same).bytes_share or 0 for same in others)
    more = f", with {wording.share(share)} more of the bytes" if share else ""
    return f"The same goes for line{'s' * (len(lines) > 1)} {wording.listed(list(map(str, lines)), 6)}{more}."


def _short(related: Related) -> str:
    return f"{related.place.name.rpartition('/')[2]}:{related.place.line}"


def _functions(same: Sequence[Finding]) -> str:
    if len(same) == 1:
        return same[0].function
    return wording.listed(list(dict.fromkeys(_PACKAGE_OR_PARAMETERS.sub("", each.function) for each in same)))


def _own(finding: Finding) -> list[Related]:
    return [frame for frame in finding.interpreter if frame.place.file and not frame.place.library]


def _folded(findings: Sequence[Finding]) -> Iterator[Line]:
    if not findings:
        return
    files = Counter(each.place.name or "(no source position)" for each in findings).most_common()
    yield (("In libraries (--show-library lists them):", "bold"),)
    for name, count in files[:_MAX_FOLDED_FILES]:
        parts = name.split("/")
        yield (
            (f"{count:>6}  {name if len(parts) <= _MAX_FOLDERS else '/'.join(['…', *parts[-3:]])}", "dim"),
        )
    if rest := files[_MAX_FOLDED_FILES:]:
        yield (
            (f"{sum(count for _, count in rest):>6}  in {wording.counted(len(rest), 'more file')}", "dim"),
        )
    yield ()


def _totals(results: Results, listed: Sequence[Finding], folded: int) -> str:
    counts = Counter(each.severity for each in listed if not each.mirror)
    found = [
        wording.counted(counts[severity], *_NOUNS.get(severity, (severity,)))
        for severity in SEVERITIES
        if counts[severity] and severity != "hint"
    ]
    own = [function for function in results.functions if not function.place.library]
    if not own and not found:
        return f"{wording.counted(folded, 'finding')} in libraries."
    clean = sum("clean" in function.summary for function in own)
    parts = [
        f"{', '.join(found) or 'No findings'} in {wording.counted(len(own), 'compiled function')}"
        + (f" ({clean} clean)" if clean else ""),
        f"{folded:,} more in libraries" if folded else "",
    ]
    return "; ".join(filter(None, parts)) + "."
