"""Allocations: those of every parsed method, as the machine code keeps them, or else the log suggests."""

from collections.abc import Iterator

from msgspec.structs import replace

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.body import java_type
from irlsp.compilers.hotspot_log.causes import NO_ESCAPE, infer_cause, only_in_removed_objects
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.doubts import NESTED_ESCAPE_ANALYSIS
from irlsp.compilers.hotspot_log.draft import Draft
from irlsp.compilers.hotspot_log.ranges import cache_misses, exact
from irlsp.compilers.hotspot_log.survivors import Kept
from irlsp.compilers.hotspot_log.vectors import boxed_vector, is_vector_operation
from irlsp.compilers.hotspot_log.weights import Weight
from irlsp.formats import bytecode as op
from irlsp.formats.hotspot_log.task import Call
from irlsp.ir.frames import Method, parameter_types, return_type
from irlsp.ir.hidden_classes import is_lambda, lasting_name
from irlsp.ir.layout import BOXED
from irlsp.ir.sites import Cause, Kind, Why

_ELIMINATED = "eliminate_allocation"
STRING = "java.lang.String"
ALLOCATING_INTRINSICS = {
    "_allocateInstance": "java.lang.Object",
    "_allocateUninitializedArray": "byte[]",
    "_clone": "java.lang.Object",
    "_copyOf": "java.lang.Object[]",
    "_copyOfRange": "java.lang.Object[]",
    "_newArray": "java.lang.Object[]",
    "_toBytesStringU": "byte[]",
}
_BUILDERS = ("java.lang.StringBuilder", "java.lang.StringBuffer")
_ALWAYS_CACHED = ("boolean", "byte")
_NEVER_CACHED = ("float", "double")
_CACHED = "Values from -128 to 127 come from a cache."
_NESTED = "it is stored in an object, and this JDK does not take such nested objects apart"
_OFTEN_CACHED = 1 / 3
_LONGEST_REPLACEABLE = 64
"""The default of -XX:EliminateAllocationArraySizeLimit."""


def boxed_primitive(method: Method) -> str | None:
    primitive = BOXED.get(method.holder) if method.name == "valueOf" else None
    return primitive if primitive and parameter_types(method.descriptor) == [primitive] else None


def allocations(activation: Activation, classes: Classes) -> Iterator[Draft]:
    unexplained = {bci for bci in activation.kept if activation.keeps(Kept.OBJECT, bci)}
    made = (_instructions if activation.body else _constructed)(activation, classes, unexplained)
    primitive = boxed_primitive(activation.method)
    for work in made:
        if primitive is None:
            yield _named_box(work, BOXED[work.subject]) if work.subject in BOXED else work
        elif not (activation.caller and _never_allocates(primitive, activation.caller, activation.bci)):
            yield _as_box(work, primitive)
    for call in activation.scope.calls.values():
        if call.intrinsic in ALLOCATING_INTRINSICS:
            unexplained.discard(call.bci)
            yield _judged(_intrinsic(activation, call, classes))
        elif not call.targets[-1].scope and (primitive := boxed_primitive(call.targets[-1].callee.method)):
            unexplained.discard(call.bci)
            yield from _box_call(activation, call, primitive)
    yield from (_only_in_code(activation, bci, classes) for bci in sorted(unexplained))


def _only_in_code(activation: Activation, bci: int, classes: Classes) -> Draft:
    call = activation.scope.calls.get(bci)
    if call and is_vector_operation(call):
        return boxed_vector(activation, bci)
    is_array = not activation.keeps(Kept.INSTANCE, bci)
    type_ = activation.body.allocations.get(bci, "") if activation.body else ""
    size = classes.size(type_) if type_ and not is_array else None
    if call:
        result = return_type(call.targets[-1].callee.method.descriptor)
        type_ = result if (result.endswith("[]") if is_array else "." in result) else ""
    return _judged(Draft(Kind.ALLOCATION, activation, bci, type_, size=size))


def _instructions(activation: Activation, classes: Classes, unexplained: set[int]) -> Iterator[Draft]:
    assert activation.body
    for bci, type_ in activation.body.allocations.items():
        assert activation.weights
        work = Draft(Kind.ALLOCATION, activation, bci, type_)
        if activation.body.instructions[bci].opcode != op.NEW:
            if bci in unexplained or not activation.weights.is_dead(bci):
                unexplained.discard(bci)
                yield _array(work)
        elif constructor := activation.scope.calls.get(activation.body.constructors.get(bci, -1)):
            unexplained.discard(bci)
            work.size = classes.size(type_)
            fused = _is_gone(constructor) or activation.removal("replace_string_concat", bci)
            yield from _fused(work, classes, unexplained) if fused and type_ in _BUILDERS else [_judged(work)]


def _judged(work: Draft) -> Draft:
    if work.activation.removed_object(work.bci):
        return replace(work, kind=Kind.REMOVED_ALLOCATION, cause=None)
    return _explained(work)


def _explained(work: Draft) -> Draft:
    if work.weight.frequency:
        cause = infer_cause(work.activation, work.bci)
        if work.cause is None or (cause and cause.why not in NO_ESCAPE):
            work.cause = cause
        may_be_nested = work.activation.kept and work.activation.release < NESTED_ESCAPE_ANALYSIS
        if not work.cause and may_be_nested and only_in_removed_objects(work.activation, work.bci):
            work.cause = Cause(Why.NOT_REPLACEABLE, _NESTED, inferred=True)
    return work


def _array(work: Draft) -> Draft:
    activation = work.activation
    lengths = [exact(activation, value) for value in activation.operands(work.bci)]
    known = [length for length in lengths if length is not None and length >= 0]
    if len(known) < len(lengths):
        work.cause = Cause(Why.NOT_REPLACEABLE, "its length is not a constant", inferred=True)
    elif known:
        work.size = activation.layout.nested_array_size(work.subject, known)
        if known[0] > _LONGEST_REPLACEABLE:
            work.cause = Cause(
                Why.NOT_REPLACEABLE, f"it has over {_LONGEST_REPLACEABLE} elements", inferred=True
            )
    return _judged(work)


def _fused(builder: Draft, classes: Classes, unexplained: set[int]) -> Iterator[Draft]:
    """C2 turns a chain of appends into one String, made where the builder was."""
    yield replace(builder, kind=Kind.REMOVED_ALLOCATION)
    activation = builder.activation
    ends = (
        call.bci
        for call in activation.scope.calls.values()
        if call.bci > builder.bci and call.targets[0].callee.method.name == "toString" and _is_gone(call)
    )
    bci = min(ends, default=builder.bci)
    unexplained.discard(bci)
    if activation.root.has_code:
        if not any(activation.keeps(Kept.OBJECT, at) for at in (builder.bci, bci)):
            return
    elif not activation.removal("replace_string_concat", builder.bci) or activation.removed_object(
        builder.bci
    ):
        return
    notes = ("The size leaves out the characters, whose number the log doesn't give.",)
    string = replace(builder, bci=bci, subject=STRING, size=classes.size(STRING), notes=notes)
    yield _explained(replace(string, builder=builder.bci))


def _constructed(activation: Activation, classes: Classes, unexplained: set[int]) -> Iterator[Draft]:
    """Without bytecode, a constructor call still shows that an object was made."""
    calls = [
        call for call in activation.scope.calls.values() if call.targets[0].callee.method.name == "<init>"
    ]
    if activation.method.name == "<init>":
        # One of them is `super(...)`, which is sure to be the first only where it has no arguments.
        calls = calls[1:] if calls and calls[0].bci == 1 else []
    removals = activation.scope.removals
    fused = any(removal.element == "replace_string_concat" for removal in removals)
    for call in calls:
        constructor = call.targets[0].callee.method
        type_ = constructor.holder
        if _is_gone(call) or (fused and type_ in _BUILDERS):
            continue
        removed = any(each.element == _ELIMINATED and each.detail == type_ for each in removals)
        if activation.root.has_code and not removed:
            new = [bci for bci in unexplained if bci < call.bci and activation.keeps(Kept.INSTANCE, bci)]
            unexplained.discard(max(new, default=-1))
            removed = not new
        kind = Kind.REMOVED_ALLOCATION if removed else Kind.ALLOCATION
        yield Draft(kind, activation, call.bci, lasting_name(type_), size=_size(constructor, classes))


def _intrinsic(activation: Activation, call: Call, classes: Classes) -> Draft:
    type_ = ALLOCATING_INTRINSICS[call.intrinsic]
    work = Draft(Kind.ALLOCATION, activation, call.bci, type_)
    if call.intrinsic == "_clone" and activation.body:
        holder = activation.body.members[call.bci].holder
        own = activation.method.holder if call.opcode == op.INVOKESPECIAL else holder
        work.subject = java_type(own)
        work.size = None if own.startswith("[") else classes.size(own)
    elif call.intrinsic == "_copyOf" and (operands := activation.operands(call.bci))[1:]:
        length = exact(activation, operands[1])
        work.size = None if length is None else activation.layout.nested_array_size(type_, [length])
    elif call.intrinsic == "_allocateInstance" and activation.caller:
        # A method handle's constructor call follows in the caller.
        for later in activation.caller.scope.calls.values():
            constructor = later.targets[-1].callee.method
            if later.bci > activation.bci and constructor.name == "<init>":
                work.subject = lasting_name(constructor.holder)
                work.size = _size(constructor, classes)
    return work


def _size(constructor: Method, classes: Classes) -> int | None:
    """A lambda's class has no file, but its fields are its constructor's parameters."""
    if is_lambda(constructor.holder):
        return classes.layout.object_size(parameter_types(constructor.descriptor))
    return classes.size(constructor.holder)


def _named_box(work: Draft, primitive: str) -> Draft:
    kind = Kind.BOX if work.kind is Kind.ALLOCATION else Kind.REMOVED_BOX
    return replace(work, kind=kind, subject=primitive, size=work.activation.layout.object_size([primitive]))


def _as_box(work: Draft, primitive: str) -> Draft:
    """The allocation inside `valueOf`, whose branch counts say how often it misses its cache."""
    inside = work.activation
    box = _named_box(work, primitive)
    if inside.caller is None:
        return box
    box = box.moved_to(
        inside.caller, inside.bci, infer_cause(inside.caller, inside.bci) if box.kind is Kind.BOX else None
    )
    is_mixed = any(taken and not_taken for _, taken, not_taken in inside.scope.branches.values())
    return _with_own_misses(box, inside.scope.logged.invocations) if is_mixed else box


def _with_own_misses(box: Draft, all_boxes: int) -> Draft:
    """`valueOf` has one profile for the whole program. The boxed expression may say more."""
    share = replace(box.share, estimated=True)
    misses = cache_misses(box.activation, box.bci)
    if misses is not None:
        return replace(box, share=replace(share, frequency=misses), notes=(_CACHED,))
    hits = 1 - share.frequency
    own_boxes = box.activation.scope.calls[box.bci].count
    if hits > _OFTEN_CACHED and own_boxes <= hits * all_boxes:
        return replace(box, share=share, doubt=f"{_CACHED} Many of this program's do, and these all may.")
    return replace(box, share=share, notes=(f"{_CACHED} The share that miss it is the whole program's.",))


def _box_call(activation: Activation, call: Call, primitive: str) -> Iterator[Draft]:
    """A `valueOf` that was not inlined: either it was removed first, or it stayed a call."""
    if _never_allocates(primitive, activation, call.bci):
        return
    work = Draft(Kind.BOX, activation, call.bci, primitive, size=activation.layout.object_size([primitive]))
    is_gone = _is_gone(call) or activation.removal("eliminate_boxing", call.bci)
    if call.bci not in activation.kept and (is_gone or activation.root.has_code):
        yield replace(work, kind=Kind.REMOVED_BOX)
    else:
        cached = primitive not in _NEVER_CACHED
        notes = ("Small values come from a cache, and the log doesn't say how many these are.",) * cached
        yield replace(
            work, share=Weight(estimated=cached), cause=infer_cause(activation, call.bci), notes=notes
        )


def _never_allocates(primitive: str, caller: Activation, bci: int) -> bool:
    return primitive in _ALWAYS_CACHED or (primitive not in _NEVER_CACHED and cache_misses(caller, bci) == 0)


def _is_gone(call: Call) -> bool:
    return call.deferred and call.targets[-1].accepted and call.targets[-1].scope is None
