"""The bounds of what one call of a compilation allocates. The lens and `check` both read them."""

from math import inf

from irlsp.findings.model import Heap
from irlsp.findings.witness import Witness
from irlsp.findings.work import HEAP_KINDS, NEGLIGIBLE
from irlsp.ir.sites import Compilation, Site


class Heaps:
    def __init__(self, witness: Witness, hot_threshold: float) -> None:
        self._witness = witness
        self._threshold = hot_threshold

    def of(self, compilation: Compilation) -> Heap:
        witnessed = tuple(self._witness.of(compilation))
        estimate = cold = least = 0.0
        most = inf if any(not each.cold for each in witnessed) or compilation.incomplete else 0.0
        for site in compilation.sites:
            if site.kind not in HEAP_KINDS:
                continue
            frequency = site.frequency or 0
            amount = frequency * (site.likely_size or 0)
            estimate, cold = estimate + amount, cold + amount * (frequency < self._threshold)
            least += 0 if site.doubtful else frequency * site.least_size
            most += inf if self._is_open(site) else frequency * (site.most_size or site.least_size)
        return Heap(
            round(estimate), round(cold), round(least), None if most == inf else round(most), witnessed
        )

    def _is_open(self, site: Site) -> bool:
        """An object of any size may be large however rare it is, unless it may not be made at all."""
        rarest = self._threshold * (1 if site.doubtful else NEGLIGIBLE)
        return site.frequency is None or (site.most_size is None and 0 < site.frequency >= rarest)
