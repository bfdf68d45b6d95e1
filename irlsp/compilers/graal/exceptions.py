"""Which objects are exceptions with a stack trace, by the calls that are made on them."""

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.judged import Judged
from irlsp.compilers.graal.objects import HeapObject
from irlsp.formats.bgv.nodes import RawNode
from irlsp.ir.exceptions import FILLS_IN, THROWABLE, Trace, is_named_as_one

_Key = tuple[RawNode | None, RawNode | None]
"""An object's `made_by` and `origin`."""


def traces(judged: Judged, objects: list[HeapObject]) -> dict[HeapObject, Trace]:
    """One whose constructor is inlined, and left no call behind, has none."""
    made: dict[_Key, HeapObject] = {(each.made_by, each.origin): each for each in objects}
    found = {}
    for invoke in judged.reachable(*vocabulary.INVOKES):
        method = vocabulary.callee(invoke)
        if method is None or method.name not in (FILLS_IN, "<init>"):
            continue
        if (each := made.get(_receiver(invoke))) is None:
            continue
        # A class of the user's may override the method, which only an inlined constructor would show.
        of_jdk = each.type.startswith("java.") and (_is_throwable(each) or is_named_as_one(each.type))
        if of_jdk or (method.holder, method.name) == (THROWABLE, FILLS_IN):
            found[each] = Trace.SURE
        elif method.name == FILLS_IN or _is_throwable(each) or is_named_as_one(method.holder):
            found.setdefault(each, Trace.MAYBE)
    return found


def _receiver(invoke: RawNode) -> _Key:
    target = invoke.one("callTarget")
    node = vocabulary.unaliased(target and target.one("arguments"))
    return (node.one("commit"), node.one("virtualObject")) if node and node.one("commit") else (node, node)


def _is_throwable(each: HeapObject) -> bool:
    return any(field.holder == THROWABLE for field in vocabulary.fields(each.origin))
