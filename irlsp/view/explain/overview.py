"""For a function or a file: what the compiler removed, beside what it kept."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from irlsp.findings import guest_words, wording
from irlsp.findings.model import Finding, Function, Win, range_key
from irlsp.grouping import grouped
from irlsp.ir.frames import simple_name
from irlsp.ir.sites import Kind
from irlsp.results.current import Results
from irlsp.results.newest import FunctionRuns
from irlsp.sources.place import Place
from irlsp.view.assembly.availability import only_recorded
from irlsp.view.choose import ViewError
from irlsp.view.picture import printable

_REMOVED = {
    Kind.REMOVED_ALLOCATION: ("allocation", "is not allocated"),
    Kind.REMOVED_BOX: ("box", "is not boxed"),
    Kind.REMOVED_LOCK: ("lock", "takes no lock"),
    Kind.INLINED_CALL: ("call", "is inlined"),
    Kind.FOLDED: ("computation", "is folded to a constant"),
}


class Item(Struct):
    kind: str
    """What was removed, or the rule of what was kept."""
    file: str
    line: int | None
    column: int | None
    text: str


class Overview(Struct):
    """One compiled function, with all that it inlines."""

    function: str
    file: str
    line: int | None
    removed: list[Item]
    kept: list[Item]
    notes: list[str]


def of_file(results: Results, file: Path) -> list[Overview]:
    """Its own functions in their order, and then those from elsewhere that have some of its code."""
    own = sorted(_rows_in(results, file), key=lambda row: row.function.place.line or 0)
    others = {
        id(row): row
        for run, name in results.names(file)
        for _, owners in run.detail(name).inlined
        for row in filter(None, map(results.newest.owners[run].get, owners))
        if not any(row is each for each in own)
    }
    inliners = (overview(results, row, file) for row in others.values())
    found = [
        *(overview(results, row) for row in own),
        *(each for each in inliners if each.removed or each.kept),
    ]
    if not found and not others:
        raise ViewError(f"No dump has a compiled function in {results.sources.name(file)}.")
    return found or [overview(results, row, file) for row in others.values()]


def of_line(results: Results, file: Path, line: int) -> list[Overview]:
    """The functions whose name is on it."""
    rows = _rows_in(results, file)
    return [
        overview(results, row) for row in rows if row.run.follower.follow(row.function.place).line == line
    ]


def _rows_in(results: Results, file: Path) -> list[FunctionRuns]:
    return [row for key in results.names(file) for row in results.newest.rows_by_file.get(key, ())]


def overview(results: Results, row: FunctionRuns, file: Path | None = None) -> Overview:
    """With a file, only what is written in it."""
    run, index = row.versions[row.shown or 0]
    names = (
        [name for each, name in results.names(file) if each is run] if file else list(run.analysis.details)
    )
    wins = [
        (results.place(run, win.frame, win.wanted), win)
        for name in names
        for win in run.detail(name).wins
        if index in win.owners
    ]
    findings = results.findings_of(row)
    place = run.follower.follow(row.function.place)
    return Overview(
        printable(row.function.name),
        printable(place.name),
        place.line,
        _in_order(_removed(results, *same[0]) for same in grouped(wins, _sameness)),
        _in_order(_kept(each) for each in findings if not each.mirror and file in (None, each.place.file)),
        list(_notes(row.function, place)),
    )


def _sameness(placed: tuple[Place, Win]) -> object:
    place, win = placed
    return range_key(place), win.kind, win.guest_name or win.subject


def _removed(results: Results, place: Place, win: Win) -> Item:
    kind, verdict = _REMOVED[win.kind]
    expression = results.sources.excerpt(place)
    if win.kind is Kind.FOLDED:
        what, verdict = "", f"is folded to {win.subject}" if win.subject else verdict
    elif win.guest_name:
        what = guest_words.the_instance(win.guest_name, expression, place.name)
    else:
        what = wording.member(win.subject) if win.kind is Kind.INLINED_CALL else simple_name(win.subject)
    quoted = printable(" ".join(expression.split()), 60)
    if what and win.kind is not Kind.REMOVED_LOCK:
        return _item(kind, place, f"`{quoted}`: {what} {verdict}" if quoted else f"{what} {verdict}")
    return _item(kind, place, f"`{quoted}` {verdict}" if quoted else f"it {verdict}")


def _kept(finding: Finding) -> Item:
    return _item(finding.rule, finding.place, f"{wording.sentence(finding.message)} {finding.why}".strip())


def _item(kind: str, place: Place, text: str) -> Item:
    return Item(
        kind, printable(place.name), place.line, place.span.column if place.span else None, printable(text)
    )


def _in_order(items: Iterator[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (item.file, item.line or 0, item.column or 0, item.text))


def _notes(function: Function, place: Place) -> Iterator[str]:
    """Why two empty lists need not mean that there is no work."""
    compilations = [each.compilation for each in function.chosen]
    if place.stale:
        yield "The source has changed since this was compiled: run the program again."
    if function.only_recorded:
        yield only_recorded("it", "graphs to tell what was removed")
    elif function.warnings is None:
        yield "The last tier did not compile it by itself, so these lists are not the last word."
    if any(each.incomplete for each in compilations):
        yield "The dump does not show all of its work."
    yield from dict.fromkeys(printable(advice) for each in compilations for advice in each.advice)
