"""Adds up a recording's samples by stack, subject and slice of time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import floor
from operator import attrgetter

from irlsp.formats.jfr.chunk import Chunk
from irlsp.formats.jfr.metadata import NO_TYPE
from irlsp.formats.jfr.scanner import Clock, Sums, Tally, Tlabs
from irlsp.ir.samples import Sample
from irlsp.profiles.stacks import Memo, Stacks, class_name

MAX_SLICES = 200
_SHORTEST_SLICE = 1 / 128
_MANY_SUMS = 500_000
_FEWEST_SLICES = 16
_LARGEST = 2**62
"""More bytes than this can only be damage."""
_RECORDER_THREADS = ("JFR ", "Async-profiler ")
_OF_ASYNC_PROFILER = "profiler.Log"
_ASLEEP = "STATE_SLEEPING"
"""async-profiler samples such threads too, when it measures wall time."""


class Source(Enum):
    TLAB = auto()
    THROTTLED = auto()  # serves where there are no TLAB events
    EXECUTION = auto()
    OTHER_TIME = auto()  # serves where there are no execution samples


@dataclass(frozen=True, slots=True)
class _Fields:
    source: Source
    weight: str = ""
    size: str = ""
    subject: str = "objectClass"
    thread: str = "eventThread"


# A new TLAB stands for all that will be put in it. async-profiler writes its sampling interval there.
_EVENTS = {
    "jdk.ObjectAllocationInNewTLAB": _Fields(Source.TLAB, "tlabSize", "allocationSize"),
    "jdk.ObjectAllocationOutsideTLAB": _Fields(Source.TLAB, "allocationSize", "allocationSize"),
    "jdk.ObjectAllocationSample": _Fields(Source.THROTTLED, "weight"),
    "jdk.ExecutionSample": _Fields(Source.EXECUTION, subject="state", thread="sampledThread"),
    "jdk.CPUTimeSample": _Fields(Source.OTHER_TIME, subject=""),
    "profiler.WallClockSample": _Fields(Source.OTHER_TIME, subject="state", thread="sampledThread"),
}

_Key = tuple[int, str]
"""A stack and a subject."""


class Weights:
    """Slices count from the first chunk's start, and double in length as the recording goes on."""

    def __init__(self) -> None:
        self.stacks = Stacks()
        self.started = self.ended = 0.0
        self.slice_seconds = _SHORTEST_SLICE
        self._origin: float | None = None
        self._sums: dict[Source, dict[_Key, Sums]] = {source: {} for source in Source}
        self._threads_seen: set[int] = set()
        self._tlabs = Tlabs()

    def read(self, chunk: Chunk, other_events: tuple[str, ...]) -> None:
        """A chunk that turns out to be damaged adds nothing."""
        first = self._origin is None
        origin = chunk.started if self._origin is None else self._origin
        started = chunk.started if first else min(self.started, chunk.started)
        ended = max(self.ended, chunk.ended)
        seconds = self.slice_seconds
        held = sum(len(sums) for source in self._sums.values() for sums in source.values())
        slices = MAX_SLICES if held < _MANY_SUMS else _FEWEST_SLICES
        while (ended - started) / seconds > slices - 2:
            seconds *= 2
        tallies = {name: _tally(chunk, name, fields, self._tlabs) for name, fields in _EVENTS.items()}
        chunk.read_events(tallies, other_events, _clock(chunk, origin, seconds))
        stack_of = self.stacks.of(chunk)
        found = {name: list(self._resolve(chunk, name, tally, stack_of)) for name, tally in tallies.items()}
        self._lengthen_slices(seconds)
        self._origin, self.started, self.ended = origin, started, ended
        for name, resolved in found.items():
            known = self._sums[_EVENTS[name].source]
            for key, sums in resolved:
                known[key] = _add(known[key], sums) if key in known else sums

    def has(self, source: Source) -> bool:
        return bool(self._sums[source])

    def samples(self, source: Source) -> tuple[Sample, ...]:
        lead, seconds = (self._origin or 0) - self.started, self.slice_seconds
        times = Memo[int, float](lambda slice_: max(lead + slice_ * seconds, 0.0))
        samples = [
            # Large objects are sampled more often, so the samples' own mean size would be too high.
            Sample(stack, subject, times[slice_], weight, count, round(weight / objects) if objects else None)
            for (stack, subject), sums in self._sums[source].items()
            for slice_, (weight, count, objects) in sums.items()
            if count and weight <= _LARGEST
        ]
        return tuple(sorted(samples, key=attrgetter("time")))

    def _resolve(
        self, chunk: Chunk, name: str, tally: Tally, stack_of: Callable[[int], int | None]
    ) -> Iterator[tuple[_Key, Sums]]:
        fields, event = _EVENTS[name], chunk.type(name)
        thread_type, subject_type = event.held(fields.thread), event.held(fields.subject)

        def read_subject(id_: int) -> str | None:
            if fields.weight:
                return class_name(chunk.constant(subject_type, id_).text("name"))
            return None if chunk.text(subject_type, id_) == _ASLEEP else ""

        def is_recorders(id_: int) -> bool:
            thread = chunk.constant(thread_type, id_)
            return (thread.text("javaName") or thread.text("osName")).startswith(_RECORDER_THREADS)

        # A thread's first throttled sample carries all that it allocated before the recording.
        # A virtual thread has no count of its own: it goes on with its carrier's.
        for thread, (_, weight, first) in (tally.earliest or {}).items():
            if thread not in self._threads_seen and not chunk.constant(thread_type, thread).number("virtual"):
                self._threads_seen.add(thread)
                first[0] -= weight
                first[1] -= 1

        subjects, recorders = Memo(read_subject), Memo(is_recorders)
        for (thread, stack_id, subject_id), sums in tally.sums.items():
            if not recorders[thread] and (subject := subjects[subject_id]) is not None:
                stack = stack_of(stack_id)
                if stack is not None:
                    yield (stack, subject), sums

    def _lengthen_slices(self, seconds: float) -> None:
        factor, self.slice_seconds = round(seconds / self.slice_seconds), seconds
        for known in self._sums.values() if factor > 1 else ():
            for key, sums in known.items():
                known[key] = _add({}, sums, factor)


def _tally(chunk: Chunk, name: str, fields: _Fields, tlabs: Tlabs) -> Tally:
    event = chunk.type(name)
    names = ("startTime", fields.thread, "stackTrace", fields.subject, fields.weight, fields.size)
    tally = Tally(event.layout, *(event.place(each) if each else -1 for each in names))
    if fields.source is Source.THROTTLED:
        tally.earliest = {}
    # async-profiler records only some of these events, so one does not follow from another.
    if fields.source is Source.TLAB and chunk.type(_OF_ASYNC_PROFILER) is NO_TYPE:
        tally.tlabs = tlabs
    return tally


def _clock(chunk: Chunk, origin: float, seconds: float) -> Clock:
    start, end = (chunk.started - origin) / seconds, (chunk.ended - origin) / seconds
    slices_per_tick = 1 / (chunk.header.ticks_per_second * seconds)
    return Clock(
        slices_per_tick, start - chunk.header.start_ticks * slices_per_tick, floor(start), floor(end)
    )


def _add(sums: Sums, more: Sums, factor: int = 1) -> Sums:
    """`factor` of the slices of `more` make one."""
    for slice_, new in more.items():
        old = sums.setdefault(slice_ // factor, new)
        if old is not new:
            old[:] = old[0] + new[0], old[1] + new[1], old[2] + new[2]
    return sums
