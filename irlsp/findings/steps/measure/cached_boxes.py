"""Finds the boxes whose values must all come from the cache, since samples would have shown them otherwise.

No dump tells what values a box holds. But an object that is sure to be made beside it counts its runs.
And a function that would fill many TLABs in a single call can't be without samples.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import ceil, inf
from typing import NamedTuple

from irlsp.findings.steps.measure.per_call import Key, key_of, sure_frequencies
from irlsp.findings.steps.measure.tally import Hit, Tally, subject_of, weight_of
from irlsp.findings.work import Work
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.samples import Profile
from irlsp.ir.sites import Compilation, Kind
from irlsp.runs.history import finished, is_final

_CACHED = ("char", "short", "int", "long")
_BY_CHANCE = 1e-3
_LEAST_BYTES_PER_DRAW = 2**20
"""The smallest region. A VM that resizes its TLABs can seem to cut many more of them short."""
_FAR_MORE = 4
"""A loop's counts are not off by this factor."""


class _Box(NamedTuple):
    work: Work
    compilation: Compilation
    method: Method
    bytes: float
    """In one call, if its values miss the cache as the dump takes them to."""


class CachedBoxes:
    def __init__(self, tally: Tally, profiles: Sequence[Profile]) -> None:
        self._recordings = [_Recording(each) for each in profiles]
        self._inline: dict[tuple[str, Key], list[Hit]] = defaultdict(list)
        self._boxes: dict[tuple[str, str], list[Hit]] = defaultdict(list)
        for sampled in tally.allocations:
            for hit in sampled.hits:
                if sampled.kind is Kind.BOX:
                    self._boxes[sampled.label, subject_of(hit.sample)].append(hit)
                if hit.sample.size and not (hit.is_in_a_call or hit.unoptimized):
                    self._inline[sampled.label, key_of(hit)].append(hit)

    def refuted(self, works: Sequence[Work]) -> list[Work]:
        """Of the works of one expression. What a caller shows goes for the functions that it inlines."""
        boxes = [box for box in map(_unsampled, works) if box]
        missed = [box for box in boxes if self._is_missed(box) and not self._has_others(box)]
        inlined = {
            each.method for box in missed for each in box.compilation.inlined if isinstance(each, HostFrame)
        }
        return [box.work for box in missed] + [
            box.work for box in boxes if box.method in inlined and not self._has_others(box)
        ]

    def _has_others(self, box: _Box) -> bool:
        """Graal may record a sample at an earlier instruction."""
        alike = (hit for each in box.work.subjects for hit in self._boxes.get((box.work.label, each), ()))
        return bool(_under(box.method, alike))

    def _is_missed(self, box: _Box) -> bool:
        if self._chance_of_none(box.compilation, box.method, box.bytes) < _BY_CHANCE:
            return True
        recordings = [each for each in self._recordings if each.covers(box.compilation)]
        return bool(recordings) and all(each.is_far_below(box.method, box.bytes) for each in recordings)

    def _chance_of_none(self, compilation: Compilation, method: Method, box_bytes: float) -> float:
        since, beside, draws = finished(compilation), 0.0, 0
        for key, frequency in sure_frequencies(compilation).items():
            all_hits = self._inline.get((compilation.run.label, key), ())
            if own := _under(method, (hit for hit in all_hits if hit.time > since)):
                beside += frequency * max(hit.sample.size or 0 for hit in own)
                draws += _draws(own)
        return (beside / (beside + box_bytes)) ** draws


class _Recording:
    """All of it, since the call that a profile counted may be from before the window."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def covers(self, compilation: Compilation) -> bool:
        profile = self._profile
        is_during = profile.started < compilation.time < profile.ended
        return is_during and not profile.biased and profile.run.label == compilation.run.label

    def is_far_below(self, method: Method, amount: float) -> bool:
        """Whether all that was allocated under the method is. It may have used up one TLAB unseen."""
        return amount > _FAR_MORE * self._tlab and amount > _FAR_MORE * (self._tlab + self._bytes[method])

    @cached_property
    def _tlab(self) -> float:
        inside = (each for each in self._profile.allocations if each.weight > each.count * (each.size or inf))
        return max((each.weight / each.count for each in inside), default=inf)

    @cached_property
    def _bytes(self) -> Counter[Method]:
        profile, stacks, methods = self._profile, Counter[int](), Counter[Method]()
        for sample in profile.allocations:
            stacks[sample.stack] += sample.weight
        for stack, weight in stacks.items():
            for method in {profile.frames[index].method for index in profile.stacks[stack].frames}:
                methods[method] += weight
        return methods


def _unsampled(work: Work) -> _Box | None:
    """Graal may record a benchmark's samples in JMH's loop."""
    compilation = work.compilation
    if work.kind is not Kind.BOX or not work.bytes_per_call or (work.measure and work.measure.samples):
        return None
    if compilation is None or compilation.benchmark or not is_final(compilation):
        return None
    function = compilation.function
    if not isinstance(function, HostFrame) or not all(each in _CACHED for each in work.subjects):
        return None
    return _Box(work, compilation, function.method, work.bytes_per_call)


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
