"""A stock JDK's log has no graphs, only C2's decisions. They are told as the same steps."""

from collections.abc import Iterator, Mapping

from irlsp.grouping import grouped
from irlsp.ir.graph import Node, Role
from irlsp.ir.sites import Kind
from irlsp.view.editions import Edition
from irlsp.view.explain.names import is_call, named, verb
from irlsp.view.explain.timeline import Change, Step
from irlsp.view.explain.tracked import Followed, nodes_in, tracked
from irlsp.view.picture import printable

_PHASES = _PARSING, _INLINING, _ESCAPE_ANALYSIS = "Parsing", "Inlining", "Escape analysis"
_SENTENCES = 8


def decisions(edition: Edition, unit: int, followed: Followed, reasons: Mapping[int, str]) -> list[Step]:
    """A worker's job. The nodes are those of the inlining tree."""
    tracks = tracked(edition, unit).tracks
    tree = tracks.stages[0].phase
    nodes = list(tracks.nodes(tree, sorted(nodes_in(edition, unit, followed, tree))).values())
    if not nodes:
        return []
    own = [node for node in nodes if node.position.host[0] in followed.frames] or nodes
    text = f"{named(own)} {verb(own, 'is', 'are')} parsed."
    steps = [Step(_PARSING, Change.CREATED, printable(text), [node.id for node in own], graph=tree)]
    inlined = [node for node in nodes if node.role is Role.CONTROL]
    if inlined:
        text = f"{named(inlined)} {verb(inlined, 'is', 'are')} inlined."
        steps.append(Step(_INLINING, Change.CHANGED, printable(text), [n.id for n in inlined], graph=tree))
    told = [(*each, node) for node in nodes for each in _decided(node, reasons.get(node.id, ""))]
    for same in grouped(sorted(told, key=lambda each: _PHASES.index(each[0])), lambda each: each[:2]):
        sentences = list(dict.fromkeys(each[2] for each in same))
        if sentences[_SENTENCES:]:
            sentences[_SENTENCES:] = [f"The inlining tree has {len(sentences) - _SENTENCES:,} more."]
        ids = [each[3].id for each in same]
        steps.append(Step(same[0][0], same[0][1], printable(" ".join(sentences)), ids, graph=tree))
    return steps


def _decided(node: Node, why: str) -> Iterator[tuple[str, Change, str]]:
    name = f"`{node.label}`"
    if node.work and node.properties.get("frequency") == 0:
        yield _PARSING, Change.CHANGED, f"{name} is on a path that has never run."
    elif is_call(node):
        how = "stays a virtual call" if node.work is Kind.INDIRECT_CALL else "is not inlined"
        reason = f" (“{node.facts['reason']}”)" if node.facts.get("reason") else ""
        yield _INLINING, Change.CHANGED, f"{name} {how}{reason}. {why}".strip()
    elif node.role is Role.VIRTUAL:
        yield _ESCAPE_ANALYSIS, Change.REMOVED, f"{name} is removed."
    elif node.work:
        yield _ESCAPE_ANALYSIS, Change.CHANGED, f"{name} stays. {why}".strip()
