"""Methods that samples show running, and that are too large to be compiled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.formats import size_limits
from irlsp.formats.classfile import ClassFormatError
from irlsp.ir.frames import HostFrame, Method, Position, only_in_jdk
from irlsp.ir.method_sizes import Size
from irlsp.ir.samples import FrameType, Profile
from irlsp.ir.sites import Event, EventKind

_ENOUGH_SAMPLES = 5
"""A long method that runs once, as one that fills a table does, gets fewer."""


def huge_methods(profile: Profile, arguments: Sequence[str] | None, classes: Classes) -> Iterator[Event]:
    """`arguments` are the VM's, if the recording has them."""
    limits = size_limits.from_arguments(arguments or (), classes.search.release)
    for method in _only_interpreted(profile):
        with suppress(ClassFormatError):
            for file in classes.files(method.holder)[:1]:
                code = file.code(method.name, method.descriptor)
                if code and (size := Size(len(code.bytecode), limits)).is_huge:
                    position = Position((HostFrame(method, 0, file.source_file, code.line(0)),))
                    yield Event(EventKind.TOO_LARGE, profile.run, str(method), position=position, size=size)


def _only_interpreted(profile: Profile) -> list[Method]:
    by_stack: Counter[int] = Counter()
    for sample in profile.executions:
        by_stack[sample.stack] += sample.count
    interpreted: Counter[Method] = Counter()
    compiled = set()
    for index, count in by_stack.items():
        if (stack := profile.stacks[index]).types:
            method = profile.frames[stack.frames[0]].method
            if stack.types[0] == FrameType.INTERPRETED:
                interpreted[method] += count
            else:
                compiled.add(method)
    return [
        method
        for method, count in interpreted.items()
        if count >= _ENOUGH_SAMPLES and method not in compiled and not only_in_jdk(method.holder)
    ]
