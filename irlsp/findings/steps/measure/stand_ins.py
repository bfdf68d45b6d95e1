"""Moves samples from the frames that compiled code records for an allocation to the allocation's own."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from irlsp.findings.steps.measure.tally import sampled_subject, subject_of
from irlsp.ir.frames import Chain, HostFrame
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.samples import FrameType, Profile, Sample, Stack
from irlsp.ir.sites import Compilation, Site
from irlsp.runs.history import is_final

_ANY_TYPE = ("array", "", "java.lang.Object")
"""As a dump names an object whose class is known only at run time."""


def with_own_frames(profile: Profile, compilations: Sequence[Compilation]) -> Profile:
    sites: dict[Chain, list[Site]] = defaultdict(list)
    for compilation in compilations:
        if is_final(compilation) and compilation.run.label == profile.run.label:
            for site in compilation.sites:
                if site.recorded_at and site.frequency and site.position.host:
                    sites[_chain(site.recorded_at)].append(site)
    return _Mover(profile, sites).result() if sites else profile


class _Mover:
    def __init__(self, profile: Profile, sites: dict[Chain, list[Site]]) -> None:
        self._profile = profile
        self._sites = sites
        self._frames = list(profile.frames)
        self._frame_at = {(each.method, each.bci): index for index, each in enumerate(profile.frames)}
        self._stacks = {stack: index for index, stack in enumerate(profile.stacks)}
        self._candidates: dict[tuple[int, str], list[tuple[int, float]]] = {}
        self._given: dict[tuple[int, str], int] = defaultdict(int)

    def result(self) -> Profile:
        moved = tuple(map(self._moved, self._profile.allocations))
        return replace(
            self._profile, frames=tuple(self._frames), stacks=tuple(self._stacks), allocations=moved
        )

    def _moved(self, sample: Sample) -> Sample:
        """Sites that a sample can't tell apart take turns, by their frequencies."""
        key = sample.stack, subject_of(sample)
        if key not in self._candidates:
            self._candidates[key] = self._stacks_meant(self._profile.stacks[sample.stack], key[1])
        if not self._candidates[key]:
            return sample
        stack, _ = min(self._candidates[key], key=lambda each: (self._given[each[0], key[1]] + 1) / each[1])
        self._given[stack, key[1]] += sample.count
        return replace(sample, stack=stack)

    def _stacks_meant(self, stack: Stack, subject: str) -> list[tuple[int, float]]:
        """Each with its frequency. A lambda's own frame is not recorded, so its code may end earlier."""
        inlined = len(stack.types) - len(stack.types.lstrip(bytes([FrameType.INLINED])))
        if stack.types[inlined : inlined + 1] != bytes([FrameType.COMPILED]):
            return []
        chain = _chain([self._frames[index] for index in stack.frames[: inlined + 1]])
        for depth in range(len(chain), 0, -1):
            here = self._sites.get(chain[:depth], ())
            sites = [each for each in here if sampled_subject(each) == subject]
            if sites := sites or [each for each in here if each.subject in _ANY_TYPE]:
                return [(self._stack_of(site, stack, depth), site.frequency or 1) for site in sites]
        return []

    def _stack_of(self, site: Site, recorded: Stack, depth: int) -> int:
        own = [self._index(each) for each in site.position.host if not is_hidden(each.method.holder)]
        types = [FrameType.INLINED] * (len(own) - 1) + list(recorded.types[depth - bool(own) :])
        stack = Stack.of([*own, *recorded.frames[depth:]], types, recorded.cut)
        return self._stacks.setdefault(stack, len(self._stacks))

    def _index(self, frame: HostFrame) -> int:
        index = self._frame_at.setdefault((frame.method, frame.bci), len(self._frames))
        if index == len(self._frames):
            self._frames.append(frame)
        return index


def _chain(frames: Sequence[HostFrame]) -> Chain:
    return tuple((each.method, max(each.bci, 0)) for each in frames if not is_hidden(each.method.holder))
