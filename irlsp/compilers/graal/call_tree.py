"""What Truffle's call tree says of guest calls: why they stayed calls, and which are rare."""

from collections import defaultdict
from collections.abc import Set
from functools import cached_property
from typing import NamedTuple

from irlsp.compilers.graal.chains import Activation
from irlsp.compilers.graal.names import plain_name
from irlsp.compilers.graal.positions import PositionFinder
from irlsp.formats.bgv.decoder import Subgraph
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.formats.bgv.records import NodeReference
from irlsp.grouping import grouped
from irlsp.ir.frames import GuestFrame

_REASONS = {
    "Cutoff": "the inliner stopped exploring before it came to this call",
    "Expanded": "the callee did not fit the inlining budget",
    "BailedOut": "the callee could not be compiled",
}
_RARE = 0.05


class NotInlined(NamedTuple):
    callee: str = ""
    reason: str = ""


class CallTree:
    def __init__(self, tree: RawGraph | None, first_tier: bool) -> None:
        self._tree = tree
        calls = list(tree.nodes.values()) if tree else []
        self._inlined = [call for call in calls[1:] if call.get("state") == "Inlined"]
        self.has_inlined = bool(self._inlined)
        self._refused = {
            call: _not_inlined(call, first_tier) for call in calls if call.get("state") in _REASONS
        }

    def why_not_inlined(self, call: Activation) -> NotInlined:
        """What all the tree's calls that this one may be have in common."""
        candidates = set(self._refused.values())
        if len(candidates) > 1 and call.callee:
            candidates = self._by_callee.get(call.callee, candidates)
        callees, reasons = ({kept[part] for kept in candidates} for part in (0, 1))
        return NotInlined(
            callees.pop() if len(callees) == 1 else "", reasons.pop() if len(reasons) == 1 else ""
        )

    def rare_callees(self) -> dict[GuestFrame, float]:
        """The inlined functions that it seldom calls itself, with their counted calls for each of its own.
        Deeper counts are shared with a callee's other callers."""
        direct = [call for call in self._inlined if call.get("Depth") == 1]
        names = {_name(call) for call in direct if _frequency(call) < _RARE}
        counted: dict[GuestFrame, float] = defaultdict(float)
        for call in direct:
            if _name(call) in names and (function := _function(call)):
                counted[function] += _frequency(call)
        return {function: frequency for function, frequency in counted.items() if frequency < _RARE}

    def counted(self, functions: Set[GuestFrame]) -> dict[GuestFrame, tuple[str, float]]:
        """The name of each of these inlined functions, and its counted calls at the least depth."""
        found: dict[GuestFrame, tuple[str, float]] = {}
        levels = grouped(self._inlined, _depth)
        for level in sorted(levels, key=lambda calls: _depth(calls[0])):
            wanted = functions - found.keys()
            for call in level if wanted else ():
                if (function := _function(call)) and function in wanted:
                    name, calls = found.get(function, (_name(call), 0))
                    found[function] = name, calls + _frequency(call)
        return found

    @cached_property
    def _by_callee(self) -> dict[GuestFrame | None, set[NotInlined]]:
        """The tree names invokes that are gone from the judged graph, but its root carries their graph."""
        root = next(iter(self._tree.nodes.values())) if self._tree else None
        if root is None or not isinstance(graph := root.get("ir"), Subgraph):
            return {}
        raw = RawGraph(root.graph.decoder, graph.at)
        positions = PositionFinder(raw, ())
        calls: dict[GuestFrame | None, set[NotInlined]] = {}
        for call, kept in self._refused.items():
            reference = call.get("invoke")
            if isinstance(reference, NodeReference) and (invoke := raw.nodes.get(reference.id)):
                calls.setdefault(positions.activation(invoke).callee, set()).add(kept)
        return calls


def _not_inlined(call: RawNode, first_tier: bool) -> NotInlined:
    depth = call.get("Recursion Depth")
    if first_tier:
        reason = "the first tier inlines only trivial functions"
    elif isinstance(depth, int) and depth > 0:
        reason = "the call is recursive"
    else:
        reason = _REASONS[call.get("state")]
    return NotInlined(_name(call), reason)


def _function(call: RawNode) -> GuestFrame | None:
    graph = call.get("ir")
    if not isinstance(graph, Subgraph):
        return None
    return PositionFinder(RawGraph(call.graph.decoder, graph.at), ()).function()


def _depth(call: RawNode) -> int:
    depth = call.get("Depth")
    return depth if isinstance(depth, int) else 0


def _name(call: RawNode) -> str:
    return plain_name(str(call.get("directCallTarget")))


def _frequency(call: RawNode) -> float:
    frequency = call.get("Frequency")
    return frequency if isinstance(frequency, float) and frequency > 0 else 1
