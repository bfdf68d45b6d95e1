"""The good news: work that the compiler removed from the user's code."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from irlsp.findings import wording
from irlsp.findings.grouping import grouped
from irlsp.findings.history import is_final
from irlsp.findings.model import Compiled, Finding, Hint
from irlsp.findings.placing import Placer, Reading
from irlsp.findings.work import range_key
from irlsp.ir.sites import Compilation, Kind, Site
from irlsp.settings import Settings
from irlsp.sources.place import Place, Precision
from irlsp.sources.workspace import Sources


class _Win(Struct, frozen=True):
    switch: str
    """The field of `InlayHints`."""
    label: str
    tooltip: str
    spoiled_by: tuple[str, ...] = ()
    """The rules whose finding on the same range makes the hint a half-truth."""


_WINS = {
    Kind.REMOVED_ALLOCATION: _Win(
        "allocation_removed", "allocation removed", "Escape analysis removed this allocation", ("allocation",)
    ),
    Kind.REMOVED_BOX: _Win("box_removed", "box removed", "The value stays unboxed", ("boxing",)),
    Kind.REMOVED_LOCK: _Win("lock_removed", "lock removed", "The compiler removed this lock", ("lock",)),
    Kind.INLINED_CALL: _Win(
        "call_inlined", "inlined", "This call is inlined", ("indirect-call", "not-inlined")
    ),
    Kind.FOLDED: _Win("folded", "constant", "Folded to a constant"),
}


class _Seen(Struct, frozen=True):
    site: Site
    place: Place
    compilation: Compilation


def hints(
    speaking: Sequence[Compiled], findings: Sequence[Finding], sources: Sources, settings: Settings
) -> tuple[Hint, ...]:
    kinds = {kind for kind, win in _WINS.items() if getattr(settings.inlay_hints, win.switch)}
    if not kinds:
        return ()
    spoiled = {(each.rule, range_key(each.place)) for each in findings if each.severity != "hint"}
    seen = (each for compiled in speaking for each in _seen(compiled.compilation, kinds, sources))
    return tuple(
        _hint(group)
        for group in grouped(seen, lambda each: (each.site.kind, range_key(each.place)))
        if not any(
            (rule, range_key(group[0].place)) in spoiled for rule in _WINS[group[0].site.kind].spoiled_by
        )
    )


def _seen(compilation: Compilation, kinds: set[Kind], sources: Sources) -> Iterator[_Seen]:
    if not is_final(compilation):
        return
    placer = Placer(sources, compilation, Reading.USERS)
    for site in compilation.sites:
        if site.kind not in kinds or site.part_of is not None or site.frequency == 0:
            continue
        anchor = placer.program_anchor(site.position)
        if anchor is None or not placer.is_users(anchor.frame):
            continue
        # What a library inlines or folds within itself is no news about the user's call to it.
        if anchor.at and site.kind in (Kind.INLINED_CALL, Kind.FOLDED):
            continue
        place = placer.place(anchor, site)
        if place.span and place.precision is not Precision.FUNCTION:
            yield _Seen(site, place, compilation)


def _hint(group: Sequence[_Seen]) -> Hint:
    first = group[0]
    win = _WINS[first.site.kind]
    label = win.label
    values = {each.site.subject for each in group}
    if first.site.kind is Kind.FOLDED and len(values) == 1 and first.site.subject:
        label = f"= {first.site.subject}"
    functions = wording.function_names(each.compilation for each in group)
    tooltip = " ".join((f"{win.tooltip} in {functions}.", *first.site.notes))
    return Hint(first.site.kind, first.place, label, tooltip)
