"""Sites for the calls that were not inlined."""

import re

from msgspec.structs import replace

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.call_tree import CallTree
from irlsp.compilers.graal.chains import frames, source_position
from irlsp.compilers.graal.judged import Judged
from irlsp.formats.bgv.nodes import RawNode
from irlsp.ir.frames import GuestFrame, type_name
from irlsp.ir.sites import Cause, Kind, Site, Why

_RECEIVER = re.compile(r"(\d[.,]\d+):\w+<(\[*[^;,>]+;?)")


def call_sites(judged: Judged, tree: CallTree) -> list[Site]:
    invokes = judged.reachable(*vocabulary.INVOKES)
    sites = [_guest_call(judged, invoke, tree) for invoke in invokes if vocabulary.is_guest_call(invoke)]
    indirect = {_expression(site): at for at, site in enumerate(sites) if site.kind is Kind.INDIRECT_CALL}
    for invoke in invokes:
        method = vocabulary.callee(invoke)
        # A call target's other methods count calls and profile arguments.
        if method is None or vocabulary.is_call_target(method):
            continue
        name = method.qualified_name
        if vocabulary.is_dispatched(invoke):
            site = replace(judged.site(Kind.INDIRECT_CALL, invoke, name), receivers=_receivers(invoke))
        else:
            cause = Cause(Why.BOUNDARY) if judged.truffle else None
            site = replace(judged.site(Kind.DIRECT_CALL, invoke, name), cause=cause)
        # An indirect guest call first has to look up its target.
        sites.append(replace(site, part_of=indirect.get(_expression(site))) if _expression(site) else site)
    return sites


def _expression(site: Site) -> tuple[GuestFrame, ...]:
    """Empty where the site is not known to be in one guest expression."""
    chain = site.position.guest
    return chain if chain and chain[0].names_expression else ()


def _guest_call(judged: Judged, invoke: RawNode, tree: CallTree) -> Site:
    if _is_indirect(invoke):
        return judged.site(Kind.INDIRECT_CALL, invoke, "")
    callee, reason = tree.why_not_inlined(judged.positions.activation(invoke))
    cause = Cause(Why.INLINING_REFUSED, reason) if reason else None
    return replace(judged.site(Kind.DIRECT_CALL, invoke, callee), cause=cause)


def _is_indirect(invoke: RawNode) -> bool:
    for frame in frames(source_position(invoke)):
        if not vocabulary.is_call_target(frame.method):
            break
        if frame.method.name in ("callIndirect", "callDirect"):
            return frame.method.name == "callIndirect"
    target = invoke.one("callTarget")
    receiver = target and target.one("arguments")
    return receiver is not None and receiver.name != "ConstantNode"


def _receivers(invoke: RawNode) -> tuple[tuple[str, float], ...]:
    target = invoke.one("callTarget")
    profile = _RECEIVER.findall(str(target.get("typeProfile"))) if target else []
    return tuple((type_name(type_), float(share.replace(",", "."))) for share, type_ in profile)
