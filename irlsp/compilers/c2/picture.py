"""An ideal graph in the neutral terms that pictures, hovers and queries use."""

from collections.abc import Iterator

from irlsp.compilers.c2.escape import escape_facts
from irlsp.compilers.c2.ideal import Ideal
from irlsp.compilers.c2.nodes import FIRST_ARGUMENT, argument_count, label_of, role_of, work_of
from irlsp.compilers.c2.registers import register_badges, register_facts
from irlsp.ir.graph import Edge, EdgeKind, Graph, Node
from irlsp.ir.schedule import schedule
from irlsp.ir.sites import Kind

_MEMORY_INPUT = 2
_FILLERS = ("#top", "FramePtr", "ReturnAdr", "I_O")
_ESCAPE_BADGES = {"escape state": "escape", "connection graph": "connection"}


def neutral_graph(ideal: Ideal) -> Graph:
    """Takes over the blocks of `ideal`."""
    graph = Graph(
        {node: neutral_node(ideal, node) for node in ideal.nodes}, list(_edges(ideal)), ideal.blocks
    )
    _take_schedule(ideal)
    schedule(graph)
    return graph


def neutral_node(graph: Ideal, node: int) -> Node:
    properties = graph.nodes[node]
    work = work_of(graph, node)
    role = role_of(graph, node, work)
    facts = escape_facts(properties)
    badges = {badge: facts[fact] for fact, badge in _ESCAPE_BADGES.items() if fact in facts}
    if work and work.size is not None:
        facts["size"] = f"{work.size} B"
    is_value = properties.get("category") == "data"
    return Node(
        node,
        graph.name(node),
        label_of(graph, node, work, role),
        role,
        properties,
        stamp=properties.get("phase_type") or properties.get("bottom_type") if is_value else None,
        position=graph.positions.of(properties),
        work=work.kind if work and work.kind is not Kind.REMOVED_LOCK else None,
        facts=facts | register_facts(graph, node),
        badges=badges | register_badges(graph, node),
    )


def _edges(graph: Ideal) -> Iterator[Edge]:
    for node, inputs in graph.inputs.items():
        if graph.name(node) == "Root":
            continue
        for index, source in inputs.items():
            # A phi's inputs must stay in step with its merge's, so it keeps even those that are dead.
            is_filler = graph.spec(source).startswith(_FILLERS) and graph.name(node) != "Phi"
            if source != node and graph.name(source) != "Root" and not is_filler:
                kind = _kind(graph, source, node, index)
                yield Edge(
                    source, node, kind, _caption(graph, source, node) if kind is EdgeKind.CONTROL else ""
                )


def _kind(graph: Ideal, source: int, node: int, index: int) -> EdgeKind:
    name, category = graph.name(node), graph.nodes[source].get("category")
    if index == 0 or graph.is_merge(node):
        if node in graph.successors and source in graph.successors:
            return EdgeKind.CONTROL
        if not name.endswith(("Proj", "Parm")):
            return EdgeKind.ASSOCIATION
        category = graph.nodes[node].get("category")
    elif "Call" in name or name.lower().startswith(
        ("allocate", "lock", "unlock", "safepoint", "ret", "halt")
    ):
        returned = name.lower().startswith("ret")
        arguments = range(FIRST_ARGUMENT, FIRST_ARGUMENT + (returned or argument_count(graph.spec(node))))
        if index != _MEMORY_INPUT and index not in arguments and node in graph.successors:
            return EdgeKind.STATE
    return {"memory": EdgeKind.MEMORY, "other": EdgeKind.STATE}.get(category or "", EdgeKind.DATA)


def _caption(graph: Ideal, source: int, node: int) -> str:
    name = graph.name(node)
    if name == "CatchProj":
        return "exception" if graph.projection(node) else ""
    if name == "JumpProj":
        return f"case {graph.successors[source].index(node)}"
    return {"IfTrue": "true", "IfFalse": "false"}.get(name, "")


def _take_schedule(graph: Ideal) -> None:
    """From code motion on, nodes go where C2 has put them."""
    rank = {name: place for place, name in enumerate(graph.scheduled)}
    rows: dict[int, list[int]] = {}
    for node, properties in graph.nodes.items():
        block = graph.scheduled.get(properties.get("block", ""))
        if block and node not in graph.block_of:
            rows.setdefault(block.id, []).append(node)

    def place(node: int) -> tuple[int, float]:
        index = graph.nodes[node].get("block_index", "")[:9]
        last = float("inf") if node in graph.block_of else 0
        return rank.get(graph.nodes[node].get("block", ""), 0), int(index) if index.isdecimal() else last

    for block_id, loose in rows.items():
        first, *rest = graph.blocks[block_id].nodes
        graph.blocks[block_id].nodes = [first, *sorted([*loose, *rest], key=place)]
