"""The work of one compilation, in the order of its inlining tree."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from irlsp.compilers.hotspot_log.activation import Activation, chosen
from irlsp.compilers.hotspot_log.allocations import (
    ALLOCATING_INTRINSICS,
    STRING,
    allocations,
    boxed_primitive,
)
from irlsp.compilers.hotspot_log.causes import infer_cause
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.doubts import doubt_about
from irlsp.compilers.hotspot_log.draft import METHOD_ENTRY, Draft
from irlsp.compilers.hotspot_log.survivors import Kept
from irlsp.compilers.hotspot_log.values import Source
from irlsp.compilers.hotspot_log.weights import Weight
from irlsp.formats import bytecode as op
from irlsp.formats.classfile import SYNCHRONIZED
from irlsp.formats.hotspot_log.task import Call, Target
from irlsp.ir.frames import HostFrame, Method, Position, return_type
from irlsp.ir.hidden_classes import host_class, is_hidden, is_lambda, lasting_name
from irlsp.ir.sites import Cause, Kind, Site, Why

_GOOD_NEWS = (Kind.INLINED_CALL, Kind.REMOVED_ALLOCATION, Kind.REMOVED_BOX, Kind.REMOVED_LOCK)
_OVERRIDDEN = "The call is made only on objects whose class overrides the method."
_OBJECTS = (Kind.ALLOCATION, Kind.REMOVED_ALLOCATION, Kind.BOX, Kind.REMOVED_BOX)


def all_work(activation: Activation, classes: Classes) -> Iterator[Draft]:
    """The nth item is node n of the inlining tree, whose root is node 0."""
    own = [*allocations(activation, classes), *_locks(activation)]
    for call in activation.scope.calls.values():
        own += _calls(activation, call)
    for work in sorted(own, key=lambda work: work.bci):
        yield work
        if work.callee:
            yield from all_work(work.callee, classes)


def sites(root: Activation, classes: Classes) -> tuple[Site, ...]:
    found: dict[int, Draft] = {}
    generated: dict[int, tuple[Activation, int]] = {}
    for node, work in enumerate(all_work(root, classes), 1):
        if not _is_worth_telling(work):
            continue
        # What the VM generates for an invokedynamic has no source: its objects go on the expression.
        origin = _dynamic_call(work.activation, work.bci)
        if origin is None:
            found[node] = work
        elif work.kind in _OBJECTS and (work.subject, work.kind) != (STRING, Kind.REMOVED_ALLOCATION):
            cause = infer_cause(*origin) if work.kind is Kind.ALLOCATION else None
            found[node] = work.moved_to(*origin, cause)
            generated[node] = origin
    strings = {
        generated[node]: index
        for index, (node, work) in enumerate(found.items())
        if node in generated and work.subject == STRING
    }
    result = []
    for node, work in found.items():
        site = _site(work, node, classes)
        if node in generated and (work.subject, work.kind) == ("byte[]", Kind.ALLOCATION):
            # Characters belong to their String, and stand for it where that alone was removed.
            owner = strings.get(generated[node])
            site = replace(site, subject=STRING if owner is None else site.subject, part_of=owner)
        result.append(site)
    return tuple(result)


def _is_worth_telling(work: Draft) -> bool:
    """Good news is told only of the program's code that runs. Cold work is kept: a sample may fall on it."""
    if work.kind not in _GOOD_NEWS:
        return True
    if work.kind is Kind.INLINED_CALL and (work.activation.in_jdk or work.subject.endswith(".<init>")):
        return False
    return not work.activation.only_jdk and work.weight.frequency > 0


def _site(work: Draft, node: int, classes: Classes) -> Site:
    frame, *callers = work.activation.frames(work.bci)
    if work.kind in _OBJECTS and is_lambda(frame.method.holder):
        callers[:0] = _method_reference(work.activation, classes)
    weight, doubt = work.weight, doubt_about(work, classes.search.release)
    return Site(
        work.kind,
        Position((frame, *callers)),
        work.subject,
        weight.frequency,
        weight.estimated,
        weight.loop_depth,
        size=work.size,
        cause=work.cause,
        nodes=(node,),
        receivers=work.receivers,
        notes=(*work.notes, doubt) if doubt else work.notes,
        doubtful=bool(doubt),
        outdated=work.activation.outdated,
        size_range=None if work.builder is None else (work.size or 0, None),
        recorded_at=() if work.builder is None else work.activation.frames(work.builder),
    )


def _method_reference(proxy: Activation, classes: Classes) -> list[HostFrame]:
    """Where the `::` is whose generated class boxes or constructs, if only one can be meant."""
    called = {call.targets[0].callee.method for call in proxy.scope.calls.values()}
    signatures = {(method.name, method.descriptor) for method in called}
    written = [
        frame
        for target, frame in classes.lambdas(host_class(proxy.method.holder))
        if Method(*target) in called or (target.name != "<init>" and target[1:] in signatures)
    ]
    callers = {frame.method for frame in proxy.callers}
    candidates = [frame for frame in written if frame.method in callers] or written
    return candidates if len(candidates) == 1 else []


def _dynamic_call(activation: Activation, bci: int) -> tuple[Activation, int] | None:
    """The invokedynamic that this place serves, if only the JDK's or generated code lies between."""
    while True:
        call = activation.scope.calls.get(bci)
        if call and call.opcode == op.INVOKEDYNAMIC:
            return activation, bci
        if activation.caller is None or not (activation.in_jdk or is_hidden(activation.method.holder)):
            return None
        activation, bci = activation.caller, activation.bci


def _calls(activation: Activation, call: Call) -> Iterator[Draft]:
    callees = {id(callee.scope): callee for callee in activation.callees.get(call.bci, ())}
    dispatched = 1.0
    is_indirect = activation.keeps(Kept.INDIRECT_CALL, call.bci) if activation.root.has_code else call.virtual
    for target, share in chosen(call):
        dispatched -= share
        method = target.callee.method
        work = Draft(Kind.INLINED_CALL, activation, call.bci, _name(method), Weight(share))
        if target.scope:
            work.callee, work.notes = callees[id(target.scope)], _inlined_because(target.reason)
            yield work
        elif call.direct and not target.accepted and not boxed_primitive(method):
            if not activation.lacks(Kept.DIRECT_CALL, call.bci):
                yield replace(work, kind=Kind.DIRECT_CALL, cause=_refused(activation, target))
        elif call.intrinsic and call.intrinsic not in ALLOCATING_INTRINSICS:
            yield replace(work, notes=("Replaced by the compiler's own code, an intrinsic.",))
    if is_indirect and call.virtual:
        yield _indirect(activation, call, Weight(max(dispatched, 0.0)))
    elif is_indirect:
        doubt = _OVERRIDDEN if call.intrinsic else ""
        yield replace(_indirect(activation, call, Weight(estimated=True)), doubt=doubt)
    elif call.virtual and not call.predicted and activation.keeps(Kept.DIRECT_CALL, call.bci):
        cause = Cause(Why.INLINING_REFUSED, "its target became known only after parsing")
        yield Draft(Kind.DIRECT_CALL, activation, call.bci, _name(call.targets[0].callee.method), cause=cause)


def _indirect(activation: Activation, call: Call, share: Weight) -> Draft:
    total = max(call.count, sum(count for _, count in call.receivers), 1)
    receivers = tuple((lasting_name(name), count / total) for name, count in call.receivers)
    notes = tuple(
        f"Calls on {lasting_name(name)} skip the dispatch, and are not counted here."
        for name in call.predicted
    )
    subject = _name(call.targets[0].callee.method)
    work = Draft(Kind.INDIRECT_CALL, activation, call.bci, subject, share, receivers=receivers, notes=notes)
    # Beside a common class, C2 tests for a second one only if it can inline that one's method.
    untested = call.targets[1 + len(call.predicted) :] if call.predicted else []
    if refused := next((each for each in untested if each.reason and not each.accepted), None):
        work.cause = _refused(activation, refused)
    return work


def _refused(activation: Activation, target: Target) -> Cause:
    return Cause(Why.INLINING_REFUSED, target.reason, refusal=activation.refusal(target))


def _locks(activation: Activation) -> Iterator[Draft]:
    if activation.scope.logged.flags & SYNCHRONIZED and (activation.caller or not activation.bci):
        yield _lock(activation, METHOD_ENTRY, activation.method.holder)
    locks = {bci for bci in activation.kept if bci != METHOD_ENTRY and activation.keeps(Kept.LOCK, bci)}
    if activation.body and activation.body.locks and activation.weights:
        locks.update(bci for bci in activation.body.locks if not activation.weights.is_dead(bci))
    for bci in sorted(locks):
        yield _lock(activation, bci, _locked_type(activation, bci))


def _lock(activation: Activation, bci: int, type_: str) -> Draft:
    work = Draft(Kind.LOCK, activation, bci, type_)
    removal = activation.removal("eliminate_lock", bci)
    if activation.lacks(Kept.LOCK, bci):
        work.kind = Kind.REMOVED_LOCK
    elif removal and removal.detail == "Coarsened" and work.weight.loop_depth:
        work.notes = ("Some neighbouring iterations of the loop share one lock.",)
    elif removal and not activation.root.has_code:
        work.kind = Kind.REMOVED_LOCK
    return work


def _locked_type(activation: Activation, bci: int) -> str:
    for value in activation.operands(bci):
        match activation.resolve(value):
            case maker, (Source.RESULT, made) if maker.body:
                member = maker.body.members.get(made)
                declared = return_type(member.descriptor) if member else ""
                return maker.body.allocations.get(made, declared)
    return ""


@lru_cache(maxsize=256)
def _inlined_because(reason: str) -> tuple[str]:
    return (f"The compiler's reason: {reason}.",)


@lru_cache(maxsize=2**14)
def _name(method: Method) -> str:
    return f"{lasting_name(method.holder)}.{method.name}"
