"""What an editor shows for the Java example, which these tests leave unchanged."""

import json
import re
from urllib.parse import unquote

import pytest

from tests.files import example
from tests.server.editor import VS_CODE, Editor, file_of
from tests.server.workspaces import BOXES, CASES, ESCAPES, MEGAMORPHIC, WHOLE, position, span, warnings

SCREEN_LINES = 30


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    with Editor(example("java", tmp_path_factory.mktemp("java")), capabilities=VS_CODE) as editor:
        editor.open(CASES)
        yield editor.indexed()
    assert not editor.log


@pytest.fixture(scope="module")
def text(editor):
    return (editor.root / CASES).read_text(encoding="utf-8")


def test_warnings_are_on_their_expressions(editor, text):
    assert {ESCAPES, BOXES, MEGAMORPHIC} <= warnings(editor)
    assert not {line for _, line in warnings(editor)} & {18, 56, 65, 70}
    (found,) = (each for each in editor.shown(CASES) if each["range"] == span(text, "new Point(i, i + 1)"))
    assert (found["source"], found["code"]) == ("irlsp", "allocation")
    assert "Point" in found["message"]
    assert [each["location"]["range"]["start"]["line"] for each in found["relatedInformation"]] == [12]


def test_the_inlining_chain_is_told_once_and_after_the_advice(editor, text):
    name = "src/demo/geo/Point.java"
    (found,) = editor.shown(name)
    assert [each["message"] for each in found["relatedInformation"]] == ["escapes here"]
    hover = editor.full_hover(name, found["range"]["start"])
    assert re.search(r"Try:.*Inlined into:\*\* Cases.escapesFromCallee \(\[Cases.java:33\]", hover, re.S)
    assert hover.lower().count("inlined") == 1


def test_each_rule_links_to_a_rendered_page_of_that_rule_alone(editor):
    for found in editor.shown(CASES):
        page = file_of(found["codeDescription"]["href"]).read_text(encoding="utf-8")
        assert re.findall("<h2>(.*)</h2>", page) == [found["code"]]
        assert "```" not in page and ".md" not in "".join(re.findall('href="[^"]*"', page))


def test_hover_on_a_finding_starts_with_what_the_diagnostic_above_it_lacks(editor, text):
    lead, details = editor.full_hover(CASES, position(text, "new Point(i, i + 1)")).split("\n\n---\n\n")
    assert re.fullmatch(r"\*\*Try:\*\* .*\[Show graph\]\(command:.*\)", lead)
    assert "on every call" not in lead + details and "stored in" not in lead + details
    assert "exactly Point, never null" in details and "a!#" not in details


def test_every_hover_fits_on_a_screen(editor, text):
    starts = [
        {"line": number, "character": word.start()}
        for number, line in enumerate(text.split("\n"))
        for word in re.finditer(r"\w+", line)
    ]
    hovers = {editor.hover(CASES, start) for start in starts}
    assert len(hovers) > 30
    assert max(hover.count("\n") for hover in hovers) < SCREEN_LINES
    for hover in hovers:
        lines = list(filter(None, hover.split("\n")))
        assert len(set(lines)) == len(lines)
        assert not re.search(r"a!|i32|i64|bits:|designated|(?i:inlined.*inlined)", hover)


def test_hover_on_other_code_lists_its_nodes(editor, text):
    assert re.search(r"`#\d+ StoreFieldNode`.*sink", editor.hover(CASES, position(text, "sink = p")))
    assert re.search(r"`#\d+ AddNode` · an int", editor.hover(CASES, position(text, "+ 2")))


def test_no_hover_where_nothing_was_compiled(editor, text):
    assert not editor.hover(CASES, position(text, "import"))
    assert not editor.hover(CASES, {"line": 5000, "character": 5000})


def test_hover_on_a_guard_says_where_the_interpreter_resumes(editor, text):
    hover = editor.hover(CASES, position(text, "i < 0"))
    assert re.search(r"a path is taken that never ran before.*profiled and compiled again", hover)
    assert re.search(r"resume at \[Cases.java:69\].*locals `0: #\d+ ", hover)


def test_hover_on_a_function_gives_its_summary(editor, text):
    assert re.search(
        r"staysLocal.*clean.*Graal compilation", editor.hover(CASES, position(text, "staysLocal")), re.S
    )


def test_lens_hover_link_and_code_action_open_the_same_nodes(editor, text):
    allocation = span(text, "new Point(i, i + 1)")
    lenses = [
        each["command"] for each in editor.ask("codeLens", CASES) if each["range"]["start"]["line"] == 10
    ]
    assert [each["title"] for each in lenses] == [
        "1 allocation · ~24 B/call (estimate)",
        "Show graph",
        "Run again",
    ]
    assert [each["command"] for each in lenses] == ["irlsp.showGraph", "irlsp.showGraph", "irlsp.runAgain"]
    (target,) = lenses[0]["arguments"]
    assert "escapes(" in target["dump"]
    assert target["nodes"]

    link = re.search(
        r"\(command:irlsp.showGraph\?(.*?)\)(?: |$|\n)", editor.hover(CASES, allocation["start"])
    )
    assert json.loads(unquote(link[1])) == [target]
    actions = editor.ask("codeAction", CASES, range=allocation, context={"diagnostics": []})
    assert actions[0]["command"]["arguments"] == [target]

    editor.request("workspace/executeCommand", {"command": "irlsp.showGraph", "arguments": [target]})
    assert editor.until(lambda: editor.params_of("irlsp/openViewer"))


def test_inlay_hints_follow_their_expressions(editor, text):
    hints = {
        (each["label"], json.dumps(each["position"])) for each in editor.ask("inlayHint", CASES, range=WHOLE)
    }
    for label, snippet, method in [
        ("allocation removed", "new Point(i, i + 1)", "staysLocal"),
        ("inlined", "ORIGIN.plus(step)", "escapesFromCallee"),
    ]:
        assert (label, json.dumps(span(text, snippet, method)["end"])) in hints
    assert editor.ask("inlayHint", CASES, range=span(text, "package demo;")) == []


def test_status_and_progress(editor):
    assert editor.status == {
        "dumps": 13,
        "findings": 7,
        "indexing": False,
        "message": "",
    }
    assert editor.params_of("workspace/codeLens/refresh")
    assert editor.params_of("workspace/inlayHint/refresh")
