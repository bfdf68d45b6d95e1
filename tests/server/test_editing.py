"""Findings follow the editor's text, in its own units."""

import pytest

from tests.files import example, java_dump, put
from tests.server.workspaces import (
    BOXES,
    CASES,
    ERROR,
    ESCAPES,
    SHAPES,
    expect_warnings,
    position,
    span,
    warnings,
)


@pytest.fixture
def root(undumped):
    for method in ("escapes", "boxes", "staysLocal"):
        put(undumped / "graal_dumps" / f"{method}.bgv", java_dump(method))
    return undumped


def test_findings_move_with_unsaved_edits_and_go_with_their_text(start, root):
    editor = start(root).indexed()
    text = editor.open(CASES)
    moved = text.replace("import demo.geo.Point;", "// \f and \u2028 end no line\n\nimport demo.geo.Point;")
    editor.edit(CASES, moved)
    # Asked before the analysis has seen the edit.
    assert {lens["range"]["start"]["line"] + 1 for lens in editor.ask("codeLens", CASES)} == {13, 19, 51}
    assert "allocates a Point" in editor.hover(CASES, position(moved, "new Point(i, i + 1)"))
    expect_warnings(editor, [("allocation", 14), ("boxing", 52)])

    editor.edit(CASES, moved.replace("new Point(i, i + 1)", "ORIGIN", 1))
    expect_warnings(editor, [("boxing", 52)])
    editor.until(lambda: "withdrawn" in editor.status["message"])

    editor.close(CASES)
    expect_warnings(editor, [ESCAPES, BOXES])


def test_findings_move_when_another_program_saves_the_file(start, root):
    editor = start(root).indexed()
    put(root / CASES, b"\n" + (root / CASES).read_bytes())
    expect_warnings(editor, [("allocation", 13), ("boxing", 51)])
    (root / CASES).unlink()
    expect_warnings(editor, [])


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 33), ("utf-16", 28), ("utf-32", 27)])
def test_positions_are_in_the_negotiated_units(start, root, encoding, column):
    text = (root / CASES).read_text(encoding="utf-8").replace("Point p =", "/*é面🙂*/  Point p =", 1)
    put(root / CASES, b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    editor = start(root, capabilities={"general": {"positionEncodings": [encoding]}}).indexed()
    assert editor.capabilities["positionEncoding"] == encoding
    first, last = ({"line": 11, "character": column + offset} for offset in (0, len("new Point(i, i + 1)")))
    assert {"start": first, "end": last} in [each["range"] for each in editor.shown(CASES)]
    assert "allocates a Point" in editor.hover(CASES, first)
    assert "allocates a Point" not in editor.hover(CASES, {**first, "character": column - 1})


@pytest.mark.parametrize(
    ("language", "name", "snippet", "comment"),
    [("java", CASES, "new Point(i, i + 1)", "//"), ("python", SHAPES, "Vec(scaled, i + 1)", "#")],
)
def test_quick_fix_silences_the_finding(start, tmp_path, language, name, snippet, comment):
    editor = start(example(language, tmp_path)).indexed()
    text = editor.open(name)
    where, before = span(text, snippet), warnings(editor, name)
    line = where["start"]["line"]
    actions = editor.ask("codeAction", name, range=where, context={"diagnostics": [], "only": ["quickfix"]})
    (fix,) = (action for action in actions if action["diagnostics"][0]["code"] == "allocation")
    (edit,) = fix["edit"]["changes"][editor.document(name)["uri"]]
    lines = text.split("\n")
    assert edit["range"]["start"] == edit["range"]["end"] == {"line": line, "character": len(lines[line])}
    assert edit["newText"] == f"  {comment} irlsp: ignore allocation"
    lines[line] += edit["newText"]
    editor.edit(name, "\n".join(lines))
    assert ("allocation", line + 1) in before
    expect_warnings(editor, before - {("allocation", line + 1)}, name)


def test_a_failed_expectation_is_an_error(start, root):
    editor = start(root).indexed()
    text = editor.open(CASES)
    for method in ("escapes", "staysLocal"):
        text = text.replace(f"{method}(int i) {{", f"{method}(int i) {{ // irlsp: expect no allocation")
    editor.edit(CASES, text)
    (error,) = editor.until(lambda: editor.shown(CASES, ERROR))
    assert (error["code"], error["range"]["start"]["line"] + 1) == ("expect", 11)
    assert [each["location"]["range"] for each in error["relatedInformation"]] == [
        span(text, "new Point(i, i + 1)")
    ]

    editor.edit(CASES, text.replace("expect no allocation", "expect no boxing", 1))
    editor.until(lambda: not editor.shown(CASES, ERROR))


def test_a_workspace_with_an_odd_name_behind_a_link(start, root, tmp_path):
    link = tmp_path / "größe (1) #%20;"
    link.symlink_to(root)
    editor = start(link)
    editor.edit(CASES, "\n" + editor.open(CASES))
    expect_warnings(editor, [("allocation", 13), ("boxing", 51)])
    assert set(editor.diagnostics) == {link / CASES}


def test_a_file_opened_through_a_link_has_its_warnings(start, root):
    (root / "Linked.txt").symlink_to(root / CASES)
    editor = start(root).indexed()
    editor.open("Linked.txt")
    expect_warnings(editor, [ESCAPES, BOXES], "Linked.txt")
    assert not editor.shown(CASES)
