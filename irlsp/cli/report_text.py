"""The report for people."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from irlsp.cli.excerpts import location, source_lines
from irlsp.cli.terminal import Line, print_lines
from irlsp.cli.workspace import Workspace, complain_of
from irlsp.findings import wording
from irlsp.findings.merge import by_range
from irlsp.findings.model import SEVERITIES, Analysis, Finding, Related
from irlsp.sources.workspace import Sources

_COLOURS = {"error": "bold red", "warning": "bold yellow", "information": "bold blue", "hint": "dim"}
_NOUNS = {"information": ("for information",) * 2}
_PACKAGE_OR_PARAMETERS = re.compile(r"^([a-z]\w*\.)+(?=[A-Z])|(?<=[\w>])\([^)]*\)")
_MAX_FOLDED_FILES = 8
_MAX_FOLDERS = 7


def print_text(analysis: Analysis, workspace: Workspace) -> None:
    complain_of(workspace.problems)
    print_lines(_report(analysis, workspace))


def _report(analysis: Analysis, workspace: Workspace) -> Iterator[Line]:
    has_sources = any(each.place.file and not each.place.library for each in analysis.functions)
    listed: list[list[Finding]] = []
    folded: list[Finding] = []
    for same in by_range(analysis.findings):
        place = same[0].place
        # Beside the user's own code, code with no source is a dependency.
        foreign = place.library or (has_sources and place.file is None and not same[0].mirror)
        if not foreign or workspace.settings.show_library:
            listed.append(same)
        elif same[0].severity != "hint":
            folded.append(same[0])

    told: set[str] = set()
    for same in listed:
        if same[0].severity != "hint":
            yield from _finding(same, workspace.sources, told)
            yield ()
    yield from _folded(folded)
    for notice in analysis.notices:
        yield ("note: ", "bold"), (notice, "")
    if analysis.functions:
        yield ((_totals(analysis, [same[0] for same in listed], len(folded)), "bold"),)


def _finding(same: Sequence[Finding], sources: Sources, told: set[str]) -> Iterator[Line]:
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
    details = [("in", _functions(same)), ("why", finding.why)]
    if finding.severity != "information":
        details.append(("try", finding.advice))
        details += (("node", f"{each.message} ({location(each.place)})") for each in _own(finding)[:1])
        details += (("note", note) for note in finding.notes)
    elif finding.doubtful:
        details += (("note", note) for note in finding.notes if note not in told)
        told.update(finding.notes)
    for label, text in details:
        if text:
            yield (f"{label:>6}: ", "cyan"), (text, "")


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


def _totals(analysis: Analysis, listed: Sequence[Finding], folded: int) -> str:
    counts = Counter(each.severity for each in listed if not each.mirror)
    found = [
        wording.counted(counts[severity], *_NOUNS.get(severity, (severity,)))
        for severity in SEVERITIES
        if counts[severity] and severity != "hint"
    ]
    own = [function for function in analysis.functions if not function.place.library]
    if not own and not found:
        return f"{wording.counted(folded, 'finding')} in libraries."
    clean = sum(function.summary.startswith("clean") for function in own)
    parts = [
        f"{', '.join(found) or 'No findings'} in {wording.counted(len(own), 'compiled function')}"
        + (f" ({clean} clean)" if clean else ""),
        f"{folded:,} more in libraries" if folded else "",
    ]
    return "; ".join(filter(None, parts)) + "."
