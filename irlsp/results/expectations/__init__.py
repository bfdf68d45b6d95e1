"""Holds compiled functions against the expectations in their comments."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from irlsp.findings.model import Finding, Function, Related
from irlsp.findings.rules import RULES
from irlsp.ir.frames import Span
from irlsp.results.current import Results
from irlsp.results.expectations.binding import by_itself, functions_meant, lines_meant
from irlsp.results.expectations.judging import Judge, Outcome, Status, worst
from irlsp.results.expectations.nodes import Graphs
from irlsp.results.expectations.syntax import MARKER, MalformedError, NodeCount, NoFindings, parse
from irlsp.results.notices import newer_than_classes
from irlsp.sources.place import Place, Precision
from irlsp.sources.text import Text
from irlsp.sources.workspace import Sources

__all__ = ["Status", "Verdict", "check"]

_NO_GRAPH = Outcome(
    Status.UNJUDGED, "was compiled only as part of a call from Java, so it has no graph to count in"
)


class Verdict(Struct, frozen=True):
    status: Status
    place: Place
    """Of the expectation in its comment."""
    expectation: str
    """As written: `expect no allocation`."""
    message: str
    function: str | None = None
    culprits: tuple[Related, ...] = ()
    """The work or the nodes that count against it, each on its source."""


def check(results: Results, graphs: Graphs, files: Iterable[Path]) -> list[Verdict]:
    """`graphs` opens a dump. While it is the same object, no graph is decoded twice."""
    judge, sources = Judge(results, graphs), results.sources
    verdicts: list[Verdict] = []
    for file in sorted(set(files)):
        text = sources.text(file)
        if text and text.mentions_irlsp and (comments := list(_comments(text))):
            functions = [each for each in results.functions_in(file) if each.chosen or each.size]
            failures = [each for each in results.findings_in(file) if each.rule == "compilation-failed"]
            verdicts += (_verdict(file, text, each, functions, failures, sources, judge) for each in comments)
    return verdicts


def _comments(text: Text) -> Iterator[Span]:
    """From each marker to the end of its line."""
    for marker in MARKER.finditer(text.content):
        line, column = text.position(marker.start())
        found = MARKER.match(text.line(line), column - 1)
        if found and (not found["slip"] or _parses(found.string[found.end() :].lstrip(":").lower())):
            yield Span(line, column, line, len(text.line(line).rstrip()) + 1)


def _parses(rest: str) -> bool:
    try:
        return bool(parse(rest, RULES))
    except MalformedError:
        return False


def _verdict(
    file: Path,
    text: Text,
    comment: Span,
    functions: Sequence[Function],
    failures: Sequence[Finding],
    sources: Sources,
    judge: Judge,
) -> Verdict:
    place = Place(sources.name(file), comment.line, Precision.LINE, file, comment)
    if (found := MARKER.match(text.slice(comment))) and found["slip"]:
        message = f"Malformed expectation: write `irlsp: expect`, not `{found['slip']}`."
        return Verdict(Status.MALFORMED, place, found.string, message)
    marker, keyword, rest = text.slice(comment).partition("expect")
    try:
        expectation, length = parse(rest, RULES)
    except MalformedError as error:
        return Verdict(Status.MALFORMED, place, keyword + rest, f"Malformed expectation: {error}.")
    written = keyword + rest[:length]
    place = replace(place, span=replace(comment, end_column=comment.column + len(marker + written)))
    meant = functions_meant(text, comment, functions)
    if not meant:
        # A function that fails early has no compilation.
        lines = lines_meant(text, comment)
        failure = next((each for each in failures if each.place.line in lines), None)
        if failure:
            is_named = isinstance(expectation, NoFindings) and failure.rule in expectation.rules
            status = Status.FAILS if is_named else Status.UNJUDGED
            return Verdict(status, place, written, f"{failure.message}.", failure.function)
        return Verdict(Status.UNJUDGED, place, written, _why_unbound(functions))
    judged = map(by_itself, meant) if isinstance(expectation, NodeCount) else meant
    outcome = worst([judge.judge(expectation, each) if each else _NO_GRAPH for each in judged])
    name = meant[0].name
    message = f"{name} {outcome.reason}."
    if newer := next((each.newer_source for each in meant if each.newer_source), None):
        message += f" {newer_than_classes([newer])}"
    return Verdict(outcome.status, place, written, message, name, outcome.culprits)


def _why_unbound(functions: Sequence[Function]) -> str:
    if any(function.place.stale for function in functions):
        return "This function was never compiled, or has changed since it was: build, and run it again."
    return (
        "No compiled function starts on this line or just below it. One that runs too little, "
        "or is inlined everywhere before it gets hot, is never compiled by itself."
    )
