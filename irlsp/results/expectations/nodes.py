"""Answers questions about a compilation's nodes. Answers are kept, as an editor asks after every edit."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from irlsp.ir.dump import Dump, DumpError, Phase, last_named
from irlsp.ir.frames import Position
from irlsp.ir.graph import Graph, Node
from irlsp.ir.sites import Run
from irlsp.results.expectations.syntax import NodeQuery
from irlsp.runs.history import Compiled

Graphs = Callable[[Path], Dump]

_MISSPELT = 0.85


class FoundNode(Struct, frozen=True):
    id: int
    class_name: str
    position: Position


class Found(Struct, frozen=True):
    nodes: tuple[FoundNode, ...] = ()
    phase: str = ""
    similar: tuple[str, ...] = ()
    """Where the class asked for is not in the graph, those whose names contain or resemble its name."""
    obstacle: str = ""
    """Why there is no answer."""


class _Source(Struct, frozen=True):
    dump: str
    unit: int
    judged: int | None
    edition: tuple[Run, int, float]
    """Tells the compilation from a later one in a file of the same name."""


def is_of_class(node: Node, name: str) -> bool:
    """By its whole or its innermost class name, with or without `Node`, in any case. `*` is any text."""
    return any(fnmatchcase(each, name.lower()) for each in _names(node))


def _names(node: Node) -> list[str]:
    own = node.class_name.lower()
    return [each for whole in (own, own.rpartition("$")[2]) for each in (whole, whole.removesuffix("node"))]


def find_nodes(graphs: Graphs, compiled: Compiled, wanted: NodeQuery | frozenset[int]) -> Found:
    """Those that a query matches, or those with these ids in the judged graph."""
    compilation = compiled.compilation
    edition = compilation.run, compilation.id, compilation.time
    return _find(graphs, _Source(compiled.dump, compilation.unit, compilation.phase, edition), wanted)


@lru_cache(maxsize=256)
def _find(graphs: Graphs, source: _Source, wanted: NodeQuery | frozenset[int]) -> Found:
    try:
        dump = graphs(Path(source.dump))
        phases = [phase for unit in dump.units if unit.index == source.unit for phase in unit.phases]
        phase = _phase(phases, wanted.phase if isinstance(wanted, NodeQuery) else None, source.judged)
        graph = dump.graph(phase.index)
    except (DumpError, OSError) as error:
        return Found(obstacle=str(error))
    if isinstance(wanted, NodeQuery):
        return Found(_kept(_matching(graph, wanted)), phase.name, _similar(graph, wanted.name))
    return Found(_kept(node for node in graph.nodes.values() if node.id in wanted), phase.name)


def _kept(nodes: Iterable[Node]) -> tuple[FoundNode, ...]:
    return tuple(FoundNode(node.id, node.class_name, node.position) for node in nodes)


def _similar(graph: Graph, name: str) -> tuple[str, ...]:
    classes = {node.class_name: node for node in graph.nodes.values()}
    if any(is_of_class(node, name) for node in classes.values()):
        return ()
    return tuple(
        class_name
        for class_name, node in sorted(classes.items())
        if is_of_class(node, f"*{name}*") or get_close_matches(name.lower(), _names(node), cutoff=_MISSPELT)
    )


def _phase(phases: Sequence[Phase], name: str | None, judged: int | None) -> Phase:
    if all(phase.tree for phase in phases):
        raise DumpError("its dump has no graph: counting nodes needs Graal's dumps or a debug JDK's")
    by_default = next((phase for phase in phases if phase.index == judged), None)
    found = by_default if name is None else last_named(phases, name)
    if found is None:
        raise DumpError(
            f'its dump has no phase "{name or judged}": `irlsp list` shows the phases, '
            "and `irlsp run --phases all` dumps them all"
        )
    return found


def _matching(graph: Graph, query: NodeQuery) -> list[Node]:
    def of_class(name: str) -> set[int]:
        return {node.id for node in graph.nodes.values() if is_of_class(node, name)}

    ids = of_class(query.name)
    if query.input:
        inputs = of_class(query.input)
        ids &= {edge.target for edge in graph.edges if edge.source in inputs}
    if query.output:
        outputs = of_class(query.output)
        ids &= {edge.source for edge in graph.edges if edge.target in outputs}
    nodes = [graph.nodes[id_] for id_ in sorted(ids)]
    if query.in_loops:
        return [node for node in nodes if node.block is not None and graph.blocks[node.block].loop_depth]
    return nodes
