"""A neighbourhood that grows."""

from itertools import combinations

import pytest

from irlsp.compilers import open_dump
from irlsp.ir.graph import Block, Edge, EdgeKind, Graph, Node, Role
from irlsp.view.draw import draw
from irlsp.view.layout import lay_out
from irlsp.view.picture import Options
from tests.files import dump_of
from tests.paths import EXAMPLES


def judged(file):
    dump = open_dump(file)
    return dump.graph(dump.units[0].judged)


def fan(usages):
    """Node 1 is a value with so many usages."""
    nodes = {id_: Node(id_, "AddNode", "An addition", Role.DATA, {}) for id_ in range(usages + 2)}
    edges = [Edge(1, id_, EdgeKind.DATA) for id_ in nodes if id_ > 1]
    return Graph(nodes, edges, [Block(0, list(nodes))])


def placed(graph, focus, grown):
    picture = draw(graph, Options("neighbourhood", opened=tuple(grown)), hot=0.01, focus=(focus,))
    layout = lay_out(picture)
    assert len(layout.routes) == len(picture.links)
    for one, other in combinations(layout.boxes, 2):
        apart = abs(one.centre[0] - other.centre[0]), abs(one.centre[1] - other.centre[1])
        assert 2 * apart[0] >= one.width + other.width or 2 * apart[1] >= one.height + other.height
    return picture, layout, dict(zip(picture.nodes, layout.boxes, strict=True))


@pytest.mark.parametrize(
    "file", [dump_of("allocatesInLoop"), next(EXAMPLES.glob("python/graal_dumps/*6129*_].bgv.gz"))]
)
def test_what_is_shown_stays_where_it_is(file):
    graph = judged(file)
    focus = next(node.id for node in graph.nodes.values() if node.label.startswith("Alloc "))
    grown = []
    picture, _, before = placed(graph, focus, grown)
    for _ in range(4):
        grown.append(max(picture.boxes, key=lambda box: box.more).rows[0].node)
        picture, _, after = placed(graph, focus, grown)
        assert after.keys() > before.keys()
        assert len({(after[node].x - box.x, after[node].y - box.y) for node, box in before.items()}) == 1
        assert all(after[node].width == box.width for node, box in before.items())
        before = after


@pytest.mark.parametrize("clicks", [0, 3])
def test_many_usages_fill_an_area_and_not_a_row(clicks):
    _, layout, boxes = placed(fan(100), 1, [1] * clicks)
    assert len(boxes) > 8 * (clicks + 1)
    assert layout.width < 3 * layout.height
    assert all(box.y > boxes[1].y for node, box in boxes.items() if node > 1)
