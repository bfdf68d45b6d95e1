"""Sites for surviving objects, boxes and frames."""

from msgspec.structs import replace

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.activations import have_one_origin
from irlsp.compilers.graal.bytecode import Related
from irlsp.compilers.graal.doubts import doubt
from irlsp.compilers.graal.exceptions import traces
from irlsp.compilers.graal.integers import growth
from irlsp.compilers.graal.judged import Judged
from irlsp.compilers.graal.objects import HeapObject, find_objects
from irlsp.compilers.graal.positions import state_frames
from irlsp.formats.bgv.nodes import RawNode
from irlsp.ir.exceptions import Trace, with_trace
from irlsp.ir.frames import NOWHERE, Position
from irlsp.ir.sites import Cause, Kind, Site, Why

_FRAME = ".FrameWithoutBoxing"
_OBJECT_MODEL = ("com.oracle.truffle.object.", "com.oracle.truffle.api.object.")


def allocation_sites(judged: Judged, calls: list[Site]) -> list[Site]:
    """These follow `calls` in the compilation's sites, and may be parts of them."""
    objects = find_objects(judged)
    if judged.truffle:
        _join_copies(judged, objects)
    call_at = {site.nodes[0]: index for index, site in enumerate(calls)}
    index_of = {each: len(calls) + index for index, each in enumerate(objects)}
    has_trace = traces(judged, objects)
    parts: dict[HeapObject | None, list[RawNode]] = {}
    for each in objects:
        parts.setdefault(each.holder, []).append(each.origin)
    sites = []
    for each in objects:
        site = with_trace(
            _site(judged, each, parts.get(each, [])), has_trace.get(each, Trace.NONE), judged.layout
        )
        if judged.truffle:
            whole = _whole(judged, each)
            if whole.is_array and whole.escape and whole.escape.why is Why.GUEST_ARGUMENT:
                site = replace(site, part_of=call_at.get(whole.escape.node.id))
            elif whole is not each:
                site = replace(site, part_of=index_of[whole])
        elif site.frequency and (holder := judged.control.state_holder(each.made_by)):
            # An allocation has no state of its own, so the VM takes it to be where the last one was.
            site = replace(site, recorded_at=tuple(state_frames(holder.one("stateAfter"))))
        if site.part_of is not None:  # it only adds its bytes, and chains are most of a summary's size
            site = replace(site, position=Position(site.position.host[:1], site.position.guest), cause=None)
        elif site.cause and site.cause.why is Why.GUEST_ARGUMENT and (call := _consumer(each)):
            site = replace(site, cause=replace(site.cause, detail=calls[call_at[call.id]].subject))
        sites.append(site)
    return sites


def unbox_site(judged: Judged, unbox: RawNode) -> Site:
    site = judged.site(Kind.UNBOX, unbox, vocabulary.primitive(unbox))
    source = vocabulary.unaliased(unbox.one("value")) if judged.truffle else None
    if source and source.name in vocabulary.INVOKES and vocabulary.is_guest_call(source):
        return replace(site, cause=Cause(Why.GUEST_RESULT))
    array = vocabulary.unaliased(source.one("array")) if source else None
    return replace(site, cause=Cause(Why.GUEST_ARGUMENT)) if array and array.name == "ParameterNode" else site


def _join_copies(judged: Judged, objects: list[HeapObject]) -> None:
    """An object that escapes on one path is also made on those that merge with it, for the same cause."""

    def frequency(each: HeapObject) -> float:
        return judged.control.block_of[each.made_by.id].frequency

    held = {each.origin: each for each in sorted(objects, key=frequency) if each.holder}
    for each in objects:
        merged = each.holder is None and (each.escape is None or each.escape.why is Why.MERGED)
        # As a part of a far rarer object it would go unreported.
        if merged and (copy := held.get(each.origin)) and 2 * frequency(copy) >= frequency(each):
            each.holder = copy.holder


def _site(judged: Judged, each: HeapObject, parts: list[RawNode]) -> Site:
    kind, subject, notes = Kind.ALLOCATION, each.type, [each.note] if each.note else []
    position = judged.positions.of(each.origin, Related(parts, _users(each)))
    cause = _cause(judged, each)
    if each.is_box:
        kind, subject = Kind.BOX, vocabulary.primitive(each.origin)
        if each.may_be_cached and subject in vocabulary.CACHED_BOXES:
            notes.append("Values from -128 to 127 come from a cache, and allocate nothing.")
            position = _where_it_grows(judged, each) or position
    elif judged.truffle and each.type.endswith(_FRAME):
        kind = Kind.FRAME
        if _is_own_frame(judged, each):
            position = _frame_position(judged, each)
    elif _is_storage_in_callee(position):
        position = replace(position, guest=position.guest[1:])
    site = judged.site(kind, each.made_by, subject, position)
    if note := doubt(judged, each, cause):
        notes.append(note)
        site = replace(site, doubtful=True)
    nodes = tuple(dict.fromkeys((each.made_by.id, each.origin.id)))
    return replace(
        site, size=each.size, size_range=each.size_range, cause=cause, nodes=nodes, notes=tuple(notes)
    )


def _where_it_grows(judged: Judged, box: HeapObject) -> Position | None:
    """Of the branches that give a guest's box its value, the one that makes it allocate."""
    is_merged = judged.truffle and box.boxed is not None and box.boxed.name == "ValuePhiNode"
    node = growth(judged, box.boxed) if is_merged else None
    position = judged.positions.of(node) if node else NOWHERE
    return position if position.guest and position.guest[0].names_expression else None


def _is_storage_in_callee(position: Position) -> bool:
    """Room for a guest object's fields, at no known expression: the constructor's call says more."""
    if len(position.guest) < 2 or position.guest[0].names_expression:
        return False
    return position.host[0].method.holder.startswith(_OBJECT_MODEL)


def _escaping(each: HeapObject) -> HeapObject:
    return (each.holders() or [each])[-1]


def _consumer(each: HeapObject) -> RawNode | None:
    escape = _escaping(each).escape
    return escape.node if escape else None


def _users(each: HeapObject) -> list[RawNode]:
    return [*(holder.origin for holder in each.holders()), *filter(None, [_consumer(each)])]


def _cause(judged: Judged, each: HeapObject) -> Cause | None:
    if each.is_stack_trace:
        return Cause(Why.THROWN)
    escape = _escaping(each).escape
    position = judged.position(escape.node) if escape and escape.node is not each.made_by else NOWHERE
    holder = next((holder for holder in each.holders() if not holder.is_array), each.holder)
    is_argument = escape and escape.why is Why.GUEST_ARGUMENT and (not holder or holder.is_array)
    if holder and not is_argument:
        return Cause(Why.HELD_BY_OBJECT, holder.type, position)
    if escape is None:
        return None
    if judged.truffle and escape.why is Why.RETURNED:  # the return itself is Truffle's, and has no section
        return Cause(Why.GUEST_RESULT if each.is_box else Why.RETURNED)
    return Cause(escape.why, escape.detail, position)


def _whole(judged: Judged, each: HeapObject) -> HeapObject:
    """What a guest program would call the object: its storage and helpers are no objects of their own."""
    chain = [each, *each.holders()]
    for depth, link in enumerate(chain):
        if not any(_serves(judged, link, holder) for holder in chain[depth + 1 :]):
            return link
    return each


def _serves(judged: Judged, each: HeapObject, holder: HeapObject) -> bool:
    if holder.is_stack_trace and each.type.endswith(_FRAME):
        return True
    if each.is_box or _is_own_frame(judged, each):
        return False
    if each.is_array or each.type.endswith(_FRAME):
        return True
    own, other = judged.positions.activation(each.origin), judged.positions.activation(holder.origin)
    entering = judged.positions.is_entering(each.origin)
    if entering and each.holder and each.holder.type == f"{each.type}[]":
        return True  # a closure's cell: a guest's own collections have no such array
    if each.has_shape:  # a guest object, unless it stands for the frame, as GraalPy's `PFrame` does
        is_plain = holder is each.holder and not holder.has_shape and not holder.is_array
        return is_plain and judged.positions.is_entering(holder.origin)
    return entering or (own.expression is not None and have_one_origin(own, other))


def _is_own_frame(judged: Judged, each: HeapObject) -> bool:
    """A function's frame is made by its call target, before any of the language's code runs."""
    host = judged.positions.of(each.origin).host if each.type.endswith(_FRAME) else None
    return host is not None and (not host or vocabulary.is_call_target(host[0].method))


def _frame_position(judged: Judged, frame: HeapObject) -> Position:
    """A frame has no expression of its own, so it goes on the one that needs it."""
    positions = (judged.position(node) for node in _users(frame))
    own_code = (
        each for each in positions if each.host and not vocabulary.is_call_target(each.host[0].method)
    )
    return next(own_code, NOWHERE)
