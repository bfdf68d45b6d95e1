"""Which expression a place in today's text means, and which frames of a compilation are its."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from irlsp.findings.model import Finding
from irlsp.ir.frames import Frame, Span
from irlsp.results.current import Results
from irlsp.results.newest import ShownRun
from irlsp.sources.place import Place, Precision, breadth
from irlsp.view.explain.tracked import Followed, Origin


class Spot(NamedTuple):
    file: Path
    line: int
    span: Span | None = None
    """A point or a range. Without it, the whole line is meant."""


class Expression(NamedTuple):
    place: Place
    followed: Followed
    findings: list[Finding]


def expression_at(
    spot: Spot, origins: Iterable[Origin], findings: Iterable[Finding], results: Results, run: ShownRun
) -> Expression | None:
    """The innermost that holds the spot; where there is none, all that starts on its line."""
    names = {name for each, name in results.names(spot.file) if each is run}
    frames: dict[Place, set[Frame]] = {}
    for frame, wanted in origins:
        if run.follower.as_run.origin(frame).name in names:
            frames.setdefault(results.place(run, frame, wanted), set()).add(frame)
    own = [each for each in findings if each.place.file == spot.file and not each.mirror]
    places = [
        place
        for place in [*frames, *(each.place for each in own)]
        if place.precision is not Precision.FUNCTION
    ]
    around = [
        each for each in places if each.precision is Precision.EXPRESSION and _holds(each.span, spot.span)
    ]
    if around:
        place = min(around, key=lambda each: breadth(each.span))
        spans = {place.span}
    else:
        spans = {each.span for each in places if each.span and each.span.line == spot.line}
        if not spans:
            return None
        place = line_at(spot, results)
    chosen = frozenset(frame for each in places if each.span in spans for frame in frames.get(each, ()))
    own = [each for each in own if each.place.span in spans]
    nodes = frozenset(node for each in own for evidence in each.evidence[:1] for node in evidence.nodes)
    return Expression(place, Followed(chosen, nodes), own)


def line_at(spot: Spot, results: Results) -> Place:
    text = results.sources.text(spot.file)
    span = text.line_span(spot.line) if text else None
    return Place(results.sources.name(spot.file), spot.line, Precision.LINE, spot.file, span)


def _holds(outer: Span | None, inner: Span | None) -> bool:
    if outer is None or inner is None:
        return False
    start, end = (outer.line, outer.column), (outer.end_line, outer.end_column)
    return start <= (inner.line, inner.column) < end and (inner.end_line, inner.end_column) <= end
