"""One `<graph>`: its nodes' properties and inputs."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from irlsp.formats.classfile import java_text
from irlsp.formats.records import unescaped, whole
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING, MAX_NODES

Properties = dict[str, str]

# HotSpot copies a string constant's characters into a node's properties as they are.
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(slots=True)
class RawGraph:
    nodes: dict[int, Properties] = field(default_factory=dict)
    inputs: dict[int, dict[int, int]] = field(default_factory=dict)
    """Each node's inputs, by index. They may name nodes that the graph lacks."""
    live_ranges: dict[int, Properties] = field(default_factory=dict)


def parse_graph(data: bytes, base: RawGraph | None = None) -> RawGraph:
    """`base` is the graph that this one is a difference from, and is changed in place."""
    return _Reader(base or RawGraph()).read(data).graph


def parse_properties(data: bytes) -> Properties:
    """Of a `<properties>` element, or of one `<node>`."""
    return _Reader(RawGraph()).read(data).properties


def find_node(data: bytes, node: int) -> Properties:
    """One node's properties, without parsing the rest of its graph."""
    found = re.search(rb"""<node id=['"]%d['"]>.*?</node>""" % node, data, re.DOTALL)
    return parse_properties(found[0]) if found else {}


class _Reader:
    def __init__(self, graph: RawGraph) -> None:
        self.graph = graph
        self.properties: Properties = {}
        self._key = ""
        self._text: list[str] = []
        self._depth = 0
        self._in_control_flow = False

    def read(self, data: bytes) -> "_Reader":
        """The data is one element with no prolog, so it can declare no entity."""
        if data[:2] in (b"<?", b"<!"):
            raise DumpError("changed since the file was opened")
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        try:
            parser.Parse(_NOT_XML.sub("\ufffd", unescaped(java_text(data))), True)
        except (expat.ExpatError, KeyError, ValueError) as error:
            raise DumpError(f"damaged at its line {parser.CurrentLineNumber}: {error}") from None
        return self

    def _start(self, name: str, attributes: Properties) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise DumpError(f"nested past the limit of {MAX_NESTING}")
        if name == "p":
            self._key = attributes["name"]
            self._text.clear()
        elif name == "controlFlow":
            self._in_control_flow = True
        elif not self._in_control_flow:
            self._element(name, attributes)

    def _element(self, name: str, attributes: Properties) -> None:
        graph = self.graph
        if name in ("edge", "removeEdge"):
            inputs = graph.inputs.setdefault(whole(attributes["to"]), {})
            index = whole(attributes.get("index") or attributes.get("toIndex", "0"))
            source = whole(attributes["from"])
            if name == "edge":
                inputs[index] = source
            elif inputs.get(index) == source:
                del inputs[index]
        elif name == "node":
            self.properties = graph.nodes[whole(attributes["id"])] = {}
            if len(graph.nodes) > MAX_NODES:
                raise DumpError(f"past the limit of {MAX_NODES} nodes")
        elif name == "removeNode":
            graph.nodes.pop(whole(attributes["id"]), None)
        elif name == "lrg":
            self.properties = graph.live_ranges[whole(attributes["id"])] = {}

    def _end(self, name: str) -> None:
        self._depth -= 1
        if name == "p":
            self.properties[self._key] = "".join(self._text).strip()
        elif name == "controlFlow":
            self._in_control_flow = False
