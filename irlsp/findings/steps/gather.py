"""Adds up a function's sites into pieces of work, one for each kind and range, and keeps the hot ones."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from irlsp.findings.model import Evidence, range_key
from irlsp.findings.steps.anchor import Placer, Spot
from irlsp.findings.work import HEAP_KINDS, NEGLIGIBLE, Work, is_observed
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compilation, Kind, Run, Site, Tier
from irlsp.runs.history import Compiled, History, succeeded
from irlsp.settings import Settings

_MANY_TRANSFERS = 100
"""Interpreters take a few on purpose, as for errors."""
_USUAL_NANOSECONDS = 10


class _Placed(NamedTuple):
    site: Site
    parts: list[Site]
    spot: Spot


def gather(
    history: History, owner: int, kinds: Container[Kind], placer: Placer, settings: Settings
) -> Iterator[Work]:
    """Of a piece of work that several splits or VMs have, the costliest gives the figures."""
    traps = _traps(history)
    chosen = (each for each in history.chosen if succeeded(each.compilation))
    for splits in grouped(chosen, lambda each: each.compilation.run.label):
        found = [
            work
            for compiled in splits
            for work in _hot(
                compiled, traps.pop(compiled.compilation.run, []), owner, kinds, placer, settings
            )
        ]
        if len(splits) == 1:
            yield from found
            continue
        is_one_vm = len({each.compilation.run.process for each in splits}) == 1
        for copies in grouped(found, lambda each: (each.kind, range_key(each.place))):
            copies.sort(key=lambda each: each.nanoseconds(_USUAL_NANOSECONDS), reverse=True)
            copies[0].evidence = tuple(evidence for each in copies for evidence in each.evidence)
            copies[0].splits = len(splits) if is_one_vm else 1
            yield copies[0]


def without_sites(compiled: Compiled) -> Compiled:
    """Enough to name a compilation and to find its graph."""
    compilation = compiled.compilation
    run = replace(compilation.run, command="")
    return Compiled(compiled.dump, replace(compilation, run=run, sites=(), inlined=(), texts=()))


def _traps(history: History) -> dict[Run, list[Site]]:
    """A trap is hit in the code that it then discards, so the VM's earlier compilations have their say."""
    traps: dict[Run, list[Site]] = defaultdict(list)
    for earlier in history.compilations:
        if not any(earlier is each for each in history.chosen):
            hit = filter(is_observed, earlier.compilation.sites)
            traps[earlier.compilation.run] += (replace(site, nodes=()) for site in hit)
    for event in history.events:
        if event.site and event.site.count >= _MANY_TRANSFERS:
            traps[event.run].append(event.site)
    return traps


def _hot(
    compiled: Compiled,
    traps: Sequence[Site],
    owner: int,
    kinds: Container[Kind],
    placer: Placer,
    settings: Settings,
) -> Iterator[Work]:
    compilation, threshold = compiled.compilation, settings.hot_threshold
    sites = (*compilation.sites, *traps)
    parts: dict[int, list[Site]] = defaultdict(list)
    placed: list[_Placed] = []
    for index, site in enumerate(sites):
        if site.part_of is not None:
            parts[_whole(index, sites)].append(site)
        elif site.kind in kinds and _reaches(site, threshold * NEGLIGIBLE):
            spots = placer.spots(site, compilation, settings.view)
            placed += (_Placed(site, parts[index], spot) for spot in spots)

    outline = without_sites(compiled) if placed else compiled
    for group in grouped(placed, lambda each: (each.site.kind, range_key(each.spot.place))):
        sure = [each for each in group if not each.site.doubtful]
        hot = sure if _is_hot(sure, threshold) else group if _is_hot(group, threshold) else None
        if hot:
            work = _work(sorted(hot, key=_weight, reverse=True), owner, compilation, outline)
            anchors = (each.spot.anchor.frame for each in group if each.spot.anchor)
            work.frames = frozenset(frame for frame in anchors if isinstance(frame, HostFrame))
            work.doubtful = hot is not sure
            yield work


def _work(hot: Sequence[_Placed], owner: int, compilation: Compilation, outline: Compiled) -> Work:
    sites = tuple(each.site for each in hot)
    with_parts = (*sites, *(part for each in hot for part in each.parts))
    first, spot = sites[0], hot[0].spot
    frequencies = [site.frequency for site in sites if site.frequency is not None]
    amounts = [
        site.frequency * site.likely_size
        for site in with_parts
        if site.frequency is not None and site.likely_size is not None
    ]
    heap = [site for site in with_parts if site.kind in HEAP_KINDS]
    nodes = tuple({node: None for site in with_parts for node in site.nodes})
    return Work(
        kind=first.kind,
        place=spot.place,
        anchor=spot.anchor,
        owner=owner,
        compilation=compilation,
        label=compilation.run.label,
        sites=sites,
        evidence=(Evidence(outline, nodes, first.later_phase),),
        on_interpreter=spot.on_interpreter,
        mirror=spot.mirror,
        subjects=list({site.subject: None for site in sites if site.subject}),
        cause=first.cause,
        frequency=sum(frequencies) if len(frequencies) == len(sites) or any(frequencies) else None,
        bytes_per_call=sum(amounts) if amounts else None,
        size_unknown=any(site.most_size is None for site in heap),
        first_tier=compilation.tier is Tier.FIRST,
    )


def _is_hot(group: Sequence[_Placed], threshold: float) -> bool:
    total = sum(each.site.frequency or 0 for each in group)
    return bool(group) and (total >= threshold or any(_reaches(each.site, threshold) for each in group))


def _reaches(site: Site, frequency: float) -> bool:
    return site.frequency is None or site.frequency >= frequency or is_observed(site)


def _weight(placed: _Placed) -> tuple[float, int, bool]:
    site = placed.site
    frequency = 1 if site.frequency is None else site.frequency
    return round(frequency * site.count, 3), site.size or 0, site.cause is not None


def _whole(index: int, sites: Sequence[Site]) -> int:
    for _ in sites:
        whole = sites[index].part_of
        if whole is None:
            break
        index = whole
    return index
