"""The good news: work that the compiler removed from the user's code."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from irlsp.findings import wording
from irlsp.findings.model import Finding, Win, range_key
from irlsp.grouping import grouped
from irlsp.ir.sites import Kind
from irlsp.results.newest import Newest, ShownRun
from irlsp.settings import Settings
from irlsp.sources.place import Place, Precision


class Hint(Struct, frozen=True, gc=False):
    kind: Kind
    place: Place
    label: str
    tooltip: str


class _Words(NamedTuple):
    switch: str
    """The field of `InlayHints`."""
    label: str
    tooltip: str
    spoiled_by: tuple[str, ...] = ()
    """The rules whose finding on the same range makes the hint a half-truth."""


_WORDS = {
    Kind.REMOVED_ALLOCATION: _Words(
        "allocation_removed", "allocation removed", "Escape analysis removed this allocation", ("allocation",)
    ),
    Kind.REMOVED_BOX: _Words("box_removed", "box removed", "The value stays unboxed", ("boxing",)),
    Kind.REMOVED_LOCK: _Words("lock_removed", "lock removed", "The compiler removed this lock", ("lock",)),
    Kind.INLINED_CALL: _Words(
        "call_inlined", "inlined", "This call is inlined", ("indirect-call", "not-inlined")
    ),
    Kind.FOLDED: _Words("folded", "constant", "Folded to a constant"),
}


def hints_in(
    names: Sequence[tuple[ShownRun, str]], newest: Newest, findings: Sequence[Finding], settings: Settings
) -> list[Hint]:
    """For one file, which has these names and findings."""
    spoiled = {
        (each.rule, range_key(each.place)) for each in findings if each.severity != "hint" or each.small
    }
    hints: dict[object, Hint] = {}
    for run, name in names:
        if name not in run.hints:
            run.hints[name] = list(_as_run(run, name, newest))
        for kind, as_run, label, tooltip in run.hints[name]:
            words = _WORDS[kind]
            place = run.follower.follow(as_run)
            key = range_key(place)
            is_wanted = place.span and getattr(settings.inlay_hints, words.switch)
            if is_wanted and not any((rule, key) in spoiled for rule in words.spoiled_by):
                hints.setdefault((kind, key), Hint(kind, place, label, tooltip))
    return list(hints.values())


def _as_run(run: ShownRun, name: str, newest: Newest) -> Iterator[tuple[Kind, Place, str, str]]:
    shown = newest.owners[run]
    wins = (win for win in run.detail(name).wins if not shown.keys().isdisjoint(win.owners))
    placed = ((win, run.follower.as_run.place(win.frame, win.wanted)) for win in wins)
    exact = (each for each in placed if each[1].span and each[1].precision is not Precision.FUNCTION)
    for same in grouped(exact, lambda each: (each[0].kind, range_key(each[1]))):
        first, place = same[0]
        words = _WORDS[first.kind]
        functions = {
            shown[owner].function.short_name for win, _ in same for owner in win.owners if owner in shown
        }
        tooltip = " ".join((f"{words.tooltip} in {wording.listed(sorted(functions))}.", *first.notes))
        yield first.kind, place, _label([win for win, _ in same]), tooltip


def _label(same: Sequence[Win]) -> str:
    first = same[0]
    is_one_value = (
        first.kind is Kind.FOLDED and first.subject and all(e.subject == first.subject for e in same)
    )
    return f"= {first.subject}" if is_one_value else _WORDS[first.kind].label
