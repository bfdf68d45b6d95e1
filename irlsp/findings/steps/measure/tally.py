"""Puts each sample of the window on the innermost frame of its stack that is the user's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from irlsp.findings.steps.anchor import Distance, Placer
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.layout import BOXED
from irlsp.ir.samples import FrameType, Profile, Sample
from irlsp.ir.sites import Kind, Site
from irlsp.runs.jmh import is_harness
from irlsp.runs.window import Window
from irlsp.sources.place import Wanted

ENOUGH_SAMPLES = 5
"""Fewer may be chance, or work that is done once."""

_LINKING = ("java.lang.invoke.MethodHandleNatives", "java.lang.ClassLoader")
"""The VM calls these by itself, the first time that it runs an instruction."""


class AnchoredStack(NamedTuple):
    """A recorded stack, with the two frames that matter."""

    profile: Profile
    indexes: Sequence[int]
    types: bytes
    at: int
    """The user's frame."""
    root: int
    """The frame whose code was running there: the same, or the one that inlines it."""

    def frame(self, at: int) -> HostFrame:
        return self.profile.frames[self.indexes[at]]

    def frames(self, start: int, end: int) -> list[HostFrame]:
        return [self.profile.frames[index] for index in self.indexes[start:end]]

    @property
    def is_linking(self) -> bool:
        """The user's instruction is having a class loaded or set up, which happens once."""
        if not self.at:
            return False
        called, named = self.frame(self.at - 1).method, self.profile.callees.get(self.indexes[self.at])
        is_asked_for = named is not None and named.name == called.name
        return called.name == "<clinit>" or (called.holder in _LINKING and not is_asked_for)


class Hit(NamedTuple):
    sample: Sample
    stack: AnchoredStack

    @property
    def time(self) -> float:
        return self.stack.profile.started + self.sample.time

    @property
    def root(self) -> Method:
        return self.stack.frame(self.stack.root).method

    @property
    def is_in_a_call(self) -> bool:
        """Whether a library's method that was not inlined made it."""
        return any(type_ != FrameType.INLINED for type_ in self.stack.types[: self.stack.at])

    @property
    def unoptimized(self) -> bool:
        """Most recordings don't tell C1's code from the last tier's."""
        return self.stack.types[self.stack.root] in (FrameType.INTERPRETED, FrameType.FIRST_TIER)


@dataclass
class Sampled:
    """The samples of one kind at one instruction. Execution samples have no kind."""

    label: str
    frame: HostFrame
    kind: Kind | None
    hits: list[Hit] = field(default_factory=list)

    @cached_property
    def heaviest(self) -> Hit:
        weights: Counter[tuple[int, str]] = Counter()
        for sample, _ in self.hits:
            weights[sample.stack, sample.subject] += sample.weight
        return max(self.hits, key=lambda hit: weights[hit.sample.stack, hit.sample.subject])

    @property
    def wanted(self) -> Wanted:
        sample, stack = self.heaviest
        called = stack.frame(stack.at - 1).method if stack.at else None
        callee = stack.profile.callees.get(stack.indexes[stack.at], called)
        return Wanted(self.kind, subject_of(sample), callee)


@dataclass
class Tally:
    allocations: list[Sampled] = field(default_factory=list)
    executions: list[Sampled] = field(default_factory=list)
    bytes: int = 0
    allocation_samples: int = 0
    execution_samples: int = 0
    linking_bytes: int = 0

    def add(self, profile: Profile, window: Window, placer: Placer) -> None:
        stacks = _Stacks(profile, placer)
        allocations, executions = (
            [each for each in samples if window.start <= each.time <= window.end]
            for samples in (profile.allocations, profile.executions)
        )
        self.bytes += sum(each.weight for each in allocations)
        self.allocation_samples += sum(each.count for each in allocations)
        self.execution_samples += sum(each.count for each in executions)
        self.allocations += stacks.by_instruction(allocations)
        self.executions += stacks.by_instruction(executions)
        self.linking_bytes += sum(each.weight for each in allocations if each.stack in stacks.linking)


def weight_of(hits: Sequence[Hit]) -> int:
    return sum(hit.sample.weight for hit in hits)


def count_of(hits: Sequence[Hit]) -> int:
    return sum(hit.sample.count for hit in hits)


def sampled_subject(site: Site) -> str:
    """As `subject_of` gives it for the site's samples, which name a lambda's class without its number."""
    return lasting_name(site.subject)


def subject_of(sample: Sample) -> str:
    """As a site has it."""
    return BOXED.get(sample.subject, sample.subject)


class _Stacks:
    def __init__(self, profile: Profile, placer: Placer) -> None:
        self._profile = profile
        self._placer = placer
        self._distances: dict[int, Distance] = {}
        self._stacks: dict[int, AnchoredStack | None] = {}
        self.linking: set[int] = set()

    def by_instruction(self, samples: Sequence[Sample]) -> Iterator[Sampled]:
        hits: dict[tuple[int, Kind | None], list[Hit]] = defaultdict(list)
        for sample in samples:
            if sample.stack not in self._stacks:
                self._stacks[sample.stack] = self._anchored(sample.stack)
            if stack := self._stacks[sample.stack]:
                kind = Kind.BOX if sample.subject in BOXED else Kind.ALLOCATION if sample.subject else None
                hits[stack.indexes[stack.at], kind].append(Hit(sample, stack))
        for (index, kind), own in hits.items():
            yield Sampled(self._profile.run.label, self._profile.frames[index], kind, own)

    def _anchored(self, index: int) -> AnchoredStack | None:
        """With no frame of the user's, a dependency's will do. The JDK's own work is nobody's."""
        stack = self._profile.stacks[index]
        indexes, types, found = stack.frames, stack.types, None
        for at, frame in enumerate(indexes):
            distance = self._distances.get(frame)
            if distance is None:
                distance = self._distances[frame] = self._distance(self._profile.frames[frame])
            if distance is Distance.OWN or (distance is Distance.NO_SOURCE and found is None):
                found = at
            if distance is Distance.OWN:
                break
        if found is None:
            return None
        root = found
        while types[root] == FrameType.INLINED and root + 1 < len(types):
            root += 1
        anchored = AnchoredStack(self._profile, indexes, types, found, root)
        if anchored.is_linking:
            self.linking.add(index)
            return None
        return anchored

    def _distance(self, frame: HostFrame) -> Distance:
        holder = frame.method.holder
        return self._placer.distance(frame) if holder and not is_harness(holder) else Distance.LIBRARY
