"""The one folder that a server serves."""

import contextlib
import shutil
import sys

import pytest

from tests.files import example, java_dump, put
from tests.server.workspaces import BOXES, ESCAPES, expect_warnings


def test_it_does_not_offer_to_serve_several(start, undumped):
    folders = start(undumped).capabilities["workspace"].get("workspaceFolders", {})
    assert not folders.get("supported")
    assert not folders.get("changeNotifications")


@pytest.mark.skipif(sys.platform == "win32", reason="lacks a way to delete a process's current folder")
def test_it_is_deleted_and_made_again(start, undumped, tmp_path):
    put(undumped / "graal_dumps" / "a.bgv", java_dump("escapes"))
    with contextlib.chdir(undumped):  # as most editors start a server
        editor = start(undumped).indexed(1)
    expect_warnings(editor, [ESCAPES])
    shutil.rmtree(undumped)
    editor.indexed(0)
    expect_warnings(editor, [])
    for worker in editor.processes[1:]:
        if "--multiprocessing-fork" in worker.cmdline():
            worker.kill()

    # All at once, so that nothing is written in a folder that is watched.
    again = example("java", tmp_path / "again", dumps=False)
    put(again / "module" / "graal_dumps" / "b.bgv", java_dump("boxes"))
    again.rename(undumped)
    expect_warnings(editor, [BOXES])
    put(undumped / "graal_dumps" / "a.bgv", java_dump("escapes"))
    expect_warnings(editor, [ESCAPES, BOXES])
