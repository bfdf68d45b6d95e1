"""Sites for the work that the compiler removed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf

from msgspec.structs import replace

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.chains import Activation, frames, source_position
from irlsp.compilers.graal.judged import Judged
from irlsp.formats.bgv.decoder import SourcePosition
from irlsp.formats.bgv.nodes import RawNode
from irlsp.ir.frames import NOWHERE, Frame, HostFrame, Method, Position, in_jdk
from irlsp.ir.sites import CALL_KINDS, Kind, Site

_SURVIVING = {
    Kind.REMOVED_ALLOCATION: (Kind.ALLOCATION, Kind.FRAME),
    Kind.REMOVED_BOX: (Kind.BOX,),
    Kind.REMOVED_LOCK: (Kind.LOCK,),
    Kind.INLINED_CALL: CALL_KINDS,
    Kind.FOLDED: CALL_KINDS,
}


def java_wins(
    judged: Judged, parsed: Judged | None, surviving: Sequence[Site]
) -> tuple[list[Site], list[Frame]]:
    """What is gone of the graph as it was parsed, and the methods that were inlined."""
    candidates = list(_parsed_work(parsed, judged)) if parsed else []
    candidates += [
        Site(Kind.REMOVED_ALLOCATION, judged.positions.of(virtual), vocabulary.stamp_type(virtual))
        for virtual in judged.graph.of_class("VirtualInstanceNode", "VirtualArrayNode")
    ]
    inlined: dict[Method, None] = {}
    seen: set[SourcePosition] = set()
    for node in judged.graph.nodes.values():
        chain = frames(source_position(node))
        for depth, frame in enumerate(chain[:-1]):
            if frame in seen:
                break
            seen.add(frame)
            if frame.bci >= 0:  # not an intrinsic's stand-in
                inlined[frame.method] = None
                if not in_jdk(chain[depth + 1].method.holder):
                    callers = Position(tuple(caller.host() for caller in chain[depth + 1 :]))
                    candidates.append(Site(Kind.INLINED_CALL, callers, frame.method.qualified_name))
    wins = _gone(candidates, surviving, judged)
    called = {site.subject for site in wins if site.kind is Kind.INLINED_CALL}
    invoked = map(vocabulary.callee, parsed.graph.of_class(*vocabulary.INVOKES)) if parsed else ()
    inlined |= {method: None for method in invoked if method and method.qualified_name in called}
    return [site for site in wins if not site.subject.endswith(".<init>")], [
        HostFrame(each) for each in inlined
    ]


def with_moves(surviving: Sequence[Site], parsed: Judged | None) -> list[Site]:
    """Marks each object that is made much more seldom than the method's own instruction for it runs."""
    written: dict[int, float] = defaultdict(float)
    classes = (*vocabulary.NEW_OBJECTS, *vocabulary.NEW_ARRAYS, *vocabulary.BOXES, *vocabulary.INVOKES)
    if parsed:
        for node in parsed.reachable(*classes):
            if chain := parsed.position(node).host:
                frequency = parsed.control.block_of[node.id].frequency
                written[chain[-1].bci] = max(written[chain[-1].bci], frequency)

    def is_moved(site: Site) -> bool:
        chain = site.position.host
        return not chain or 2 * (site.frequency or 0) < written.get(chain[-1].bci, inf)

    return [
        replace(site, moved=True) if site.kind in (Kind.ALLOCATION, Kind.BOX) and is_moved(site) else site
        for site in surviving
    ]


def guest_wins(
    judged: Judged, surviving: Sequence[Site], names: Mapping[tuple[int, int], str], has_inlined: bool
) -> tuple[list[Site], list[Frame]]:
    """The guest objects that stayed virtual, and the guest functions that were inlined."""
    virtuals = judged.graph.of_class("VirtualInstanceNode")
    candidates = [
        Site(Kind.REMOVED_ALLOCATION, judged.positions.of(virtual), vocabulary.stamp_type(virtual))
        for virtual in _guest_objects(virtuals)
    ]
    inlined: dict[Frame, None] = {}
    seen: set[Activation] = set()
    for node in [*virtuals, *judged.fixed_nodes()] if has_inlined else ():
        for activation in judged.positions.activation(node).outward():
            function, caller = activation.function, activation.caller
            if function and caller and caller not in seen:
                seen.add(caller)
                inlined[function] = None
                position = Position(guest=judged.positions.guest(caller, node))
                candidates.append(
                    Site(Kind.INLINED_CALL, position, names.get((function.start, function.end), ""))
                )
    placed = [site for site in candidates if site.position.guest and site.position.guest[0].names_expression]
    return _gone(placed, surviving, judged), list(inlined)


def _guest_objects(virtuals: list[RawNode]) -> list[RawNode]:
    """Frames and the exceptions that interpreters use for control flow are never meant to be allocated."""
    plumbing = (".Throwable", ".FrameWithoutBoxing")
    return [each for each in virtuals if vocabulary.has_shape(each)] or [
        each
        for each in virtuals
        if not any(field.holder.endswith(plumbing) for field in vocabulary.fields(each))
    ]


def _gone(candidates: Sequence[Site], surviving: Sequence[Site], judged: Judged) -> list[Site]:
    def place(site: Site) -> tuple[Frame, ...]:
        if judged.truffle:
            return site.position.guest
        return tuple(frame for frame in site.position.host if frame.bci >= 0)

    left = {(site.kind, place(site)) for site in surviving}
    if judged.truffle:  # an object's storage can survive it, inside its constructor
        left |= {(kind, chain[1:]) for kind, chain in left if kind is Kind.ALLOCATION and chain[1:]}
    wins: dict[object, Site] = {}
    for site in candidates:
        # Work that survives with no position could be any of them.
        if place(site) and not any(
            (kind, at) in left for kind in _SURVIVING[site.kind] for at in (place(site), ())
        ):
            wins.setdefault((site.kind, place(site)), site)
    return list(wins.values())


def _parsed_work(parsed: Judged, judged: Judged) -> Iterator[Site]:
    for node in parsed.reachable(*vocabulary.NEW_OBJECTS, *vocabulary.NEW_ARRAYS):
        yield _unnumbered(parsed.site(Kind.REMOVED_ALLOCATION, node, vocabulary.stamp_type(node)))
    cached = {judged.positions.of(box) for box in judged.graph.of_class(*vocabulary.BOXES)}
    for node in parsed.reachable(*vocabulary.BOXES):
        if parsed.position(node) not in cached:
            yield _unnumbered(parsed.site(Kind.REMOVED_BOX, node, vocabulary.primitive(node)))
    for node in parsed.reachable(*vocabulary.LOCKS):
        yield _unnumbered(parsed.site(Kind.REMOVED_LOCK, node, vocabulary.stamp_type(node.one("object"))))
    for node in parsed.reachable(*vocabulary.INVOKES):
        method, position = vocabulary.callee(node), parsed.positions.of(node)
        if method and position is not NOWHERE:
            yield _unnumbered(parsed.site(Kind.INLINED_CALL, node, method.qualified_name))
            if constant := _folded(node, parsed, judged):
                yield Site(Kind.FOLDED, Position((HostFrame(method), *position.host)), constant)


def _folded(invoke: RawNode, parsed: Judged, judged: Judged) -> str | None:
    """The number that now stands where the call's result was used."""
    for user in parsed.users(invoke):
        later = judged.graph.nodes.get(user.id)
        if later is None or later.node_class.name != user.name or user.name == "ValuePhiNode":
            continue
        # The operands of arithmetic get swapped and regrouped, so only a sole input is proof.
        for port in ("result", "value"):
            constant = later.one(port) if user.one(port) is invoke else None
            is_number = constant and constant.name == "ConstantNode" and not vocabulary.stamp_type(constant)
            if constant and is_number and parsed.positions.of(user) == judged.positions.of(later):
                return str(constant.get("rawvalue"))
    return None


def _unnumbered(site: Site) -> Site:
    return replace(site, nodes=())  # they are not in the judged graph
