"""How a step names nodes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from irlsp.findings import wording
from irlsp.ir.frames import Frame
from irlsp.ir.graph import Node, Role
from irlsp.ir.sites import CALL_KINDS, Kind

_NAMED = 3
_BY_INTEREST = (Role.CALL, Role.EFFECT, Role.GUARD, Role.DATA, Role.CONTROL)


def is_object(node: Node) -> bool:
    return node.work in (Kind.ALLOCATION, Kind.BOX)


def is_call(node: Node) -> bool:
    return node.work in CALL_KINDS


def by_interest(nodes: Iterable[Node]) -> list[Node]:
    def rank(node: Node) -> int:
        if is_object(node):
            return -1
        return _BY_INTEREST.index(node.role) if node.role in _BY_INTEREST else len(_BY_INTEREST)

    return sorted(nodes, key=rank)


def named(nodes: Sequence[Node]) -> str:
    """`New Point`, `Write` (twice) and 14 more nodes."""
    labels = list(Counter(node.label for node in nodes).items())
    shown = labels if len(labels) <= _NAMED + 1 else labels[:_NAMED]
    parts = [f"`{label}`" if count == 1 else f"`{label}` ({wording.times(count)})" for label, count in shown]
    if rest := len(nodes) - sum(count for _, count in shown):
        parts.append(wording.counted(rest, "more node"))
    return wording.listed(parts, len(parts))


def verb(nodes: Sequence[Node], one: str, many: str) -> str:
    return many if nodes[1:] else one


def subject_of(call: Node) -> str:
    """Its label ends in the callee, after the node's own name."""
    return f"The call of `{re.split('[# ]', call.label, maxsplit=1)[-1]}`"


def callees(nodes: Iterable[Node], frames: frozenset[Frame]) -> list[str]:
    """The Java methods that are inlined right at one of these frames."""
    found = {
        f"`{callee.method.short_name}`": None
        for node in nodes
        for callee, caller in zip(node.position.host, node.position.host[1:], strict=False)
        if caller in frames and callee.bci >= 0  # not an intrinsic's stand-in
    }
    return list(found)
