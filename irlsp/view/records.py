"""Graphs and nodes as JSON. Users script against these fields: add to them, but never change one."""

import math
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote

from irlsp.ir.dump import Phase, Unit
from irlsp.ir.frames import Frame, GuestFrame
from irlsp.ir.graph import Graph, Node, Value
from irlsp.sources.origins import host_path

Json = dict[str, Any]


def unit_json(unit: Unit) -> Json:
    phases = [phase_json(phase) for phase in unit.phases]
    return {"index": unit.index, "name": unit.name, "judged": unit.judged, "phases": phases}


def phase_json(phase: Phase) -> Json:
    return {
        "index": phase.index,
        "name": phase.name,
        "nodes": phase.node_count,
        "tree": phase.tree,
        "callee": phase.callee or None,
    }


def graph_json(unit: Unit, phase: Phase, graph: Graph) -> Json:
    return {
        "version": 1,
        "compilation": unit.name,
        "phase": phase_json(phase),
        "nodes": list(node_records(graph, graph.nodes.values())),
        "edges": [
            {"source": edge.source, "target": edge.target, "kind": edge.kind, "name": edge.name}
            for edge in graph.edges
        ],
        "blocks": [
            {
                "id": block.id,
                "nodes": block.nodes,
                "successors": block.successors,
                "probabilities": block.probabilities,
                "frequency": block.frequency,
                "estimated": block.estimated,
                "loop_depth": block.loop_depth,
            }
            for block in graph.blocks
        ],
    }


def node_records(graph: Graph, nodes: Collection[Node]) -> Iterator[Json]:
    inputs, outputs = _neighbours(graph, nodes)
    for node in nodes:
        yield {
            "id": node.id,
            "class": node.class_name,
            "label": node.label,
            "role": node.role,
            "stamp": node.stamp,
            "block": node.block,
            **weight(graph, node),
            "inputs": inputs[node.id],
            "outputs": outputs[node.id],
            "frames": [_frame_json(frame) for frame in frames(node)],
            "badges": node.badges,
            "properties": {name: _finite(value) for name, value in node.properties.items()},
        }


def weight(graph: Graph, node: Node) -> Json:
    """A log's tree has no blocks, so its nodes have their own."""
    if node.block is not None:
        block = graph.blocks[node.block]
        return {"loop_depth": block.loop_depth, "frequency": block.frequency}
    own = {} if graph.blocks else node.properties
    return {"loop_depth": own.get("loop_depth", 0), "frequency": own.get("frequency")}


def _neighbours(graph: Graph, nodes: Collection[Node]) -> tuple[dict[int, list[Json]], dict[int, list[Json]]]:
    """Each node's inputs and outputs, with the class at the other end, so that a query needs no join."""
    inputs: dict[int, list[Json]] = {node.id: [] for node in nodes}
    outputs: dict[int, list[Json]] = {node.id: [] for node in nodes}
    for edge in graph.edges:
        for ends, here, there in ((inputs, edge.target, edge.source), (outputs, edge.source, edge.target)):
            if here in ends:
                class_name = graph.nodes[there].class_name
                ends[here].append({"id": there, "class": class_name, "kind": edge.kind, "name": edge.name})
    return inputs, outputs


def frames(node: Node) -> tuple[Frame, ...]:
    """The guest program's, then Java's, each innermost first."""
    return (*node.position.guest, *node.position.host)


def file_and_line(frame: Frame) -> tuple[str, int | None]:
    """As far as the dump itself tells."""
    if isinstance(frame, GuestFrame):
        return unquote(frame.uri), frame.expression.line if frame.expression else frame.line
    return host_path(frame).rpartition("/")[2], frame.line


def _frame_json(frame: Frame) -> Json:
    file, line = file_and_line(frame)
    if isinstance(frame, GuestFrame):
        return {
            "language": frame.language,
            "file": file,
            "line": line,
            "start": frame.start,
            "end": frame.end,
        }
    return {"language": "java", "file": file, "line": line, "method": str(frame.method), "bci": frame.bci}


def _finite(value: Value) -> Value:
    """JSON has no NaN or infinity, so they are strings, as Java spells them."""
    if isinstance(value, list):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value
