"""What Truffle's call tree says of the guest calls that stayed calls."""

from typing import NamedTuple

from irlsp.compilers.graal.chains import Activation
from irlsp.compilers.graal.names import plain_name
from irlsp.compilers.graal.positions import Positions
from irlsp.formats.bgv.decoder import Subgraph
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.formats.bgv.records import NodeReference
from irlsp.ir.frames import GuestFrame

_REASONS = {
    "Cutoff": "the inliner stopped exploring before it came to this call",
    "Expanded": "the callee did not fit the inlining budget",
    "BailedOut": "the callee could not be compiled",
}


class Refusal(NamedTuple):
    callee: str = ""
    reason: str = ""


class CallTree:
    def __init__(self, tree: RawGraph | None, first_tier: bool) -> None:
        self._tree = tree
        calls = list(tree.nodes.values()) if tree else []
        self.has_inlined = any(call.get("state") == "Inlined" for call in calls[1:])
        self._refused = {call: _refusal(call, first_tier) for call in calls if call.get("state") in _REASONS}
        self._by_callee: dict[GuestFrame | None, set[Refusal]] | None = None

    def refusal(self, call: Activation) -> Refusal:
        """What all the tree's calls that this one may be have in common."""
        candidates = set(self._refused.values())
        if len(candidates) > 1 and call.callee:
            candidates = self._callees().get(call.callee, candidates)
        callees, reasons = ({refusal[part] for refusal in candidates} for part in (0, 1))
        return Refusal(callees.pop() if len(callees) == 1 else "", reasons.pop() if len(reasons) == 1 else "")

    def _callees(self) -> dict[GuestFrame | None, set[Refusal]]:
        """The tree names invokes that are gone from the judged graph, but its root carries their graph."""
        if self._by_callee is None:
            self._by_callee = {}
            root = next(iter(self._tree.nodes.values())) if self._tree else None
            if root and isinstance(graph := root.get("ir"), Subgraph):
                raw = RawGraph(root.graph.decoder, graph.at)
                positions = Positions(raw, ())
                for call, refusal in self._refused.items():
                    reference = call.get("invoke")
                    if isinstance(reference, NodeReference) and (invoke := raw.nodes.get(reference.id)):
                        self._by_callee.setdefault(positions.activation(invoke).callee, set()).add(refusal)
        return self._by_callee


def _refusal(call: RawNode, first_tier: bool) -> Refusal:
    depth = call.get("Recursion Depth")
    if first_tier:
        reason = "the first tier inlines only trivial functions"
    elif isinstance(depth, int) and depth > 0:
        reason = "the call is recursive"
    else:
        reason = _REASONS[call.get("state")]
    return Refusal(plain_name(str(call.get("directCallTarget"))), reason)
