"""What one node does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from irlsp.compilers.c2.ideal import Ideal
from irlsp.compilers.hotspot_log.body import java_type
from irlsp.ir.frames import simple_name
from irlsp.ir.graph import Role
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.layout import BOXED
from irlsp.ir.sites import CALL_KINDS, Kind

ALLOCATES = ("Allocate", "AllocateArray")
FIRST_ARGUMENT = 5
"""A call's inputs before it are control, I/O, memory, frame pointer and return address."""

_SIZE, _CLASS = 5, 6
_CALLEE = re.compile(r"(?:# )?(?:Static|Dynamic) +([^\s:]+)::(\S+)")
_TRAP = re.compile(r"uncommon_trap\(reason='(\w+)'")
_RUNTIME_ALLOCATION = re.compile(r"Static\b[^(]*?(new_instance|new_array|multianewarray)")
_ALLOCATED_CLASS = re.compile(r"allocationKlass:(\S+)")
_CONSTANT_CLASS = re.compile(r"(?:klassptr:|instptr:|precise (?:klass )?)([^\s:]+)")
_INTEGER = re.compile(r"#(?:int|long):(-?\d{1,12})\b")
_MAY_ALLOCATE = re.compile(r"(?<!Prefetch)Alloc|Box(?!Lock)|^New")
_ROLES = {
    **dict.fromkeys(("IfTrue", "IfFalse", "CatchProj", "JumpProj", "Root"), Role.MARKER),
    **dict.fromkeys(("MergeMem", "MachTemp", "BoxLock"), Role.STATE),
    **dict.fromkeys(("CheckCastPP", "checkCastPP", "EncodeP", "DecodeN"), Role.PI),
    **dict.fromkeys(("Halt", "ShouldNotReachHere", "ParsePredicate"), Role.GUARD),
    **dict.fromkeys(("SafePointScalarObject", "SafePointScalarMerge"), Role.VIRTUAL),
    "SafePoint": Role.EFFECT,
}


class Effect(NamedTuple):
    kind: Kind
    subject: str
    size: int | None = None


def work_of(graph: Ideal, node: int) -> Effect | None:
    name, spec = graph.name(node), graph.spec(node)
    if name in ALLOCATES:
        return _allocation(graph, node)
    if name == "Lock":
        # Older releases keep the node until macro expansion, and only mark it.
        gone = spec.startswith(("NonEscObj", "Coarsened", "Nested"))
        return Effect(Kind.REMOVED_LOCK if gone else Kind.LOCK, "")
    if not name.startswith(("CallStaticJava", "CallDynamicJava")):
        return None
    if trap := _TRAP.search(spec):
        return Effect(Kind.DEOPT, trap[1])
    if callee := _CALLEE.match(spec):
        holder, member = lasting_name(callee[1]), callee[2]
        if member == "valueOf" and holder in BOXED and f"( {_slots(BOXED[holder])} )" in spec:
            cached = BOXED[holder] in ("boolean", "byte")
            return (
                None if cached else Effect(Kind.BOX, BOXED[holder], graph.layout.object_size([BOXED[holder]]))
            )
        return Effect(Kind.INDIRECT_CALL if "Dynamic" in name else Kind.DIRECT_CALL, f"{holder}.{member}")
    if runtime := _RUNTIME_ALLOCATION.search(spec):
        return Effect(Kind.ALLOCATION, "java.lang.Object" + "[]" * ("array" in runtime[1]))
    return None


def unrecognised(graph: Ideal) -> Iterator[str]:
    """The names of nodes that run, and may allocate in a way that `work_of` doesn't know."""
    for node, block in graph.block_of.items():
        name = graph.name(node)
        if block.frequency and _MAY_ALLOCATE.search(name) and name not in ALLOCATES:
            yield name


def role_of(graph: Ideal, node: int, work: Effect | None) -> Role:
    name, category = graph.name(node), graph.nodes[node].get("category")
    if work:
        calls = work.kind in CALL_KINDS
        return Role.CALL if calls else Role.GUARD if work.kind is Kind.DEOPT else Role.EFFECT
    if name in _ROLES:
        return _ROLES[name]
    if name == "Parm" and graph.spec(node).startswith(("FramePtr", "ReturnAdr")):
        return Role.STATE
    if name.endswith("Proj") or (name == "Parm" and category != "data"):
        return Role.MARKER if category == "control" else Role.PI
    if name == "Phi":
        return Role.PHI
    if name.startswith("Cast") and "2" not in name:
        return Role.PI
    if name == "Con" or ("is_con" in graph.nodes[node] and name.startswith("Con")):
        return Role.CONSTANT
    if node in graph.successors:
        return Role.EFFECT if category == "mixed" and not name.startswith("Start") else Role.CONTROL
    return Role.DATA


def label_of(graph: Ideal, node: int, work: Effect | None, role: Role) -> str:
    name, properties, spec = graph.name(node), graph.nodes[node], graph.spec(node)
    if role is Role.CONSTANT:
        found = _INTEGER.match(spec)
        return found[1] if found else simple_name(constant_class(spec) or properties.get("short_name", name))
    if work and role is Role.CALL:
        holder, _, member = work.subject.rpartition(".")
        return f"{name} {simple_name(holder)}.{member}"
    if work and work.subject:
        return f"{'Trap' if work.kind is Kind.DEOPT else name} {simple_name(work.subject)}"
    if name == "Bool":
        return f"{name} {spec}"
    if name == "Parm":
        return spec.partition(":")[0] or name
    return f"{name} {properties.get('source') or properties.get('destination', '')}".strip()


def argument_count(spec: str) -> int:
    """From the signature in a call's description: `int ( instptr:Foo (A,B):NotNull, int )`."""
    start = spec.find(" ( ")
    return spec[start : spec.find(" )", start + 1)].count(", ") + 1 if start >= 0 else 0


def constant_class(spec: str) -> str:
    found = _CONSTANT_CLASS.search(spec)
    return _java_name(found[1]) if found else ""


def _allocation(graph: Ideal, node: int) -> Effect:
    inputs = graph.inputs[node]
    named = _ALLOCATED_CLASS.search(graph.spec(node))
    type_ = _java_name(named[1]) if named else constant_class(graph.spec(inputs.get(_CLASS)))
    constant = (
        _INTEGER.match(graph.spec(inputs.get(_SIZE)))
        if graph.name(inputs.get(_SIZE)).startswith("Con")
        else None
    )
    size = int(constant[1]) if constant else None
    if type_ in BOXED:
        return Effect(Kind.BOX, BOXED[type_], size)
    return Effect(
        Kind.ALLOCATION, type_ or "java.lang.Object" + "[]" * (graph.name(node) != "Allocate"), size
    )


def _java_name(internal: str) -> str:
    return java_type(lasting_name(internal).replace("/", "."))


def _slots(primitive: str) -> str:
    return {"long": "long, half", "double": "double, half", "float": "float"}.get(primitive, "int")
