import re
from functools import cache
from xml.etree import ElementTree

import pytest

from irlsp.compilers import ClassPath, open_dump
from irlsp.formats import records
from irlsp.ir.sites import Kind
from tests.hotspot.support import CLASSES, content, dump_path, messages, newest, read, sites, summary

XML = content("c2-26")
GROUPS = re.findall(rb"<group>.*?</group>\n", XML, re.DOTALL)


@cache
def graph(dump, method, phase):
    opened = open_dump(dump_path(dump), CLASSES)
    unit = [unit for unit in opened.units if f".{method}(" in unit.name][-1]
    return opened.graph(next(each.index for each in unit.phases if each.name == phase))


def document(*groups):
    return b"<graphDocument>\n" + b"".join(groups) + b"</graphDocument>\n"


def without_graphs(group, keep):
    return re.sub(rb"(?s)<graph name='([^']*)'>.*?</graph>", lambda found: found[0] * keep(found[1]), group)


@pytest.fixture
def xml(tmp_path):
    return tmp_path / "graphs.xml"


@pytest.mark.parametrize(("dump", "name"), [("c2-26", "Elimination"), ("c2-26-phases", "Iter GVN")])
def test_the_judged_graph_is_the_last_before_macro_expansion(dump, name):
    for unit in open_dump(dump_path(dump)).units:
        judged, following = (phase.name for phase in unit.phases if phase.index - unit.judged in (0, 1))
        assert following.startswith("After Macro Expansion")
        assert name in judged


def test_every_graph_has_all_its_nodes_in_blocks():
    dump = open_dump(dump_path("c2-26"))
    for phase in (phase for unit in dump.units[3:6] for phase in unit.phases):
        read_graph = dump.graph(phase.index)
        assert len(read_graph.nodes) == phase.node_count
        assert sorted(node for block in read_graph.blocks for node in block.nodes) == sorted(read_graph.nodes)


def test_a_note_says_at_which_step_an_object_escaped():
    (site,) = sites(summary("c2-26-phases"), "escapesFromCallee")
    assert site.notes[0].endswith(
        "GlobalEscape, not scalar replaceable, from “EA: 2. Complete Connection Graph Iter”."
    )
    (local,) = sites(summary("c2-26"), "staysLocal", Kind.REMOVED_ALLOCATION)
    assert "NoEscape, scalar replaceable" in local.notes[0]


def test_nodes_show_their_escape_state_and_connection_graph_type():
    nodes = graph("c2-26-phases", "escapesFromCallee", "EA: 3. Propagate NSR").nodes
    assert nodes[26].badges == {"escape": "NoEscape", "connection": "JavaObject"}
    assert nodes[229].badges == {"escape": "GlobalEscape", "connection": "Field"}
    assert nodes[148].facts["scalar replaceable"] == "no"


def test_nodes_show_their_register_and_which_copies_spill():
    nodes = graph("c2-26", "spills", "Final Code").nodes
    assert nodes[1210].badges == {"register": "rsp + #32", "range": "L116", "spill": "store"}
    assert [nodes[node].badges["spill"] for node in (1173, 1230, 1168)] == ["reload", "move", "move"]
    early = graph("c2-26-phases", "spills", "Conservative Coalescing").nodes.values()
    assert {node.badges["spill"] for node in early if "spill" in node.badges} == {"copy"}
    assigned = graph("c2-26-phases", "spills", "After Iterative Spilling").nodes.values()
    assert "coalesced" in {node.badges.get("spill") for node in assigned}


@pytest.mark.parametrize("dump", ["c2-26", "c2-26-phases"])
def test_stack_traffic_is_one_site_on_its_loop(dump):
    (site,) = sites(summary(dump), "spills", Kind.SPILL)
    assert (site.position.host[0].line, site.count, site.loop_depth) == (84, 17, 1)
    assert site.frequency == pytest.approx(17, rel=0.01)  # strip mining's outer loop would make it 289


def test_a_slow_path_stays_cold_after_its_branch_is_turned_round():
    final = graph("c2-26", "allocatesInLoop", "Final Code")
    (slow,) = (node for node in final.nodes.values() if node.work is Kind.ALLOCATION)
    assert final.blocks[slow.block].frequency < 0.1


def test_a_dump_with_too_few_graphs_is_not_judged_and_names_the_flag(xml):
    level_one = without_graphs(GROUPS[1], lambda name: name in (b"After Parsing", b"Final Code"))
    (compilation,) = read(xml, document(level_one)).compilations
    assert (compilation.judged, compilation.sites) == (False, ())
    assert "PrintIdealGraphLevel" in compilation.advice[0]


def test_a_growing_file_is_read_from_its_last_group(xml, monkeypatch):
    earlier = read(xml, XML[: len(XML) // 2])
    assert [problem.cut for problem in earlier.problems] == [True]
    fresh = read(xml, XML)
    starts, read_chunks = [], records.read_chunks
    dump = open_dump(xml, CLASSES)
    monkeypatch.setattr(records, "read_chunks", lambda path, at: starts.append(at) or read_chunks(path, at))
    assert dump.summarize(earlier) == fresh
    assert starts == [XML.rindex(b"<group>", 0, len(XML) // 2)]


def test_a_damaged_graph_loses_only_its_own_compilation(xml):
    damaged = read(xml, document(GROUPS[0].replace(b"</edges>", b"</edge>"), GROUPS[2]))
    assert [each.judged for each in damaged.compilations] == [False, True]
    assert "escapes" in messages(damaged)[0]


def test_a_failed_compilation_has_its_reason(xml):
    failed = (
        GROUPS[0][: GROUPS[0].index(b"<graph name='After Macro")]
        + b"<graph name='FAILURE: out of nodes'></graph></group>"
    )
    assert newest(read(xml, document(failed)), "escapes").failure == "out of nodes"
    assert [each.failure for each in read(xml, document(failed, GROUPS[0])).compilations] == [None]


def test_without_class_files_no_parameter_type_is_made_up():
    spills = newest(open_dump(dump_path("c2-26-phases")).summarize(), "spills")
    assert (spills.name, spills.function.method.descriptor) == ("demo.Cases.spills(?)", "")


def test_findings_need_neither_class_files_nor_the_newest_properties(xml):
    older = re.sub(rb"<p name='jvms'>[^<]*</p>|allocationKlass:\S+", b"", GROUPS[3])
    (site,) = sites(read(xml, document(older), ClassPath()), "escapesFromCallee")
    assert (site.subject, [frame.line for frame in site.position.host]) == ("demo.geo.Point", [5, 33])
    assert site.cause.position.host[0].line == 34


def test_a_file_saved_as_differences_gives_the_same_graphs(xml):
    group = ElementTree.fromstring(GROUPS[2])
    group.set("difference", "true")
    before = {}
    for saved in group.iter("graph"):
        nodes, edges = saved.find("nodes"), saved.find("edges")
        now = {ElementTree.tostring(each): each for each in (*nodes, *edges)}
        kept = {node.get("id") for node in nodes}
        nodes[:] = [each for text, each in now.items() if each.tag == "node" and text not in before]
        edges[:] = [each for text, each in now.items() if each.tag == "edge" and text not in before]
        for text, old in before.items():
            if old.tag == "edge" and text not in now:
                ElementTree.SubElement(edges, "removeEdge", old.attrib)
            elif old.tag == "node" and old.get("id") not in kept:
                ElementTree.SubElement(nodes, "removeNode", old.attrib)
        before = now
    differences = read(xml, document(ElementTree.tostring(group)))
    assert xml.stat().st_size < len(GROUPS[2]) / 2
    assert sites(differences, "escapesSometimes") == sites(summary("c2-26"), "escapesSometimes")
