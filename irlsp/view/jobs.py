"""The viewer's work that reads a dump or lays out a picture. The server runs it in a worker process."""

import gc
import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module

from msgspec import Struct

from irlsp.findings.wording import counted
from irlsp.index.reading import collector_paused
from irlsp.ir.dump import Unit
from irlsp.ir.frames import Position
from irlsp.ir.graph import Graph, Node, Role
from irlsp.ir.sites import Kind
from irlsp.view.blocks import frequency_text
from irlsp.view.choose import ViewError, require_nodes
from irlsp.view.difference import Change, compare
from irlsp.view.editions import Edition, dump_of, graph_of
from irlsp.view.picture import Options, Picture, printable
from irlsp.view.records import Json, node_records
from irlsp.view.selection import carry_over

_COUNTING_SECONDS = 0.1
_PROPERTY_LENGTH = 2000


class Shown(Struct, frozen=True):
    """One graph."""

    edition: Edition
    unit: int
    phase: int

    @property
    def graph(self) -> Graph:
        return graph_of(self.edition, self.phase)


class Chosen(Struct, frozen=True):
    """Nodes, and the graph in which they were chosen."""

    shown: Shown
    nodes: tuple[int, ...]


class Details(Struct, frozen=True):
    """What the side panel says of a node, and what it takes to add its source frames."""

    panel: Json
    position: Position
    work: Kind | None


def warm_up() -> None:
    """Loads the analysis, Graphviz and networkx, which takes as long as a click may."""
    import_module("irlsp.results.single")
    import_module("irlsp.view.draw")
    with suppress(ViewError):
        import_module("irlsp.view.svg").to_svg(Picture())


def read_ahead(shown: Shown) -> None:
    warm_up()
    graph_of(shown.edition, shown.phase)
    gc.collect()  # or the first picture would pay for a look at all these new objects


def contents(edition: Edition) -> tuple[Sequence[Unit], list[str]]:
    dump = dump_of(edition)
    return [unit for unit in dump.units if unit.phases], [problem.message for problem in dump.problems]


def locate(chosen: Chosen | None, shown: Shown) -> tuple[int, ...]:
    if chosen is None:
        return ()
    nodes = chosen.shown.graph.nodes
    same_compilation = (chosen.shown.edition.path, chosen.shown.unit) == (shown.edition.path, shown.unit)
    # A tree numbers its nodes on its own.
    same_numbers = chosen.shown == shown or bool(chosen.shown.graph.blocks and shown.graph.blocks)
    # A step of a timeline is chosen in the graph before it, with the nodes that it adds.
    added = shown.graph.nodes if same_compilation and same_numbers else {}
    known = [found for node in chosen.nodes if (found := nodes.get(node) or added.get(node))]
    return carry_over(known, shown.graph, same_compilation and same_numbers)


@collector_paused()
def picture(
    shown: Shown,
    options: Options,
    chosen: Chosen | None,
    before: int | None,
    findings: Mapping[int, str],
    hot: float,
) -> Json:
    # The server imports this module too, and has no need of Graphviz or networkx.
    from irlsp.view.draw import draw
    from irlsp.view.svg import to_svg

    graph = shown.graph
    earlier = None if before is None else graph_of(shown.edition, before)
    focus = locate(chosen, shown)
    if before is not None and chosen and chosen.shown == Shown(shown.edition, shown.unit, before):
        focus = chosen.nodes
    drawn = draw(graph, options, hot=hot, focus=focus, findings=findings, before=earlier)
    nodes = drawn.nodes
    focus = tuple(node for node in focus if node in nodes)
    caption = [f"{sum(node in graph.nodes for node in nodes):,} of {counted(len(graph.nodes), 'node')}"]
    if spills := sum("spill" in node.badges for node in graph.nodes.values()):
        caption.append(f"spill copies: {spills:,}")
    if earlier:
        changes = list(compare(earlier, graph).values())
        caption.append(", ".join(f"{changes.count(change):,} {change}" for change in Change))
    if chosen and chosen.nodes and not focus:
        caption.append("the selected node is not in this graph")
    return {"svg": to_svg(drawn), "focus": focus, "nodes": nodes, "caption": " · ".join(caption)}


def node_count(shown: Shown) -> int:
    return len(shown.graph.nodes)


def index(shown: Shown) -> list[tuple[int, str, str]]:
    """What the search box looks through."""
    return [
        (node.id, node.class_name, printable(" ".join([node.label, *node.badges.values()]), 200))
        for node in shown.graph.nodes.values()
    ]


def counts(edition: Edition, phases: Sequence[int]) -> list[tuple[int, int, int]]:
    """Of the first few phases only, so that the picker fills as they are counted."""
    deadline = time.monotonic() + _COUNTING_SECONDS
    found = []
    for phase in phases:
        counted_here = dump_of(edition).counts(phase)
        found.append((phase, counted_here.allocations, counted_here.calls))
        if time.monotonic() > deadline:
            break
    return found


def details(shown: Shown, ids: Sequence[int]) -> list[Details]:
    graph = shown.graph
    require_nodes(graph, ids)
    nodes = [graph.nodes[node] for node in ids]
    return [
        Details(_panel(graph, node, record), node.position, node.work)
        for node, record in zip(nodes, node_records(graph, nodes), strict=True)
    ]


def _panel(graph: Graph, node: Node, record: Json) -> Json:
    facts = {"class": node.class_name, "stamp": node.stamp, **node.facts}
    facts |= {name: text for name, text in node.badges.items() if text not in node.facts.values()}
    if node.block is not None:
        block = graph.blocks[node.block]
        facts["block"] = f"B{block.id}, {frequency_text(block)}"
        facts["loop depth"] = str(block.loop_depth)

    def linked(ends: list[Json]) -> list[tuple[int, str, str]]:
        """Frame states go last: nearly every value is in several."""
        others = [(graph.nodes[end["id"]], _text(end["name"] or end["kind"])) for end in ends]
        others.sort(key=lambda pair: pair[0].role is Role.STATE)
        return [
            (other.id, _text(other.label), "frame state" if other.role is Role.STATE else name)
            for other, name in others
        ]

    return {
        "id": node.id,
        "label": _text(node.label),
        "facts": [(name, _text(value)) for name, value in facts.items() if value],
        "inputs": linked(record["inputs"]),
        "usages": linked(record["outputs"]),
        "properties": [(_text(name), _text(value)) for name, value in sorted(record["properties"].items())],
    }


def _text(value: object) -> str:
    return printable(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), _PROPERTY_LENGTH
    )
