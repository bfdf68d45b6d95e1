"""What a worker keeps of a recording: weighted stacks. These records are cached, like sites."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from irlsp.ir import sites  # as a module, since each of the two names the other's records
from irlsp.ir.frames import HostFrame, Method


class FrameType(IntEnum):
    """How a frame was running."""

    INTERPRETED = 0
    COMPILED = 1  # by either tier, unless the recording has FIRST_TIER frames
    INLINED = 2  # into the nearest frame outside it that is not
    NATIVE = 3  # a native method, or code that is not Java at all
    FIRST_TIER = 4  # only async-profiler tells C1's code apart


class Stack(Struct, frozen=True, array_like=True, gc=False):
    """Innermost first. One with no frames stands for the samples that have no stack."""

    packed: bytes = b""
    types: bytes = b""
    """Each frame's `FrameType`."""
    cut: bool = False
    """Its outermost frames are missing."""

    @staticmethod
    def of(frames: Sequence[int], types: Sequence[int], cut: bool = False) -> Stack:
        try:
            packed = array("H", frames)
        except OverflowError:
            packed = array("I", frames)
        return Stack(packed.tobytes(), bytes(types), cut)

    @property
    def frames(self) -> Sequence[int]:
        """Indexes into `Profile.frames`. Nothing is copied, so looking at the first few is cheap."""
        view = memoryview(self.packed)
        return view.cast("H") if len(view) == 2 * len(self.types) else view.cast("I")


class Sample(Struct, frozen=True, array_like=True, gc=False):
    """All samples of one stack and subject in one slice of time."""

    stack: int
    """An index into `Profile.stacks`."""
    subject: str
    """The allocated type, as Java spells it: `byte[]`. Empty for execution."""
    time: float
    """The slice's start, in seconds since `Profile.started`."""
    weight: int
    """The bytes that the samples stand for, or 1 for each execution sample."""
    count: int = 1
    size: int | None = None
    """The mean bytes of one object, where the recording tells."""


class Optimized(Struct, frozen=True, array_like=True, gc=False):
    """When the last tier finished a compilation."""

    method: Method
    time: float
    """In seconds since `Profile.started`."""
    osr: bool = False
    id: int = 0
    """As in `Compilation`."""


class NotInlined(Struct, frozen=True, array_like=True, gc=False):
    """A call that the last tier did not inline."""

    caller: Method
    bci: int
    callee: Method
    reason: str


class Profile(Struct, frozen=True, array_like=True, gc=False):
    run: sites.Run
    vm_started: float = 0
    """Seconds since the epoch, like the next two; 0 where the recording doesn't tell."""
    started: float = 0
    ended: float = 0
    frames: tuple[HostFrame, ...] = ()
    """Each once. Code that is not Java has an empty holder."""
    stacks: tuple[Stack, ...] = ()
    """Each once."""
    allocations: tuple[Sample, ...] = ()
    """In order of time, like the executions."""
    executions: tuple[Sample, ...] = ()
    biased: bool = False
    """The bytes come from the VM's throttled samples, which can be far off, and not from TLAB events."""
    slice_seconds: float = 0
    """The length of each slice of time."""
    optimized: tuple[Optimized, ...] = ()
    """In order of time. Most recordings hold only slow compilations, so a method's absence proves nothing."""
    not_inlined: tuple[NotInlined, ...] = ()
    causes: dict[int, sites.Cause] = {}
    """By frame: why its instruction's object is kept, as far as the method's own bytecode shows.

    Nothing says that the call of `PASSED_TO_CALL` was not inlined, nor the method of `RETURNED`.
    """
    callees: dict[int, Method] = {}
    """By frame: the method that its call names. The next frame may be an override's, or a lambda's."""
