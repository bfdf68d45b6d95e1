"""A compilation's inlining tree as a graph: its methods, and under each the work that it does."""

from msgspec.structs import asdict

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.draft import Draft
from irlsp.compilers.hotspot_log.sites import all_work
from irlsp.ir.frames import Position, simple_name
from irlsp.ir.graph import Edge, EdgeKind, Graph, Node, Role, Value
from irlsp.ir.numbers import number
from irlsp.ir.sites import Kind

# The node's class, its role, its label around the subject, and what became of it.
_LOOKS = {
    Kind.INLINED_CALL: ("Inlined", Role.CONTROL, "{}", "inlined"),
    Kind.DIRECT_CALL: ("Call", Role.CALL, "{}", "not inlined"),
    Kind.INDIRECT_CALL: ("VirtualCall", Role.CALL, "{}", "indirect"),
    Kind.ALLOCATION: ("Allocation", Role.EFFECT, "new {}", "allocated"),
    Kind.REMOVED_ALLOCATION: ("Allocation", Role.VIRTUAL, "new {}", "removed"),
    Kind.BOX: ("Box", Role.EFFECT, "box {}", "allocated"),
    Kind.REMOVED_BOX: ("Box", Role.VIRTUAL, "box {}", "removed"),
    Kind.LOCK: ("Lock", Role.EFFECT, "lock {}", "locked"),
    Kind.REMOVED_LOCK: ("Lock", Role.VIRTUAL, "lock {}", "removed"),
}


def inlining_tree(root: Activation, classes: Classes) -> Graph:
    properties: dict[str, Value] = {"method": str(root.method), "invocations": root.scope.logged.invocations}
    position = Position(root.frames(root.bci))
    graph = Graph(
        {0: Node(0, "Method", root.method.short_name, Role.CONTROL, properties, position=position)}, []
    )
    ids = {root: 0}
    for node, work in enumerate(all_work(root, classes), 1):
        graph.nodes[node] = _node(node, work)
        graph.edges.append(Edge(ids[work.activation], node, EdgeKind.CONTROL))
        if work.callee:
            ids[work.callee] = node
    return graph


def _node(id_: int, work: Draft) -> Node:
    class_name, role, label, state = _LOOKS[work.kind]
    is_call = role in (Role.CONTROL, Role.CALL)
    holder, _, member = work.subject.rpartition(".")
    times = number(work.weight.frequency)
    facts = {"state": state} if role is Role.VIRTUAL else {}
    facts["per call"] = times + " (estimated)" * work.weight.estimated
    properties: dict[str, Value] = {"subject": work.subject, "bci": work.bci, **asdict(work.weight)}
    properties["kind"] = work.kind.value
    if work.size is not None:
        properties["size"], facts["size"] = work.size, f"{work.size} B"
    if work.kind is Kind.DIRECT_CALL and work.cause:
        properties["reason"] = facts["reason"] = work.cause.detail
        state += f": {work.cause.detail}"
    if work.receivers:
        shares = ", ".join(f"{simple_name(name)} {share:.0%}" for name, share in work.receivers)
        properties["receivers"] = facts["receivers"] = shares
    if work.notes:
        properties["notes"] = list(work.notes)
    return Node(
        id_,
        class_name,
        label.format(f"{simple_name(holder)}.{member}" if is_call else simple_name(work.subject)).strip(),
        role,
        properties,
        position=Position(work.activation.frames(work.bci)),
        work=work.kind if role in (Role.CALL, Role.EFFECT) else None,
        facts=facts,
        badges={"state": state} | ({} if times == "1" else {"frequency": f"{times} per call"}),
    )
