"""`irlsp report` on real dumps."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from irlsp.cli import main
from irlsp.cli.report_text import print_text
from tests.findings.check import analysis_of, compiled, java, new_item
from tests.paths import CORPUS, DATA, EXAMPLES, needs_corpus

JAVA, PYTHON, TINY = EXAMPLES / "java", EXAMPLES / "python", DATA / "tiny"
JAVA_WARNINGS = {
    ("allocation", "new Point(i, i + 1)", 12),
    ("allocation", "new Point(i, i + 1)", 23),
    ("allocation", "new Point(x + other.x, y + other.y)", 5),
    ("allocation", "new int[4]", 41),
    ("boxing", "i + 1000L", 50),
    ("indirect-call", "shape.area()", 61),
}


@pytest.fixture
def text(capsys):
    def run(root, *arguments):
        assert main(["report", *map(str, arguments), "--root", str(root)]) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def report(text):
    return lambda root, *arguments: json.loads(text(root, *arguments, "--format", "json"))


def warnings(report, ending=""):
    return {
        (each["rule"], each["expression"], each["line"])
        for each in report["findings"]
        if each["severity"] == "warning" and not each["library"] and each["path"].endswith(ending)
    }


def test_java_on_graal(report):
    assert warnings(report(JAVA)) == JAVA_WARNINGS
    allocations = {each for each in JAVA_WARNINGS if each[0] == "allocation"}
    assert warnings(report(JAVA, DATA / "java/graal-25")) >= allocations


@pytest.mark.parametrize("dumps", ["log-17", "log-25", "c2-26"])
def test_java_on_c2(report, tmp_path, dumps):
    shutil.copytree(JAVA / "src", tmp_path / "src")
    shutil.copytree(DATA / "java/classes", tmp_path / "classes")
    assert warnings(report(tmp_path, DATA / "java" / dumps), ("Cases.java", "Point.java")) == JAVA_WARNINGS


def test_the_fixed_fields(report):
    found = report(JAVA)
    [finding] = (each for each in found["findings"] if each["line"] == 12)
    expected = {
        "rule": "allocation",
        "severity": "warning",
        "path": "src/demo/Cases.java",
        "resolved": True,
        "precision": "expression",
        "line": 12,
        "column": 19,
        "end_line": 12,
        "end_column": 38,
        "function": "demo.Cases.escapes(int)",
        "frequency": 1.0,
        "bytes_per_call": 24,
    }
    assert {name: finding[name] for name in expected} == expected
    assert (found["version"], found["problems"]) == (1, [])
    assert finding["cause"]["line"] == 13


def test_without_sources_findings_keep_the_dumps_path_and_line(report, tmp_path):
    found = report(tmp_path, JAVA / "graal_dumps")
    [finding] = (each for each in found["findings"] if each["line"] == 12)
    assert (finding["path"], finding["resolved"], finding["column"]) == ("demo/Cases.java", False, None)
    assert "sourcePaths" in found["notices"][0]


def test_python(report):
    found = report(PYTHON)
    assert {(rule, line) for rule, _, line in warnings(found)} == {
        ("allocation", 15),
        ("boxing", 17),
        ("indirect-call", 39),
        ("boxing", 39),
    }
    [vec] = (each for each in found["findings"] if each["expression"] == "Vec(scaled, i + 1)")
    assert vec["why"] == "It is stored in `last[0]` on line 16."
    clean = {each["function"] for each in found["functions"] if each["summary"] == "clean"}
    assert clean == {"stays_local", "direct"}


@pytest.mark.parametrize(
    ("view", "files"),
    [
        ("guest", {"program.tiny"}),
        ("host", {"CaptureNode.java"}),
        ("auto", {"program.tiny", "CaptureNode.java"}),
    ],
)
def test_views(report, view, files):
    findings = report(TINY, TINY / "dumps/positions", "--view", view)["findings"]
    assert {each["path"].rpartition("/")[2] for each in findings if each["rule"] == "frame-escape"} == files


def test_unstable_code_names_its_reasons(report):
    findings = {each["rule"]: each for each in report(TINY, TINY / "dumps/unstable")["findings"]}
    assert findings["recompiled"]["function"] == "flips"
    assert "because of" in findings["recompiled"]["why"]
    assert "bail is for the interpreter only" in findings["compilation-failed"]["why"]


def test_what_only_the_trace_tells_is_on_both_the_guest_and_the_interpreter(report):
    findings = report(TINY, TINY / "dumps/stuck")["findings"]
    told = [each for each in findings if each["severity"] != "hint"]
    assert [(each["rule"], each["path"], each["line"]) for each in told] == [
        ("compilation-failed", "stuck.tiny", 3),
        ("deopt", "stuck.tiny", 6),
        ("deopt", "src/tiny/LeaveNode.java", 18),
    ]
    assert told[0]["why"].endswith("at HalveNode.java:19.")


def test_a_failure_is_not_put_on_a_line_that_lacks_its_function(report, tmp_path):
    (tmp_path / "stuck.tiny").write_text("\n\n(def other n)\n")
    findings = report(tmp_path, TINY / "dumps/stuck")["findings"]
    assert [each["path"] for each in findings if each["rule"] == "compilation-failed"] == [
        "tiny/HalveNode.java"
    ]


def test_a_callback_of_start_up_has_no_finding_but_a_helpers_rare_one_has(report):
    findings = report(DATA / "guests", DATA / "guests/startup")["findings"]
    lines = {
        each["line"] for each in findings if each["path"] == "startup.js" and each["severity"] == "warning"
    }
    assert lines & {1, 2, 7} == {2, 7}


def test_each_warning_has_the_notes_that_qualify_it(text):
    printed = text(TINY, TINY / "dumps/positions", "--view", "guest")
    assert printed.count("come from a cache") >= len(re.findall(r"warning: .*\[boxing\]", printed)) > 0


def test_what_sizes_assume_is_said_once(text, report):
    root = EXAMPLES / "java"
    assert sum("Sizes assume" in " ".join(each["notes"]) for each in report(root)["findings"]) > 1
    assert text(root).count("Sizes assume") == 1


def test_the_text_marks_the_range_and_puts_the_worst_first(text):
    lines = text(JAVA).splitlines()
    assert lines[0].startswith(
        "src/demo/Cases.java:41:25: warning: `new int[4]` allocates an int[] about 100 times"
    )
    assert lines[1:3] == ["    41 | int[] row = new int[4];", "       |             ^^^^^^^^^^"]
    assert lines[-1] == "6 warnings, 1 for information in 12 compiled functions (5 clean)."


def test_the_mark_allows_for_tabs_and_wide_characters_and_the_source_stays_inert(text, tmp_path):
    shutil.copytree(JAVA, tmp_path, dirs_exist_ok=True)
    file = tmp_path / "src/demo/Cases.java"
    source = file.read_text(encoding="utf-8").replace(
        "        int[] row =", "\tint[] 面积; /*\x1b*/\tint[] row ="
    )
    file.write_text(source, encoding="utf-8-sig", newline="\r\n")
    _, shown, mark, *_ = text(tmp_path).splitlines()
    assert shown == "    41 | int[] 面积; /*\ufffd*/    int[] row = new int[4];"
    assert mark.index("^") == shown.index("new") + len("面积")


def test_library_findings_are_counted_unless_asked_for(text, tmp_path):
    shutil.copytree(JAVA / "src", tmp_path / "src")
    shutil.copytree(DATA / "java/classes", tmp_path / "classes")
    (tmp_path / "src/demo/Main.java").unlink()
    folded = text(tmp_path, DATA / "java/log-25")
    assert "In libraries" in folded and "demo/Main.java\n" in folded and "demo/Main.java:" not in folded
    assert "demo/Main.java:38: warning" in text(tmp_path, DATA / "java/log-25", "--show-library")


def test_no_dumps_is_explained(text, tmp_path):
    assert text(tmp_path).startswith("note: No dumps yet")


def test_sarif(text):
    [run] = json.loads(text(JAVA, "--format", "sarif"))["runs"]
    assert {result["ruleId"] for result in run["results"]} >= {"allocation", "boxing", "indirect-call"}


def test_a_terminal_gets_colour():
    pty = pytest.importorskip("pty", reason="lacks pseudo-terminals")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "irlsp", "report", "--root", PYTHON]
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {
        "TERM": "xterm"
    }
    with (
        subprocess.Popen(command, stdout=theirs, env=environment) as process,
        os.fdopen(ours, "rb", 0) as terminal,
    ):
        os.close(theirs)
        first = terminal.readline()
        process.kill()
    assert b"\x1b[1;33mwarning: " in first


def test_a_report_imports_nothing_heavy():
    script = (
        "import sys; from irlsp.cli import main; main(['report', '--root', sys.argv[1]]);"
        "sys.exit(' '.join({'networkx', 'pygls', 'watchdog', 'pygraphviz', 'rich'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script, PYTHON], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@needs_corpus
@pytest.mark.parametrize("release", ["ce-java17-22.3.1", "ce-java22-24.0.0", "oracle-java22-24.0.0"])
def test_a_recursive_guest_call_boxes_on_its_call_site(report, tmp_path, release):
    found = report(tmp_path, CORPUS / "public" / release / "fib-ruby.bgv.gz")
    assert ("boxing", None, 7) in warnings(found, "fib.rb")
    assert "indirect-call" not in {each["rule"] for each in found["findings"]}


def test_the_text_report_says_why_a_finding_is_uncertain(tmp_path, capsys):
    doubtful = new_item(doubtful=True, notes=("Its counts are shared.",))
    analysis = analysis_of(tmp_path, compiled(java("add"), doubtful))
    print_text(analysis, analysis.findings)
    assert "note: Its counts are shared." in capsys.readouterr().out
