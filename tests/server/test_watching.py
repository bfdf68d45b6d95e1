"""Dumps and settings that come, change and go while the server runs."""

import shutil

from tests.files import java_dump, put
from tests.server.editor import VS_CODE
from tests.server.workspaces import BOXES, CASES, ERROR, ESCAPES, INFORMATION, WARNING, WHOLE, expect_warnings


def test_folders_appear_late_go_and_come_again(start, undumped):
    editor = start(undumped).indexed(0)
    assert "No dumps yet" in editor.status["message"]
    assert ["No dumps yet" in message for message in editor.messages()] == [True]

    dump = put(undumped / "graal_dumps" / "run" / "a.bgv", java_dump("escapes"))
    expect_warnings(editor, [ESCAPES])
    editor.until(lambda: editor.status == {"dumps": 1, "findings": 1, "indexing": False, "message": ""})
    dump.unlink()
    expect_warnings(editor, [])
    shutil.rmtree(undumped / "graal_dumps")
    put(dump, java_dump("boxes"))
    expect_warnings(editor, [BOXES])


def test_a_growing_dump_is_no_problem(start, undumped):
    editor = start(undumped, capabilities=VS_CODE).indexed(0)
    content = java_dump("escapes")
    with put(undumped / "graal_dumps" / "a.bgv", b"").open("wb", buffering=0) as growing:
        growing.write(content[:9000])
        editor.indexed(1)
        growing.write(content[9000:])
        expect_warnings(editor, [ESCAPES])
    assert not editor.messages()


def test_bad_dumps_are_named_once_and_hide_nothing(start, undumped):
    folder = undumped / "graal_dumps"
    put(folder / "good.bgv", java_dump("escapes"))
    put(folder / "[run](command:evil).bgv", b"this is no dump at all")
    put(folder / "future.bgv", b"BIGV\x63\x00" + java_dump("boxes")[6:])
    put(folder / "notes.cfg", b"ignored")
    editor = start(undumped).indexed()
    put(folder / "later.bgv", java_dump("boxes"))
    expect_warnings(editor, [ESCAPES, BOXES])
    odd, future = sorted(editor.messages("window/logMessage"))
    assert odd.startswith("graal_dumps/[run] (command:evil).bgv: ")
    assert future.startswith("graal_dumps/future.bgv: ")
    assert "99" in future
    (shown,) = editor.messages()
    assert "1 more" in shown
    assert "](" not in shown + editor.status["message"]


def test_missing_sources_name_the_setting_that_finds_them(start, java, tmp_path):
    elsewhere = shutil.move(java / "src", tmp_path.resolve() / "elsewhere")
    editor = start(java).indexed()
    assert "sourcePaths" in editor.status["message"]
    assert not editor.diagnostics
    put(java / "irlsp.toml", f"sourcePaths = ['{elsewhere}']".encode())
    editor.until(lambda: editor.shown(elsewhere / "demo" / "Cases.java"))


def test_each_layer_of_settings_overrides_the_last(start, undumped):
    def severities():
        return {each["code"]: each["severity"] for each in editor.shown(CASES)}

    def change(section, pushed):
        editor.section = section
        editor.notify(
            "workspace/didChangeConfiguration", {"settings": {"irlsp": section} if pushed else None}
        )

    for method in ("escapes", "boxes"):
        put(undumped / "here" / f"{method}.bgv", java_dump(method))
    put(undumped / "there" / "a.bgv", java_dump("megamorphic"))
    put(undumped / "irlsp.toml", b'\xef\xbb\xbf[severity]\r\nallocation = "error"\r\nboxing = "error"\r\n')
    editor = start(undumped, options={"severity": {"boxing": "information"}}, section={"dumpPaths": ["here"]})
    editor.indexed()
    assert severities() == {"allocation": ERROR, "boxing": INFORMATION}
    assert not editor.messages()

    change({"dumpPaths": ["here"], "severity": {"boxing": "off"}}, pushed=False)
    editor.until(lambda: severities() == {"allocation": ERROR})
    put(undumped / "irlsp.toml", b"hotThreshold = 'high'")
    editor.until(lambda: severities() == {"allocation": WARNING})
    editor.until(lambda: any("irlsp.toml" in each and "hotThreshold" in each for each in editor.messages()))
    change({"dumpPaths": ["there"]}, pushed=True)
    editor.until(lambda: severities() == {"indirect-call": WARNING})


def test_each_kind_of_inlay_hint_has_a_switch(start, java):
    def labels():
        return {hint["label"] for hint in editor.ask("inlayHint", CASES, range=WHOLE)}

    editor = start(java).indexed()
    before = labels()
    assert {"allocation removed", "inlined"} <= before
    editor.heard.clear()
    editor.notify(
        "workspace/didChangeConfiguration", {"settings": {"irlsp": {"inlayHints": {"callInlined": False}}}}
    )
    editor.until(lambda: editor.params_of("workspace/inlayHint/refresh"))
    assert labels() == before - {"inlined"}


def test_a_problem_with_the_sources_is_in_the_status_once(start, java):
    put(java / "irlsp.toml", b"sourcePaths = ['nowhere']")
    assert start(java).indexed().status["message"].count("nowhere is not a folder") == 1


def test_a_missing_dump_path_is_named_until_it_is_there(start, undumped):
    (undumped / "irlsp.toml").write_text('dumpPaths = ["buidl/dumps"]\nseverity = {allocation = "Error"}\n')
    editor = start(undumped)
    editor.until(lambda: "buidl/dumps: the dumpPaths setting names this" in editor.status.get("message", ""))
    assert not any("severity" in each for each in editor.messages("window/logMessage"))
    (undumped / "buidl" / "dumps").mkdir(parents=True)
    editor.until(lambda: "buidl" not in editor.status["message"])
