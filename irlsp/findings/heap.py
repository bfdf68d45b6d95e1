"""The bounds of what one call of a compilation allocates. The lens and `check` both read them."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf, isclose

from irlsp.findings import wording
from irlsp.findings.model import Heap
from irlsp.findings.steps.inlining import Caller, Callers
from irlsp.findings.witness import Witness
from irlsp.findings.work import HEAP_KINDS, NEGLIGIBLE
from irlsp.grouping import grouped
from irlsp.ir.frames import Chain, HostFrame, Method
from irlsp.ir.sites import CALL_KINDS, Compilation, Kind, Site

_OUTGROWN = 2
"""Two profiles of code that goes on as before differ by less than this factor."""


class Heaps:
    def __init__(self, witness: Witness, callers: Callers, hot_threshold: float) -> None:
        self._witness = witness
        self._callers = callers
        self._threshold = hot_threshold
        self._inliners: dict[Caller, _Inliner] = {}

    def of(self, compilation: Compilation) -> Heap:
        witnessed = tuple(self._witness.of(compilation))
        objects = [site for site in compilation.sites if site.kind in HEAP_KINDS]
        estimate = cold = least = 0.0
        most = inf if any(not each.cold for each in witnessed) or compilation.incomplete else 0.0
        for site in objects:
            frequency = site.frequency or 0
            amount = frequency * (site.likely_size or 0)
            estimate, cold = estimate + amount, cold + amount * (frequency < self._threshold)
            least += 0 if site.doubtful else frequency * site.least_size
            most += inf if self._is_open(site) else frequency * _most_size(site)
        counted = [site for site in objects if self._rests_on_counts(site)]
        growth, later = self._growth(compilation, counted) if counted and most < inf else (0, "")
        # What samples show must not be rounded away.
        most = max(most + growth, 1 if witnessed else 0)
        return Heap(
            round(estimate),
            round(cold),
            round(least),
            None if most == inf else round(most),
            witnessed,
            tuple(sorted({"loops" if site.loop_depth else "branches" for site in counted})),
            later,
            self._hot_calls(compilation),
        )

    def _is_open(self, site: Site) -> bool:
        """An object of any size may be large however rare it is, unless it may not be made at all."""
        rarest = self._threshold * (1 if site.doubtful else NEGLIGIBLE)
        return site.frequency is None or (site.most_size is None and 0 < site.frequency >= rarest)

    def _rests_on_counts(self, site: Site) -> bool:
        frequency = site.frequency or 0
        is_once = not site.loop_depth and isclose(frequency, 1, abs_tol=1e-3)
        return not is_once and frequency >= self._threshold * NEGLIGIBLE

    def _growth(self, compilation: Compilation, counted: Sequence[Site]) -> tuple[float, str]:
        """The bytes that the counts of a later caller add, and its name.

        The function's counts go on while a slower caller has it inlined, and its own code is never told.
        """
        function = compilation.function
        if not isinstance(function, HostFrame) or compilation.osr:
            return 0, ""
        # The counts behind a doubtful site are other code's too, and so are those of the box cache.
        own = (site for site in counted if not (site.doubtful or site.kind is Kind.BOX))
        places = grouped(own, lambda site: _chain(site.position.host))
        found = [(0.0, "")]
        for caller in self._callers.inlining(function, compilation.run.label) if places else ():
            if caller.compilation.time > compilation.time:
                if caller not in self._inliners:
                    self._inliners[caller] = _Inliner(caller.compilation)
                then = self._inliners[caller].frequencies_in(function.method)
                if growth := sum(_added(sites, then) for sites in places):
                    found.append((growth, caller.name))
        return max(found)

    def _hot_calls(self, compilation: Compilation) -> tuple[str, ...]:
        frequencies: dict[str, float] = defaultdict(float)
        for site in compilation.sites:
            if site.kind in CALL_KINDS and site.part_of is None:
                frequencies[site.subject] += 1 if site.frequency is None else site.frequency
        hot = (name for name, frequency in frequencies.items() if frequency >= self._threshold)
        ranked = sorted(hot, key=lambda name: (-frequencies[name], name))
        return tuple(
            dict.fromkeys(wording.member(name) if "." in name else name or "a function" for name in ranked)
        )


class _Inliner:
    def __init__(self, compilation: Compilation) -> None:
        self._objects = [site for site in compilation.sites if site.kind in HEAP_KINDS and site.frequency]
        self._entries: dict[str, dict[Chain, float]] = defaultdict(lambda: defaultdict(float))
        for site in compilation.sites:
            if site.kind is Kind.INLINED_CALL and site.frequency:
                self._entries[site.subject][_chain(site.position.host)] += site.frequency

    def frequencies_in(self, method: Method) -> dict[Chain, float]:
        """Of the objects in or under an inlined method, for each call of it."""
        entries = self._entries.get(method.qualified_name, {})
        calls = sum(entries.values())
        frequencies: dict[Chain, float] = defaultdict(float)
        for site in self._objects if entries else ():
            chain = _chain(site.position.host)
            for end, (each, _) in enumerate(chain, 1):
                if each == method and chain[end:] in entries:
                    frequencies[chain[:end]] += (site.frequency or 0) / calls
        return frequencies


def _added(sites: Sequence[Site], later: dict[Chain, float]) -> float:
    """The sites are at one place."""
    before, after = sum(site.frequency or 0 for site in sites), later.get(_chain(sites[0].position.host), 0)
    size = sum((site.frequency or 0) * _most_size(site) for site in sites) / before
    return (after - before) * size if after > _OUTGROWN * before else 0


def _most_size(site: Site) -> int:
    return site.most_size or site.least_size


def _chain(frames: Sequence[HostFrame]) -> Chain:
    return tuple((each.method, each.bci) for each in frames)
