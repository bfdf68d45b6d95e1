"""Which of a method's operations an instruction came from."""

import re
from collections.abc import Callable

from irlsp.ir.frames import Method
from irlsp.ir.sites import Kind
from irlsp.sources.java.operations import ANONYMOUS, Act, Operation
from irlsp.sources.java.syntax import receiver_name
from irlsp.sources.java.types import PRIMITIVE_OF
from irlsp.sources.place import Wanted

Test = Callable[[Operation], bool]

_CALLS = (Kind.INDIRECT_CALL, Kind.DIRECT_CALL, Kind.INLINED_CALL)
_ALLOCATIONS = (Kind.ALLOCATION, Kind.REMOVED_ALLOCATION)
_BOXES = (Kind.BOX, Kind.REMOVED_BOX)
_BUILDERS = ("StringBuilder", "StringBuffer")
# Compilers replace these calls, so their allocations seem to be the caller's.
_INTRINSICS = re.compile(r"clone|copyOf(Range)?|new(Instance|Array)|allocate\w*|toString")
# Calls that javac adds wherever it needs them.
_UNWRITTEN = re.compile(
    r"(boolean|byte|char|short|int|long|float|double)Value|requireNonNull|getClass|addSuppressed"
    r"|desiredAssertionStatus|access\$.*|\$.*"
)
_SWITCH_CLASSES = ("MatchException", "IncompatibleClassChangeError")


def callee_of(wanted: Wanted) -> Method | None:
    if wanted.callee is None and wanted.kind in _CALLS and wanted.subject:
        holder, _, name = wanted.subject.rpartition(".")
        return Method(holder, name)
    return wanted.callee


def may_be_unwritten(wanted: Wanted) -> bool:
    """Whether a line can have this work without an operation that shows it."""
    if callee := callee_of(wanted):
        unwritten = _UNWRITTEN.fullmatch(callee.name) or callee.holder.endswith(_SWITCH_CLASSES)
        return bool(unwritten) or (callee.name == "toString" and callee.holder.endswith("Throwable"))
    named = (*_CALLS, *_ALLOCATIONS, *_BOXES, Kind.LOCK, Kind.REMOVED_LOCK)
    return wanted.kind not in named or wanted.subject.endswith(_SWITCH_CLASSES)


def test_for(wanted: Wanted, called: set[str]) -> Test:
    """`called` names the methods that the dump shows this one to call."""
    if callee := callee_of(wanted):
        return _call_test(callee, wanted)
    if wanted.kind in _CALLS:
        return _named(Act.CALL, "")
    if wanted.kind in _ALLOCATIONS:
        return _allocation_test(wanted.subject, called)
    if wanted.kind in _BOXES:
        return _box_test(wanted.subject)
    if wanted.kind in (Kind.LOCK, Kind.REMOVED_LOCK):
        return _named(Act.LOCK, "")
    return _either()


def _call_test(callee: Method, wanted: Wanted) -> Test:
    class_name = _class_name(callee.holder)
    if "$$Lambda" in callee.holder and callee.name in ("<init>", "get$Lambda"):
        return _named(Act.LAMBDA, "")
    if callee.holder.startswith(("java.lang.invoke.", "java.lang.StringConcatHelper", "java.lang.String$$")):
        return _dynamic_test(callee, wanted)
    if callee.name.startswith("lambda$"):
        return _named(Act.CALL, "")
    if callee.name == "valueOf" and callee.holder == f"java.lang.{class_name}" and class_name in PRIMITIVE_OF:
        return _box_test(PRIMITIVE_OF[class_name])
    act, name = (Act.CONSTRUCT, class_name) if callee.name == "<init>" else (Act.CALL, callee.name)
    written = _either(_named(act, name), _named(Act.REFERENCE, name))
    if "$$Lambda" in callee.holder:  # Either it is called here, or its work is put where it was written.
        return _either(written, _named(Act.REFERENCE, ""))
    if class_name in _BUILDERS or (class_name, callee.name) == ("String", "valueOf"):
        return _either(written, _named(Act.CONCAT, ""))
    if callee.name in ("hashCode", "equals", "ordinal"):
        return _either(written, _named(Act.SWITCH, ""))
    return written


def _dynamic_test(callee: Method, wanted: Wanted) -> Test:
    """An `invokedynamic`, or a call of a method handle or variable handle."""
    if "$$Lambda" in wanted.subject and wanted.kind in _ALLOCATIONS:
        return _named(Act.LAMBDA, "")
    if callee.name.startswith("guard_") or callee.name.endswith("_MT"):
        return _named(Act.CALL, "")
    tests = [_named(Act.CONCAT, ""), _named(Act.SWITCH, ""), _named(Act.CALL, callee.name)]
    # Graal has no type for a lambda that it removed.
    if wanted.kind not in (*_ALLOCATIONS, *_BOXES) or wanted.subject in ("", "java.lang.Object"):
        tests.append(_named(Act.LAMBDA, ""))
    return _either(*tests)


def _allocation_test(subject: str, called: set[str]) -> Test:
    if "$$Lambda" in subject:
        return _named(Act.LAMBDA, "")
    name = _class_name(subject.rstrip("[]"))

    def intrinsic(operation: Operation) -> bool:
        return operation.act is Act.CALL and bool(_INTRINSICS.fullmatch(operation.name))

    def varargs(operation: Operation) -> bool:
        # Any call may be one, so a line that has merely moved would pass without this proof.
        return operation.act is Act.VARARGS and (operation.likely or operation.name in called)

    tests: list[Test] = [intrinsic, _named(Act.REFERENCE, name)]
    if subject.endswith("[]") or not subject:
        tests += [_named(Act.ARRAY, name), varargs]
    if not subject.endswith("[]"):
        tests.append(_named(Act.NEW, name))
    if name in (*_BUILDERS, "String", "byte"):
        tests.append(_named(Act.CONCAT, ""))
    if name in PRIMITIVE_OF and not subject.endswith("[]"):
        tests.append(_box_test(PRIMITIVE_OF[name]))
    return _either(*tests)


def _box_test(primitive: str) -> Test:
    def written_out(operation: Operation) -> bool:
        call = operation.subject if (operation.act, operation.name) == (Act.CALL, "valueOf") else None
        return call is not None and PRIMITIVE_OF.get(receiver_name(call)) == primitive

    return _either(_named(Act.BOX, primitive), written_out)


def _named(act: Act, name: str) -> Test:
    return lambda operation: (
        operation.act is act and (operation.name == name or not operation.name or not name)
    )


def _either(*tests: Test) -> Test:
    return lambda operation: any(test(operation) for test in tests)


def _class_name(binary_name: str) -> str:
    """As the source writes it after `new`."""
    name = re.split(r"[.$]", binary_name)[-1]
    return ANONYMOUS if name.isdigit() else name.lstrip("0123456789")
