"""Runs `on_windows.py` with a Windows Python and JDK, under Wine."""

import os
import subprocess

import pytest

from tests import tools
from tests.paths import ROOT

pytestmark = pytest.mark.live

# Wine starts its desktop on demand, which would inherit the pipes of whatever asked, and never close them.
DESKTOP = "import ctypes, sys; ctypes.windll.user32.GetDesktopWindow(); print(flush=True); sys.stdin.read()"


def in_wine(path):
    return "Z:" + str(path).replace("/", "\\")


def test_under_wine(tmp_path):
    wine, folder = tools.program("wine"), tools.windows()
    python, jdk = [wine, folder / "python.exe"], folder / "Library" / "lib" / "jvm"
    environment = {
        "HOME": str(tmp_path),
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(tools.TOOLS / "wine"),
        "WINEDEBUG": "-all",
        "WINEPATH": ";".join(map(in_wine, [jdk / "bin", folder, folder / "Library" / "bin"])),
        "PYTHONPATH": in_wine(ROOT),
        "PYTHONPYCACHEPREFIX": in_wine(tools.TOOLS / "wine-pycache"),
    }
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "env": environment,
    }
    tests = [
        "-m",
        "pytest",
        "--noconftest",
        "-c",
        os.devnull,
        "--rootdir=.",
        "--confcutdir=.",
        "-p",
        "no:cacheprovider",
    ]
    desktop = subprocess.Popen([*python, "-c", DESKTOP], **{**pipes, "stderr": subprocess.DEVNULL})
    try:
        desktop.stdout.readline()
        done = subprocess.run(
            [*python, *tests, "tests/platforms/on_windows.py"], cwd=ROOT, check=False, **pipes
        )
    finally:
        subprocess.run([tools.program("wineserver"), "-k"], env=environment, check=False)
        desktop.communicate()
    said = done.stdout.decode(errors="replace")
    assert done.returncode == 0, said
    assert "skipped" not in said.splitlines()[-1]
