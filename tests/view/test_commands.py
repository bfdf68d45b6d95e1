import gzip
import json
from collections import Counter
from xml.etree.ElementTree import parse

import pygraphviz
import pytest

from irlsp.cli import main
from irlsp.compilers import open_dump
from irlsp.view.svg import to_svg
from tests.files import dump_of, java_dump
from tests.paths import CORPUS, EXAMPLES, needs_corpus
from tests.view.dumps import C2_PHASES, HOSTILE, JAVA, LOG, hostile_dump
from tests.view.graphs import picture_of


@pytest.fixture
def irlsp(capsys):
    def run(*words, status=0):
        """The output, or the errors of a command that is meant to fail."""
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.fixture
def nodes(irlsp):
    return lambda *words: [strict(line) for line in irlsp("nodes", *words, "--format", "json").splitlines()]


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def svg_rows(file, style="node"):
    groups = (each for each in parse(file).iter() if style in each.get("class", "").split())
    return [" ".join(" ".join(each.itertext()).split()) for each in groups if each.get("data-id")]


def test_the_users_function_is_meant_before_the_jdks(irlsp, nodes):
    assert "jdk.internal." in irlsp("list", LOG, "--function", "ock")
    assert nodes(LOG, "--function", "ock")[0]["label"] == "Cases.locks"
    assert "java.lang.String" in irlsp("nodes", LOG, "--function", "hashCode", status=2)


def test_a_logs_nodes_have_their_frequency_and_loop(irlsp, nodes):
    arguments = LOG, "--function", "allocatesInLoop", "--loop-depth", 1, "--class", "Allocation"
    (array,) = nodes(*arguments)
    assert (array["loop_depth"], array["frequency"]) == (1, pytest.approx(100, rel=0.1))
    assert "per call" not in irlsp("nodes", *arguments)


def test_help_keeps_the_case_of_names(capsys):
    with pytest.raises(SystemExit):
        main(["attach", "--help"])
    assert "Record a running JVM" in capsys.readouterr().out


def test_list_gives_each_phase_its_index_and_node_count(irlsp, nodes):
    (unit,) = strict(irlsp("list", dump_of("escapes"), "--format", "json"))["compilations"]
    assert "Cases.escapes(int)" in unit["name"]
    lines = irlsp("list", dump_of("escapes")).splitlines()[2:]
    for phase, line in zip(unit["phases"], lines, strict=True):
        assert len(nodes(dump_of("escapes"), "--phase", phase["index"])) == phase["nodes"]
        assert line.split()[:2] == [str(phase["index"]), str(phase["nodes"])]
        assert ("(judged)" in line) == ("HighTierLowering" in phase["name"])


def test_the_default_picture_is_the_judged_blocks_with_findings_marked(irlsp, tmp_path):
    irlsp("graph", dump_of("allocatesInLoop"), "--root", JAVA, "-o", tmp_path / "graph.SVG")
    marked = svg_rows(tmp_path / "graph.SVG", "finding")
    assert marked
    assert all("▲ allocation" in row for row in marked)
    text = (tmp_path / "graph.SVG").read_text(encoding="utf-8")
    assert all(words in text for words in ("▲ finding", "HighTierLowering", "loop B", "loop back"))
    assert "var(" not in text
    assert any(row.endswith("line 41") for row in svg_rows(tmp_path / "graph.SVG"))


def test_around_draws_a_neighbourhood(irlsp, nodes, tmp_path):
    (commit,) = nodes(dump_of("escapesSometimes"), "--class", "CommitAllocation")
    irlsp("graph", dump_of("escapesSometimes"), "--around", commit["id"], "-o", tmp_path / "around.dot")
    drawn = pygraphviz.AGraph(str(tmp_path / "around.dot"))
    (box,) = (node for node in drawn if node.attr["label"].startswith(f"{commit['id']} "))
    assert drawn.in_degree(box) >= 2
    assert drawn.out_degree(box) >= 1


def test_json_has_every_node_edge_and_property(irlsp, tmp_path):
    irlsp("graph", dump_of("boxes"), "--phase", "after parsing", "-o", tmp_path / "graph.json")
    written = strict((tmp_path / "graph.json").read_text())
    graph = open_dump(dump_of("boxes")).graph(written["phase"]["index"])
    assert {node["id"]: set(node["properties"]) for node in written["nodes"]} == {
        node.id: set(node.properties) for node in graph.nodes.values()
    }
    assert len(written["edges"]) == len(graph.edges) == sum(len(node["inputs"]) for node in written["nodes"])


def test_nodes_filters_by_class_line_and_loop_depth(irlsp, nodes):
    dump = dump_of("allocatesInLoop")
    everything = nodes(dump)
    in_loop = nodes(dump, "--loop-depth", 1)
    assert in_loop == [node for node in everything if node["loop_depth"]] != []
    (commit,) = nodes(dump, "--class", "commitallocation", "--loop-depth", 1)
    assert commit["frequency"] > 1
    assert {node["class"] for node in nodes(dump, "--class", "*Alloc*", "--class", "Return")} == {
        "AllocatedObjectNode",
        "CommitAllocationNode",
        "ReturnNode",
    }
    assert "VirtualInstanceNode" in {
        node["class"] for node in nodes(dump_of("escapes"), "--line", "Cases.java:12")
    }
    assert nodes(dump_of("escapes"), "--line", "Main.java:12") == []
    assert len(irlsp("nodes", dump).splitlines()) == len(everything) + 1
    counted = {each["class"]: each["count"] for each in nodes(dump, "--count")}
    assert counted == Counter(node["class"] for node in everything)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([dump_of("escapes"), "--phase", "nope"], ["no phase matches 'nope'", "0  After parsing"]),
        ([dump_of("escapes"), "--phase", "99"], ["no phase 99", "0  After parsing"]),
        ([dump_of("escapes"), "--phase", "tier"], ["several phases", "After mid tier"]),
        ([dump_of("escapes"), "--function", "nope"], ["no function matches", "Cases.escapes(int)"]),
        ([dump_of("escapes"), "--around", "9999"], ["no node 9999", "It has 0"]),
        ([LOG], ["--function", "Cases.boxes(int)"]),
        ([JAVA], ["--function", "Cases.boxes(int)"]),
        ([JAVA, "--function", "nope"], ["no function matches", "Cases.boxes(int)"]),
        ([JAVA / "missing.bgv"], ["missing.bgv"]),
        ([JAVA / "src" / "demo" / "Main.java"], ["not a dump"]),
    ],
)
def test_what_is_not_there_is_answered_with_what_is(irlsp, tmp_path, words, said):
    error = irlsp("graph", *words, "-o", tmp_path / "graph.svg", status=2)
    assert all(part in error for part in said), error
    assert not (tmp_path / "graph.svg").exists()


def test_a_bad_output_is_named(irlsp, tmp_path):
    assert ".svg, .html" in irlsp("graph", dump_of("escapes"), "-o", tmp_path / "graph.png", status=2)
    assert "nowhere" in irlsp("graph", dump_of("escapes"), "-o", tmp_path / "nowhere" / "graph.svg", status=2)


def test_a_cut_dump_still_lists_and_draws_its_whole_graphs(irlsp, tmp_path):
    content = java_dump("escapes")
    (tmp_path / "cut.bgv").write_bytes(content[: len(content) // 2])
    assert "After parsing" in irlsp("list", tmp_path / "cut.bgv")
    irlsp("graph", tmp_path / "cut.bgv", "-o", tmp_path / "graph.svg")
    assert svg_rows(tmp_path / "graph.svg")
    (tmp_path / "empty.bgv.gz").write_bytes(gzip.compress(content[:6]))
    assert "no graph" in irlsp("nodes", tmp_path / "empty.bgv.gz", status=2)


def test_hostile_labels_stay_text_in_every_format(irlsp, nodes, tmp_path):
    dump = hostile_dump(tmp_path)
    for suffix in ("svg", "dot", "json"):
        irlsp("graph", dump, "--phase", 0, "-o", tmp_path / f"graph.{suffix}")
    assert any(row.startswith("0 </script>") and "]]>" in row for row in svg_rows(tmp_path / "graph.svg"))
    assert not [each for each in parse(tmp_path / "graph.svg").iter() if each.tag.endswith(("img", "script"))]
    drawn = pygraphviz.AGraph(str(tmp_path / "graph.dot")).draw(format="svg", prog="dot").decode()
    assert "()&gt;&quot;\\N&amp;lt;\\x1b\\x00\\n]]&gt;" in drawn
    written = strict((tmp_path / "graph.json").read_text())
    assert HOSTILE in {node["label"] for node in written["nodes"]}
    assert any("NaN" in node["properties"].values() for node in nodes(dump, "--phase", 4))
    for printed in (
        irlsp("list", dump),
        irlsp("nodes", dump),
        irlsp("nodes", dump, "--phase", "?", status=2),
    ):
        assert "\\x1b\\x00\\n" in printed
        assert printed.replace("\n", "").isprintable()


def test_c2_shows_escape_states_and_registers(irlsp, tmp_path):
    def rows(function, phase, style):
        irlsp("graph", C2_PHASES, "--function", function, "--phase", phase, "-o", tmp_path / "graph.svg")
        return svg_rows(tmp_path / "graph.svg", style)

    assert any("Allocate" in row for row in rows("staysLocal", "EA: 4", "escape-no"))
    assert any("rsp" in row for row in rows("spills", "Final Code", "spill"))


def test_a_log_opens_as_its_inlining_tree(irlsp, tmp_path):
    irlsp("graph", LOG, "--function", "Cases.escapes", "--root", JAVA, "-o", tmp_path / "tree.svg")
    root, *calls = svg_rows(tmp_path / "tree.svg")
    assert "escapes" in root
    assert any(row.startswith(("├", "└")) and "Point" in row for row in calls)


def draws_every_graph(file):
    dump = open_dump(file)
    for phase in (phase for unit in dump.units for phase in unit.phases):
        for view in ("blocks", "neighbourhood"):
            assert 'data-id="' in to_svg(picture_of(dump.graph(phase.index), view)), (file, phase)


def test_every_graph_of_a_guest_function_draws():
    files = [*EXAMPLES.glob("python/graal_dumps/*5983*"), *EXAMPLES.glob("javascript/*/*escapes*")]
    assert len(files) > 2
    for file in files:
        draws_every_graph(file)


@needs_corpus
def test_every_release_draws():
    files = list(CORPUS.glob("public/*/fib-*.bgv.gz"))
    assert files
    for file in files:
        draws_every_graph(file)


def test_a_folder_gives_the_whole_compilation_of_the_function_that_is_named(irlsp):
    (whole,) = (JAVA / "graal_dumps").glob("HotSpotCompilation*.allocatesInLoop(*")
    for command in ("list", "nodes"):
        assert irlsp(command, JAVA / "graal_dumps", "--function", "inLoop") == irlsp(command, whole)


@pytest.mark.parametrize("suffix", [".svg", ".html"])
def test_a_folder_is_drawn_as_its_file_is(irlsp, tmp_path, suffix):
    output, folder = tmp_path / f"graph{suffix}", JAVA / "graal_dumps"
    drawn = []
    for dump in (folder, *folder.glob("*.escapes(*")):
        irlsp("graph", dump, "--function", "escapes", "--root", JAVA, "-o", output)
        drawn.append(output.read_bytes().count(b"finding"))
    assert drawn[0] == drawn[1] > 0


def test_a_list_can_be_of_one_function(irlsp):
    listed = json.loads(irlsp("list", C2_PHASES, "--function", "staysLocal", "--format", "json"))
    assert {each["name"].partition("(")[0] for each in listed["compilations"]} == {"demo.Cases.staysLocal"}
