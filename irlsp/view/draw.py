"""From a graph and the reader's choices to a picture."""

from collections.abc import Mapping

from irlsp.ir.graph import Graph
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
    findings = {node: rule for node, rule in (findings or {}).items() if node in graph.nodes}
    focus = tuple(node for node in focus if node in graph.nodes)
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
    return draw_blocks(scene, options.opened, hot, fold_cold="cold" not in options.unfolded)
