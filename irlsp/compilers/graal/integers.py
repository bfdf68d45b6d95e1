"""Whether an integer is likely to lie outside the cache of boxes, by how it is computed."""

import re
from collections.abc import Iterable

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.judged import Judged
from irlsp.formats.bgv.nodes import RawNode

_LEAST_LARGE = 128
_OPERATION = re.compile(r"(?:Integer|Signed(?:FloatingInteger)?)?([A-Za-z]+?)(?:Exact(?:Split)?)?Node")
_CONVERSIONS = ("SignExtendNode", "ZeroExtendNode", "NarrowNode", "UnboxNode", *vocabulary.BOXES)
_MAX_NODES = 200


def growth(judged: Judged, value: RawNode | None) -> RawNode | None:
    """The node that makes it large: a product, as in a hash, or a sum of calls' results, as in recursion.

    A count, an index or a length, and a constant added to one, has none.
    """
    pending = [value]
    seen: set[RawNode] = set()
    while pending and len(seen) < _MAX_NODES:
        node = _source(pending.pop())
        if node is None or node in seen or _is_small(node):
            continue
        seen.add(node)
        operation = match[1] if (match := _OPERATION.fullmatch(node.name)) else ""
        is_sum = operation == "Add" and _is_result(node.one("x")) and _is_result(node.one("y"))
        is_product = operation in ("Mul", "LeftShift") and str(node.get("stamp")).startswith("i")
        if is_sum or is_product or _is_large(node):
            return node
        # A constant by itself says little: an addend can be an offset, and a branch's value a sentinel.
        pending += (each for each in _inputs(judged, node, operation) if each and each.name != "ConstantNode")
    return None


def _inputs(judged: Judged, node: RawNode, operation: str) -> Iterable[RawNode | None]:
    """Those that it is large with."""
    if operation in ("Add", "Or", "Xor") or (operation in ("And", "Rem") and _is_large(node.one("y"))):
        return node.one("x"), node.one("y")
    if operation == "ValuePhi":
        return node.all("values")
    holder = vocabulary.unaliased(node.one("object")) if "Load" in operation else None
    if holder is None or not (commit := holder.one("commit")):
        return ()
    # It is read back from an object that was just made.
    return *commit.all("values"), *(user.one("value") for user in judged.users(holder))


def _is_large(node: RawNode | None) -> bool:
    bounds = vocabulary.integer_range(node)
    return bounds is not None and (bounds[0] >= _LEAST_LARGE or bounds[1] < -_LEAST_LARGE)


def _is_small(node: RawNode) -> bool:
    bounds = vocabulary.integer_range(node)
    return bounds is not None and bounds[0] >= -_LEAST_LARGE and bounds[1] < _LEAST_LARGE


def _is_result(value: RawNode | None) -> bool:
    node = _source(value)
    return node is not None and node.name in vocabulary.INVOKES and vocabulary.is_guest_call(node)


def _source(node: RawNode | None) -> RawNode | None:
    for _ in range(_MAX_NODES):
        node = vocabulary.unaliased(node)
        if node is None or node.name not in _CONVERSIONS:
            break
        node = node.one("value")
    return node
