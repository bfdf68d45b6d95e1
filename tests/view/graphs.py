"""Small graphs written by hand, and what a picture of one says."""

from irlsp.ir.flow import build_blocks
from irlsp.ir.graph import Edge, EdgeKind, Graph, Node, Role
from irlsp.ir.schedule import schedule
from irlsp.view.draw import draw
from irlsp.view.picture import Options


class Builder:
    def __init__(self):
        self.nodes = {}
        self.edges = []
        self.shares = {}
        self.start = self.add("Start", Role.CONTROL)

    def add(self, label, role=Role.DATA, *inputs, after=None, branch="", **fields):
        node = len(self.nodes)
        self.nodes[node] = Node(node, f"{label}Node", label, role, {}, **fields)
        for source in inputs:
            kind = EdgeKind.STATE if self.nodes[source].role is Role.STATE else EdgeKind.DATA
            self.edges.append(Edge(source, node, kind))
        if after is not None:
            self.flow(after, node, branch)
        return node

    def flow(self, source, target, name=""):
        self.edges.append(Edge(source, target, EdgeKind.CONTROL, name))

    def branch(self, after, share, *inputs):
        """The begin nodes of the true and the false branch."""
        split = self.add("If", Role.CONTROL, *inputs, after=after)
        self.shares[split] = [share, 1 - share]
        return [self.add("Begin", Role.MARKER, after=split, branch=name) for name in ("true", "false")]

    def graph(self):
        successors = {}
        for edge in self.edges:
            if edge.kind is EdgeKind.CONTROL:
                successors.setdefault(edge.source, []).append(edge.target)
        graph = Graph(self.nodes, self.edges, build_blocks(self.start, successors, self.shares))
        schedule(graph)
        return graph


def diamonds(count, share=0.5):
    """A function that branches and merges so many times, in ten nodes each."""
    build = Builder()
    last, value = build.start, build.add("P")
    for _ in range(count):
        value = build.add("Add", Role.DATA, value, build.add("1", Role.CONSTANT))
        state = build.add("FrameState", Role.STATE, value)
        stores = [
            build.add("Store", Role.EFFECT, value, state, after=way)
            for way in build.branch(last, share, value)
        ]
        last = build.add("Merge", Role.CONTROL, after=stores[0])
        build.flow(stores[1], last)
        last = build.add("Load", Role.EFFECT, after=last)
    build.add("Return", Role.CONTROL, value, after=last)
    return build.graph()


def picture_of(graph, view="blocks", unfolded=(), opened=(), **choices):
    return draw(graph, Options(view, unfolded, opened), hot=0.01, **choices)


def text_of(row):
    return " ".join(" ".join(cell.text for line in row.lines for cell in line).split())


def texts(picture):
    return [text_of(row) for box in picture.boxes for row in box.rows]


def folds(picture):
    return [row for box in picture.boxes for row in box.rows if row.opens is not None]


def links(picture):
    """Of a neighbourhood, as (source, target, style, label)."""
    node_of = [box.rows[0].node for box in picture.boxes]
    return {(node_of[link.source], node_of[link.target], link.style, link.label) for link in picture.links}
