"""The packaged extension on a machine without irlsp, and in a workspace that is not trusted."""

import glob
import json
import os
import sys

from playwright.sync_api import expect

from tests.files import example, put
from tests.server.workspaces import CASES
from tests.tools import program
from tests.vscode.editor import INSTALLED, drives_vscode, vscode
from tests.waiting import wait_until

pytestmark = drives_vscode

SH_AS_TERMINAL = {
    "terminal.integrated.profiles.linux": {"sh": {"path": "/bin/sh"}},
    "terminal.integrated.defaultProfile.linux": "sh",
}


def test_the_extension_sets_its_server_up(vsix, tmp_path):
    workspace = example("java", tmp_path / "java")
    programs = tmp_path / "bin"
    programs.mkdir()
    bare = {"PATH": str(programs), "HOME": str(tmp_path), "CFLAGS": "-O0 -g0"}
    with vscode(tmp_path / "vscode", vsix, SH_AS_TERMINAL, env=bare) as editor:
        editor.open(workspace, workspace / CASES)
        expect(editor.status).to_contain_text("not running")
        editor.notifications.get_by_role("button", name="Set Up").click()
        expect(editor.notifications).to_contain_text("needs Python 3.11 or later, and none is on PATH")

        (programs / "python3").symlink_to(os.path.realpath(sys.executable))
        editor.command("irlsp: Set Up Server")
        expect(editor.notifications).to_contain_text("Setting up irlsp")
        expect(editor.warnings.first).to_be_visible()

        editor.command("Terminal: Create New Terminal")
        editor.terminal.click()
        editor.page.keyboard.type("irlsp --version\n")
        expect(editor.terminal).to_contain_text("(compiled readers)")

        # As if the extension had been built on another kind of machine.
        (wheel,) = tmp_path.rglob("dist/wheels/*-cp3*.whl")
        wheel.unlink()
        for name in ("cc", "gcc", "as", "ld"):
            (programs / name).symlink_to(program(name))
        editor.command("irlsp: Set Up Server")
        expect(editor.notifications).to_contain_text("compiling the readers")
        (packages,) = tmp_path.glob("vscode/User/globalStorage/*/server/*/lib/*/site-packages")
        # pip removes folders meanwhile, which pathlib does not allow for.
        assert wait_until(lambda: glob.glob(f"{packages}/irlsp/formats/bgv/scanner*.so"))  # noqa: PTH207


def test_a_workspace_supplies_no_program_until_it_is_trusted(vsix, tmp_path):
    workspace = example("java", tmp_path / "java")
    ran = tmp_path / "ran"
    for name in (".venv/bin/irlsp", "own-irlsp"):
        put(workspace / name, f"#!/bin/sh\necho {name} >> '{ran}'\nexit 1\n".encode()).chmod(0o755)
    put(workspace / "multiprocessing.py", f"open({str(ran)!r}, 'a').write('module')".encode())
    put(workspace / ".vscode/settings.json", json.dumps({"irlsp.serverPath": "./own-irlsp"}).encode())
    on_path = {
        "PATH": os.pathsep.join([str(INSTALLED.parent), os.environ["PATH"]]),
        "IRLSP_CACHE_DIR": str(tmp_path / "cache"),
    }
    with vscode(tmp_path / "vscode", vsix, {}, trusting=False, env=on_path) as editor:
        editor.open(workspace, workspace / CASES)
        expect(editor.warnings.first).to_be_visible()
        expect(editor.lens("Show graph")).to_be_visible()
        expect(editor.lens("Run again")).to_have_count(0)
        assert not ran.exists()

        editor.command("Workspaces: Manage Workspace Trust")
        editor.page.get_by_role("button", name="Trust", exact=True).click()
        expect(editor.notifications).to_contain_text("own-irlsp stopped")
        assert set(ran.read_text().split()) == {"own-irlsp"}
