"""The Vector API. A vector that leaves its register is boxed: an object, and an array of its lanes."""

import re

from msgspec.structs import replace

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.causes import infer_cause
from irlsp.compilers.hotspot_log.draft import Draft
from irlsp.formats.hotspot_log.task import Call
from irlsp.ir.frames import return_type
from irlsp.ir.sites import Cause, Kind, Why

_PACKAGE = "jdk.incubator.vector."
_SHAPE = re.compile(rf"{re.escape(_PACKAGE)}(Byte|Short|Int|Long|Float|Double)(\d{{2,4}})Vector\b")
_BITS = {"Byte": 8, "Short": 16, "Int": 32, "Long": 64, "Float": 32, "Double": 64}
_EXITS = {
    Why.STORED_IN_FIELD: "is stored in a field",
    Why.HELD_BY_OBJECT: "is stored in an object",
    Why.STORED_IN_ARRAY: "is stored in an array",
    Why.RETURNED: "is returned",
    Why.PASSED_TO_CALL: "is passed to a call that is not inlined",
    Why.MERGED: "is merged with a value whose class the compiler does not know",
}


def is_vector_operation(call: Call) -> bool:
    target = call.targets[-1]
    return target.callee.method.holder == "jdk.internal.vm.vector.VectorSupport" and not target.scope


def boxed_vector(activation: Activation, bci: int) -> Draft:
    """The box is made by the operation that gives the vector, wherever that is needed."""
    entry = activation
    while entry.caller and entry.caller.method.holder.startswith(_PACKAGE):
        entry = entry.caller
    type_ = return_type(entry.method.descriptor)
    type_ = type_ if type_.startswith(_PACKAGE) else f"{_PACKAGE}Vector"
    escape = infer_cause(activation, bci) or Cause(Why.BOXED_VECTOR)
    cause = replace(escape, why=Why.BOXED_VECTOR, detail=_EXITS.get(escape.why, ""))
    return Draft(Kind.ALLOCATION, activation, bci, type_, size=_size(entry, type_), cause=cause)


def _size(entry: Activation, type_: str) -> int | None:
    matches = (_SHAPE.match(each.method.holder) for each in (entry, *entry.inlined()))
    shapes = {(match[1], int(match[2])) for match in matches if match}
    if len(shapes) != 1 or "Shuffle" in type_:
        return None
    ((lane, bits),) = shapes
    lanes = entry.layout.array_size("boolean" if "Mask" in type_ else lane.lower(), bits // _BITS[lane])
    return entry.layout.object_size(["java.lang.Object"]) + lanes
