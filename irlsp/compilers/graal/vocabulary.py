"""Graal's node classes, by what they do. `Box` or `New` in a name means nothing."""

import re
from functools import cache

from irlsp.compilers.graal.releases import NODES, Nodes
from irlsp.formats.bgv.nodes import RawNode
from irlsp.formats.bgv.records import Field
from irlsp.ir.frames import Method
from irlsp.ir.layout import BOXED
from irlsp.ir.sites import Kind

_OF_ANY_RELEASE = Nodes(*(sum(names, ()) for names in zip(*NODES.values(), strict=True)))
NEW_OBJECTS, NEW_ARRAYS, BOXES, GUARDS = _OF_ANY_RELEASE
STARTS = ("StartNode", "OSRStartNode", "StubStartNode")
MERGES = ("MergeNode", "LoopBeginNode")
STATES = ("FrameState", "VirtualObjectState", "MaterializedObjectState")
INVOKES = ("InvokeNode", "InvokeWithExceptionNode")
DEOPTIMIZATIONS = ("DeoptimizeNode",)
CACHED_BOXES = ("short", "int", "long")
UNBOXES = ("UnboxNode",)
LOCKS = ("MonitorEnterNode",)
COMMITS = ("CommitAllocationNode",)
ALIASES = frozenset(
    {
        "PiNode",
        "PiArrayNode",
        "BoxNode$TrustedBoxedValue",
        "DynamicPiNode",
        "ValueProxyNode",
        "FixedValueAnchorNode",
        "StateSplitProxyNode",
    }
)
"""These give on the object that they take."""
OBJECT_FLOW = ALIASES.union(
    BOXES, COMMITS, INVOKES, NEW_ARRAYS, NEW_OBJECTS, ("AllocatedObjectNode", "ValuePhiNode")
)

_WORK = {
    **dict.fromkeys(COMMITS + NEW_OBJECTS + NEW_ARRAYS, Kind.ALLOCATION),
    **dict.fromkeys(UNBOXES, Kind.UNBOX),
    **dict.fromkeys(LOCKS, Kind.LOCK),
    **dict.fromkeys(DEOPTIMIZATIONS, Kind.DEOPT),
}
_CALL_TARGET_ENTRIES = frozenset({"callBoundary", "doInvoke", "callDirect", "callIndirect", "call"})
_NO_VALUE = ("BeginNode", "EndNode", "IfNode", *MERGES, *GUARDS)
_FETCHES = re.compile(
    r"Load|Read|CompareAndExchange|Anchor|ExceptionObject|PureBox|GetClass|Current\w*Thread|ScopedValueCache"
    r"|ValidateNewInstanceClass"
)
_RANGE = re.compile(r"i\d+ \[(-?\d{1,20})(?: - (-?\d{1,20}))?\]")


def work(node: RawNode) -> Kind | None:
    if node.name in BOXES:
        return Kind.BOX if box_allocates(node) else None
    if node.name in INVOKES:
        return Kind.INDIRECT_CALL if is_dispatched(node) else Kind.DIRECT_CALL
    return _WORK.get(node.name)


def unaliased(node: RawNode | None) -> RawNode | None:
    seen = set()
    while node and node not in seen and node.name in ALIASES:
        seen.add(node)
        node = node.one("object") or node.one("value")
    return node


@cache
def is_understood(class_name: str) -> bool:
    """Whether it is known where the object comes from that such a node gives, if it gives one."""
    return class_name in (*OBJECT_FLOW, *_NO_VALUE) or bool(_FETCHES.search(class_name))


def may_allocate(unknown: RawNode) -> bool:
    """A node that makes several objects, as a commit does, gives none itself."""
    return str(unknown.get("stamp")).startswith("a") or "Allocat" in unknown.name


def box_allocates(box: RawNode) -> bool:
    """A box that can only come from `valueOf`'s cache does not."""
    if primitive(box) in ("boolean", "byte"):
        return False
    bounds = integer_range(box.one("value"))
    return bounds is None or bounds[0] < -128 or bounds[1] > 127


def primitive(box: RawNode) -> str:
    return str(box.get("boxingKind") or BOXED.get(stamp_type(box), "")).lower()


def integer_range(node: RawNode | None) -> tuple[int, int] | None:
    match = _RANGE.match(str(node.get("stamp"))) if node else None
    return (int(match[1]), int(match[2] or match[1])) if match else None


def stamp_type(node: RawNode | None) -> str:
    """`a!# demo.Point` gives `demo.Point`."""
    kind, _, name = str(node.get("stamp") if node else "").partition(" ")
    return name.partition(" ")[0] if kind.startswith("a") and name != "-" else ""


def fields(virtual: RawNode) -> list[Field]:
    listed = virtual.get("fields")
    return [field for field in listed if isinstance(field, Field)] if isinstance(listed, list) else []


def has_shape(virtual: RawNode) -> bool:
    """Whether it is a Truffle `DynamicObject`, as most languages' objects are."""
    return any(field.holder.endswith(".DynamicObject") for field in fields(virtual))


def callee(invoke: RawNode) -> Method | None:
    target = invoke.one("callTarget")
    method = target.get("targetMethod") if target else None
    return method if isinstance(method, Method) else None


def is_call_target_node(class_name: str) -> bool:
    """It holds an invoke's arguments. Each backend has subclasses of its own."""
    return class_name.endswith("CallTargetNode")


def is_dispatched(invoke: RawNode) -> bool:
    target = invoke.one("callTarget")
    return target is not None and target.get("invokeKind") in ("Virtual", "Interface")


def is_call_target(method: Method) -> bool:
    """Whether it belongs to Truffle's `OptimizedCallTarget`, whose package and subclasses vary."""
    return "OptimizedCallTarget" in method.holder


def is_guest_call(invoke: RawNode) -> bool:
    method = callee(invoke)
    return method is not None and is_call_target(method) and method.name in _CALL_TARGET_ENTRIES
