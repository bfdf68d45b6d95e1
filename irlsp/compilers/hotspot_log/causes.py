"""Why an object was kept, where the bytecode and the inlining show it. A log itself never says."""

from collections.abc import Iterable, Iterator

from irlsp.compilers.hotspot_log.activation import Activation, chosen
from irlsp.compilers.hotspot_log.values import Origin, Source, Value
from irlsp.formats import bytecode as op
from irlsp.formats.classfile import Member
from irlsp.ir.frames import Position
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Cause, Why

_STRONGEST_FIRST = (
    Why.STORED_IN_FIELD,
    Why.STORED_IN_ARRAY,
    Why.RETURNED,
    Why.THROWN,
    Why.HELD_BY_OBJECT,
    Why.PASSED_TO_CALL,
    Why.NOT_REPLACEABLE,
    Why.MERGED,
)
_MAX_VISITS = 100


Place = tuple[Activation, Origin]


def infer_cause(activation: Activation, bci: int) -> Cause | None:
    """For the result of the instruction at `bci`."""
    return strongest_cause(_causes(_result(activation, bci)))


def strongest_cause(causes: Iterable[Cause]) -> Cause | None:
    return min(causes, key=lambda cause: _STRONGEST_FIRST.index(cause.why), default=None)


def only_in_removed_objects(activation: Activation, bci: int) -> bool:
    """Whether the result is stored in an object that was removed, and shows no other way out."""
    held = False
    for user, at, slot in _uses(_result(activation, bci), set()):
        assert user.body
        if (use := _use(user, at, slot)) and use[0] is not Why.MERGED:
            return False
        opcode = user.body.instructions[at].opcode
        if (opcode, slot) == (op.PUTFIELD, 1) and any(_escapes_when_read(user.root, user.body.members[at])):
            return False
        held |= (opcode, slot) in ((op.PUTFIELD, 1), (op.AASTORE, 2))
    return held


def _escapes_when_read(root: Activation, field: Member) -> Iterator[Cause]:
    for each in (root, *root.inlined()):
        for bci, member in each.body.members.items() if each.body else ():
            if member == field and each.body and each.body.instructions[bci].opcode == op.GETFIELD:
                ways = _causes((each, (Source.RESULT, bci)))
                yield from (cause for cause in ways if cause.why is not Why.MERGED)


def _result(activation: Activation, bci: int) -> Place:
    """A lambda's class has no bytecode to read, but returns what it is given or makes."""
    while activation.caller and is_lambda(activation.method.holder):
        activation, bci = activation.caller, activation.bci
    return activation, (Source.RESULT, bci)


def _causes(place: Place) -> Iterator[Cause]:
    for activation, bci, slot in _uses(place, set()):
        if use := _use(activation, bci, slot):
            yield Cause(*use, Position(activation.frames(bci)), inferred=True)


def _uses(place: Place, seen: set[Place]) -> Iterator[tuple[Activation, int, int]]:
    """The instructions that take the value, and in which slot, through all that was inlined."""
    activation, origin = place
    if activation.body is None or place in seen or len(seen) > _MAX_VISITS:
        return
    seen.add(place)
    for bci, slot in activation.body.values.uses.get(origin, ()):
        if not activation.weight(bci).frequency:
            continue
        if activation.body.instructions[bci].opcode == op.ARETURN and activation.caller:
            yield from _uses(_result(activation.caller, activation.bci), seen)
        for callee in activation.callees.get(bci, ()):
            if callee.takes_operands:
                yield from _uses((callee, (Source.PARAMETER, slot)), seen)
        yield activation, bci, slot


def _use(activation: Activation, bci: int, slot: int) -> tuple[Why, str] | None:
    assert activation.body
    opcode, operands = activation.body.instructions[bci].opcode, activation.operands(bci)
    member = activation.body.members.get(bci)
    name = f"{member.holder}.{member.name}" if member else ""
    call = activation.scope.calls.get(bci)
    if opcode == op.PUTSTATIC:
        return Why.STORED_IN_FIELD, name
    if opcode == op.PUTFIELD and slot == 1 and operands[0] != operands[1]:
        return _stored(activation, operands[0], (Why.STORED_IN_FIELD, name))
    if opcode == op.AASTORE and slot == 2:
        return _stored(activation, operands[0], (Why.STORED_IN_ARRAY, ""))
    if opcode == op.ATHROW:
        return Why.THROWN, ""
    if opcode == op.ARETURN and activation.caller is None:
        return Why.RETURNED, ""
    if call and opcode != op.INVOKEDYNAMIC:
        refused = call.direct and any(not target.accepted for target, _ in chosen(call))
        if call.virtual or refused:
            return Why.PASSED_TO_CALL, name
    indexed = slot == 0 and (opcode in op.ARRAY_LOADS or opcode in op.ARRAY_STORES)
    if indexed and activation.constant(operands[1]) is None:
        return Why.NOT_REPLACEABLE, "its index is not a constant"
    return (Why.MERGED, "") if len(operands[slot]) > 1 else None


def _stored(activation: Activation, holder: Value, otherwise: tuple[Why, str]) -> tuple[Why, str] | None:
    """A store into an object that was itself taken apart lets nothing escape."""
    resolved = activation.resolve(holder)
    if resolved is None or resolved[1][0] is not Source.RESULT:
        return otherwise
    maker, (_, bci) = resolved
    if maker.body is None or bci not in maker.body.allocations:
        return otherwise
    return None if maker.removed_object(bci) else (Why.HELD_BY_OBJECT, maker.body.allocations[bci])
