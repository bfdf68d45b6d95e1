"""What many samples show a compiled method to allocate, beyond the hot work in its dump.

A sample can count for each method on its stack, whether that is inlined there or calls what allocates.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from irlsp.findings.model import Witnessed
from irlsp.findings.steps.anchor import Placer
from irlsp.findings.steps.inlining import Callers
from irlsp.findings.steps.measure.tally import (
    ENOUGH_SAMPLES,
    AnchoredStack,
    Hit,
    Sampled,
    Tally,
    count_of,
    sampled_subject,
    subject_of,
    weight_of,
)
from irlsp.findings.work import HEAP_KINDS, NEGLIGIBLE
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.hidden_classes import is_hidden, is_linker
from irlsp.ir.sites import CALL_KINDS, Compilation, Site
from irlsp.runs.history import finished, is_final
from irlsp.sources.place import Place

_LASTING_SAMPLES = 30
_LASTING_BYTES = 1_200_000
"""So many samples are no chance, and no work that is done once. Fewer do, where they stand for as much."""
_MANY_MOMENTS = 10
"""So do fewer that keep coming: a loop that repeats exactly can leave an object a fiftieth of its samples."""

_Instruction = tuple[Method, int]
_Passage = tuple[Sequence[Hit], int]
"""The samples of one stack, and a method's innermost frame in it."""


class _Source(NamedTuple):
    """An instruction with many samples."""

    sampled: Sampled
    place: Place
    warm: float
    """When the last tier had finished all the code that removes the work."""
    stacks: list[tuple[list[Hit], list[int]]]
    """The samples of each, the most first, with the numbers of its methods."""

    def passages(self, method: int) -> Iterator[_Passage]:
        for hits, methods in self.stacks:
            if method in methods[(start := hits[0].stack.at) :]:
                yield hits, methods.index(method, start)


class Witness:
    def __init__(self, tally: Tally, callers: Callers, placer: Placer, hot_threshold: float) -> None:
        self._callers = callers
        self._threshold = hot_threshold
        # Stacks are many and deep, so methods are numbered, and a stack is searched only on demand.
        self._numbers: dict[tuple[str, Method], int] = {}
        self._under: dict[int, list[_Source]] = defaultdict(list)
        numbers: dict[int, list[int]] = {}
        for sampled in tally.allocations:
            if not _are_many(sampled.hits):
                continue
            removed = (
                each for each in callers.holding(sampled.frame, sampled.label) if each.removes(sampled.frame)
            )
            warm = max((finished(each.compilation) for each in removed), default=0)
            stacks = []
            for hits in sorted(grouped(sampled.hits, lambda hit: id(hit.stack)), key=count_of, reverse=True):
                profile = hits[0].stack.profile
                if id(profile) not in numbers:
                    keys = ((sampled.label, frame.method) for frame in profile.frames)
                    numbers[id(profile)] = [self._numbers.setdefault(key, len(self._numbers)) for key in keys]
                stacks.append((hits, list(map(numbers[id(profile)].__getitem__, hits[0].stack.indexes))))
            source = _Source(sampled, placer.sources.place(sampled.frame, sampled.wanted), warm, stacks)
            for number in set().union(*(methods[hits[0].stack.at :] for hits, methods in stacks)):
                self._under[number].append(source)

    def of(self, compilation: Compilation) -> Iterator[Witnessed]:
        function = compilation.function
        if not isinstance(function, HostFrame) or not is_final(compilation):
            return
        number = self._numbers.get((compilation.run.label, function.method), -1)
        if number not in self._under:
            return
        code = _Code(compilation, self._threshold)
        for source in self._under[number]:
            cold: list[Hit] = []
            unexplained: list[Hit] = []
            for passage in source.passages(number):
                for hit, is_cold in self._beyond_hot_work(code, source, passage):
                    (cold if is_cold else unexplained).append(hit)
                if count_of(unexplained) >= _LASTING_SAMPLES:
                    break
            if _are_many(hits := unexplained + cold):
                assert source.sampled.kind
                most = max(grouped(hits, lambda hit: hit.sample.subject), key=weight_of)
                is_cold = bool(cold) and not _are_many(unexplained)
                yield Witnessed(source.sampled.kind, subject_of(most[0].sample), source.place, is_cold)

    def _beyond_hot_work(
        self, code: "_Code", source: _Source, passage: _Passage
    ) -> Iterator[tuple[Hit, bool]]:
        """Each with whether the code's bounds allow for it, as they do for a cold site."""
        hits, at = passage
        stack, compiled = hits[0].stack, finished(code.compilation)
        slice_seconds = stack.profile.slice_seconds
        if all(hit.time + slice_seconds <= compiled for hit in hits):
            return
        sites = code.sites_on(stack, at)
        makers = [site for site in sites if site.kind is source.sampled.kind]
        is_called = not makers and any(site.kind in CALL_KINDS for site in sites)
        optimized = None if hits[0].unoptimized else self._optimized_since(code, stack, at)
        cold_in_all_tiers = bool(makers) and code.are_cold(makers) and not any(site.moved for site in makers)
        if cold_in_all_tiers and not any(site.doubtful for site in makers):
            compiled -= slice_seconds  # much may be made in the slice in which the compilation ends
        for hit in hits:
            if hit.time <= compiled:
                continue
            if optimized is not None and hit.time > optimized:
                alike = code.making(subject_of(hit.sample))
                if hit.is_in_a_call or not alike or is_called:
                    yield hit, False
                elif code.are_cold(makers or alike):
                    yield hit, code.are_reckoned_with(makers or alike)
            elif is_called:
                # A callee's objects may go once the last tier has it too.
                if hit.time > source.warm or code.has(source.sampled.frame.method):
                    yield hit, False
            elif cold_in_all_tiers:
                yield hit, code.are_reckoned_with(makers)

    def _optimized_since(self, code: "_Code", stack: AnchoredStack, at: int) -> float | None:
        """From when the stack's code, from the method's frame down to the user's last, is the last tier's.

        A recording doesn't tell C1's code apart, and C1 removes no object. It also leaves out a lambda's own
        frame, so the lambda's work can seem to be inlined into its caller.
        """
        own, frame, root = code.compilation, stack.frame(stack.at), stack.frame(stack.root).method
        if at > stack.root:
            return None
        if at == stack.root or (own.called_as and at + 1 == stack.root and is_hidden(root.holder)):
            # Each call of a method with only a compiled loop starts in slower code.
            return finished(own) if code.has(frame.method) and not own.osr else None
        inliners = self._callers.inlining(frame, own.run.label)
        return min(
            (
                finished(each.compilation)
                for each in inliners
                if each.function[1] == root and not (each.compilation.osr and each.removes(frame))
            ),
            default=None,
        )


class _Code:
    """A compilation's objects and calls, by the method's own instruction that they are in or under."""

    def __init__(self, compilation: Compilation, hot_threshold: float) -> None:
        self.compilation = compilation
        self._threshold = hot_threshold
        frames = (compilation.function, *compilation.inlined)
        self._methods = {each.method for each in frames if isinstance(each, HostFrame)}
        self._under: dict[_Instruction, dict[_Instruction, list[Site]]] = defaultdict(dict)
        self._making: dict[str, list[Site]] = defaultdict(list)
        assert isinstance(compilation.function, HostFrame)
        own = compilation.function.method
        self._depth = max((len(site.position.host) for site in compilation.sites), default=0)
        for site in compilation.sites:
            if site.kind in HEAP_KINDS and site.frequency:
                self._making[sampled_subject(site)].append(site)
            if site.kind in CALL_KINDS or (site.kind in HEAP_KINDS and site.frequency):
                chain = site.position.host
                if inner := next(filter(_is_recorded, chain), None):
                    for outer in {_instruction(each) for each in chain if each.method == own}:
                        self._under[outer].setdefault(_instruction(inner), []).append(site)

    def has(self, method: Method) -> bool:
        return method in self._methods

    def making(self, subject: str) -> Sequence[Site]:
        return self._making.get(subject, ())

    def are_cold(self, sites: Sequence[Site]) -> bool:
        return sum(site.frequency or 0 for site in sites) < self._threshold

    def are_reckoned_with(self, sites: Sequence[Site]) -> bool:
        """A compiler gives a token frequency to a path that it takes never to run, such as a handler."""
        return sum(site.frequency or 0 for site in sites) >= self._threshold * NEGLIGIBLE

    def sites_on(self, stack: AnchoredStack, at: int) -> list[Site]:
        """Those that the stack goes through, at or below the method's frame."""
        under = self._under.get(_instruction(stack.frame(at)))
        if not under:
            return []
        # A site's chain is short, so there is no need to go down all of a deep stack.
        inner = stack.frames(max(at + 1 - self._depth, 0), at + 1)
        return [site for frame in inner for site in under.get(_instruction(frame), ())]


def _are_many(hits: Sequence[Hit]) -> bool:
    count = count_of(hits)
    return count >= _LASTING_SAMPLES or (
        count >= ENOUGH_SAMPLES
        and (weight_of(hits) >= _LASTING_BYTES or len({hit.time for hit in hits}) >= _MANY_MOMENTS)
    )


def _is_recorded(frame: HostFrame) -> bool:
    """A recording may leave out generated classes and the frames of a method handle."""
    return not (is_hidden(frame.method.holder) or is_linker(frame.method.holder))


def _instruction(frame: HostFrame) -> _Instruction:
    return frame.method, max(frame.bci, 0)
