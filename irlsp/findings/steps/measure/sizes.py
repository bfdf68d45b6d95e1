"""The bytes of one execution of an expression. Samples give bytes, but not how often it ran.

Its executions are counted by those of its objects that the compiled code makes exactly once each time.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from irlsp.findings.steps.measure.tally import Hit, Stack, count_of, weight_of
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.samples import FrameType
from irlsp.ir.sites import Compilation, Kind

_ENOUGH_SAMPLES = 30
"""Of those objects. Chance then moves the figure by about a fifth at most."""
_ONCE = 0.1
"""How far from 1 a frequency may be."""
_CALLS = (Kind.DIRECT_CALL, Kind.INDIRECT_CALL, Kind.INLINED_CALL)

_Chain = tuple[tuple[Method, int], ...]


class Sizes:
    def __init__(self, optimized: Mapping[Method, Compilation]) -> None:
        self._optimized = optimized
        self._frequencies: dict[Method, dict[_Chain, float]] = {}

    def of_one_execution(self, hits: Sequence[Hit]) -> float | None:
        if count_of(hits) < _ENOUGH_SAMPLES:
            return None
        paths: dict[tuple[str, tuple[int, ...]], list[Hit]] = defaultdict(list)
        for hit in hits:
            paths[hit.sample.subject, tuple(hit.stack.indexes[: hit.stack.at])].append(hit)
        # The newest sample comes from the newest code, which is the code that the dump has.
        once = [own for own in paths.values() if self._runs_once(max(own, key=lambda hit: hit.time).stack)]
        counted = [hit.sample for own in once for hit in own]
        if sum(each.count for each in counted) < _ENOUGH_SAMPLES or not all(each.size for each in counted):
            return None
        objects = sum(each.weight / (each.size or 1) for each in counted)
        return weight_of(hits) / (objects / len(once))

    def _runs_once(self, stack: Stack) -> bool:
        """Follows the stack from the allocation out to the user's frame, one compiled method at a time."""
        start = 0
        while start < stack.at:
            end = start
            while stack.types[end] == FrameType.INLINED and end < stack.root:
                end += 1
            frequencies = self._frequencies_in(stack.frame(end).method)
            entered = 1.0 if end < stack.at else frequencies.get(_chain(stack.frames(stack.at, end + 1)), 0)
            if (
                not entered
                or abs(frequencies.get(_chain(stack.frames(start, end + 1)), 0) / entered - 1) > _ONCE
            ):
                return False
            start = end + 1
        return True

    def _frequencies_in(self, method: Method) -> dict[_Chain, float]:
        if method not in self._frequencies:
            frequencies = self._frequencies.setdefault(method, defaultdict(float))
            for site in self._optimized[method].sites if method in self._optimized else ():
                if site.frequency and site.kind in (Kind.ALLOCATION, *_CALLS):
                    frequencies[_chain(site.position.host)] += site.frequency
        return self._frequencies[method]


def calls_at(compilation: Compilation, frame: HostFrame) -> float | None:
    """How often the call at this frame runs, in one call of the compiled function."""
    frequencies = [
        site.frequency
        for site in compilation.sites
        if site.kind in _CALLS and site.frequency and _chain(site.position.host[:1]) == _chain([frame])
    ]
    return sum(frequencies) or None


def _chain(frames: Sequence[HostFrame]) -> _Chain:
    """A recording leaves out hidden classes' frames."""
    return tuple((each.method, each.bci) for each in frames if not is_hidden(each.method.holder))
