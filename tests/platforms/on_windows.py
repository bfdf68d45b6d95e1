"""The commands and the server on Windows, with `java` and `javac` on the PATH."""

import os
import shutil
import subprocess

import pytest

from tests.command import findings, irlsp
from tests.server.editor import VS_CODE, Editor

SOURCE = """\
public class Main {
    static Object sink;

    // irlsp: expect no allocation
    static int local(int i) { int[] pair = {i, i + 1}; return pair[0] + pair[1]; }

    static void kept(int i) { sink = new long[4]; }

    public static void main(String[] arguments) {
        for (int i = 0; i < 200_000; i++) { local(i); kept(i); }
    }
}
"""
JAVA = ("java", "-cp", "classes", "Main")
WARNING = 2


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("IRLSP_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "my projéct"
    (folder / "src").mkdir(parents=True)
    build(folder, SOURCE)
    return folder


def build(folder, source):
    (folder / "src" / "Main.java").write_text(source)  # with CRLF
    subprocess.run(["javac", "-d", "classes", r"src\Main.java"], cwd=folder, check=True, capture_output=True)


def run(folder, *command):
    done = irlsp(folder, "run", "--", *command, input="")
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def warned(folder):
    own = [each for each in findings(folder) if each["severity"] == "warning" and not each.get("library")]
    return {(each["path"], each["expression"]) for each in own}


def succeeds(action, *paths):
    """Windows refuses to move or remove a folder in the moment that the server looks into it."""
    try:
        action(*paths)
    except OSError:
        return False
    return True


def test_run_report_and_check(project):
    assert "src/Main.java:7:38: warning: `new long[4]`" in run(project, *JAVA).stdout
    assert warned(project) == {("src/Main.java", "new long[4]")}
    assert findings(project)[0]["bytes_share"] > 0
    assert irlsp(project, "check").returncode == 0
    moved = SOURCE.replace("    static void kept", "    // irlsp: expect no allocation\n    static void kept")
    (project / "src" / "Main.java").write_text(moved)
    checked = irlsp(project, "check")
    assert checked.returncode == 1
    assert "new long[4]" in checked.stdout

    (log,) = project.glob(".irlsp/dumps/*/hotspot-*.log")
    drawn = irlsp(project, "graph", log, "--function", "kept", "--output", "kept.svg")
    assert drawn.returncode == 2
    assert "pygraphviz" in drawn.stderr


def test_a_wrapper_is_its_batch_file_and_not_its_unix_script(project):
    (project / "gradlew").write_text("#!/bin/sh\nexit 3\n")
    (project / "gradlew.bat").write_text(f"@{' '.join(JAVA)}\n")
    run(project, r".\gradlew", "run")
    assert warned(project) == {("src/Main.java", "new long[4]")}


def test_the_server_follows_a_run_a_rename_and_a_fix(project):
    with Editor(project, capabilities=VS_CODE) as editor:
        editor.indexed(0)
        run(project, *JAVA)
        (shown,) = editor.until(lambda: editor.shown("src/Main.java", WARNING))
        editor.open("src/Main.java")
        assert "Main.sink" in shown["message"]
        assert "Try" in editor.hover("src/Main.java", shown["range"]["start"])
        editor.close("src/Main.java")

        editor.until(lambda: succeeds(os.rename, project / "src", project / "main sources"))
        editor.until(
            lambda: editor.shown("main sources/Main.java", WARNING) and not editor.shown("src/Main.java")
        )
        editor.until(lambda: succeeds(os.rename, project / "main sources", project / "src"))
        editor.until(lambda: editor.shown("src/Main.java", WARNING))

        # The server must keep no file open, or Windows would refuse the build and the removal.
        build(project, SOURCE.replace("new long[4]", "Main.class"))
        run(project, *JAVA)
        editor.until(lambda: not editor.shown("src/Main.java", WARNING))
        editor.until(lambda: succeeds(shutil.rmtree, project / ".irlsp"))
        editor.indexed(0)
