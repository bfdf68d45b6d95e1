"""Ranks a guest program's work by the time that its functions take once they are warm.

Samples name only the compiled function, so its time is divided among its work by estimate.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import inf

from irlsp.findings.model import Totals, range_key
from irlsp.findings.steps.inlining import Callers
from irlsp.findings.work import Measure, Work
from irlsp.grouping import grouped
from irlsp.ir.sites import Event, EventKind
from irlsp.runs.contents import RunContents
from irlsp.runs.history import History, is_final, is_of

_ENOUGH = 10
"""Samples. With fewer, the estimate is the better order."""
_REST_NANOSECONDS = 50
"""Stands for all that a call does besides the work that is found."""


class GuestTime:
    """A function is given by the index of its history."""

    def __init__(self, run: RunContents, callers: Callers, window: str) -> None:
        self._histories = run.histories
        self._window = window
        samples = _by_function(run)
        if window == "auto":
            samples = self._warm(samples, callers)
        elif window != "all":
            origin = run.record.started if run.record else min((e.time for e in run.guest_samples), default=0)
            first, _, last = window.partition("-")
            start, end = origin + float(first), origin + float(last or inf)
            samples = [[each for each in own if start <= each.time <= end] for own in samples]
        self._samples = samples
        self._count = sum(each.samples for own in samples for each in own)
        self._seconds = sum(each.seconds for own in samples for each in own)

    @property
    def is_measured(self) -> bool:
        return self._count >= _ENOUGH and self._seconds > 0

    @property
    def totals(self) -> Totals:
        words = {"auto": "compiled functions, after their warm-up", "all": "compiled functions"}
        window = words.get(self._window, f"compiled functions, in the window {self._window}")
        return Totals(0, 0, self._count, self._seconds, window, by_function=True)

    @cached_property
    def shares(self) -> list[float]:
        """Empty unless it is measured."""
        measured = self._samples if self.is_measured else []
        return [sum(each.seconds for each in own) / self._seconds for own in measured]

    @cached_property
    def hosts(self) -> dict[int, int]:
        """From each guest function that a chosen call from Java inlines to that call."""
        histories = list(enumerate(self._histories))
        roots = {
            (each.dump, each.compilation.unit): at
            for at, history in histories
            if history.function is None
            for each in history.chosen
        }
        return {
            at: roots[key]
            for at, history in histories
            for each in history.compilations
            if each.compilation.hosted and (key := (each.dump, each.compilation.unit)) in roots
        }

    def samples_of(self, function: int) -> int:
        return sum(each.samples for each in self._samples[function])

    def measure(self, found: Sequence[Work], nanoseconds: Callable[[Work], float]) -> None:
        shares = self.shares
        importance: dict[Hashable, float] = defaultdict(float)
        samples: dict[Hashable, int] = defaultdict(int)
        for works in grouped(found, self._timed_in):
            owner = self._timed_in(works[0])
            whole = _REST_NANOSECONDS + sum(nanoseconds(work) for work in works if not work.mirror)
            count = self.samples_of(owner)
            for work in works:
                importance[_expression(work)] += shares[owner] * nanoseconds(work) / whole
                samples[_expression(work)] += count
        for work in found:
            key = _expression(work)
            own_share = shares[work.owner] if self._timed_in(work) == work.owner else 0
            work.measure = Measure(importance=importance[key], samples=samples[key], function_share=own_share)

    def _timed_in(self, work: Work) -> int:
        """Samples name the call from Java. Its time ranks the work in it, but is no one function's."""
        return max(work.owner, self.hosts.get(work.owner, work.owner), key=self.shares.__getitem__)

    def _warm(self, samples: list[list[Event]], callers: Callers) -> list[list[Event]]:
        """A function warms up until it has run optimized, and so have all the callers that inline it."""
        optimized = list(map(_optimized_from, self._histories, samples))
        indexes = {id(each.compilation): at for at, one in enumerate(self._histories) for each in one.chosen}
        warm = []
        for at, history in enumerate(self._histories):
            inliners = (indexes[id(each.compilation)] for each in callers.inlining(history.function, ""))
            start = optimized[at]
            if start is None:  # then its slow time lasts only if it can't be optimized
                start = inf if any(is_final(each.compilation) for each in history.chosen) else 0
            start = max([start, *(optimized[each] or 0 for each in inliners)])
            warm.append([each for each in samples[at] if each.time >= start])
        return warm


def _optimized_from(history: History, samples: Sequence[Event]) -> float | None:
    """Code that was thrown away is part of the warm-up, unless that never ends."""
    compiled = min((each.compilation.time for each in history.chosen), default=0) if history.settles else 0
    optimized = (each.time for each in samples if each.kind is EventKind.RAN_OPTIMIZED)
    return min((time for time in optimized if time >= compiled), default=None)


def _by_function(run: RunContents) -> list[list[Event]]:
    """Functions that samples can't tell apart, such as two lambdas on a line, get them in turn."""
    histories = run.histories
    named: dict[str, list[int]] = defaultdict(list)
    for at, history in enumerate(histories):
        named[history.name].append(at)
    samples: list[list[Event]] = [[] for _ in histories]
    for same in grouped(run.guest_samples, lambda each: (each.name, each.function)):
        owners = [
            at
            for at in named[same[0].name]
            if not histories[at].chosen or is_of(same[0], histories[at].chosen[0].compilation)
        ]
        for turn, at in enumerate(owners):
            samples[at] += same[turn :: len(owners)]
    return samples


def _expression(work: Work) -> Hashable:
    return work.kind, range_key(work.place)
