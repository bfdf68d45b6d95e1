from tests.files import put
from tests.jfr.support import content
from tests.server.editor import VS_CODE
from tests.server.workspaces import CASES, TILL, span, with_till


def hot_spots(editor):
    return editor.request("irlsp/hotSpots", {})


def spot(editor, code):
    return next((each for each in hot_spots(editor)["spots"] if code in each["label"]), None)


def test_a_spot_follows_edits_until_its_own_text_changes(start, java):
    editor = start(java, capabilities=VS_CODE).indexed()
    assert "estimate" in hot_spots(editor)["message"]
    code = "new Point(i, i + 1)"
    text = "\n\n" + editor.open(CASES)
    editor.edit(CASES, text)
    editor.until(lambda: editor.params_of("irlsp/hotSpotsMoved"))
    assert spot(editor, code)["location"] == {**editor.document(CASES), "range": span(text, code)}
    editor.edit(CASES, text.replace(code, "null"))
    assert not spot(editor, code)


def test_an_open_recording_comes_first_and_replaces_nothing(start, java):
    recording = with_till(java)
    editor = start(java).indexed()
    dumps, before = editor.status["dumps"], hot_spots(editor)
    editor.open(recording, "")
    editor.indexed(dumps + 1)
    measured = hot_spots(editor)
    assert measured["message"].startswith("till.jfr: ")
    assert "%" in measured["spots"][0]["label"]
    assert measured["spots"][0]["location"]["uri"] == editor.document(TILL)["uri"]
    assert editor.shown(TILL)
    assert editor.shown(CASES)
    editor.close(recording)
    editor.indexed(dumps)
    assert hot_spots(editor) == before
    assert not editor.shown(TILL)


def test_a_recording_without_its_sources_is_listed(start, tmp_path):
    editor = start(put(tmp_path / "empty" / "irlsp.toml", b"").parent).indexed()
    editor.open(put(tmp_path / "till.jfr", content("jdk-17")), "")
    first = hot_spots(editor.indexed(1))["spots"][0]
    assert "Till." in first["label"]
    assert first["location"] is None


def test_a_file_that_is_no_recording_is_told(start, java):
    editor = start(java).indexed()
    editor.open(put(java.parent / "notes.jfr", b"these are my notes, and no recording" * 9), "")
    editor.until(lambda: "notes.jfr" in editor.status["message"])
    assert editor.shown(CASES)
