"""Picks the stretch of a recording whose samples count."""

from collections import Counter
from math import inf
from typing import NamedTuple

from irlsp.ir.samples import FrameType, Profile

_REPEATED = 2 / 3
"""Of the first half's bytes, the share that must come from places that the second half has too."""
_DEPTH = 4
"""Of the frames that tell one such place from another."""


class Window(NamedTuple):
    start: float
    end: float
    """In seconds since the recording started."""
    words: str


def window_of(profile: Profile, setting: str, *, whole: bool) -> Window:
    """`auto` is the steady state: the second half of the VM's life, unless the program has phases.

    A small program is read `whole`, since its few parts often run one after the other.
    """
    age = profile.started - profile.vm_started if profile.vm_started else 0.0
    length = max(profile.ended - profile.started, 0.0)
    if setting not in ("auto", "all"):
        first, _, last = setting.partition("-")
        start = min(max(float(first) - age, 0), length)
        end = min(max((float(last) if last else inf) - age, start), length)
        return Window(start, end, f"seconds {start + age:.1f} to {end + age:.1f} of the run")
    middle = (length - age) / 2
    if setting == "all" or whole or middle <= 0 or not _repeats(profile, middle):
        return Window(0, length, f"the whole recording ({length:.1f} s)")
    return Window(middle, length, f"the second half of the run ({middle + age:.1f} to {length + age:.1f} s)")


def _repeats(profile: Profile, middle: float) -> bool:
    """Interpreted code is left out, as much of that is start-up."""
    before: Counter[bytes] = Counter()
    after = set()
    for sample in profile.allocations:
        stack = profile.stacks[sample.stack]
        place = bytes(stack.frames[:_DEPTH])
        if sample.time >= middle:
            after.add(place)
        elif FrameType.INTERPRETED not in stack.types[:1]:
            before[place] += sample.weight
    return sum(before[place] for place in after) >= _REPEATED * before.total()
