"""Escape analysis: the states that a dump records, and the use that made an object escape."""

from collections.abc import Iterable, Iterator

from irlsp.compilers.c2.ideal import Ideal
from irlsp.compilers.c2.nodes import ALLOCATES, FIRST_ARGUMENT, argument_count, work_of
from irlsp.compilers.hotspot_log.causes import strongest_cause
from irlsp.formats.igv.graph import Properties
from irlsp.ir.sites import CALL_KINDS, Cause, Why

_COPIES = ("CheckCastPP", "CastPP", "EncodeP", "DecodeN", "Phi", "CMoveP", "CMoveN")
_ESCAPES = "ArgEscape or GlobalEscape, not scalar replaceable"
_STORED_VALUE, _STORE_ADDRESS, _ADDRESS_BASE = 3, 2, 2


def escape_facts(node: Properties) -> dict[str, str]:
    """The connection graph's view of a node, during the analysis or, for an allocation, after it."""
    if "escape_state" in node and not _is_plain_parameter(node):
        return {
            "escape state": node["escape_state"],
            "scalar replaceable": "yes" if "scalar_replaceable" in node else "no",
            "connection graph": node.get("ea_node", "").partition("(")[0],
        }
    if "is_non_escaping" in node and node.get("name") in ALLOCATES:
        replaceable = "is_scalar_replaceable" in node
        return {"escape state": "NoEscape", "scalar replaceable": "yes" if replaceable else "no"}
    return {}


def escape_note(steps: Iterable[tuple[str, Properties]], flags_printed: bool) -> str:
    """`steps` are an allocation in each phase of the analysis, and in the graph after it."""
    changes: list[tuple[str, str]] = []
    for phase, node in steps:
        if "escape_state" in node and escape_facts(node):
            # The analysis runs again after removing objects, and starts each time by assuming the best.
            state = "" if changes and phase.startswith("EA: 1.") else _state(node)
        elif escape_facts(node):
            state = _state(node)
        else:
            known = changes and not changes[-1][0].startswith("NoEscape")
            state = _ESCAPES if node and flags_printed and not known and not phase.startswith("EA:") else ""
        if state and (not changes or changes[-1][0] != state):
            changes.append((state, phase))
    told = "; then ".join(f"{state}, from “{phase}”" for state, phase in changes)
    return told and f"Escape analysis: {told}."


def _is_plain_parameter(node: Properties) -> bool:
    """C2 maps every parameter to its unknown object, numbers and the frame pointer too."""
    return node.get("name") == "Parm" and not node.get("type", "").startswith(("inst", "ary"))


def _state(node: Properties) -> str:
    facts = escape_facts(node)
    return (
        f"{facts['escape state']}, {'' if facts['scalar replaceable'] == 'yes' else 'not '}scalar replaceable"
    )


def result_of(graph: Ideal, node: int) -> list[int]:
    return [user for user, _ in graph.uses[node] if graph.projection(user) == FIRST_ARGUMENT]


def cause_of(graph: Ideal, node: int) -> Cause | None:
    cause = strongest_cause(_uses(graph, node))
    if "is_non_escaping" in graph.nodes[node] and (cause is None or cause.why is not Why.MERGED):
        fixed = (work := work_of(graph, node)) and work.size is not None
        return Cause(
            Why.NOT_REPLACEABLE, "C2 could not take it apart" if fixed else "its length is not a constant"
        )
    return cause


def _uses(graph: Ideal, node: int) -> Iterator[Cause]:
    copies = result_of(graph, node)
    seen = set(copies)
    for copy in copies:
        for user, index in graph.uses[copy]:
            if graph.name(user) in _COPIES and user not in seen:
                seen.add(user)
                copies.append(user)
            if use := _use(graph, user, index):
                yield Cause(*use, graph.positions.of(graph.nodes[user]))


def _use(graph: Ideal, user: int, index: int) -> tuple[Why, str] | None:
    name, properties = graph.name(user), graph.nodes[user]
    if name in ("StoreP", "StoreN") and index == _STORED_VALUE:
        if holder := _allocated_holder(graph, graph.inputs[user].get(_STORE_ADDRESS)):
            return Why.HELD_BY_OBJECT, holder
        if "[" in graph.spec(user).partition(" ")[0]:
            return Why.STORED_IN_ARRAY, ""
        return Why.STORED_IN_FIELD, properties.get("destination", "")
    if name in ("Return", "Rethrow", "Phi"):
        return {"Return": Why.RETURNED, "Rethrow": Why.THROWN, "Phi": Why.MERGED}[name], ""
    work = work_of(graph, user) if name.startswith("Call") else None
    is_argument = FIRST_ARGUMENT <= index < FIRST_ARGUMENT + argument_count(graph.spec(user))
    if work and work.kind in CALL_KINDS and is_argument:
        return Why.PASSED_TO_CALL, work.subject
    return None


def _allocated_holder(graph: Ideal, node: int | None) -> str | None:
    """The type of the new object that an address is in, if it is in one."""
    steps = {"AddP": _ADDRESS_BASE, "CheckCastPP": 1, "CastPP": 1, "Proj": 0}
    seen = set()
    while node is not None and node not in seen and graph.name(node) in steps:
        seen.add(node)
        node = graph.inputs[node].get(steps[graph.name(node)])
    work = work_of(graph, node) if node is not None and graph.name(node) in ALLOCATES else None
    return work.subject if work else None
