"""C2 drops an array whose length alone is read, but keeps the call that would make it."""

import subprocess

import pytest

from irlsp.compilers import open_dump
from irlsp.ir.sites import Kind
from tests import tools
from tests.hotspot.support import LOGGING, sites
from tests.programs import javac

KINDS = """
public class Kinds {
    static Object kept;
    static int[] make(int n) { return new int[n]; }
    static int size(int[] array) { return array.length; }

    static int measured(int i) { return size(make(i & 7)); }
    static int written(int i) { int[] a = make(1 + (i & 7)); a[0] = i; return a.length; }
    static int stored(int i) { int[] a = make(i & 7); kept = a; return a.length; }

    public static void main(String[] arguments) {
        for (int i = 0; i < 30_000; i++) { measured(i); written(i); stored(i); }
    }
}
"""


@pytest.mark.live
def test_only_such_an_array_is_in_doubt(tmp_path):
    (tmp_path / "Kinds.java").write_text(KINDS)
    javac(tools.jdk(17), tmp_path, ["Kinds.java"])
    subprocess.run([tools.jdk(17), "-Xbatch", *LOGGING, "-cp", "classes", "Kinds"], cwd=tmp_path, check=True)
    summary = open_dump(tmp_path / "hotspot.log").summarize()
    doubts = {
        name: [site.doubtful for site in sites(summary, name, Kind.ALLOCATION)]
        for name in ("measured", "written", "stored")
    }
    assert doubts == {"measured": [True], "written": [False], "stored": [False]}
