"""Gathers a compilation's sites into pieces of work: one for each kind and range."""

from collections import defaultdict
from collections.abc import Container, Hashable, Sequence
from typing import NamedTuple

from msgspec import Struct

from irlsp.findings.grouping import grouped
from irlsp.findings.model import Compiled
from irlsp.findings.placing import Anchor, Placer, Reading
from irlsp.findings.views import Spot, spots
from irlsp.ir.sites import Kind, Site, Why
from irlsp.settings import Settings
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources

HEAP_KINDS = (Kind.ALLOCATION, Kind.BOX, Kind.FRAME)
_THROWABLE = ("Exception", "Error")
_ALIKE = 0.9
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
    doubtful: bool
    """It is hot only by sites that may never run for this caller."""

    @property
    def site(self) -> Site:
        return self.sites[0]

    @property
    def frequency(self) -> float | None:
        known = [site.frequency for site in self.sites if site.frequency is not None]
        return sum(known) if len(known) == len(self.sites) or any(known) else None

    @property
    def frequency_of_each(self) -> float | None:
        """Of the commonest subject: three objects that are made together are made once a call, not thrice."""
        return None if self.frequency is None else max(self._by_subject())

    @property
    def has_rarer_subjects(self) -> bool:
        frequencies = self._by_subject()
        return min(frequencies) < _ALIKE * max(frequencies)

    def _by_subject(self) -> list[float]:
        alike = grouped(self.sites, lambda site: site.subject)
        return [sum(site.frequency or 0 for site in sites) for sites in alike]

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
        heap = [site for site in self.sites + self.parts if site.kind in HEAP_KINDS]
        # The VM fills in a Java exception's stack trace, which is most of its size.
        has_trace = not self.site.position.guest and any(site.subject.endswith(_THROWABLE) for site in heap)
        return has_trace or any(site.size is None for site in heap)

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(site.subject for site in self.sites if site.subject))

    @property
    def nodes(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(node for site in self.sites + self.parts for node in site.nodes))


class _Placed(NamedTuple):
    site: Site
    parts: list[Site]
    spot: Spot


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
            placed += (_Placed(site, parts[index], spot) for spot in spots(site, placer, settings.view))

    found = []
    for group in grouped(placed, lambda each: (each.site.kind, range_key(each.spot.place))):
        sure = [each for each in group if not each.site.doubtful]
        hot = next((each for each in (sure, group) if each and _is_hot(each, settings.hot_threshold)), None)
        if hot:
            hot.sort(key=_weight, reverse=True)
            spot = hot[0].spot
            found.append(
                Work(
                    compiled=compiled,
                    sites=tuple(each.site for each in hot),
                    parts=tuple(part for each in hot for part in each.parts),
                    anchor=spot.anchor,
                    place=spot.place,
                    placer=placer,
                    on_interpreter=spot.on_interpreter,
                    mirror=spot.mirror,
                    doubtful=hot is not sure,
                )
            )
    return found


def _is_hot(group: Sequence[_Placed], threshold: float) -> bool:
    total = sum(each.site.frequency or 0 for each in group)
    return total >= threshold or any(_reaches(each.site, threshold) for each in group)


def _reaches(site: Site, frequency: float) -> bool:
    return site.frequency is None or site.frequency >= frequency or is_observed(site)


def _weight(placed: _Placed) -> tuple[float, int, bool]:
    site = placed.site
    frequency = 1 if site.frequency is None else site.frequency
    return round(frequency * site.count, 3), site.size or 0, site.cause is not None


def _owner(index: int, sites: Sequence[Site]) -> int:
    for _ in sites:
        owner = sites[index].part_of
        if owner is None:
            break
        index = owner
    return index
