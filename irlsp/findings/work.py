"""Gathers a compilation's sites into pieces of work: one for each kind and range."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from irlsp.findings.grouping import grouped
from irlsp.findings.model import Compiled
from irlsp.findings.placing import Anchor, Placer, Reading
from irlsp.ir.sites import Compilation, Compiler, Kind, Site, Why
from irlsp.settings import Settings
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources

_HEAP_KINDS = (Kind.ALLOCATION, Kind.BOX, Kind.FRAME)
_NEGLIGIBLE = 1e-3
"""Sites below this share of the hot threshold are not worth placing."""


class Work(Struct, frozen=True, kw_only=True):
    compiled: Compiled
    sites: tuple[Site, ...]
    """Heaviest first."""
    parts: tuple[Site, ...]
    """What only serves those sites: argument arrays, an object's storage."""
    anchor: Anchor | None
    """None for work with no position."""
    place: Place
    placer: Placer
    on_interpreter: bool
    mirror: bool

    @property
    def site(self) -> Site:
        return self.sites[0]

    @property
    def frequency(self) -> float | None:
        known = [site.frequency for site in self.sites if site.frequency is not None]
        return sum(known) if len(known) == len(self.sites) or any(known) else None

    @property
    def estimated(self) -> bool:
        return any(site.estimated for site in self.sites)

    @property
    def loop_depth(self) -> int:
        return max(site.loop_depth for site in self.sites)

    @property
    def bytes_per_call(self) -> float | None:
        known = [
            site.frequency * site.size
            for site in self.sites + self.parts
            if site.frequency is not None and site.size is not None
        ]
        return sum(known) if known else None

    @property
    def has_unknown_size(self) -> bool:
        return any(site.size is None and site.kind in _HEAP_KINDS for site in self.sites + self.parts)

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(site.subject for site in self.sites if site.subject))

    @property
    def nodes(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(node for site in self.sites + self.parts for node in site.nodes))


class _Placed(Struct, frozen=True, gc=False):
    index: int
    anchor: Anchor | None
    place: Place
    on_interpreter: bool = False
    mirror: bool = False


def range_key(place: Place) -> Hashable:
    return place.name, place.line, place.span


def is_observed(site: Site) -> bool:
    """Seen to happen while the program ran, whatever the profile had promised."""
    return site.cause is not None and site.cause.why is Why.TRAP_HIT


def hot_work(
    compiled: Compiled, kinds: Container[Kind], sources: Sources, settings: Settings, reading: Reading
) -> list[Work]:
    compilation = compiled.compilation
    placer = Placer(sources, compilation, reading)
    sites = compilation.sites
    parts: dict[int, list[Site]] = defaultdict(list)
    placed: list[_Placed] = []
    for index, site in enumerate(sites):
        if site.part_of is not None:
            parts[_owner(index, sites)].append(site)
        elif site.kind in kinds and _reaches(site, settings.hot_threshold * _NEGLIGIBLE):
            placed += _placements(index, compilation, placer, settings)

    found = []
    for group in grouped(placed, lambda each: (sites[each.index].kind, range_key(each.place), each.mirror)):
        group.sort(key=lambda each: _weight(sites[each.index]), reverse=True)
        work = Work(
            compiled=compiled,
            sites=tuple(sites[each.index] for each in group),
            parts=tuple(part for each in group for part in parts.get(each.index, ())),
            anchor=group[0].anchor,
            place=group[0].place,
            placer=placer,
            on_interpreter=group[0].on_interpreter,
            mirror=group[0].mirror,
        )
        if any(site.frequency is None or is_observed(site) for site in work.sites) or (
            (work.frequency or 0) >= settings.hot_threshold
        ):
            found.append(work)
    return found


def _reaches(site: Site, frequency: float) -> bool:
    return site.frequency is None or site.frequency >= frequency or is_observed(site)


def _weight(site: Site) -> tuple[float, int, bool]:
    frequency = 1 if site.frequency is None else site.frequency
    return round(frequency * site.count, 3), site.size or 0, site.cause is not None


def _owner(index: int, sites: Sequence[Site]) -> int:
    for _ in sites:
        owner = sites[index].part_of
        if owner is None:
            break
        index = owner
    return index


def _placements(
    index: int, compilation: Compilation, placer: Placer, settings: Settings
) -> Iterator[_Placed]:
    site = compilation.sites[index]
    host = placer.anchor(site.position.host)
    if compilation.compiler is not Compiler.TRUFFLE:
        yield _Placed(index, host, placer.place(host, site))
        return

    guest = placer.anchor(site.position.guest)
    guest_frame = guest.frame if guest else compilation.function
    if host is None or (settings.view == "guest" and guest_frame):
        yield _Placed(index, guest, placer.place(guest, site))
        return

    own_interpreter = placer.is_users(host.frame)
    only_host = settings.view == "host" or guest_frame is None
    if not only_host:
        yield _Placed(index, guest, placer.place(guest, site))
    if only_host or own_interpreter or settings.view == "both":
        # An interpreter that is not in the workspace matters as much as the guest code that it runs.
        library = not own_interpreter and guest_frame is not None and placer.origin(guest_frame).library
        yield _Placed(index, host, replace(placer.place(host, site), library=library), True, not only_host)
