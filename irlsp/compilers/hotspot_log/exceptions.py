"""Which objects are exceptions with a stack trace, by their class files."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from irlsp.compilers.hotspot_log.body import Body
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.formats.bytecode import BIPUSH
from irlsp.formats.classfile import ClassFile, ClassFormatError
from irlsp.ir.exceptions import FILLS_IN, THROWABLE, Trace, is_named_as_one, with_trace
from irlsp.ir.frames import Method
from irlsp.ir.sites import Kind, Site

_WITH_SWITCHES = "Ljava/lang/Throwable;ZZ)V"
"""The last parameter of this constructor is `writableStackTrace`."""


def with_traces(sites: Sequence[Site], classes: Classes) -> tuple[Site, ...]:
    types = {site.subject for site in sites if site.kind is Kind.ALLOCATION}
    traces = {name: _trace(name, classes) for name in types if not name.endswith("[]")}
    return tuple(
        with_trace(site, traces.get(site.subject, Trace.NONE), classes.layout)
        if site.kind is Kind.ALLOCATION
        else site
        for site in sites
    )


def _trace(name: str, classes: Classes) -> Trace:
    files = classes.ancestry(name)
    names = [name, *(file.parent or "" for file in files)]
    if THROWABLE not in names:
        return Trace.MAYBE if is_named_as_one(names[-1]) else Trace.NONE
    try:
        own = {_own_trace(file, classes.in_jdk(file.name)) for file in files[: names.index(THROWABLE)]}
    except ClassFormatError:
        return Trace.MAYBE
    return next((each for each in (Trace.NONE, Trace.MAYBE) if each in own), Trace.SURE)


def _own_trace(file: ClassFile, of_jdk: bool) -> Trace:
    """What one class makes of the trace that its parent would have."""
    for override in _bodies(file, FILLS_IN):
        if not override.calls:
            return Trace.NONE
        if not of_jdk:
            return Trace.MAYBE
    # The JDK's classes only offer the switch to their subclasses.
    bodies = (
        b for b in _bodies(file, "<init>") if not (of_jdk and b.method.descriptor.endswith(_WITH_SWITCHES))
    )
    passed = {trace for body in bodies for trace in _passed_to_parent(body, file.parent)}
    return Trace.MAYBE if len(passed) > 1 else next(iter(passed), Trace.SURE)


def _passed_to_parent(body: Body, parent: str | None) -> Iterator[Trace]:
    for before, call in pairwise(body.instructions.values()):
        member = body.members.get(call.bci)
        if member and (member.holder, member.name) == (parent, "<init>"):
            if not member.descriptor.endswith(_WITH_SWITCHES):
                yield Trace.SURE
            else:
                yield Trace.NONE if (before.opcode, before.operand) == (BIPUSH, 0) else Trace.MAYBE


def _bodies(file: ClassFile, name: str) -> Iterator[Body]:
    for method in file.methods:
        if method[0] == name and (code := file.code(*method)):
            yield Body(Method(file.name, *method), file, code)
