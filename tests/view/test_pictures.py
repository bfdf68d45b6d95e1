from xml.etree.ElementTree import fromstring

import pygraphviz
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.ir.graph import Edge, EdgeKind, Graph, Node, Role
from irlsp.view.dot import to_dot
from irlsp.view.layout import lay_out
from irlsp.view.svg import to_svg, to_svg_file
from tests.view.graphs import Builder, diamonds, folds, links, picture_of, text_of, texts


def checked_store():
    build = Builder()
    parameter = build.add("P")
    pi = build.add("Pi", Role.PI, parameter)
    total = build.add("Add", Role.DATA, pi, build.add("C(7)", Role.CONSTANT))
    fails, holds = build.branch(build.start, 0.0001, parameter)
    build.add("Deopt", Role.GUARD, after=fails)
    store = build.add("Store", Role.EFFECT, total, build.add("FrameState", Role.STATE, total), after=holds)
    build.add("Return", Role.CONTROL, after=store)
    return build


def labels(graph, picture):
    return {graph.nodes[node].label for node in picture.nodes}


def test_blocks_fold_clutter_and_cold_paths_into_one_box():
    picture = picture_of(checked_store().graph())
    assert len(picture.boxes) == 1
    assert texts(picture) == [
        "B0",
        "0 Start",
        "1 P",
        "5 If #1",
        "true → cold: Deopt",
        "4 Add #1 C(7)",
        "10 Store #4",
        "11 Return",
    ]


@pytest.mark.parametrize(
    ("switch", "label"),
    [("state", "FrameState"), ("constant", "C(7)"), ("pi", "Pi"), ("marker", "Begin"), ("cold", "Deopt")],
)
def test_each_switch_shows_its_own_nodes(switch, label):
    graph = checked_store().graph()
    assert labels(graph, picture_of(graph, unfolded=(switch,))) - labels(graph, picture_of(graph)) == {label}


@pytest.mark.parametrize(
    ("stores", "unfolded", "folded"), [(90, (), 0), (180, (), 2), (180, ("routine",), 0)]
)
def test_a_large_function_keeps_only_its_telling_rows(stores, unfolded, folded):
    build = Builder()
    last = build.start
    for place in range(stores):
        last = build.add("Step", Role.CALL if place == 50 else Role.EFFECT, after=last)
    picture = picture_of(build.graph(), unfolded=unfolded)
    assert 51 in picture.nodes
    assert len(folds(picture)) == folded


def test_a_cold_path_opens_on_a_click_or_for_a_finding():
    graph = checked_store().graph()
    (fold,) = folds(picture_of(graph))
    opened = picture_of(graph, opened=(fold.opens,))
    assert "8 Deopt" in texts(opened)
    assert {link.label for link in opened.links} == {"true <1%", "false >99%"}
    assert "8 Deopt ▲ deopt" in texts(picture_of(graph, findings={8: "deopt"}))


def test_a_neighbourhood_has_inputs_usages_and_control_flow():
    graph = checked_store().graph()
    picture = picture_of(graph, "neighbourhood", focus=(4,))
    assert {(1, 4, "data", ""), (4, 10, "data", ""), (5, 10, "control", "false")} <= links(picture)
    assert labels(graph, picture) == {"Start", "P", "If", "Add", "Store", "Return"}


def test_a_folded_node_is_drawn_when_it_is_chosen():
    assert (9, 10, "state", "") in links(picture_of(checked_store().graph(), "neighbourhood", focus=(9,)))


def test_a_hub_grows_a_few_neighbours_at_a_time():
    build = Builder()
    hub = build.add("P")
    for _ in range(500):
        build.add("Use", Role.DATA, hub)
    graph = build.graph()
    pictures = [picture_of(graph, "neighbourhood", focus=(hub,), opened=(hub,) * times) for times in range(3)]
    assert [len(picture.boxes) for picture in pictures] == [9, 17, 25]
    assert [picture.boxes[0].more for picture in pictures] == [492, 484, 476]


def test_nested_loops_are_framed_and_shaded():
    build = Builder()
    outer = build.add("LoopBegin", Role.CONTROL, after=build.start)
    stay, leave = build.branch(outer, 0.9)
    inner = build.add("LoopBegin", Role.CONTROL, after=stay)
    again, done = build.branch(inner, 0.99)
    build.flow(build.add("Store", Role.EFFECT, after=again), inner)
    build.flow(done, outer)
    build.add("Return", Role.CONTROL, after=leave)
    picture = picture_of(build.graph())
    (outer_id, outer_loop), (inner_id, inner_loop) = picture.loops.items()
    assert (outer_loop.parent, inner_loop.parent) == (None, outer_id)
    assert sum(link.back for link in picture.links) == 2
    assert {box.style for box in picture.boxes if box.loop == inner_id} == {"block hottest"}
    frames = lay_out(picture).loops
    assert frames[outer_id].x < frames[inner_id].x
    assert frames[outer_id].height > frames[inner_id].height


def test_a_huge_graph_opens_folded_and_still_shows_the_chosen_node():
    graph = diamonds(3000)
    assert len(graph.nodes) > 30_000
    far = max(node.id for node in graph.nodes.values() if node.label == "Store")
    picture = picture_of(graph, focus=(far,))
    assert len(picture.boxes) < 500
    assert far in picture.nodes
    assert [box.rows[0].aside for box in picture.boxes[:4]] == [
        f"{each} per call" for each in (1, 0.5, 0.5, 1)
    ]
    assert any("folded" in text_of(fold) for fold in folds(picture))
    assert len(picture_of(graph, focus=(far,), opened=(folds(picture)[0].opens,)).nodes) > len(picture.nodes)


def test_a_huge_block_is_cut_and_opens():
    build = Builder()
    last = build.start
    for _ in range(1000):
        last = build.add("Store", Role.EFFECT, after=last)
    graph = build.graph()
    (fold,) = folds(picture_of(graph))
    assert text_of(fold) == "… 999 effects"
    assert [text_of(each) for each in folds(picture_of(graph, opened=(fold.opens,)))] == ["… 799 effects"]


def test_a_difference_marks_added_removed_and_changed_nodes():
    after = checked_store()
    after.nodes[12] = Node(12, "ShiftNode", "Shift", Role.DATA, {})
    del after.nodes[4]
    after.edges = [
        Edge(*(12 if end == 4 else end for end in (edge.source, edge.target)), edge.kind, edge.name)
        for edge in after.edges
    ]
    rows = texts(picture_of(after.graph(), before=checked_store().graph()))
    assert {"+ 12 Shift #1 C(7)", "\N{MINUS SIGN} 4 Add #1 C(7)", "~ 10 Store #12", "11 Return"} <= set(rows)


def test_badges_are_text_and_colour_and_spill_copies_are_never_folded():
    build = Builder()
    made = build.add("Allocate", Role.EFFECT, after=build.start, badges={"escape": "GlobalEscape"})
    build.add("Copy", Role.PI, made, badges={"register": "rsp + #8", "spill": "store"})
    picture = picture_of(build.graph())
    assert {"1 Allocate [GlobalEscape]", "2 Copy #1 [rsp + #8] [store]"} <= set(texts(picture))
    svg = to_svg(picture)
    assert all(word in svg for word in ("node effect escape-global", "escapes globally", "spill copy"))


def tree(parents):
    nodes = {node: Node(node, "Ast", f"n{node}", Role.DATA, {}) for node in range(len(parents) + 1)}
    return Graph(nodes, [Edge(parent, child, EdgeKind.CONTROL) for child, parent in enumerate(parents, 1)])


def test_a_tree_is_an_outline():
    assert texts(picture_of(tree([0, 1, 0]))) == ["0 n0", "├ 1 n1", "│ └ 2 n2", "└ 3 n3"]


def test_a_wide_tree_is_folded_and_opens():
    graph = tree([0] * 2000)
    (fold,) = folds(picture_of(graph))
    assert text_of(fold) == "… 501 more subtrees"
    assert len(picture_of(graph, opened=(fold.opens,)).nodes) == 2001


@pytest.mark.parametrize("view", ["blocks", "neighbourhood"])
def test_an_empty_graph_is_an_empty_picture(view):
    assert fromstring(to_svg(picture_of(Graph({}, []), view))).tag.endswith("svg")


@settings(max_examples=60)
@given(
    st.text(
        st.one_of(st.sampled_from('<>&"\\\nN]'), st.characters(), st.just("\ud800")), min_size=1, max_size=5
    )
)
def test_any_label_stays_text(label):
    def structure(text):
        build = Builder()
        build.add(text, Role.EFFECT, after=build.start, branch=text, badges={"register": text})
        picture = picture_of(build.graph(), "neighbourhood")
        dot = pygraphviz.AGraph(string=to_dot(picture, text).encode().decode())
        svg = fromstring(to_svg_file(picture, text).encode())
        return [element.tag for element in svg.iter()], dot.nodes(), dot.edges(), set(dot.nodes()[1].attr)

    assert structure(label) == structure("plain")


@settings(max_examples=80)
@given(
    st.lists(
        st.tuples(st.integers(0, 99), st.integers(0, 99), st.sampled_from([0.001, 0.5, 1.0])), max_size=12
    )
)
def test_any_control_flow_is_drawn_with_no_node_twice_and_none_lost(branches):
    build = Builder()
    merges = [build.add("Merge", Role.CONTROL) for _ in range(len(branches) + 1)]
    build.flow(build.start, merges[0])
    for merge, (one, other, share) in zip(merges, branches, strict=False):
        for way, target in zip(build.branch(merge, share), (one, other), strict=True):
            build.flow(way, merges[target % len(merges)])
    graph = build.graph()
    everything = picture_of(graph, unfolded=("cold", "marker"))
    assert sorted(everything.nodes) == sorted(node for block in graph.blocks for node in block.nodes)
    for picture in (everything, picture_of(graph)):
        assert len(lay_out(picture).routes) == len(picture.links)
