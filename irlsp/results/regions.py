"""Which compilations hold the code at a point of a file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from irlsp.ir.frames import Span
from irlsp.results.current import Results
from irlsp.runs.history import Compiled
from irlsp.sources.place import Place, breadth, covers, touches


def compiled_at(results: Results, file: Path, point: Span) -> list[Compiled]:
    """Innermost first; and for one function, its own compilation before those that inlined it."""
    return _compiled_where(results, file, lambda span: covers(span, point))


def compiled_on(results: Results, file: Path, line: int) -> list[Compiled]:
    return _compiled_where(results, file, lambda span: touches(span, line))


def _compiled_where(results: Results, file: Path, fits: Callable[[Span | None], bool]) -> list[Compiled]:
    regions = [(span, each) for span, each in _regions(results, file) if fits(span)]
    # An interpreter's methods are in no compilation's list of functions, but its findings name one.
    findings = (each for each in results.findings_in(file) if fits(each.place.span))
    return [
        *(compiled for _, compiled in sorted(regions, key=lambda region: breadth(region[0]))),
        *(evidence.compiled for each in findings for evidence in each.evidence[:1]),
    ]


def compiled_in(results: Results, file: Path) -> list[Compiled]:
    """Those behind findings first."""
    behind = [evidence.compiled for each in results.findings_in(file) for evidence in each.evidence[:1]]
    return [*behind, *(compiled for _, compiled in _regions(results, file))]


def _regions(results: Results, file: Path) -> Iterator[tuple[Span | None, Compiled]]:
    for run, name in results.names(file):
        for row in results.newest.rows_by_file.get((run, name), ()):
            for compiled in row.function.chosen[:1]:
                yield _extent(run.follower.follow(row.function.place)), compiled
        shown = results.newest.owners[run]
        for frame, owners in run.detail(name).inlined:
            extent = _extent(results.place(run, frame, None))
            yield from ((extent, shown[owner].function.chosen[0]) for owner in owners if owner in shown)


def _extent(place: Place) -> Span | None:
    return place.function.extent if place.function else None
