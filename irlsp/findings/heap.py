"""The bounds of what one call of a compilation allocates. The lens and `check` both read them."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

from irlsp.findings.model import Heap, Unexplained
from irlsp.findings.steps.anchor import Placer
from irlsp.findings.steps.measure.tally import Hit, Sampled, Tally, count_of, sampled_subject, subject_of
from irlsp.findings.work import HEAP_KINDS, NEGLIGIBLE
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation, Kind, Site
from irlsp.runs.history import finished, is_final

_LASTING_SAMPLES = 30
"""They stand for over a megabyte. So many are no chance, and no work that is done once."""
_CALLS = (Kind.DIRECT_CALL, Kind.INDIRECT_CALL)


class Heaps:
    def __init__(self, tally: Tally, placer: Placer, hot_threshold: float) -> None:
        self._placer = placer
        self._threshold = hot_threshold
        self._sampled: dict[tuple[str, Method], list[tuple[Sampled, list[Hit]]]] = defaultdict(list)
        for sampled in tally.allocations:
            if count_of(sampled.hits) >= _LASTING_SAMPLES:
                for hits in grouped(sampled.hits, lambda hit: hit.root):
                    self._sampled[sampled.label, hits[0].root].append((sampled, hits))

    def of(self, compilation: Compilation) -> Heap:
        unexplained = tuple(self._unexplained(compilation))
        estimate = cold = least = 0.0
        most = inf if unexplained or compilation.incomplete else 0.0
        for site in compilation.sites:
            if site.kind not in HEAP_KINDS:
                continue
            frequency = site.frequency or 0
            amount = frequency * (site.likely_size or 0)
            estimate, cold = estimate + amount, cold + amount * (frequency < self._threshold)
            least += 0 if site.doubtful else frequency * site.least_size
            most += inf if self._is_open(site) else frequency * (site.most_size or site.least_size)
        return Heap(
            round(estimate), round(cold), round(least), None if most == inf else round(most), unexplained
        )

    def _is_open(self, site: Site) -> bool:
        """An object of any size may be large however rare it is, unless it may not be made at all."""
        rarest = self._threshold * (1 if site.doubtful else NEGLIGIBLE)
        return site.frequency is None or (site.most_size is None and 0 < site.frequency >= rarest)

    def _unexplained(self, compilation: Compilation) -> Iterator[Unexplained]:
        """Each call of a method with only a compiled loop starts in slower code, so that one is left out."""
        function = compilation.function
        if not isinstance(function, HostFrame) or not is_final(compilation) or compilation.osr:
            return
        for sampled, hits in self._sampled.get((compilation.run.label, function.method), ()):
            since = finished(compilation)
            lasting = [hit for hit in hits if hit.time > since and not hit.unoptimized]
            if count_of(lasting) < _LASTING_SAMPLES or not self._has_hot(compilation, sampled.frame):
                continue
            made = {
                sampled_subject(site)
                for site in compilation.sites
                if site.kind in HEAP_KINDS and site.frequency
            }
            lasting = [hit for hit in lasting if hit.is_in_a_call or subject_of(hit.sample) not in made]
            if count_of(lasting) >= _LASTING_SAMPLES:
                assert sampled.kind
                place = self._placer.sources.place(sampled.frame, sampled.wanted)
                yield Unexplained(sampled.kind, subject_of(lasting[-1].sample), place)

    def _has_hot(self, compilation: Compilation, frame: HostFrame) -> bool:
        """A recording leaves out a lambda's own frame, so its work can seem to be inlined into its caller."""
        frames = (
            each for each in (compilation.function, *compilation.inlined) if isinstance(each, HostFrame)
        )
        calls = [
            1 if site.frequency is None else site.frequency
            for site in compilation.sites
            if site.kind in _CALLS
            and any((each.method, each.bci) == (frame.method, frame.bci) for each in site.position.host)
        ]
        return any(each.method == frame.method for each in frames) and not 0 < sum(calls) < self._threshold
