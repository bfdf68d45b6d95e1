import shutil

import pytest

from tests.ci.projects import CASES, edit
from tests.command import irlsp
from tests.paths import DATA, EXAMPLES


def doctor(root, *paths):
    done = irlsp(root, "doctor", *paths)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_all_is_well(java):
    said = doctor(java)
    assert "graal_dumps: 13 files" in said
    assert "13 compilations in 1 run: 13 Graal" in said
    assert f"{CASES}: found, 12 compiled functions" in said
    assert f"Open {CASES}" in said


def test_no_dumps(tmp_path):
    said = doctor(tmp_path)
    assert "looked for graal_dumps/, compiler_graphs/, .irlsp/dumps/ and hotspot*.log" in said
    assert "irlsp run -- COMMAND" in said


def test_wrong_settings_and_bad_dumps(tmp_path):
    (tmp_path / "irlsp.toml").write_text('dumpPaths = ["gone", "bad.bgv"]\ndumpPath = "x"')
    (tmp_path / "bad.bgv").write_text("no dump")
    said = doctor(tmp_path)
    for part in ("gone: missing", "bad.bgv: no readable dump", "unknown field `dumpPath`"):
        assert part in said


def test_no_positions(java):
    assert "TrackNodeSourcePosition" in doctor(java, DATA / "java" / "graal-23-no-positions")


def test_no_sources(tmp_path):
    said = doctor(tmp_path, EXAMPLES / "java" / "graal_dumps")
    assert "demo/Cases.java: not found" in said
    assert "sourcePaths" in said


def test_edited_sources(java):
    edit(java / CASES, "Long boxed = i + 1000L;\n        sink = boxed;", "i++;\n        i++;")
    assert f"{CASES}: changed since it was compiled" in doctor(java)


def test_nothing_survived(java):
    assert "Nothing was found in 1 compiled function" in doctor(java, *java.glob("graal_dumps/*staysLocal*"))


def test_classes(java):
    assert "no class folder under the root" in doctor(java, DATA / "java" / "log-17")
    shutil.copytree(DATA / "java" / "classes", java / "out")
    assert "out: found" in doctor(java, DATA / "java" / "log-17")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone"], "gone: there is no such file or folder"),
        (["src"], "no dumps in src"),
        ([CASES], "not a dump"),
        (["gone", CASES], "no dump could be read"),
        (["--root", "gone"], "there is no such folder"),
    ],
)
def test_other_commands_refuse_where_nothing_can_be_read(java, arguments, message):
    done = irlsp(java, "report", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
