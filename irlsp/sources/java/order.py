"""Tells like operations on one line apart, by the bytecode indexes of the work around them."""

from collections.abc import Iterator, Mapping, Sequence

from irlsp.ir.frames import parameter_types
from irlsp.sources.java.operations import Act, Operation
from irlsp.sources.java.types import is_primitive
from irlsp.sources.tree import parts

# In bytes of bytecode.
_BOX_LENGTH = 3
_BOX_TO_CALL = 4  # the box and, for varargs, an array store
_CALL_TO_BOX = 6  # an `invokeinterface` and a widening


def narrow(
    choices: Mapping[int, list[int]], operations: Sequence[Operation], descriptors: Mapping[int, str]
) -> dict[int, list[int]]:
    """By bytecode index: the operations that each may be, and the descriptors of the callees."""
    ordered = _in_order(choices, operations)
    calls = {
        operations[indexes[0]].subject: bci
        for bci, indexes in ordered.items()
        if len(indexes) == 1 and operations[indexes[0]].act in (Act.CALL, Act.CONSTRUCT)
    }

    def fits(bci: int, operation: Operation) -> bool:
        subject = operation.subject
        if subject is None or operation.act not in (Act.BOX, Act.VARARGS):
            return True
        if operation.act is Act.BOX and subject in calls and bci - calls[subject] > _CALL_TO_BOX:
            return False
        call = subject if operation.act is Act.VARARGS else subject.parent and subject.parent.parent
        if call is None or call not in calls:
            return True
        arguments = parts(call.child_by_field_name("arguments"))
        descriptor = descriptors.get(calls[call], "")
        taken = parameter_types(descriptor)
        adjacent = calls[call] - bci <= _BOX_TO_CALL
        if operation.act is Act.VARARGS:
            return (adjacent or bool(arguments)) and (not descriptor or "".join(taken).endswith("[]"))
        if subject not in arguments:
            return True
        index = arguments.index(subject)
        if len(taken) == len(arguments) and is_primitive(taken[index]):
            return False
        following = len(arguments) - index - 1
        return calls[call] - bci >= _BOX_LENGTH + following if following else adjacent

    kept = {
        bci: [each for each in indexes if fits(bci, operations[each])] or indexes
        for bci, indexes in ordered.items()
    }
    return _in_order(kept, operations)


def _in_order(choices: Mapping[int, list[int]], operations: Sequence[Operation]) -> dict[int, list[int]]:
    order = sorted(choices)
    earliest = list(_greedy([choices[bci] for bci in order], operations, 1))
    latest = list(_greedy([choices[bci][::-1] for bci in reversed(order)], operations, -1))[::-1]
    if not len(earliest) == len(latest) == len(order):  # A `finally` block is compiled more than once.
        return dict(choices)
    return {
        bci: [index for index in choices[bci] if low <= index <= high] or choices[bci]
        for bci, low, high in zip(order, earliest, latest, strict=True)
    }


def _greedy(choices: list[list[int]], operations: Sequence[Operation], step: int) -> Iterator[int]:
    """The first operation of each list that comes after the one before it."""
    last = None
    for indexes in choices:
        found = next((index for index in indexes if last is None or (index - last) * step > 0), None)
        if found is None:
            return
        yield found
        # These may be many instructions, so the next one may be theirs again.
        last = found - step if operations[found].act in (Act.CONCAT, Act.SWITCH) else found
