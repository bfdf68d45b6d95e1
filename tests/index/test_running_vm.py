"""A running JVM writes its compilations to files outside the workspace, which nothing watches."""

import subprocess

import pytest

from irlsp.index.live import LiveIndex
from irlsp.settings import Settings
from tests import tools
from tests.index.dumps import summary
from tests.programs import javac
from tests.waiting import wait_until

PROGRAM = """\
public class Slow {
    static Object sink;

    static void first(int i) { sink = new int[] {i}; }

    static void second(int i) { sink = new long[] {i}; }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 100_000; i++) first(i);
        System.in.read();
        for (int i = 0; i < 100_000; i++) second(i);
        System.in.read();
    }
}
"""
FLAGS = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-cp", "classes"]


@pytest.mark.live
def test_compilations_arrive_while_the_vm_runs_and_stay_when_it_exits(tmp_path):
    def allocating():
        compilations = (each for entry in index.entries() for each in summary(entry).compilations)
        return {each.name for each in compilations for site in each.sites if site.kind == "allocation"}

    java, told = tools.jdk(17), []
    (tmp_path / "Slow.java").write_text(PROGRAM)
    javac(java, tmp_path, ["Slow.java"])
    index = LiveIndex(tmp_path, Settings(), lambda _: told.extend(index.problems()), lambda *_: None)
    index.start()
    try:
        with subprocess.Popen([java, *FLAGS, "Slow"], cwd=tmp_path, stdin=subprocess.PIPE, bufsize=0) as vm:
            wait_until(lambda: "Slow.first(int)" in allocating())
            assert "Slow.second(int)" not in allocating()
            vm.stdin.write(b"\n")
            wait_until(lambda: "Slow.second(int)" in allocating())
        wait_until(lambda: not any("hs_c" in file.path for file in index.entries()[0].files))
    finally:
        index.stop()
    assert {"Slow.first(int)", "Slow.second(int)"} <= allocating()
    assert told == []
