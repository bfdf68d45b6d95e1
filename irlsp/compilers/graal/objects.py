"""The objects that a graph allocates: their types and sizes, and which holds which."""

from dataclasses import dataclass

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.escapes import Escape, find_escape
from irlsp.compilers.graal.judged import Judged
from irlsp.formats.bgv.nodes import RawNode
from irlsp.ir.layout import BOXED, Layout
from irlsp.ir.sites import Why

NARROW_RANGE = 256
"""An array whose length varies by no more than this is estimated at its middle."""
LONGEST_VIRTUAL_ARRAY = 128
"""The default of Graal's `MaximumEscapeAnalysisArrayLength`."""


@dataclass(slots=True, eq=False)
class HeapObject:
    made_by: RawNode
    """The fixed node that allocates it."""
    origin: RawNode
    """The node that has its position: a commit has only a placeholder."""
    type: str
    size: int | None
    escape: Escape | None
    holder: "HeapObject | None" = None
    note: str = ""
    size_range: tuple[int, int] | None = None
    boxed: RawNode | None = None
    """A box's value."""

    @property
    def is_box(self) -> bool:
        return self.type in BOXED or self.may_be_cached

    @property
    def may_be_cached(self) -> bool:
        """It is a box that `valueOf` gives."""
        return self.origin.name in (*vocabulary.BOXES, "VirtualBoxingNode")

    @property
    def is_array(self) -> bool:
        return self.type.endswith("[]")

    @property
    def has_shape(self) -> bool:
        return vocabulary.has_shape(self.origin)

    @property
    def is_stack_trace(self) -> bool:
        """What Truffle records of a guest exception as it passes through a call."""
        return self.type.startswith("com.oracle.truffle.api.TruffleStackTrace")

    def holders(self) -> "list[HeapObject]":
        """From the object that holds it to the one that escapes."""
        chain = [self]
        while (holder := chain[-1].holder) and holder not in chain:
            chain.append(holder)
        return chain[1:]


def find_objects(judged: Judged) -> list[HeapObject]:
    objects: list[HeapObject] = []
    holders: dict[tuple[RawNode, RawNode | None], HeapObject] = {}
    for commit in judged.reachable(*vocabulary.COMMITS):
        objects += _committed(judged, commit, holders)
    for box in judged.reachable(*vocabulary.BOXES):
        if vocabulary.box_allocates(box):
            size = judged.layout.object_size([vocabulary.primitive(box)])
            escape = find_escape(judged, box)
            objects.append(
                HeapObject(box, box, vocabulary.stamp_type(box), size, escape, boxed=box.one("value"))
            )
    objects += [_new_object(judged, node) for node in judged.reachable(*vocabulary.NEW_OBJECTS)]
    objects += [_new_array(judged, node) for node in judged.reachable(*vocabulary.NEW_ARRAYS)]
    for each in objects:
        if each.holder is None and each.escape and each.escape.why is Why.HELD_BY_OBJECT:
            each.holder = holders.get((each.escape.node, each.escape.through))
    return objects


def _committed(
    judged: Judged, commit: RawNode, holders: dict[tuple[RawNode, RawNode | None], HeapObject]
) -> list[HeapObject]:
    allocated = {
        user.one("virtualObject"): user for user in judged.users(commit) if user.one("commit") is commit
    }
    values = commit.all("values")
    objects = []
    for virtual in filter(None, commit.all("virtualObjects")):
        entries, size = _measured(virtual, judged.layout)
        escape = find_escape(judged, allocated[virtual]) if virtual in allocated else None
        each = HeapObject(commit, virtual, vocabulary.stamp_type(virtual), size, escape)
        each.boxed = values[0] if each.is_box and values else None
        objects.append(each)
        for value in values[:entries]:
            if value is not virtual:
                holders.setdefault((commit, value), each)
        del values[:entries]
    # Escape analysis lists an object before those that it takes along.
    for each in objects[1:]:
        holder = holders.get((commit, each.origin))
        if holder and (each.escape is None or each.escape.node is not commit.one("next")):
            each.holder = holder
    return objects


def _measured(virtual: RawNode, layout: Layout) -> tuple[int, int]:
    """Its number of fields or elements, and its size."""
    length = virtual.get("length")
    if isinstance(length, int) and length >= 0:
        return length, layout.array_size(str(virtual.get("componentType")), length)
    fields = vocabulary.fields(virtual)
    return len(fields), layout.object_size(field.type for field in fields)


def _new_object(judged: Judged, node: RawNode) -> HeapObject:
    type_ = vocabulary.stamp_type(node)
    alike = (each for each in judged.graph.of_class("VirtualInstanceNode") if each.get("type") == type_)
    size = (
        next((_measured(virtual, judged.layout)[1] for virtual in alike), None)
        if node.get("instanceClass")
        else None
    )
    return HeapObject(node, node, type_, size, find_escape(judged, node))


def _new_array(judged: Judged, node: RawNode) -> HeapObject:
    type_ = vocabulary.stamp_type(node)
    each = HeapObject(node, node, type_ if type_.endswith("[]") else "array", None, find_escape(judged, node))
    bounds = vocabulary.integer_range(node.one("length"))
    low, high = (max(bounds[0], 0), bounds[1]) if bounds else (0, 2**31)
    if type_.endswith("[]") and 0 <= high - low <= max(NARROW_RANGE, low):
        each.size = judged.layout.array_size(type_.removesuffix("[]"), (low + high) // 2)
        if low < high:
            each.note = f"Its length is {low} to {high}; the size is for the middle."
            least, most = (judged.layout.array_size(type_.removesuffix("[]"), end) for end in (low, high))
            each.size_range = least, most
    if node.all("dimensions"):
        each.size = _nested_size(type_, node.all("dimensions"), judged.layout)
    if node.one("length") and (each.escape is None or each.escape.why is Why.NOT_REPLACEABLE):
        if low < high:
            each.escape = Escape(node, Why.NOT_REPLACEABLE, "its length is not a constant")
        elif low > LONGEST_VIRTUAL_ARRAY:
            each.escape = Escape(node, Why.NOT_REPLACEABLE, f"it is longer than {LONGEST_VIRTUAL_ARRAY}")
    return each


def _nested_size(type_: str, dimensions: list[RawNode | None], layout: Layout) -> int | None:
    ranges = map(vocabulary.integer_range, dimensions)
    lengths = [bounds[0] for bounds in ranges if bounds and bounds[0] == bounds[1]]
    return layout.nested_array_size(type_, lengths) if len(lengths) == len(dimensions) else None
