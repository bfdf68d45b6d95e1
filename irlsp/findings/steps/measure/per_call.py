"""An expression's bytes in one call of its function, whose calls are counted by the objects that are sure.

A sample falls on the object that doesn't fit its TLAB. That is mostly in proportion to bytes, but a short
loop has its objects sampled in rotation, whatever their sizes. A figure is given only where the samples
bear one of the two out.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from irlsp.findings.steps.measure.tally import Hit, Tally, count_of, sampled_subject, subject_of, weight_of
from irlsp.findings.work import HEAP_KINDS
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation
from irlsp.runs.history import finished

_ENOUGH_SAMPLES = 20
_TOLERANCE = 0.2
_STRAY = 0.03
"""Of a function's samples. A type with fewer tells nothing of how they fall."""
_LARGE = 1024
"""Bytes. A larger object takes no part in a rotation: it is likelier not to fit, or never does."""

_Measure = Callable[[Sequence[Hit]], float]
"""Grows with the number of objects that were made."""
Key = tuple[Method, int, str]


class Amount(NamedTuple):
    bytes: float
    frequency: float
    """Of its commonest object."""


class _Scale(NamedTuple):
    measure: _Measure
    once: float
    """The measure of an object that each call makes once."""

    def frequency(self, hits: Sequence[Hit]) -> float:
        return self.measure(hits) / self.once


class PerCall:
    def __init__(self, tally: Tally) -> None:
        self._hits: dict[tuple[str, Method], list[Hit]] = defaultdict(list)
        for sampled in tally.allocations:
            for hit in sampled.hits:
                self._hits[sampled.label, hit.root].append(hit)
        self._scales: dict[int, _Scale | None] = {}

    def amount(self, compilation: Compilation, hits: Sequence[Hit]) -> Amount | None:
        """`hits` are those of one expression."""
        function = compilation.function
        if not isinstance(function, HostFrame) or compilation.osr:
            return None
        if id(compilation) not in self._scales:
            all_hits = self._hits.get((compilation.run.label, function.method), ())
            self._scales[id(compilation)] = _scale(compilation, _of_its_code(compilation, all_hits))
        scale = self._scales[id(compilation)]
        own = _of_its_code(compilation, [hit for hit in hits if hit.root == function.method]) if scale else []
        if scale is None or not own:
            return None
        amount = sum(scale.frequency([hit]) * (hit.sample.size or 0) for hit in own)
        return Amount(amount, max(map(scale.frequency, _by_path(own))))


def _of_its_code(compilation: Compilation, hits: Sequence[Hit]) -> list[Hit]:
    since = finished(compilation)
    return [hit for hit in hits if hit.time > since and hit.sample.size and not hit.unoptimized]


def _scale(compilation: Compilation, hits: Sequence[Hit]) -> _Scale | None:
    if count_of(hits) < _ENOUGH_SAMPLES:
        return None
    frequencies = sure_frequencies(compilation)
    inline = grouped((hit for hit in hits if not hit.is_in_a_call), key_of)
    sure = [(own, frequency) for own in inline if (frequency := frequencies.get(key_of(own[0])))]
    if sum(count_of(own) for own, _ in sure) < _ENOUGH_SAMPLES:
        return None
    scales = [
        _Scale(measure, sum(measure(own) for own, _ in sure) / sum(frequency for _, frequency in sure))
        for measure in (_in_rotation(hits), _objects)
    ]

    def error(scale: _Scale) -> float:
        return max(abs(scale.frequency(own) / frequency - 1) for own, frequency in sure)

    # Only objects of several sizes tell the two ways apart. Otherwise whole numbers have to.
    if len({own[0].sample.size for own, _ in sure}) > 1:
        scales = [min(scales, key=error)]
    else:
        kinds = [own for own in grouped(hits, key_of) if count_of(own) >= _STRAY * count_of(hits)]
        scales = [scale for scale in scales if all(_is_whole(scale.frequency(own)) for own in kinds)]
    return next((scale for scale in scales if error(scale) <= _TOLERANCE), None)


def sure_frequencies(compilation: Compilation) -> dict[Key, float]:
    """By each frame that an object is made in or under, and its type."""
    frequencies: dict[Key, float] = defaultdict(float)
    unsure = set()
    for site in compilation.sites:
        if site.kind in HEAP_KINDS and site.frequency != 0:
            for key in {(frame.method, frame.bci, sampled_subject(site)) for frame in site.position.host}:
                frequencies[key] += site.frequency or 0
                if site.doubtful or site.frequency is None:
                    unsure.add(key)
    return {key: frequency for key, frequency in frequencies.items() if key not in unsure}


def key_of(hit: Hit) -> Key:
    frame = hit.stack.frame(hit.stack.at)
    return frame.method, frame.bci, subject_of(hit.sample)


def _by_path(hits: Sequence[Hit]) -> list[list[Hit]]:
    def path(hit: Hit) -> Hashable:
        return bytes(hit.stack.indexes[: hit.stack.root + 1]), hit.sample.subject

    return grouped(hits, path)


def _in_rotation(hits: Sequence[Hit]) -> _Measure:
    """Counts samples, which each stand for equally many objects. A large one's stands for its bytes only."""
    small = [hit for hit in hits if (hit.sample.size or 0) <= _LARGE]
    if len(small) == len(hits) or not small:
        return count_of
    objects_each = weight_of(small) / sum(hit.sample.count * (hit.sample.size or 1) for hit in small)
    return lambda own: sum(
        hit.sample.count if (hit.sample.size or 0) <= _LARGE else _objects([hit]) / objects_each
        for hit in own
    )


def _objects(hits: Sequence[Hit]) -> float:
    return sum(hit.sample.weight / (hit.sample.size or 1) for hit in hits)


def _is_whole(frequency: float) -> bool:
    return abs(frequency - max(round(frequency), 1)) <= _TOLERANCE
