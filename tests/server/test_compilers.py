"""Hovers and warnings from each compiler's dumps, in an editor with no extension of ours."""

import re
import shutil

from tests.files import example
from tests.paths import DATA
from tests.server.workspaces import CASES, ESCAPES, SHAPES, position, span, warnings


def test_hover_on_a_finding_goes_from_what_to_the_graph(start, java):
    editor = start(java).indexed()
    name = "src/demo/geo/Point.java"
    hover = editor.full_hover(name, editor.shown(name)[0]["range"]["start"])
    parts = [
        "allocates a Point",
        "sink",
        "Cases.java#L34",
        "Try:",
        "Nodes",
        "stamp",
        "Cases.java#L33",
        "Show graph",
    ]
    assert [hover.index(part) for part in parts] == sorted(hover.index(part) for part in parts)


def test_graalpy(start, tmp_path):
    editor = start(example("python", tmp_path)).indexed()
    text = editor.open(SHAPES)
    found = {(each["code"], str(each["range"])) for each in editor.shown(SHAPES)}
    assert ("allocation", str(span(text, "Vec(scaled, i + 1)"))) in found
    assert ("indirect-call", str(span(text, "step(half)"))) in found
    hover = editor.full_hover(SHAPES, position(text, "step(half)"))
    assert re.search(r"Try:.*Nodes.*Invoke.*Interpreter:.*Show graph", hover, re.S)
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
    assert "allocation removed" in editor.hover(CASES, position(text, "new Point", after="staysLocal"))


def test_dumps_without_positions_name_the_flag(start, undumped):
    editor = start(undumped, options={"dumpPaths": [str(DATA / "java" / "graal-23-no-positions")]}).indexed()
    assert any("TrackNodeSourcePosition" in message for message in editor.messages())
