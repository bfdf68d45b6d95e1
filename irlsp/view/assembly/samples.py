"""The execution samples that fell into one compilation's code."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, field

from irlsp.compilers.wrappers import without_wrappers
from irlsp.ir.frames import HostFrame
from irlsp.ir.samples import FrameType, Profile
from irlsp.ir.sites import Compilation
from irlsp.runs.window import window_of


class Samples(Struct):
    of_run: int = 0
    chains: list[tuple[tuple[HostFrame, ...], int]] = field(default_factory=list)
    """The inlining chains of those in the code, innermost first, each with its count."""
    inliners: Counter[str] = field(default_factory=Counter)
    """The samples in its inlined copies, by the method whose code those are in."""
    window: str = ""


def samples_in(profiles: Iterable[Profile], compilation: Compilation, setting: str, whole: bool) -> Samples:
    """A sample names no compilation, so all of the method's compiled code counts once this one was there."""
    found = Samples()
    root = compilation.function.method if isinstance(compilation.function, HostFrame) else None
    counts: Counter[tuple[HostFrame, ...]] = Counter()
    for profile in profiles:
        window = window_of(profile, setting, whole=whole)
        found.window = window.words
        for sample in profile.executions:
            if not window.start <= sample.time <= window.end:
                continue
            found.of_run += sample.count
            stack = profile.stacks[sample.stack]
            depth = len(stack.types) - len(stack.types.lstrip(bytes([FrameType.INLINED])))
            is_later = profile.started + sample.time + profile.slice_seconds >= compilation.time
            if stack.types[depth : depth + 1] == bytes([FrameType.COMPILED]):
                chain = tuple(profile.frames[index] for index in stack.frames[: depth + 1])
                chain = without_wrappers(chain) if compilation.called_as else chain
                if chain and chain[-1].method == root:
                    counts[chain] += sample.count * is_later
                elif any(each.method == root for each in chain):
                    found.inliners[chain[-1].method.short_name] += sample.count
    found.chains = list((+counts).items())
    return found
