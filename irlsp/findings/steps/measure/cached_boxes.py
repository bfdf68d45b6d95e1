"""Finds the boxes whose values must all come from the cache, since samples would have shown them otherwise.

No dump tells what values a box holds. But an object that is sure to be made beside it counts its runs.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil

from irlsp.findings.steps.measure.per_call import Key, key_of, sure_frequencies
from irlsp.findings.steps.measure.tally import Hit, Tally, subject_of, weight_of
from irlsp.findings.work import Work
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation, Kind
from irlsp.runs.history import finished, is_final

_CACHED = ("char", "short", "int", "long")
_BY_CHANCE = 1e-3
_LEAST_BYTES_PER_DRAW = 2**20
"""The smallest region. A VM that resizes its TLABs can seem to cut many more of them short."""


class CachedBoxes:
    def __init__(self, tally: Tally) -> None:
        self._inline: dict[tuple[str, Key], list[Hit]] = defaultdict(list)
        self._boxes: dict[tuple[str, str], list[Hit]] = defaultdict(list)
        for sampled in tally.allocations:
            for hit in sampled.hits:
                if sampled.kind is Kind.BOX:
                    self._boxes[sampled.label, subject_of(hit.sample)].append(hit)
                if hit.sample.size and not (hit.is_in_a_call or hit.unoptimized):
                    self._inline[sampled.label, key_of(hit)].append(hit)

    def is_refuted(self, work: Work) -> bool:
        """Graal may record a benchmark's samples in JMH's loop, and others at an earlier instruction."""
        compilation = work.compilation
        if work.kind is not Kind.BOX or not work.bytes_per_call or (work.measure and work.measure.samples):
            return False
        if compilation is None or compilation.benchmark or not is_final(compilation):
            return False
        function = compilation.function
        if not isinstance(function, HostFrame) or not all(each in _CACHED for each in work.subjects):
            return False
        boxes = (hit for subject in work.subjects for hit in self._boxes.get((work.label, subject), ()))
        is_missed = self._chance_of_none(compilation, function.method, work.bytes_per_call) < _BY_CHANCE
        return is_missed and not _under(function.method, boxes)

    def _chance_of_none(self, compilation: Compilation, method: Method, box_bytes: float) -> float:
        since, beside, draws = finished(compilation), 0.0, 0
        for key, frequency in sure_frequencies(compilation).items():
            all_hits = self._inline.get((compilation.run.label, key), ())
            if own := _under(method, (hit for hit in all_hits if hit.time > since)):
                beside += frequency * max(hit.sample.size or 0 for hit in own)
                draws += _draws(own)
        return (beside / (beside + box_bytes)) ** draws


def _draws(hits: Sequence[Hit]) -> int:
    """At least how many of one object's samples fell independently.

    A loop that repeats exactly can have the same object sampled for ever, and the one beside it never. Only a
    TLAB that is cut short, at the end of a region of the heap, shifts that pattern. Its sample weighs less.
    """
    full = max(each.weight // each.count for each, _ in hits)
    lacks = (full * each.count - each.weight for each, _ in hits)
    short = sum(ceil(lack / full) for lack in lacks if lack > 0)
    return min(short, weight_of(hits) // _LEAST_BYTES_PER_DRAW)


def _under(method: Method, hits: Iterable[Hit]) -> list[Hit]:
    """Those with the method on their stack."""
    return [
        hit
        for same in grouped(hits, lambda hit: id(hit.stack))
        if any(frame.method == method for frame in same[0].stack.frames(0, len(same[0].stack.indexes)))
        for hit in same
    ]
