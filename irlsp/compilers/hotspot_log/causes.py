"""Why an object was kept, where the bytecode and the inlining show it. A log itself never says."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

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
    Why.HOLDS_ITSELF,
    Why.NOT_REPLACEABLE,
    Why.MERGED,
)
NO_ESCAPE = (Why.HOLDS_ITSELF, Why.NOT_REPLACEABLE, Why.MERGED)
_IDENTITY_HASHES = ("_hashCode", "_identityHashCode")
_MAX_VISITS = 100
_MAX_HOLDERS = 8


Place = tuple[Activation, Origin]


def infer_cause(activation: Activation, bci: int) -> Cause | None:
    """For the result of the instruction at `bci`."""
    if not activation.weight(bci).frequency:
        return None
    place = _result(activation, bci)
    causes = list(_causes(place))
    cause = strongest_cause(causes)
    if cause and cause.why is Why.HELD_BY_OBJECT and _is_held_in_a_circle(place):
        # To blame the holder, which blames this one, would lead nowhere.
        others = (each for each in causes if each.why is not Why.HELD_BY_OBJECT)
        return strongest_cause([replace(cause, why=Why.HOLDS_ITSELF), *others])
    return cause


def strongest_cause(causes: Iterable[Cause]) -> Cause | None:
    def weakness(cause: Cause) -> tuple[bool, bool, int, bool]:
        return cause.why in NO_ESCAPE, cause.in_handler, _STRONGEST_FIRST.index(cause.why), cause.is_box_cache

    return min(causes, key=weakness, default=None)


def only_in_removed_objects(activation: Activation, bci: int) -> bool:
    """Whether the result is stored in an object that was removed, and shows no other way out."""
    held = False
    for user, at, slot in _uses(_result(activation, bci), {}):
        assert user.body
        if (use := _use(user, at, slot)) and use.why is not Why.MERGED:
            return False
        opcode = user.body.instructions[at].opcode
        if (opcode, slot) == (op.PUTFIELD, 1) and any(_escapes_when_read(user.root, user.body.members[at])):
            return False
        held |= _is_store(user, at, slot)
    return held


def only_for_its_length(activation: Activation, bci: int) -> bool:
    """Whether the result's length is read, and the rest only passes it on."""
    visited: dict[Place, None] = {}
    opcodes = set()
    for user, at, slot in _uses(_result(activation, bci), visited):
        assert user.body
        if _use(user, at, slot):
            return False
        callees = user.callees.get(at)
        if not (callees and all(each.body and each.takes_operands for each in callees)):
            opcodes.add(user.body.instructions[at].opcode)
    return opcodes - {op.ARETURN, op.CHECKCAST} == {op.ARRAYLENGTH} and len(visited) <= _MAX_VISITS


def _escapes_when_read(root: Activation, field: Member) -> Iterator[Cause]:
    for each in (root, *root.inlined()):
        for bci, member in each.body.members.items() if each.body else ():
            is_read = member == field and each.body and each.body.instructions[bci].opcode == op.GETFIELD
            if is_read and each.entered.frequency:
                ways = _causes((each, (Source.RESULT, bci)))
                yield from (cause for cause in ways if cause.why is not Why.MERGED)


def _is_held_in_a_circle(start: Place) -> bool:
    """Whether it holds one of its own holders, and none of those escapes in another way."""
    holders, closed = [start], False
    for place in holders:
        for user, bci, slot in _uses(place, {}):
            use = _use(user, bci, slot)
            if use and use.why is Why.HELD_BY_OBJECT and (holder := user.resolve(user.operands(bci)[0])):
                closed |= holder == start
                holders += [holder] * (holder not in holders)
            elif use and use.why not in NO_ESCAPE and place != start:
                return False
        if len(holders) > _MAX_HOLDERS:
            return False
    return closed


def _result(activation: Activation, bci: int) -> Place:
    """A lambda's class has no bytecode to read, but returns what it is given or makes."""
    while activation.caller and is_lambda(activation.method.holder):
        activation, bci = activation.caller, activation.bci
    return activation, (Source.RESULT, bci)


def _causes(place: Place) -> Iterator[Cause]:
    def placed(cause: Cause, activation: Activation, bci: int) -> Cause:
        in_handler = not activation.weight(bci).frequency
        return replace(cause, position=Position(activation.frames(bci)), inferred=True, in_handler=in_handler)

    visited: dict[Place, None] = {}
    uses = list(_uses(place, visited))
    for activation, (source, bci) in visited:
        if source is Source.RESULT and (merge := _merge_of_results(activation, bci)):
            yield placed(merge, activation, bci)
    for activation, bci, slot in uses:
        if use := _use(activation, bci, slot):
            yield placed(use, activation, bci)


def _uses(place: Place, visited: dict[Place, None]) -> Iterator[tuple[Activation, int, int]]:
    """The instructions that take the value, and in which slot, through all that was inlined."""
    activation, origin = place
    if activation.body is None or place in visited or len(visited) > _MAX_VISITS:
        return
    visited[place] = None
    for bci, slot in activation.body.values.uses.get(origin, ()):
        if not activation.is_compiled(bci):
            continue
        if activation.body.instructions[bci].opcode == op.ARETURN and activation.caller:
            yield from _uses(_result(activation.caller, activation.bci), visited)
        for callee in activation.callees.get(bci, ()):
            if callee.takes_operands:
                yield from _uses((callee, (Source.PARAMETER, slot)), visited)
        yield activation, bci, slot


def _merge_of_results(activation: Activation, bci: int) -> Cause | None:
    """An inlined call joins the results of all its receivers' methods, and of all their `return`s."""
    assert activation.body
    call, callees = activation.scope.calls.get(bci), activation.callees.get(bci, ())
    if call and callees and len(call.predicted) + call.virtual > 1:
        return Cause(Why.MERGED, _name(activation.body.members[bci]))
    returned = {
        value
        for callee in callees
        for at in (callee.body.returns if callee.body else ())
        for value in callee.operands(at)
        if callee.weight(at).frequency
    }
    if len(returned) < 2:
        return None
    named = (Cause(Why.MERGED, each.method.qualified_name) for each in callees)
    return next((each for each in named if each.is_box_cache), Cause(Why.MERGED))


def _use(activation: Activation, bci: int, slot: int) -> Cause | None:
    assert activation.body
    opcode, operands = activation.body.instructions[bci].opcode, activation.operands(bci)
    member = activation.body.members.get(bci)
    name = _name(member) if member else ""
    call = activation.scope.calls.get(bci)
    if opcode == op.PUTSTATIC:
        return Cause(Why.STORED_IN_FIELD, name)
    if _is_store(activation, bci, slot):
        holder = activation.resolve(operands[0])
        if operands[0] == operands[slot] or (holder and holder == activation.resolve(operands[slot])):
            return Cause(Why.HOLDS_ITSELF if len(operands[0]) == 1 else Why.MERGED)
        otherwise = Cause(Why.STORED_IN_FIELD, name) if member else Cause(Why.STORED_IN_ARRAY)
        return _stored(activation, operands[0], otherwise)
    if opcode == op.ATHROW:
        return Cause(Why.THROWN)
    if opcode == op.ARETURN and activation.caller is None:
        return Cause(Why.RETURNED)
    if call and call.intrinsic in _IDENTITY_HASHES and not call.virtual:
        return Cause(Why.NOT_REPLACEABLE, "its identity hash code is taken")
    if call and opcode != op.INVOKEDYNAMIC:
        refused = [target for target, _ in chosen(call) if call.direct and not target.accepted]
        if call.virtual or refused:
            refusal = activation.refusal(refused[0]) if refused and not call.virtual else None
            return Cause(Why.PASSED_TO_CALL, name, refusal=refusal)
    indexed = slot == 0 and (opcode in op.ARRAY_LOADS or opcode in op.ARRAY_STORES)
    if indexed and activation.constant(operands[1]) is None:
        return Cause(Why.NOT_REPLACEABLE, "its index is not a constant")
    return Cause(Why.MERGED) if len(operands[slot]) > 1 else None


def _is_store(activation: Activation, bci: int, slot: int) -> bool:
    assert activation.body
    return (activation.body.instructions[bci].opcode, slot) in ((op.PUTFIELD, 1), (op.AASTORE, 2))


def _stored(activation: Activation, holder: Value, otherwise: Cause) -> Cause | None:
    """A store into an object that was itself taken apart lets nothing escape."""
    resolved = activation.resolve(holder)
    if resolved is None or resolved[1][0] is not Source.RESULT:
        return otherwise
    maker, (_, bci) = resolved
    if maker.body is None or bci not in maker.body.allocations:
        return otherwise
    return None if maker.removed_object(bci) else Cause(Why.HELD_BY_OBJECT, maker.body.allocations[bci])


def _name(member: Member) -> str:
    return f"{member.holder}.{member.name}"
