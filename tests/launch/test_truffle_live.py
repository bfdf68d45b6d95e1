"""What `irlsp run` does to a real Truffle engine: it starts, dumps little, and is measured."""

import shutil

import pytest

from tests import programs, tools
from tests.command import irlsp, irlsp_json
from tests.launch.check import runs

pytestmark = pytest.mark.live

# By its bytes for each call, `rare` would come first.
TWO_SPEEDS = """\
const keep = { last: null };
function rare(i) { keep.last = [{ a: i }, { b: i }, { c: i }]; }
function busy(i) { keep.last = { d: i }; }
for (let i = 0; i < 15000; i++) rare(i);
function turn() { for (let i = 0; i < 1000; i++) busy(i); }
for (let round = 0; round < 30000; round++) turn();
"""


@pytest.fixture
def javascript(tmp_path):
    """A command prefix that runs a file."""
    return [*tools.graal25_java(jit=False), *programs.javascript_example(tmp_path)[:-1]]


def test_an_engine_that_falls_back_to_its_interpreter_still_starts(tmp_path, javascript):
    (tmp_path / "a.js").write_text("console.log(6 * 7)")
    fallback = "-Dtruffle.UseFallbackRuntime=true"
    done = irlsp(tmp_path, "run", "--", javascript[0], fallback, *javascript[1:], "a.js")
    assert (done.returncode, done.stdout) == (0, "42\n"), done.stderr
    assert "Truffle only interpreted" in done.stderr


def test_a_launcher_that_falls_back_to_its_interpreter_still_starts(tmp_path):
    fallback = "--vm.Dtruffle.TruffleRuntime=com.oracle.truffle.api.impl.DefaultTruffleRuntime"
    done = irlsp(tmp_path, "run", "--", tools.graalpy(), fallback, "--version")
    assert (done.returncode, done.stdout[:8]) == (0, "GraalPy "), done.stderr
    assert "engine.TraceTransferToInterpreter" in done.stderr


def test_the_function_that_takes_the_time_comes_first(tmp_path, javascript):
    shutil.rmtree(tmp_path / "src")
    (tmp_path / "a.js").write_text(TWO_SPEEDS)
    done = irlsp(tmp_path, "run", "--", *javascript, "a.js")
    assert done.stdout.startswith("Ranked by "), done.stdout + done.stderr
    _, report = irlsp_json(tmp_path, "report")
    lines = [each["line"] for each in report["findings"] if each["severity"] == "warning"]
    assert lines[0] == 3
    assert 2 in lines
    assert sum(each["time_share"] for each in report["functions"]) == pytest.approx(1, abs=0.05)

    (dump,) = runs(tmp_path)[-1].glob("*[[]rare].bgv*")
    phases = irlsp(tmp_path, "list", dump).stdout
    assert all(name in phases for name in ("After PE Tier", "After Inline", "AST", "(judged)"))
    assert "low tier" not in phases
