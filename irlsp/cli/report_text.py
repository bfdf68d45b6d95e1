"""The report for people: by default, the first few findings on one screen."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from irlsp.cli.excerpts import location, source_lines
from irlsp.cli.terminal import Line, print_lines
from irlsp.findings import wording
from irlsp.findings.model import SEVERITIES, WARNINGS, Finding, Related, Totals, range_key
from irlsp.findings.rules import RULES
from irlsp.findings.steps.severity import FIRST_FEW
from irlsp.grouping import grouped
from irlsp.ir.sites import Compiler, Why
from irlsp.results.current import Results
from irlsp.results.merge import by_range
from irlsp.sources.place import Place, Precision
from irlsp.sources.workspace import Sources

_COLOURS = {"error": "bold red", "warning": "bold yellow", "information": "bold blue", "hint": "dim"}
_NOUNS = {"information": ("for information",) * 2}
_PACKAGE_OR_PARAMETERS = re.compile(r"^([a-z]\w*\.)+(?=[A-Z])|(?<=[\w>])\([^)]*\)")
_ESTIMATE = "Nothing was measured, so this order is an estimate. `irlsp run` measures a JVM program."
_MAX_ALSO = 6
_MAX_QUOTE = 48
_MAX_FOLDED_FILES = 8
_MAX_FOLDERS = 7
_WORTH_SAYING = 0.05
"""A share of the bytes that no finding has."""

_Same = list[Finding]
"""The findings of one rule and range."""


class Selection(NamedTuple):
    """What the reader asked to see."""

    top: int | None = None
    everything: bool = False
    filtered: bool = False
    has_arguments: bool = False
    """A plain `irlsp report --all` would be about something else."""


_DEFAULT = Selection()


def print_text(results: Results, findings: Sequence[Finding], selection: Selection = _DEFAULT) -> None:
    """By default the first few, or all where the program is small and nothing was measured."""
    print_lines(_report(results, findings, selection))


def _report(results: Results, findings: Sequence[Finding], selection: Selection) -> Iterator[Line]:
    top, everything, filtered, has_arguments = selection
    runs = [run.analysis for run in results.newest.shown]
    own, folded = _apart(results, findings)
    totals = runs[0].totals if runs else None
    is_long = totals is not None and sum(same[0].severity != "hint" for same in own) > FIRST_FEW
    is_brief = not everything and (top is not None or is_long or not all(run.small_program for run in runs))
    with_small = everything or (is_brief and bool(top or filtered))
    listed = [same for same in own if same[0].severity != "hint" or (with_small and same[0].small)]
    entries = _entries(listed)[: top or FIRST_FEW] if is_brief else [[same] for same in listed]
    assumed = _assumed_sizes(entry[0][0] for entry in entries)

    if totals:
        yield from (((_headline(totals, entries), "bold"),), ())
    elif entries and is_brief:
        yield from (((_ESTIMATE, "bold"),), ())
    told: set[str] = set()
    for same, *others in entries:
        yield from _finding(same, others, results.sources, told, assumed, is_brief=is_brief)
        yield ()
    # Samples put a library's work on the user's calls, and what is left is mostly the VM's start.
    if everything or not (is_brief or (totals and not totals.by_function)):
        yield from _folded(folded)
    could_be_measured = not (totals or is_brief) and sum(_is_jvms(same[0]) for same in listed) > 1
    for notice in [*assumed, *results.notices, *[_ESTIMATE] * could_be_measured]:
        yield ("note: ", "bold"), (notice, "")
    if rest := sum(same[0].severity != "hint" or same[0].small for same in own) - sum(map(len, entries)):
        remedy = "add --all" if has_arguments or filtered else "irlsp report --all"
        yield ((f"{wording.counted(rest, 'smaller finding')}: {remedy}", ""),)
    if results.functions:
        yield ((_totals(results, [same[0] for same in own], len(folded)), "bold"),)


def _assumed_sizes(findings: Iterable[Finding]) -> list[str]:
    """The note that all warnings would repeat, where they agree on it."""
    notes = {
        note
        for finding in findings
        for each in finding.evidence
        if (note := wording.assumed_sizes(each.compiled.compilation)) in finding.notes
    }
    return list(notes) if len(notes) == 1 else []


def _is_jvms(finding: Finding) -> bool:
    return any(each.compiled.compilation.compiler is not Compiler.TRUFFLE for each in finding.evidence)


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


def _entries(listed: Sequence[_Same]) -> list[list[_Same]]:
    """The measured objects of one line are one entry, and so are the lines that share a fix."""
    warned = (same[0] for same in reversed(listed) if same[0].severity in WARNINGS)
    allocating = {range_key(each.place): each for each in warned if each.by_bytes}

    def line(same: _Same) -> Hashable:
        # One change to a call also ends what else the library does in it.
        first = allocating.get(range_key(same[0].place), same[0]) if _is_librarys_time(same[0]) else same[0]
        return _measured_line(first) or id(first)

    lines = [sorted(each, key=lambda same: _is_librarys_time(same[0])) for each in grouped(listed, line)]
    return [list(chain(*alike)) for alike in grouped(lines, lambda line: _fix(line[0][0]))]


def _is_librarys_time(finding: Finding) -> bool:
    """Such as a virtual call deep inside `String.format`, about which there is nothing to advise."""
    return bool(finding.in_callee and finding.place.span) and not (finding.by_bytes or finding.advice)


def _measured_line(finding: Finding) -> Hashable:
    place = finding.place
    return (
        finding.bytes_share is not None
        and finding.by_bytes
        and finding.importance
        and place.line
        and (place.name, place.line)
    )


def _fix(finding: Finding) -> Hashable:
    """One change mends the like work of one function, where it has one cause."""
    place = finding.place
    if not (place.function and finding.why):
        return id(finding)
    cause = finding.cause.place if finding.cause else finding.why.partition(":")[0]
    return finding.rule, finding.severity, place.name, place.function, finding.subject, finding.advice, cause


def _bytes_share(ranges: Iterable[_Same]) -> float:
    return sum(each.bytes_share or 0 for same in ranges for each in same if not each.earlier_run)


def _headline(totals: Totals, entries: Sequence[Sequence[_Same]]) -> str:
    if totals.by_function:
        samples = wording.counted(totals.execution_samples, "sample")
        return f"Ranked by {samples} of the time in {totals.window}. Bytes are the compiler's estimates."
    if not totals.bytes:
        return f"No allocation was sampled in {totals.window}."
    rate = f"{wording.size(totals.bytes / totals.seconds)}/s, " if totals.seconds else ""
    parts = [f"{rate}{wording.size(totals.bytes)} allocated in {totals.window}"]
    if shares := list(filter(None, map(_bytes_share, entries))):
        these = "one finding below makes" if len(shares) == 1 else f"{len(shares)} findings below make"
        parts.append(f"{these} {wording.share(sum(shares))} of it")
    others = {"warm-up": totals.warm_up_share, "outside your code": totals.elsewhere_share}
    parts += (f"{wording.share(part)} is {name}" for name, part in others.items() if part >= _WORTH_SAYING)
    return "; ".join(parts) + "."


def _finding(
    same: _Same,
    others: Sequence[_Same],
    sources: Sources,
    told: set[str],
    last: Sequence[str],
    *,
    is_brief: bool,
) -> Iterator[Line]:
    """A warning has all its notes but those said `last`. Others repeat none that is in `told`."""
    finding = replace(same[0], notes=tuple(note for note in same[0].notes if note not in last))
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
    if finding.severity != "information" or finding.cause_kind is Why.INLINING_REFUSED:
        details.append(("try", finding.advice))
    if finding.severity != "information":
        details += (("node", f"{each.message} ({location(each.place)})") for each in _own(finding)[:1])
        notes = finding.notes
    elif finding.is_doubtful or finding.earlier_run:
        notes = [note for note in finding.notes if note not in told]
        told.update(notes)
    details += [("calls", callers), ("for", _by_benchmark(same))]
    if is_brief:
        # Samples have settled what a dump's notes would qualify.
        is_settled = callers and not (finding.is_doubtful or finding.first_tier or finding.earlier_run)
        details.append(("also", _also(finding, others, sources)))
        notes = [] if is_settled and finding.evidence else [" ".join(notes)]
    for label, text in (*details, *(("note", note) for note in notes)):
        if text:
            yield (f"{label:>6}: ", "cyan"), (text, "")


def _by_benchmark(same: _Same) -> str:
    """The entry's own figures are those of the first."""
    parts = []
    for own in grouped([each for each in same if " [" in each.function], _benchmark):
        first, share = own[0], _bytes_share([own])
        is_operation = any(each.compiled.compilation.benchmark for each in first.evidence)
        size = first.bytes_per_call if is_operation and not first.size_unknown else None
        amount = f", {wording.size(size)} per operation" if size else ""
        parts.append(_benchmark(first) + amount + (f", {wording.share(share)}" if share else ""))
    return "; ".join(wording.first_few(parts, _MAX_ALSO)) if parts[1:] else ""


def _benchmark(finding: Finding) -> str:
    return finding.function.partition(" [")[2].removesuffix("]")


def _also(first: Finding, others: Sequence[_Same], sources: Sources) -> str:
    def named(place: Place) -> str:
        text = sources.excerpt(place) if place.precision is Precision.EXPRESSION else ""
        if (place.name, place.line) != (first.place.name, first.place.line):
            return f"line {place.line}"
        return f"`{text}`" if 0 < len(text) <= _MAX_QUOTE and "\n" not in text else "more on this line"

    inner = [same for same in others if _is_librarys_time(same[0]) and same[0].rule != first.rule]
    places = (same[0].place for same in others if same not in inner)
    names = wording.listed(list(dict.fromkeys(map(named, places))), _MAX_ALSO)
    share = _bytes_share(others)
    parts = [names + (f", with {wording.share(share)} more of the bytes" if names and share else "")]
    for alike in grouped([same[0] for same in inner], lambda each: each.rule):
        share = max(each.importance for each in alike)
        work = wording.counted(len(alike), *RULES[alike[0].rule].noun)
        parts.append(f"{work} inside" + (f", with {wording.share(share)} of the time" if share else ""))
    return "; ".join(filter(None, parts))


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
    noun = "compiled function" if any(function.chosen for function in own) else "function"
    unjudged = 0 if found else sum(function.warnings is None for function in own if function.chosen)
    states = ", ".join(
        f"{count:,} {state}" for count, state in ((clean, "clean"), (unjudged, "not optimized")) if count
    )
    parts = [
        f"{', '.join(found) or 'No warnings'} in {wording.counted(len(own), noun)}"
        + (f" ({states})" if states else ""),
        f"{folded:,} more in libraries" if folded else "",
    ]
    return "; ".join(filter(None, parts)) + "."
