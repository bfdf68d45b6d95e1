"""Allocations whose frequency may be far too high, because no profile of this code stands behind it."""

from collections.abc import Callable

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.activations import have_one_origin
from irlsp.compilers.graal.chains import source_position
from irlsp.compilers.graal.integers import growth
from irlsp.compilers.graal.judged import Judged
from irlsp.compilers.graal.objects import HeapObject
from irlsp.formats.bgv.decoder import SourcePosition
from irlsp.ir.frames import in_jdk
from irlsp.ir.sites import Cause, Why

_NEARLY_ALWAYS = 0.9
_SHARED = "It is on a branch of JDK code, whose profile all callers share: it may never run here."
_ASCII = "Only a character beyond ASCII allocates: the others come from a cache."
_SMALL = "Nothing shows that the value is large, and most integers that are passed or returned are small."
_HANDED_OVER = (Why.GUEST_ARGUMENT, Why.GUEST_RESULT, Why.PASSED_TO_CALL)
_GUESSED = (
    "It replaces an object's storage, as on growth or a first write, on a branch of the interpreter "
    "that has no profile: it may never run here."
)


def doubt(judged: Judged, each: HeapObject, cause: Cause | None) -> str:
    """Why it may never run, or nothing."""
    if _may_be_ascii(each):
        return _ASCII
    if judged.truffle and _may_be_small(judged, each, cause):
        return _SMALL
    if judged.truffle:
        return _GUESSED if _replaces_storage_by_guess(judged, each) else ""
    return _SHARED if _on_shared_branch(judged, each) else ""


def _may_be_ascii(each: HeapObject) -> bool:
    if not each.may_be_cached or vocabulary.primitive(each.origin) != "char":
        return False
    bounds = vocabulary.integer_range(each.origin.one("value"))
    return bounds is None or bounds[0] <= 127


def _may_be_small(judged: Judged, each: HeapObject, cause: Cause | None) -> bool:
    is_integer = each.may_be_cached and vocabulary.primitive(each.origin) in vocabulary.CACHED_BOXES
    return is_integer and cause is not None and cause.why in _HANDED_OVER and not growth(judged, each.boxed)


def _on_shared_branch(judged: Judged, each: HeapObject) -> bool:
    """Such as the growth of a list that this caller has long since filled.

    The caller's own object is made only where it escapes, as a map's key is in a bin that is a tree.
    """
    needs = [each.origin, *([each.escape.node] if each.escape and each.made_by is not each.origin else [])]
    if not any(in_jdk(position.method.holder) for position in filter(None, map(source_position, needs))):
        return False
    return _share(judged, each, lambda position: in_jdk(position.method.holder)) < _NEARLY_ALWAYS


def _replaces_storage_by_guess(judged: Judged, each: HeapObject) -> bool:
    store = each.escape.node if each.escape and each.escape.why is Why.STORED_IN_FIELD else None
    if store is None or each.is_box or each.has_shape or each.is_stack_trace:
        return False
    own, chains = judged.positions.activation(each.origin), judged.positions.chains
    return (
        judged.control.block_of[each.made_by.id].estimated
        and have_one_origin(judged.positions.activation(store), own)
        and _share(judged, each, lambda position: have_one_origin(chains.activation(position), own))
        < _NEARLY_ALWAYS
    )


def _share(judged: Judged, each: HeapObject, inside: Callable[[SourcePosition], bool]) -> float:
    """How many of the entries to the code around it come to the allocation."""
    entry = each.made_by
    for node in judged.control.before(each.made_by):
        if position := source_position(node):
            if not inside(position):
                break
            entry = node
    entries = judged.control.block_of[entry.id].frequency
    return judged.control.block_of[each.made_by.id].frequency / entries if entries else 1
