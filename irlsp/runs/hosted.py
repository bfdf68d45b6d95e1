"""Gives a guest function that Java calls a compilation of its own.

Truffle compiles the call, such as `Value.execute`, and inlines the function, which may then never be
compiled by itself. All functions share that one root, and it drops them when they become too many.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from irlsp.ir.frames import NOWHERE, GuestFrame
from irlsp.ir.sites import Compilation, GuestEntry, Site

_OFTEN = 0.01
"""Of the root's calls. Truffle stops counting once it has compiled the root, so less proves nothing."""
_MAYBE_THE_ROOTS = "The dump gives it no position, so it may be part of the call from Java."
_MAYBE_COLD = (
    "Java calls this function, and the dump does not tell how often. "
    "If that is only a few times, as at start-up, this does not matter."
)


def taken_apart(root: Compilation) -> list[Compilation]:
    """What is left of the root, and then each function, with frequencies for one of its own calls."""
    indexes: dict[GuestEntry | None, list[int]] = defaultdict(list)
    for index in range(len(root.sites)):
        whole = _whole(root.sites, index)
        entry = _entry_around(whole, root.entries)
        indexes[entry].append(index)
        if entry is None and (whole.position == NOWHERE or whole.position.guest):
            for each in root.entries:
                indexes[each].append(index)
    rest = replace(root, sites=_picked(root.sites, indexes[None]), inlined=(), entries=())
    shared = set(indexes[None])
    sites = [_doubted(each, _MAYBE_THE_ROOTS) if at in shared else each for at, each in enumerate(root.sites)]
    return [rest, *(_hosted(rest, each, _picked(sites, indexes[each])) for each in root.entries)]


def is_hot(entry: GuestEntry) -> bool:
    return entry.counted >= _OFTEN


def maybe_cold(hosted: Compilation) -> Compilation:
    return replace(hosted, sites=tuple(_doubted(site, _MAYBE_COLD) for site in hosted.sites))


def _hosted(root: Compilation, entry: GuestEntry, sites: Sequence[Site]) -> Compilation:
    return replace(
        root,
        name=entry.name,
        function=entry.function,
        target=f"{root.target} {root.id}",  # it is the root that is compiled again, for any function's sake
        hosted=True,
        sites=tuple(
            replace(site, frequency=site.frequency and site.frequency / entry.frequency) for site in sites
        ),
        inlined=entry.inlined,
    )


def _entry_around(site: Site, entries: Sequence[GuestEntry]) -> GuestEntry | None:
    around = (each for each in entries for frame in site.position.guest[-1:] if _has(each.function, frame))
    return min(around, key=lambda each: each.function.end - each.function.start, default=None)


def _has(function: GuestFrame, frame: GuestFrame) -> bool:
    """The expression that makes a closure has the closure's section, but is in the function around it."""
    if (frame.start, frame.end) == (function.start, function.end):
        return frame.uri == function.uri and frame.whole_function
    is_within = function.start <= frame.start and frame.end <= function.end
    return frame.uri == function.uri and is_within and not frame.whole_function


def _whole(sites: Sequence[Site], index: int) -> Site:
    site = sites[index]
    for _ in sites:
        if site.part_of is None:
            break
        site = sites[site.part_of]
    return site


def _picked(sites: Sequence[Site], indexes: Sequence[int]) -> tuple[Site, ...]:
    places: dict[int | None, int] = {index: place for place, index in enumerate(indexes)}
    return tuple(replace(sites[index], part_of=places.get(sites[index].part_of)) for index in indexes)


def _doubted(site: Site, note: str) -> Site:
    return replace(site, doubtful=True, notes=(note, *site.notes))
