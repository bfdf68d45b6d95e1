"""The bytes of one execution of an expression. Samples give bytes, but not how often it ran.

Its executions are counted by those of its objects that the compiled code makes exactly once each time.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from irlsp.findings.steps.measure.tally import AnchoredStack, Hit, count_of, weight_of
from irlsp.grouping import grouped
from irlsp.ir.frames import Chain, HostFrame, Method
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.samples import FrameType
from irlsp.ir.sites import Compilation, Kind

_ENOUGH_SAMPLES = 30
"""Of those objects. Chance then moves the figure by about a fifth at most."""
_GOOD_PART = 0.25
"""Of the bytes. A loop that repeats exactly can have nearly all of its samples fall on one other object."""
_ONCE = 0.1
"""How far from 1 a frequency may be."""
_CALLS = (Kind.DIRECT_CALL, Kind.INDIRECT_CALL, Kind.INLINED_CALL)


class _Once(NamedTuple):
    """An object that is made once, each time that its path is taken."""

    path: Chain
    size: float
    weight: int
    """Of its samples."""


class _Code:
    """How often each place of one compiled method runs, and the sizes of the objects that it makes."""

    def __init__(self, compilation: Compilation | None) -> None:
        self.frequencies: dict[Chain, float] = defaultdict(float)
        self.sizes: dict[Chain, int] = {}
        for site in compilation.sites if compilation else ():
            if site.frequency and site.kind in (Kind.ALLOCATION, *_CALLS):
                chain = _chain(site.position.host)
                self.frequencies[chain] += site.frequency
                if site.kind is Kind.ALLOCATION and site.size and not site.doubtful:
                    self.sizes[chain] = site.size

    def runs_once(self, chain: Chain, entry: Chain) -> bool:
        """For each time that the call at `entry` runs, or with no entry, the method."""
        entered = self.frequencies.get(entry, 0) if entry else 1
        return bool(entered) and abs(self.frequencies.get(chain + entry, 0) / entered - 1) <= _ONCE

    def made_once(self, entry: Chain) -> Iterator[tuple[Chain, int]]:
        for chain, size in self.sizes.items():
            inner = chain[: len(chain) - len(entry)]
            if inner + entry == chain and self.runs_once(inner, entry):
                yield inner, size


class Sizes:
    def __init__(self, optimized: Mapping[Method, Compilation]) -> None:
        self._optimized = optimized
        self._code: dict[Method, _Code] = {}

    def of_one_execution(self, hits: Sequence[Hit]) -> float | None:
        """Objects that no sample happened to hit count too: to leave them out would make the figure low."""
        if count_of(hits) < _ENOUGH_SAMPLES:
            return None
        once: dict[Chain, float] = {}
        paths: dict[Chain, list[Hit]] = defaultdict(list)
        for own in grouped(hits, lambda hit: bytes(hit.stack.indexes[: hit.stack.at])):
            # The newest sample comes from the newest code, which is the code that the dump has.
            stack = max(own, key=lambda hit: hit.time).stack
            path = _chain(stack.frames(0, stack.at))
            paths[path] += own
            if self._follow(stack, once) and all(hit.sample.size for hit in own):
                objects = sum(hit.sample.weight / (hit.sample.size or 1) for hit in own)
                once[path] = weight_of(own) / objects
        counted = [hit for path in once for hit in paths.get(path, ())]
        if count_of(counted) < _ENOUGH_SAMPLES or weight_of(counted) < _GOOD_PART * weight_of(hits):
            return None
        entered = {(path[at + 1 :], method) for path in once for at, (method, _) in enumerate(path)}
        families = {(outer, _family(method)) for outer, method in entered}
        # A receiver whose executions can't be counted is taken to make as much as the others.
        others = sum(
            weight_of(own)
            for path, own in paths.items()
            if any(
                (path[at + 1 :], method) not in entered and (path[at + 1 :], _family(method)) in families
                for at, (method, _) in enumerate(path)
            )
        )
        objects_once = [_Once(path, size, weight_of(paths.get(path, ()))) for path, size in once.items()]
        return _bytes_of(objects_once) * (weight_of(hits) - others) / weight_of(counted)

    def _follow(self, stack: AnchoredStack, once: dict[Chain, float]) -> bool:
        """Goes inward from the user's frame while each call runs once, noting the objects on the way.

        Returns whether it came to the sampled object.
        """
        ends = [at for at in range(stack.at) if stack.types[at] != FrameType.INLINED]
        if stack.at and stack.at - 1 not in ends:
            ends.append(stack.root)
        outer: Chain = ()
        for before, end in reversed(list(zip([-1, *ends], ends, strict=False))):
            method = stack.frame(end).method
            code = self._code.get(method) or self._code.setdefault(method, _Code(self._optimized.get(method)))
            entry = _chain(stack.frames(stack.at, end + 1))
            for inner, size in code.made_once(entry):
                once.setdefault(inner + outer, size)
            inner = _chain(stack.frames(before + 1, min(end + 1, stack.at)))
            if not code.runs_once(inner, entry):
                return False
            outer = inner + outer
        return True


def _bytes_of(objects: Sequence[_Once]) -> float:
    """Of one execution of the instruction that their paths start at. A call has one receiver at a time."""
    total = sum(each.size for each in objects if not each.path)
    for family in grouped((each for each in objects if each.path), lambda each: _family(each.path[-1][0])):
        receivers = []
        for method in grouped(family, lambda each: each.path[-1][0]):
            instructions = grouped(method, lambda each: each.path[-1])
            size = sum(_bytes_of([e._replace(path=e.path[:-1]) for e in own]) for own in instructions)
            receivers.append((size, sum(each.weight for each in method)))
        executions = sum(weight / size for size, weight in receivers)
        total += sum(weight for _, weight in receivers) / executions if executions else max(receivers)[0]
    return total


def _family(method: Method) -> str:
    """Alike for the methods that one call chooses among. Others follow each other, under a hidden frame."""
    return "lambda$" if method.name.startswith("lambda$") else method.name


def calls_at(compilation: Compilation, frame: HostFrame) -> float | None:
    """How often the call at this frame runs, in one call of the compiled function."""
    frequencies = [
        site.frequency
        for site in compilation.sites
        if site.kind in _CALLS
        and site.frequency
        and any(each.bci == frame.bci and each.method == frame.method for each in site.position.host[:1])
    ]
    return sum(frequencies) or None


def _chain(frames: Sequence[HostFrame]) -> Chain:
    """A recording leaves out hidden classes' frames."""
    return tuple((each.method, each.bci) for each in frames if not is_hidden(each.method.holder))
