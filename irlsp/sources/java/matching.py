"""Which operations an instruction may have come from. Every `Wanted` here is `essential`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from irlsp.ir.frames import Method
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Kind
from irlsp.sources.instructions import LINKAGE
from irlsp.sources.java.operations import ANONYMOUS, INFERRED, Act, Operation
from irlsp.sources.java.types import PRIMITIVE_OF
from irlsp.sources.place import Wanted

_Named = tuple[Act, str]
"""An empty name stands for any."""

_ANY_CALL, _LAMBDA, _CONCAT, _SWITCH = ((act, "") for act in (Act.CALL, Act.LAMBDA, Act.CONCAT, Act.SWITCH))
_BUILDERS = ("StringBuilder", "StringBuffer")
# Compilers replace these calls, so their allocations seem to be the caller's.
_INTRINSICS = ("clone", "copyOf", "copyOfRange", "newInstance", "newArray", "allocateInstance", "toString")
# The methods of the JDK's functional interfaces, and of reflection and handles.
_FUNCTIONAL = (
    *(verb + type_ for verb in ("applyAs", "getAs") for type_ in ("Int", "Long", "Double", "Boolean")),
    *("apply", "accept", "test", "get", "run", "call", "compare", "invoke", "invokeExact"),
)
# Calls that a compiler or the VM adds wherever it needs them.
_UNWRITTEN = re.compile(
    r"(boolean|byte|char|short|int|long|float|double)Value|requireNonNull|getClass|addSuppressed"
    r"|desiredAssertionStatus|ordinal|close|<clinit>|loadClass|(?!lambda\$).*\$.*"
)
_UNWRITTEN_CLASSES = ("MatchException", "IncompatibleClassChangeError", ".MethodHandleNatives")


class Pattern(Struct, frozen=True):
    exact: frozenset[_Named]
    loose: tuple[frozenset[_Named], ...]
    """What it may be if frames are missing from its stack, likeliest first."""
    needs_types: bool
    spelled: str
    """What the source must spell out for it, if anything: `put(` or `new Point`."""
    may_be_unwritten: bool
    """A line can have this work without an operation that shows it."""


def fits(operation: Operation, named: frozenset[_Named]) -> bool:
    act = operation.act
    if not operation.name:
        return any(act is each for each, _ in named)
    return (act, operation.name) in named or (act, "") in named


@lru_cache(maxsize=2**14)
def pattern_of(wanted: Wanted) -> Pattern:
    callee = wanted.callee
    exact = frozenset(_call(callee, wanted) if callee else _own_work(wanted))
    if callee:
        unwritten = bool(_UNWRITTEN.fullmatch(callee.name)) or callee.holder.endswith(_UNWRITTEN_CLASSES)
        unwritten |= callee.name == "toString" and callee.holder.endswith("Throwable")
        spelled = f"new {class_name(callee.holder)}" if callee.name == "<init>" else f"{callee.name}("
    else:
        unwritten = wanted.kind is None or wanted.subject.endswith(_UNWRITTEN_CLASSES)
        is_new = wanted.kind is Kind.ALLOCATION and wanted.subject
        spelled = f"new {class_name(wanted.subject.rstrip('[]'))}" if is_new else ""
    needs_types = any(act in INFERRED for act, _ in exact)
    return Pattern(exact, _loose(wanted), needs_types, spelled, unwritten)


def class_name(binary_name: str) -> str:
    """As the source writes it after `new`."""
    name = binary_name.rpartition(".")[2].rpartition("$")[2]
    return ANONYMOUS if name.isdigit() else name.lstrip("0123456789")


def _loose(wanted: Wanted) -> tuple[frozenset[_Named], ...]:
    callee = wanted.callee
    if callee is None and wanted.kind not in (Kind.ALLOCATION, Kind.BOX):
        return ()
    calls = frozenset((Act.CALL, name) for name in _FUNCTIONAL), frozenset([_ANY_CALL])
    makes_text = callee and (callee.name == "toString" or callee.holder.startswith(("java.lang.", "jdk.")))
    # A call that was inlined and folded away may be missing too, also a constructor's.
    rest = frozenset([(Act.CONSTRUCT, "")]), frozenset([_CONCAT, _SWITCH])
    return (frozenset([_CONCAT]), *calls, *rest) if makes_text else (*calls, *rest)


def _own_work(wanted: Wanted) -> Iterable[_Named]:
    match wanted.kind:
        case Kind.DIRECT_CALL:
            return [_ANY_CALL]
        case Kind.ALLOCATION:
            return _allocation(wanted.subject)
        case Kind.BOX:
            boxes = (name for name, primitive in PRIMITIVE_OF.items() if primitive == wanted.subject)
            return [(Act.BOX, wanted.subject), *((Act.NEW, name) for name in boxes)]
        case Kind.LOCK:
            return [(Act.LOCK, "")]
    return []


def _call(callee: Method, wanted: Wanted) -> Iterable[_Named]:
    holder = class_name(callee.holder)
    if is_lambda(callee.holder) and callee.name in ("<init>", "get$Lambda"):
        return [_LAMBDA]
    if callee.holder.startswith(LINKAGE):
        return _linked(callee, wanted)
    if callee.name.startswith("lambda$"):
        return [_ANY_CALL]
    is_wrapper = callee.holder == f"java.lang.{holder}" and holder in PRIMITIVE_OF
    if is_wrapper and callee.name == "valueOf" and not callee.descriptor.startswith("(Ljava/lang/String;"):
        return [(Act.BOX, PRIMITIVE_OF[holder])]
    act, name = (Act.CONSTRUCT, holder) if callee.name == "<init>" else (Act.CALL, callee.name)
    written = [(act, name), (Act.REFERENCE, name)]
    if is_lambda(callee.holder):  # Either it is called here, or its work is put where it was written.
        return [*written, (Act.REFERENCE, "")]
    if holder in _BUILDERS or (holder, callee.name) == ("String", "valueOf"):
        return [*written, _CONCAT]
    if callee.name in ("hashCode", "equals", "ordinal") or callee.name.startswith("$SWITCH_TABLE$"):
        return [*written, _SWITCH]
    return written


def _linked(callee: Method, wanted: Wanted) -> Iterable[_Named]:
    """An `invokedynamic`, or a call of a method handle or variable handle."""
    if is_lambda(wanted.subject):
        return [_LAMBDA]
    if callee.name.startswith("guard_") or callee.name.endswith("_MT"):
        return [_ANY_CALL]
    if "StringConcat" in callee.holder:
        return [_CONCAT]
    found = [_CONCAT, _SWITCH, (Act.CALL, callee.name)]
    # Graal has no type for a lambda that it removed.
    return [*found, _LAMBDA] if wanted.subject in ("", "java.lang.Object") else found


def _allocation(subject: str) -> Iterable[_Named]:
    if is_lambda(subject):
        return [_LAMBDA]
    name, is_array = class_name(subject.rstrip("[]")), subject.endswith("[]")
    found = [(Act.REFERENCE, name), *((Act.CALL, each) for each in _INTRINSICS)]
    if is_array or not subject:
        found += [(Act.ARRAY, name), (Act.VARARGS, "")]
    if not is_array:
        found.append((Act.NEW, name))
    if name in (*_BUILDERS, "String", "byte"):
        found.append(_CONCAT)
    if name in PRIMITIVE_OF and not is_array:
        found.append((Act.BOX, PRIMITIVE_OF[name]))
    return found
