"""Faults that must not end the server, nor hide the dumps that are good."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.files import java_dump, put
from tests.server import faulty
from tests.server.editor import PATIENCE, VS_CODE, Editor, RequestError, until_ended
from tests.server.test_markup import PARSER
from tests.server.workspaces import BOXES, CASES, ESCAPES, MEGAMORPHIC, expect_warnings, warnings

ON_ESCAPES = {"line": 11, "character": 20}


@pytest.fixture
def dumps(undumped):
    return put(undumped / "graal_dumps" / "escapes.bgv", java_dump("escapes")).parent


def still_works(editor, dumps, shown=(ESCAPES,)):
    expect_warnings(editor, shown)
    put(dumps / "later.bgv", java_dump("megamorphic"))
    expect_warnings(editor, [*shown, MEGAMORPHIC])


@pytest.fixture
def held(start, dumps):
    """An editor, a dump that a worker is in the middle of, and that worker."""
    editor = start(dumps.parent, command=faulty.command("slow_reader")).indexed()
    hold = put(dumps / "boxes.bgv.hold", b"")
    dump = put(dumps.parent / "draft", java_dump("boxes")).rename(dumps / "boxes.bgv")
    return editor, dump, psutil.Process(int(editor.until(hold.read_text)))


def release(dump):
    dump.with_name(f"{dump.name}.hold").unlink()


def test_requests_are_answered_while_a_dump_is_read(held):
    editor, dump, _ = held
    assert "allocates a Point" in editor.hover(CASES, ON_ESCAPES)
    assert editor.ask("codeLens", CASES)
    editor.until(lambda: editor.params_of("$/progress")[-1]["value"]["kind"] == "report")
    release(dump)
    expect_warnings(editor, [ESCAPES, BOXES])
    editor.until(lambda: editor.params_of("$/progress")[-1]["value"]["kind"] == "end")


def test_worker_killed_mid_file(held):
    editor, dump, worker = held
    worker.suspend()
    release(dump)
    worker.kill()
    still_works(editor, dump.parent, [ESCAPES, BOXES])


def test_dump_replaced_while_read(held):
    editor, dump, _ = held
    put(dump.with_suffix(".new"), java_dump("megamorphic")).replace(dump)
    release(dump)
    expect_warnings(editor, [ESCAPES, MEGAMORPHIC])


def test_dump_truncated_while_read(held):
    editor, dump, _ = held
    os.truncate(dump, 3000)
    release(dump)
    editor.until(lambda: any("boxes.bgv" in message and "byte" in message for message in editor.messages()))
    still_works(editor, dump.parent)


def test_dump_renamed_while_read(held):
    editor, dump, _ = held
    renamed = dump.rename(dump.with_name("renamed.bgv"))
    release(dump)
    expect_warnings(editor, [ESCAPES, BOXES])
    editor.indexed(2)
    named = {lens["command"]["arguments"][0]["dump"] for lens in editor.ask("codeLens", CASES)}
    assert named == {str(renamed), str(dump.with_name("escapes.bgv"))}
    assert not editor.messages()


def test_hovers_outlive_their_worker(start, dumps):
    editor = start(dumps.parent).indexed()
    assert "never null" in editor.full_hover(CASES, ON_ESCAPES)
    workers = [each for each in editor.processes[1:] if "spawn_main" in " ".join(each.cmdline())]
    assert workers
    for worker in workers:
        worker.kill()
    put(dumps / "boxes.bgv", java_dump("boxes"))
    editor.until(lambda: "BoxNode" in editor.hover(CASES, {"line": 49, "character": 22}))


def test_full_disk(start, dumps, tmp_path):
    cache = tmp_path / "cache"
    editor = start(dumps.parent, command=faulty.command("full_disk"), env={"IRLSP_CACHE_DIR": str(cache)})
    still_works(editor, dumps)
    assert not [file for file in cache.rglob("*") if file.is_file()]


def test_corrupt_cache(start, dumps, tmp_path):
    env = {"IRLSP_CACHE_DIR": str(tmp_path / "cache")}
    start(dumps.parent, env=env).indexed(1).quit()
    summary, analysis = (
        file for file in (tmp_path / "cache").rglob("*") if file.is_file() and file.suffix != ".html"
    )
    for file in (summary, analysis):
        file.write_bytes(file.read_bytes().replace(b"Point", b"Wrong"))
    editor = start(dumps.parent, env=env)
    still_works(editor, dumps)
    assert "Point" in editor.shown(CASES)[0]["message"] + editor.shown(CASES)[1]["message"]


def test_read_only_cache_and_unreadable_files(start, dumps, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir(mode=0o500)
    put(dumps / "secret.bgv", java_dump("boxes")).chmod(0)
    (dumps.parent / "src" / "closed").mkdir(mode=0)
    editor = start(dumps.parent, command=faulty.command("ordinary_user"), env={"IRLSP_CACHE_DIR": str(cache)})
    editor.until(
        lambda: any("secret.bgv" in message and "denied" in message for message in editor.messages())
    )
    still_works(editor, dumps)
    assert not list(cache.iterdir())


def test_symlink_loops(start, dumps):
    (dumps / "around").symlink_to(dumps)
    (dumps / "self.bgv").symlink_to(dumps / "self.bgv")
    (dumps.parent / "src" / "up").symlink_to(dumps.parent)
    (dumps.parent / "src" / "Self.java").symlink_to(dumps.parent / "src" / "Self.java")
    editor = start(dumps.parent).indexed(1)
    editor.open("src/Self.java", "class Self {}")
    assert editor.ask("codeLens", "src/Self.java") == []
    still_works(editor, dumps)


def test_inotify_limit_reached(start, dumps):
    editor = start(dumps.parent, command=faulty.command("no_watches"))
    editor.until(lambda: any("fs.inotify.max_user_watches" in message for message in editor.messages()))
    still_works(editor, dumps)
    put(dumps.parent / CASES, b"\n" + (dumps.parent / CASES).read_bytes())
    editor.notify("textDocument/didSave", {"textDocument": editor.document(CASES)})
    editor.until(lambda: ("allocation", 13) in warnings(editor))


def test_5000_files_at_once(start, dumps):
    editor = start(dumps.parent).indexed()
    clean = gzip.compress(java_dump("boxRemoved"))
    for number in range(4999):
        put(dumps / f"{number}.bgv.gz", clean)
    put(dumps / "boxes.bgv", java_dump("boxes"))
    assert editor.ask("codeLens", CASES)
    editor.until(lambda: editor.status["dumps"] == 5001, patience=3 * PATIENCE)
    assert {ESCAPES, BOXES} <= warnings(editor)


def test_workspace_with_100000_other_files(start, dumps):
    for outer in range(200):
        first = put(dumps.parent / "other" / str(outer) / "first.txt", b"")
        for inner in range(499):
            first.with_name(f"{inner}.txt").hardlink_to(first)
    editor = start(dumps.parent)
    still_works(editor, dumps)
    editor.quit()
    shutil.rmtree(dumps.parent / "other")


def _close_input(editor, parent):
    editor.process.stdin.close()


def _kill_parent(editor, parent):
    parent.kill()


def _kill_server(editor, parent):
    editor.process.kill()


@pytest.mark.parametrize("end", [_close_input, _kill_parent, _kill_server])
def test_no_process_is_left_without_a_shutdown(dumps, end):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor = Editor(dumps.parent, pid=parent.pid).indexed(1)
        assert "never null" in editor.full_hover(CASES, ON_ESCAPES)
        server, *children = editor.processes
        assert len(children) >= 2
        end(editor, parent)
        assert editor.process.wait(PATIENCE) != 0
        parent.kill()
    until_ended([server, *children])


def test_bad_requests_and_prints_harm_nothing(dumps):
    with Editor(dumps.parent, command=faulty.command("noisy")) as editor:
        editor.indexed(1)
        with pytest.raises(RequestError, match="planted"):
            editor.hover(CASES, ON_ESCAPES)
        with pytest.raises(RequestError, match="-32602"):
            editor.request("textDocument/hover", {"position": "nowhere"})
        with pytest.raises(RequestError, match="-32601"):
            editor.request("irlsp/unheardOf")
        editor.send_bytes(b"{not json")
        editor.send_bytes(json.dumps([1, 2]).encode())
        assert editor.request("textDocument/codeLens", {"textDocument": {"uri": "untitled:1"}}) == []
        still_works(editor, dumps)
        assert editor.log.count("noise\n") >= 2


def test_a_failed_analysis_is_told_and_the_next_one_runs(dumps):
    with Editor(dumps.parent, command=faulty.command("failing_analysis")) as editor:
        editor.indexed(1)
        (dumps.parent / "fail").write_text("now")
        editor.until(lambda: "planted" in editor.status["message"])
        assert editor.ask("codeLens", "fail") == []
        assert editor.ask("codeLens", CASES)
        (dumps.parent / "fail").unlink()
        editor.until(lambda: editor.status["message"] == "")
        still_works(editor, dumps)


def test_a_strangers_dump_makes_no_link_to_a_command(start, undumped):
    hostile = java_dump("escapes").replace(b"demo.geo.Point", b"[a](command:x)")
    put(undumped / "graal_dumps" / "a.bgv", hostile)
    editor = start(undumped, capabilities=VS_CODE).indexed(1)
    hover = editor.full_hover(CASES, {"line": 11, "character": 8})
    assert "command:x" in hover
    assert re.findall(r'href="(command:[^?"]*)', PARSER.render(hover)) == ["command:irlsp.showGraph"]


def test_a_file_outside_the_workspace_is_not_shown(start, dumps, tmp_path):
    source = dumps.parent / CASES
    source.symlink_to(source.rename(tmp_path / "Cases.java"))
    editor = start(dumps.parent).indexed(1)
    assert "sourcePaths" in editor.status["message"]
    assert not editor.diagnostics
