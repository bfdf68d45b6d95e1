"""The gate, end to end: a real compiler, a planted regression, and its fix."""

import pytest

from tests import tools
from tests.ci.projects import edit
from tests.command import irlsp, irlsp_json
from tests.programs import javac

PROGRAM = """\
public class Hot {
    record Pair(int a, int b) {}

    static Object sink;

    // irlsp: expect no allocation, boxing
    // irlsp: expect at most 0 bytes per call
    static int sum(int i) {
        Pair pair = new Pair(i, i + 1);
        return pair.a() + pair.b();
    }

    static void known(int i) {
        sink = new int[] {i};
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 100_000; i++) {
            known(sum(i));
        }
    }
}
"""
FLAGS = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Hot::*", "-cp", "classes"]


def run(root, java):
    javac(tools.jdk(17), root, ["Hot.java"])
    done = irlsp(root, "run", "--only", "Hot.*", "--", java, *FLAGS, "Hot")
    assert done.returncode == 0, done.stderr


@pytest.mark.live
@pytest.mark.parametrize("find_java", [lambda: tools.jdk(17), tools.graal23_java], ids=["c2", "graal"])
def test_a_planted_regression_fails_check_and_diff_and_its_fix_passes_them(tmp_path, find_java):
    source, java = tmp_path / "Hot.java", find_java()
    source.write_text(PROGRAM)
    run(tmp_path, java)
    assert irlsp(tmp_path, "check").returncode == 0
    baseline = irlsp(tmp_path, "report", "--format", "json").stdout
    assert "new int[] {i}" in baseline
    (tmp_path / "baseline.json").write_text(baseline, encoding="utf-8")

    edit(source, "        return pair.a()", "        sink = pair;\n        return pair.a()")
    run(tmp_path, java)
    status, report = irlsp_json(tmp_path, "check")
    assert (status, [each["status"] for each in report["expectations"]]) == (1, ["fails", "fails"])
    status, report = irlsp_json(tmp_path, "diff", "baseline.json", ".irlsp/dumps")
    warnings = [(each["change"], each["expression"]) for each in report["changes"] if each["new_warning"]]
    assert (status, warnings) == (1, [("came", "new Pair(i, i + 1)")])

    edit(source, "sink = pair;", "// The lines below have moved.")
    run(tmp_path, java)
    assert irlsp(tmp_path, "check").returncode == 0
    assert irlsp(tmp_path, "diff", "baseline.json", ".irlsp/dumps").returncode == 0
    _, planted, fixed = sorted(each for each in (tmp_path / ".irlsp/dumps").iterdir() if each.is_dir())
    status, report = irlsp_json(tmp_path, "diff", planted, fixed)
    went = [each["rule"] for each in report["changes"] if each["change"] == "went"]
    assert (status, went, [each["verdict"] for each in report["totals"]]) == (0, ["allocation"], ["better"])
