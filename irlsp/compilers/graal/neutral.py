"""A Graal graph in the neutral vocabulary, for pictures and hovers."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.control import Control
from irlsp.compilers.graal.positions import PositionFinder, state_frames
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.formats.bgv.records import Field
from irlsp.ir.frames import Method, Position, simple_name, without_packages
from irlsp.ir.graph import Edge, EdgeKind, Graph, Node, Resume, Role, Value
from irlsp.ir.numbers import number
from irlsp.ir.schedule import schedule

_ROLE_OF_CLASS = {
    **dict.fromkeys(vocabulary.ALIASES - {"StateSplitProxyNode", "FixedValueAnchorNode"}, Role.PI),
    **dict.fromkeys((*vocabulary.STARTS, "LoopEndNode", "LoopExitNode"), Role.CONTROL),
    **dict.fromkeys(vocabulary.GUARDS + vocabulary.DEOPTIMIZATIONS, Role.GUARD),
    **dict.fromkeys(vocabulary.INVOKES, Role.CALL),
    "ExceptionObjectNode": Role.EFFECT,
    "ConstantNode": Role.CONSTANT,
    "MonitorIdNode": Role.MARKER,
}
_ROLE_OF_CATEGORY = {
    "controlSink": Role.CONTROL,
    "controlSplit": Role.CONTROL,
    "merge": Role.CONTROL,
    "begin": Role.MARKER,
    "end": Role.MARKER,
    "fixed": Role.EFFECT,
    "state": Role.STATE,
    "phi": Role.PHI,
    "proxy": Role.PI,
}
_EDGE_KINDS = {
    "State": EdgeKind.STATE,
    "Memory": EdgeKind.MEMORY,
    "Association": EdgeKind.ASSOCIATION,
    "Guard": EdgeKind.ASSOCIATION,
    "Anchor": EdgeKind.ASSOCIATION,
}
_FACTS = {
    "reason": "reason",
    "action": "action",
    "type": "type",
    "instanceClass": "type",
    "elementType": "element type",
    "boxingKind": "primitive",
    "targetMethod": "target",
    "field": "field",
    "checkedStamp": "tests for",
    "profileData": "profile",
}
_PROPERTY_PART = re.compile(r"\{p#([^}/]+)(?:/\w)?\}")
_INPUTS_PART = re.compile(r"\([^()]*\{i#[^()]*\)| ?\{i#[^}]*\}")


def neutral_tree(raw: RawGraph) -> Graph:
    nodes = {node.id: _node(node, Role.EFFECT) for node in raw.nodes.values()}
    edges = [
        Edge(node.id, child.id, EdgeKind.CONTROL, port.name)
        for node in raw.nodes.values()
        for port in node.node_class.successors
        for child in node.all(port.name)
        if child
    ]
    for node in nodes.values():
        if "state" in node.properties and "Frequency" in node.properties:  # a call tree's
            frequency = node.properties["Frequency"]
            node.facts = {
                "state": str(node.properties["state"]),
                "frequency": number(frequency) if isinstance(frequency, float) else str(frequency),
            }
            node.badges["state"] = node.facts["state"]
    return Graph(nodes, edges)


def neutral_graph(raw: RawGraph, positions: PositionFinder) -> Graph:
    control = Control(raw)
    graph = Graph({}, [], control.blocks)
    for source, targets in control.successors.items():
        names = _successor_names(raw.nodes[source]) if len(targets) > 1 else {}
        graph.edges += [Edge(source, target, EdgeKind.CONTROL, names.get(target, "")) for target in targets]
    for each in raw.nodes.values():
        node = graph.nodes[each.id] = neutral_node(each)
        node.position = positions.of(each)
        if node.role is Role.GUARD:
            node.resume = _resume(each, control, positions)
        if each.name in vocabulary.COMMITS:
            virtuals = filter(None, each.all("virtualObjects"))
            node.position = next((positions.of(virtual) for virtual in virtuals), node.position)
        graph.edges += _inputs(each)
    schedule(graph)
    return graph


def neutral_node(raw: RawNode) -> Node:
    """What the node says of itself: not its position or block."""
    node = _node(raw, _role(raw))
    node.work = vocabulary.work(raw)
    if raw.name in vocabulary.COMMITS:
        virtuals = filter(None, raw.all("virtualObjects"))
        node.facts["allocates"] = ", ".join(simple_name(vocabulary.stamp_type(one)) for one in virtuals)
        node.label = f"Alloc {node.facts['allocates']}"
    return node


class BareNodes:
    """Makes nodes that have only a label, a role and their work, which is many times faster."""

    def __init__(self) -> None:
        self._shown: dict[str, list[str]] = {}
        """The properties in each class's label."""
        self._looks: dict[tuple[str, ...], tuple[str, Role]] = {}

    def node(self, raw: RawNode) -> Node:
        name = raw.name
        if name in vocabulary.COMMITS or name == "ConstantNode":
            return neutral_node(raw)
        if name not in self._shown:
            self._shown[name] = _PROPERTY_PART.findall(raw.node_class.template)
        shown = {each: value for each in self._shown[name] if (value := raw.get(each)) is not None}
        key = name, *map(str, shown.values())
        label, role = self._looks.get(key) or self._looks.setdefault(key, (_label(raw, shown), _role(raw)))
        return Node(raw.id, name, label, role, {}, work=vocabulary.work(raw))


def _role(node: RawNode) -> Role:
    if node.name in _ROLE_OF_CLASS:
        return _ROLE_OF_CLASS[node.name]
    if vocabulary.is_call_target_node(node.name):
        return Role.MARKER
    if node.get("objectId") is not None:
        return Role.VIRTUAL
    if "exceptionEdge" in node.node_class.slots:
        return Role.EFFECT
    return _ROLE_OF_CATEGORY.get(str(node.get("category")), Role.DATA)


def _node(node: RawNode, role: Role) -> Node:
    properties = node.properties()
    properties.pop("nodeSourcePosition", None)
    stamp = properties.get("stamp")
    return Node(
        node.id,
        str(properties.get("nodeClassName") or node.name).rpartition(".")[2],
        _label(node, properties),
        role,
        _Properties(properties),
        stamp=stamp if isinstance(stamp, str) else None,
        facts={word: _short(properties[name]) for name, word in _FACTS.items() if properties.get(name)},
    )


class _Properties(Mapping[str, Value]):
    """Converted when they are read, which few of a large graph's ever are."""

    __slots__ = ("_raw",)

    def __init__(self, raw: dict[str, Any]) -> None:
        self._raw = raw

    def __getitem__(self, name: str) -> Value:
        return _value(self._raw[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._raw)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __len__(self) -> int:
        return len(self._raw)


def _value(value: Any) -> Value:
    if isinstance(value, list):
        return [_value(item) for item in value]
    return value if value is None or isinstance(value, bool | int | float | str) else str(value)


def _short(value: Any) -> str:
    if isinstance(value, Method | Field):
        return value.short_name
    return _without_packages(str(value))


_without_packages = lru_cache(maxsize=4096)(without_packages)


@lru_cache(maxsize=1024)
def _template_parts(template: str) -> list[str]:
    """Text and the names of properties, in turn."""
    return _PROPERTY_PART.split(_INPUTS_PART.sub("", template))


def _label(node: RawNode, properties: dict[str, Any]) -> str:
    """The name template, less the inputs: pictures show those."""
    if node.name == "ConstantNode" and (value := _short(properties.get("rawvalue", ""))):
        return simple_name(vocabulary.stamp_type(node)) or ("null" if value == "Object[null]" else value)
    parts = _template_parts(node.node_class.template).copy()
    parts[1::2] = [_short(properties.get(name, "")) for name in parts[1::2]]
    label = "".join(parts)
    return label or node.name.rpartition("$")[2].removesuffix("Node")


def _successor_names(node: RawNode) -> dict[int, str]:
    names = {}
    for port in node.node_class.successors:
        targets = node.all(port.name)
        for index, target in enumerate(targets):
            if target and port.name != "next":
                name = port.name.removesuffix("Successor").removesuffix("Edge")
                names[target.id] = f"case {index}" if len(targets) > 1 else name
    return names


def _inputs(node: RawNode) -> list[Edge]:
    return [
        Edge(source.id, node.id, _EDGE_KINDS.get(port.type or "", EdgeKind.DATA), port.name)
        for port in node.node_class.inputs
        if port.name != "ends" and node.name != "LoopEndNode"  # these two are control flow
        for source in node.all(port.name)
        if source
    ]


def _resume(guard: RawNode, control: Control, positions: PositionFinder) -> Resume | None:
    holder = guard if guard.one("stateBefore") else control.state_holder(guard)
    state = holder and (holder.one("stateBefore") if holder is guard else holder.one("stateAfter"))
    if holder is None or state is None:
        return None
    values = [value.id if value else None for value in state.all("values")]
    local_count, stack_size = state.get("localsSize"), state.get("stackSize")
    if not isinstance(local_count, int) or not isinstance(stack_size, int):
        return None
    # The entry's state is Truffle's own, and stands for the start of the compiled function.
    entry = [each.function for each in positions.activation(guard).outward()[-1:] if each.function]
    position = Position(state_frames(state), positions.of(holder).guest or tuple(entry))
    return Resume(state.id, position, tuple(values[:local_count]), tuple(values[local_count:][:stack_size]))
