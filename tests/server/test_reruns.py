"""The loop of edit, rebuild and rerun, with a real JVM and the real server."""

import subprocess

import pytest

from tests import tools
from tests.command import irlsp
from tests.programs import javac
from tests.server.workspaces import expect_warnings

pytestmark = pytest.mark.live

NAME = "Loop.java"
PROGRAM = """\
public class Loop {
    static Object sink;
    static int sum;

    static void make(int i) {
        sink = new int[] {i};
    }

    static void count(int i) {
        sum += i;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 100_000; i++) {
            make(i);
            count(i);
        }
    }
}
"""
FLAGS = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Loop::*", "-cp", "classes", "Loop"]
COMMENT = "// a comment\n"


class Project:
    def __init__(self, root):
        self.root = root
        self.save(PROGRAM)
        self.build()

    def save(self, text):
        (self.root / NAME).write_text(text)

    def build(self):
        javac(tools.jdk(17), self.root, [NAME])

    def run(self):
        return irlsp(self.root, "run", "--no-profile", "--", tools.jdk(17), *FLAGS, check=True).stdout


def expect_line(editor, line):
    expect_warnings(editor, [("allocation", line)] if line else [], NAME)


def test_a_run_stays_right_through_edits_rebuilds_reruns_and_reloads(start, tmp_path):
    project = Project(tmp_path)
    project.run()
    editor = start(tmp_path).indexed()
    expect_line(editor, 6)

    project.save(PROGRAM.replace("sink = new int[] {i}", "sum -= i"))
    printed = project.run()
    assert "recompile" in printed and "No warnings" in printed
    editor.until(lambda: "recompile" in editor.status["message"])
    expect_line(editor, None)

    project.save(COMMENT + PROGRAM)
    project.build()
    project.save(2 * COMMENT + PROGRAM)
    expect_line(editor, 8)
    editor.quit()
    editor = start(tmp_path).indexed()
    expect_line(editor, 8)

    # `make` is as it was, but no longer hot, so the new run has nothing of it.
    project.save(PROGRAM.replace("            make(i);\n", ""))
    expect_line(editor, 6)
    project.build()
    project.run()
    expect_line(editor, None)
    editor.until(lambda: editor.status["message"] == "")


def test_a_log_made_by_hand_outlasts_a_rebuild_that_only_moves_lines(start, tmp_path):
    project = Project(tmp_path)
    logging = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation"]
    subprocess.run([tools.jdk(17), *logging, *FLAGS], cwd=tmp_path, check=True)
    editor = start(tmp_path).indexed()
    expect_line(editor, 6)
    project.save(COMMENT + PROGRAM)
    expect_line(editor, 7)
    told = len(editor.params_of("irlsp/status"))
    project.build()
    editor.until(lambda: editor.params_of("irlsp/status")[told:])
    project.save(2 * COMMENT + PROGRAM)
    expect_line(editor, 8)
