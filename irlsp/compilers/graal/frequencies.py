"""Corrects a guest function's frequencies where its branches have no profile."""

from msgspec.structs import replace

from irlsp.compilers.graal.call_tree import CallTree
from irlsp.compilers.graal.chains import source_position
from irlsp.compilers.graal.judged import Judged
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Site


def corrected(judged: Judged, sites: list[Site], tree: CallTree) -> list[Site]:
    for callee, calls in tree.rare_callees().items():
        sites = _as_counted(judged, sites, callee, calls)
    return _at_least_one_turn(judged, sites)


def _as_counted(judged: Judged, sites: list[Site], callee: GuestFrame, calls: float) -> list[Site]:
    """In an inline cache, a callee that ran only at start-up seems as likely as any other."""

    def is_inside(node: int) -> bool:
        activations = judged.positions.activation(judged.graph.nodes[node]).outward()
        return len(activations) > 1 and activations[-2].function == callee

    control = judged.control
    first = min(filter(is_inside, control.order), key=control.order.__getitem__, default=None)
    entry = None if first is None else control.block_of[first]
    if entry is None or not entry.estimated or entry.frequency <= calls:
        return sites
    return [
        replace(site, frequency=site.frequency * calls / entry.frequency)
        if site.frequency and any(map(is_inside, site.nodes))
        else site
        for site in sites
    ]


def _at_least_one_turn(judged: Judged, sites: list[Site]) -> list[Site]:
    """A loop that is compiled during its first run has no profile yet, and seems to be left at once."""
    for begin in judged.reachable("LoopBeginNode"):
        position, turns = source_position(begin), judged.control.block_of[begin.id].frequency
        if position and position.method.holder.endswith("OSRRootNode") and 0 < turns < 1:
            return [replace(site, frequency=(site.frequency or 0) / turns, estimated=True) for site in sites]
    return sites
