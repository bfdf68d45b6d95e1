"""Follows an object to the node that makes it exist on the heap."""

from typing import NamedTuple

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.judged import Judged
from irlsp.formats.bgv.nodes import RawNode
from irlsp.formats.bgv.records import Field
from irlsp.ir.sites import Why

_STORED_VALUES = ("value", "newValue")
_UNSAFE_STORES = frozenset(
    {"RawStoreNode", "UnsafeCompareAndSwapNode", "UnsafeCompareAndExchangeNode", "AtomicReadAndWriteNode"}
)


class Escape(NamedTuple):
    node: RawNode
    why: Why
    detail: str = ""
    through: RawNode | None = None
    """For `HELD_BY_OBJECT`, the value that the commit in `node` puts into an object."""


_LAST_RESORTS = (Why.MERGED, Why.NOT_REPLACEABLE)


def find_escape(judged: Judged, value: RawNode) -> Escape | None:
    """The first use in control order that needs the object. A merge counts only if nothing else does."""
    escapes = []
    seen = {value}
    pending = [value]
    while pending:
        alias = pending.pop()
        for user in judged.users(alias):
            if escape := _escape(judged, alias, user):
                escapes.append(escape)
            is_alias = user.name == "ValuePhiNode" or user.name in vocabulary.ALIASES
            if is_alias and user not in seen:
                seen.add(user)
                pending.append(user)
    order, blocks = judged.control.order, judged.control.block_of

    def rank(escape: Escape) -> tuple[bool, bool, int]:
        return escape.why in _LAST_RESORTS, blocks[escape.node.id].frequency == 0, order[escape.node.id]

    return min((escape for escape in escapes if escape.node.id in order), key=rank, default=None)


def _escape(judged: Judged, value: RawNode, user: RawNode) -> Escape | None:
    name = user.name
    if vocabulary.is_call_target_node(name):
        invoke = next((node for node in judged.users(user) if node.name in vocabulary.INVOKES), None)
        if invoke is None:
            return None
        if vocabulary.is_guest_call(invoke):
            return Escape(invoke, Why.GUEST_ARGUMENT)
        method = vocabulary.callee(invoke)
        # This one only notes the arguments of the guest call that follows.
        if method and vocabulary.is_call_target(method):
            return None
        return Escape(invoke, Why.PASSED_TO_CALL, method.short_name if method else "")
    if name == "StoreFieldNode" and user.one("value") is value:
        field = user.get("field")
        return Escape(user, Why.STORED_IN_FIELD, field.short_name if isinstance(field, Field) else "")
    if name == "StoreIndexedNode" and user.one("value") is value:
        return Escape(user, Why.STORED_IN_ARRAY)
    if name in _UNSAFE_STORES and any(user.one(port) is value for port in _STORED_VALUES):
        in_array = vocabulary.stamp_type(user.one("object")).endswith("[]")
        return Escape(user, Why.STORED_IN_ARRAY if in_array else Why.STORED_IN_FIELD)
    if name in ("LoadIndexedNode", "StoreIndexedNode"):
        index = user.one("index")
        variable = index is not None and index.name != "ConstantNode"
        return Escape(user, Why.NOT_REPLACEABLE, "its index is not a constant") if variable else None
    if name in vocabulary.COMMITS:
        return Escape(user, Why.HELD_BY_OBJECT, through=value)
    if name == "ValuePhiNode" and (merge := user.one("merge")):
        return Escape(merge, Why.MERGED)
    if name == "ReturnNode":
        return Escape(user, Why.RETURNED)
    if name == "UnwindNode":
        return Escape(user, Why.THROWN)
    if name == "BlackholeNode":
        return Escape(user, Why.PASSED_TO_CALL, "Blackhole.consume")
    return None
