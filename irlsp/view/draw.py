"""From a graph and the reader's choices to a picture."""

from collections.abc import Iterable, Mapping

from irlsp.ir.graph import Graph, Role
from irlsp.view.blocks import draw_blocks
from irlsp.view.difference import compare, with_removed
from irlsp.view.folding import CLUTTER, Folded
from irlsp.view.neighbourhood import draw_neighbourhood
from irlsp.view.outline import draw_outline
from irlsp.view.picture import Options, Picture
from irlsp.view.rows import Scene


def draw(
    graph: Graph,
    options: Options,
    *,
    hot: float,
    focus: tuple[int, ...] = (),
    findings: Mapping[int, str] | None = None,
    before: Graph | None = None,
) -> Picture:
    """`findings` gives the rule that each node is behind. With `before`, the differences are marked."""
    changes = {}
    if before is not None:
        changes = compare(before, graph)
        graph = with_removed(before, graph)
    findings = {node: findings[node] for node in _telling(graph, findings)} if findings else {}
    focus = _telling(graph, focus)
    roles = [role for role in CLUTTER if role not in options.unfolded] if graph.blocks else []
    if options.view == "neighbourhood" and not focus:
        focus = tuple(findings or (graph.blocks[0].nodes if graph.blocks else graph.nodes))[:1]
    folded = Folded(graph, roles, {*focus, *findings})
    visible_changes = {node: change for node, change in changes.items() if node not in folded.hidden}
    scene = Scene(folded, focus, findings, visible_changes)
    if options.view == "neighbourhood":
        return draw_neighbourhood(scene, options.opened)
    if not graph.blocks:
        return draw_outline(scene, options.opened)
    return draw_blocks(scene, options, hot)


def _telling(graph: Graph, nodes: Iterable[int]) -> tuple[int, ...]:
    """Without the virtual objects, if there is more: their allocation says the same."""
    present = tuple(node for node in nodes if node in graph.nodes)
    return tuple(node for node in present if graph.nodes[node].role is not Role.VIRTUAL) or present
