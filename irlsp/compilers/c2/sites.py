"""The work that survived in the judged graph, and what had gone since parsing."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from irlsp.compilers.c2.escape import cause_of, result_of
from irlsp.compilers.c2.ideal import Ideal
from irlsp.compilers.c2.nodes import ALLOCATES, Effect, work_of
from irlsp.ir.frames import HostFrame, Position, in_jdk
from irlsp.ir.graph import Block
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.layout import BOXED
from irlsp.ir.sites import Kind, Site

EscapeNote = Callable[[int], str]

_REMOVED = {
    Kind.ALLOCATION: Kind.REMOVED_ALLOCATION,
    Kind.BOX: Kind.REMOVED_BOX,
    Kind.LOCK: Kind.REMOVED_LOCK,
}
_OBJECTS = (Kind.ALLOCATION, Kind.BOX)
_UNCONDITIONAL_TRAPS = ("unloaded", "uninitialized", "unhandled")
_SHARED_BRANCH = "It is on a branch in the JDK, whose counts are shared by all callers."
_LINKERS = ("linkToTargetMethod", "linkToCallSite")


def surviving(graph: Ideal, note: EscapeNote) -> list[Site]:
    found = list(_sites(graph))
    # An unrolled loop keeps its odds, so its copies of a site share the trips between them.
    copies = Counter(_copy(graph, site) for site in found)
    sites = []
    for site in found:
        (node,) = site.nodes
        loop = graph.block_of[node].loop
        if loop is not None and " main of " in f" {graph.spec(graph.blocks[loop].nodes[0])}":
            site = replace(site, frequency=(site.frequency or 0) / copies[_copy(graph, site)])
        if site.kind in _OBJECTS:
            site = replace(site, cause=cause_of(graph, node), notes=tuple(filter(None, [note(node)])))
        if site.kind is Kind.ALLOCATION and _is_on_a_shared_branch(graph, site):
            site = replace(site, doubtful=True, notes=(*site.notes, _SHARED_BRANCH))
        sites.append(site)
    return sites


def removed(parsed: Ideal, judged: Ideal, survivors: list[Site], note: EscapeNote) -> Iterator[Site]:
    # Whatever a call became when it was inlined late is at that call's position, or inside it.
    taken = {
        site.position.host[depth:]
        for site in survivors
        if site.kind in (*_REMOVED, Kind.REMOVED_LOCK)
        for depth in range(len(site.position.host))
    }
    # A box that only ever comes from its cache allocates nothing, but is still there.
    chains = (judged.positions.of(judged.nodes[node]).host for node in judged.block_of)
    taken.update(chain[1:] for chain in chains if chain and chain[0].method.name == "valueOf")
    for site in _sites(parsed):
        if site.kind in _REMOVED and site.frequency and site.position.host not in taken:
            notes = filter(None, [note(site.nodes[0])] * (site.kind is Kind.ALLOCATION))
            yield replace(site, kind=_REMOVED[site.kind], nodes=(), notes=tuple(notes))


def inlined_calls(parsed: Ideal) -> Iterator[Site]:
    """Each takes the frequency of the first control node inside it, if it has one."""
    seen: set[tuple[HostFrame, ...]] = set()
    positions: dict[Position, Block | None] = {}
    for node in (*parsed.block_of, *parsed.nodes):
        positions.setdefault(parsed.positions.of(parsed.nodes[node]), parsed.block_of.get(node))
    for position, block in positions.items():
        for depth, callee in enumerate(position.host[:-1], 1):
            callers = position.host[depth:]
            call = (replace(callee, bci=0, line=None), *callers)
            if (
                call in seen
                or in_jdk(callers[0].method.holder)
                or callee.method.name in (*_LINKERS, "<init>")
            ):
                continue
            seen.add(call)
            site = Site(Kind.INLINED_CALL, Position(callers), callee.method.qualified_name)
            yield replace(site, frequency=block.frequency, loop_depth=block.loop_depth) if block else site


def _sites(graph: Ideal) -> Iterator[Site]:
    for node, block in graph.block_of.items():
        work = work_of(graph, node)
        if work is None or (work.kind is Kind.DEOPT and work.subject not in _UNCONDITIONAL_TRAPS):
            continue
        if graph.name(node) in ALLOCATES and not result_of(graph, node):
            continue  # macro expansion drops an allocation that nothing uses
        position = _position(graph, node, work)
        if position is not None:
            yield Site(
                work.kind,
                position,
                work.subject,
                block.frequency,
                block.estimated,
                block.loop_depth,
                work.size,
                nodes=(node,),
                receivers=_receivers(graph, node) if work.kind is Kind.INDIRECT_CALL else (),
            )


def _position(graph: Ideal, node: int, work: Effect) -> Position | None:
    """What the VM generates for an invokedynamic has no source: only its objects count, on the expression."""
    frames = graph.positions.of(graph.nodes[node]).host
    for depth, frame in enumerate(frames):
        if frame.method.name in _LINKERS and in_jdk(frame.method.holder):
            return Position(frames[depth + 1 :]) if work.kind in _OBJECTS else None
        if not in_jdk(frame.method.holder) and "$$" not in frame.method.holder:
            break
    in_value_of = len(frames) > 1 and frames[0].method.holder in BOXED and frames[0].method.name == "valueOf"
    return Position(frames[work.kind is Kind.BOX and in_value_of :])


def _receivers(graph: Ideal, node: int) -> tuple[tuple[str, float], ...]:
    position, method = graph.positions.locate(graph.nodes[node])
    others, types = method.listed.receivers(position.host[0].bci) if method else (0, [])
    total = max(others + sum(count for _, count in types), 1)
    return tuple((lasting_name(name), count / total) for name, count in types)


def _is_on_a_shared_branch(graph: Ideal, site: Site) -> bool:
    """`ArrayList.add` has one profile for all lists, those that grow and those that never do."""
    frames = site.position.host
    depth = next((depth for depth, frame in enumerate(frames) if not in_jdk(frame.method.holder)), 0)
    if not depth:
        return False
    inside = (
        block.frequency
        for node, block in graph.block_of.items()
        if graph.positions.of(graph.nodes[node]).host[depth - len(frames) :] == frames[depth:]
    )
    return (site.frequency or 0) < next(inside, 0) / 2


def _copy(graph: Ideal, site: Site) -> tuple[Kind, Position, int | None]:
    return site.kind, site.position, graph.block_of[site.nodes[0]].loop
