"""What class files add to the frames outside the JDK: their files, lines, callees and causes."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from irlsp.compilers.hotspot_log.allocations import boxed_primitive
from irlsp.compilers.hotspot_log.body import Body
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.formats import bytecode as op
from irlsp.formats.classfile import ClassFile, ClassFormatError, Code
from irlsp.ir.frames import HostFrame, Method, only_in_jdk
from irlsp.ir.samples import Profile
from irlsp.ir.sites import Cause
from irlsp.profiles.causes import cause_in_method

_SMALLEST_SHARE = 1 / 5000
"""Of the bytes. Following a method's values is slow, so smaller allocations get no cause."""


def with_class_files(profile: Profile, classes: Classes) -> Profile:
    frames = list(profile.frames)
    callees: dict[int, Method] = {}
    causes: dict[int, Cause] = {}
    methods = _own_methods(frames, classes)
    allocating = _allocating(profile, {index for indexes in methods.values() for index in indexes})
    for method, indexes in methods.items():
        files = classes.files(method.holder)
        for index in indexes:
            frames[index] = replace(frames[index], file=files[0].source_file)
        placed = {index: frames[index] for index in indexes if frames[index].bci >= 0}
        with suppress(ClassFormatError):
            for file, code in islice(_builds(method, placed.values(), files), 1):
                body = None
                for index, frame in placed.items():
                    frames[index] = HostFrame(method, frame.bci, file.source_file, code.line(frame.bci))
                    if callee := _callee(file, code, frame.bci):
                        callees[index] = callee
                    if index in allocating and (not callee or boxed_primitive(callee)):
                        body = body or Body(method, file, code)
                        if cause := cause_in_method(body, file, frame.bci):
                            causes[index] = cause
    return replace(profile, frames=tuple(frames), causes=causes, callees=callees)


def _own_methods(frames: Sequence[HostFrame], classes: Classes) -> dict[Method, list[int]]:
    """The frames of each method that is outside the JDK and has a class file."""
    methods: dict[Method, list[int]] = {}
    for index, frame in enumerate(frames):
        holder = frame.method.holder
        if holder and not only_in_jdk(holder) and classes.files(holder):
            methods.setdefault(frame.method, []).append(index)
    return methods


def _allocating(profile: Profile, own: set[int]) -> set[int]:
    """The frames that are the innermost of their kind for enough of the bytes."""
    by_stack: dict[int, int] = {}
    for sample in profile.allocations:
        by_stack[sample.stack] = by_stack.get(sample.stack, 0) + sample.weight
    by_frame: dict[int, int] = {}
    for stack, weight in by_stack.items():
        first = next(filter(own.__contains__, profile.stacks[stack].frames), -1)
        by_frame[first] = by_frame.get(first, 0) + weight
    least = _SMALLEST_SHARE * sum(by_stack.values())
    return {frame for frame, weight in by_frame.items() if weight >= least}


def _callee(file: ClassFile, code: Code, bci: int) -> Method | None:
    """From the one instruction, since decoding a whole method is slow."""
    opcode, index = code.bytecode[bci], int.from_bytes(code.bytecode[bci + 1 : bci + 3])
    return Method(*file.member(index)) if opcode in op.INVOKES and opcode != op.INVOKEDYNAMIC else None


def _builds(
    method: Method, frames: Collection[HostFrame], files: list[ClassFile]
) -> Iterator[tuple[ClassFile, Code]]:
    """Those that may have run. A recording has no more to check them by than its frames' lines."""
    for file in files:
        code = file.code(method.name, method.descriptor)
        if code and all(_agrees(frame, file, code) for frame in frames):
            yield file, code


def _agrees(frame: HostFrame, file: ClassFile, code: Code) -> bool:
    if frame.bci >= len(code.bytecode):
        return False
    if frame.line is None or frame.line == code.line(frame.bci):
        return True
    if (frame.bci, frame.line) in code.lines:  # where several lines start at one index, the VM takes any
        return True
    # Kotlin numbers an inline function's lines past the end of the file.
    is_kotlin = (file.source_file or "").endswith((".kt", ".kts"))
    return is_kotlin and all(frame.line > line for _, line in code.lines)
