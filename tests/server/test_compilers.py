"""Hovers and warnings from each compiler's dumps, in an editor with no extension of ours."""

import json
import re
import shutil
from urllib.parse import unquote

from irlsp.compilers import open_dump
from irlsp.findings.model import Function
from irlsp.server.lenses import line_of_lenses
from irlsp.sources.place import Place, Precision
from tests.files import example
from tests.paths import DATA
from tests.server.editor import VS_CODE
from tests.server.workspaces import CASES, ESCAPES, SHAPES, position, span, warnings
from tests.view import code_logs
from tests.view.dumps import C2_PHASES


def test_hover_on_a_finding_goes_from_what_to_the_nodes(start, java):
    editor = start(java).indexed()
    name = "src/demo/geo/Point.java"
    hover = editor.full_hover(name, editor.shown(name)[0]["range"]["start"])
    parts = [
        "allocates a Point",
        "sink",
        "Cases.java#L34",
        "Try:",
        "Show graph",
        "Cases.java#L33",
        "Nodes",
        "never null",
    ]
    assert [hover.index(part) for part in parts] == sorted(hover.index(part) for part in parts)
    chain = [each["location"] for each in editor.shown(name)[0]["relatedInformation"]]
    assert {**editor.document(CASES), "range": span(editor.open(CASES), "ORIGIN.plus(step)")} in chain


def test_graalpy(start, tmp_path):
    editor = start(example("python", tmp_path)).indexed()
    text = editor.open(SHAPES)
    found = {(each["code"], str(each["range"])) for each in editor.shown(SHAPES)}
    assert ("allocation", str(span(text, "Vec(scaled, i + 1)"))) in found
    assert ("indirect-call", str(span(text, "step(half)"))) in found
    hover = editor.full_hover(SHAPES, position(text, "step(half)"))
    assert re.search(r"Try:.*Show graph.*Try:.*Interpreter:.*Nodes.*Invoke", hover, re.S)
    assert "command:" not in hover
    assert {lens["command"]["command"] for lens in editor.ask("codeLens", SHAPES)} == {"irlsp.showGraph"}


def test_a_language_of_ones_own_and_its_interpreter(start, tmp_path):
    root = shutil.copytree(DATA / "tiny", tmp_path.resolve() / "tiny")
    editor = start(root, options={"dumpPaths": ["dumps/positions"]}).indexed()
    (program,) = root.rglob("program.tiny")
    (node,) = root.rglob("RememberNode.java")
    box = position(editor.open(program), "(remember")
    assert re.search(r"\[RememberNode.java:\d+\]\(file:", editor.hover(program, box))
    (mirror,) = (each for each in editor.shown(node) if each["code"] == "boxing")
    assert "BoxNode" in editor.full_hover(node, mirror["range"]["start"])


def test_c2_escape_state(start, undumped):
    editor = start(undumped, options={"dumpPaths": [str(DATA / "java" / "c2-26-phases")]}).indexed()
    name = "src/demo/geo/Point.java"
    hover = editor.full_hover(name, position(editor.open(name), "new Point(x +"))
    assert re.search(r"(?i)global.*scalar replaceable", hover)
    assert re.search(r"`#\d+ Allocate", hover)


def test_a_log_in_an_editor_without_markdown(start, undumped):
    shutil.copytree(DATA / "java" / "classes", undumped / "target" / "classes")
    shutil.copy(DATA / "java" / "log-17" / "hotspot.log.gz", undumped)
    plain = {"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}
    editor = start(undumped, capabilities=plain).indexed(1)
    text = editor.open(CASES)
    assert ESCAPES in warnings(editor)
    contents = editor.ask("hover", CASES, position=position(text, "new Point(i, i + 1)"))["contents"]
    assert contents["kind"] == "plaintext"
    assert contents["value"].startswith("`new Point(i, i + 1)` allocates")
    assert "**" not in contents["value"]
    assert "removed this allocation" in editor.hover(CASES, position(text, "new Point", after="staysLocal"))


def test_dumps_without_positions_name_the_flag(start, undumped):
    editor = start(undumped, options={"dumpPaths": [str(DATA / "java" / "graal-23-no-positions")]}).indexed()
    assert any("TrackNodeSourcePosition" in message for message in editor.messages())


def test_a_spill_leads_to_where_it_can_be_seen(start, undumped):
    editor = start(undumped, capabilities=VS_CODE, options={"dumpPaths": [str(C2_PHASES)]}).indexed()
    (spill,) = (each for each in editor.shown(CASES) if each["code"] == "spill")
    hover = editor.full_hover(CASES, spill["range"]["start"])
    assert "SpillCopy" in hover
    (target,) = json.loads(unquote(re.search(r"showGraph\?([^)]*)", hover)[1]))
    nodes = open_dump(C2_PHASES).graph(target["phase"]).nodes
    assert {nodes[node].badges["spill"] for node in target["nodes"]} == {"store", "reload"}


def test_a_spill_in_a_log_leads_to_the_machine_code(start, tmp_path):
    editor = start(code_logs.workspace(tmp_path / "shop", code_logs.SAMPLED), capabilities=VS_CODE).indexed()
    (spill,) = (each for each in editor.shown(code_logs.ORDERS) if each["code"] == "spill")
    assert re.findall(r"command:([\w.]+)", editor.hover(code_logs.ORDERS, spill["range"]["start"]))[:1] == [
        "irlsp.showAssembly"
    ]


def test_the_lenses_of_a_one_line_record_fit_on_a_screen():
    def function(name, summary):
        place = Place("Point.java", 3, Precision.FUNCTION)
        return Function(name=name, short_name=f"Point.{name}", key=name, place=place, summary=summary)

    clean = [function(name, "clean") for name in ("<init>", "x", "y", "equals", "hashCode", "toString")]
    titles = [each.title for each in line_of_lenses([*clean, function("plus", "1 allocation")], can_run=True)]
    assert len(" | ".join(titles)) < 90
    assert (titles[0], *titles[-2:]) == ("plus: 1 allocation", "3 more, clean", "Run again")
    unjudged = [function(f"lambda${number}", "only samples") for number in range(9)]
    assert [*line_of_lenses(unjudged, can_run=False)][-1].title == "7 more"
