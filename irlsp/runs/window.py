"""Picks the stretch of a recording whose samples count."""

from collections import Counter
from math import inf
from typing import NamedTuple

from irlsp.ir.samples import Profile

_ENDINGS = {"the second half": 1 / 2, "the last quarter": 1 / 4}
_ALIKE = 0.7
"""The share of their bytes that two stretches must take from the same places, to be one steady state."""
_DEPTH = 4
"""Of the frames that tell one such place from another."""
_BUSY = 0.2
"""A stretch that allocates at less than this share of the run's rate is no picture of the run."""


class Window(NamedTuple):
    start: float
    end: float
    """In seconds since the recording started."""
    words: str


def window_of(profile: Profile, setting: str, *, whole: bool, warm: float = 0) -> Window:
    """`auto` is the steady state, where the VM's life ends in one.

    A small program is read `whole`, since its few parts often run one after the other.
    Where JMH has said when the VM was `warm`, that counts.
    """
    age = profile.started - profile.vm_started if profile.vm_started else 0.0
    length = max(profile.ended - profile.started, 0.0)
    if setting not in ("auto", "all"):
        first, _, last = setting.partition("-")
        start = min(max(float(first) - age, 0), length)
        end = min(max((float(last) if last else inf) - age, start), length)
        words = f"seconds {start + age:.1f} to {end + age:.1f} of the run"
        missed = f"the window {setting}, as only seconds {age:.1f} to {length + age:.1f} were recorded"
        return Window(start, end, words if start < end else missed)
    if setting == "auto" and 0 < (start := warm - profile.started) < length:
        return Window(start, length, f"the measured iterations ({start + age:.1f} to {length + age:.1f} s)")
    for name, part in _ENDINGS.items() if setting == "auto" and not whole else ():
        start = length - part * (age + length)
        if start <= 0:
            break  # it began after the VM had warmed up
        if _is_steady(profile, start, length):
            return Window(start, length, f"{name} of the run ({start + age:.1f} to {length + age:.1f} s)")
    return Window(0, length, f"the whole recording ({length:.1f} s)")


def _is_steady(profile: Profile, start: float, end: float) -> bool:
    """Whether its two halves allocate alike."""
    halves: tuple[Counter[bytes], ...] = Counter(), Counter()
    total = 0
    for sample in profile.allocations:
        total += sample.weight
        if sample.time >= start:
            place = bytes(profile.stacks[sample.stack].frames[:_DEPTH])
            halves[sample.time >= (start + end) / 2][place] += sample.weight
    first, second = halves
    before, after = first.total(), second.total()
    if not (before and after) or (before + after) / total < _BUSY * (end - start) / end:
        return False
    return sum(min(weight / before, second[place] / after) for place, weight in first.items()) >= _ALIKE
