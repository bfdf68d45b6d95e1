"""Real runs, read after what they ran has changed or gone."""

import shutil

import pytest

from irlsp.compilers import open_dump
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.kept import read_kept
from tests import programs, tools
from tests.command import findings, irlsp
from tests.launch.check import runs, warnings
from tests.paths import DATA

pytestmark = pytest.mark.live


def run(folder, *arguments, java=17):
    done = irlsp(folder, "run", "--", tools.jdk(java), *arguments, check=True)
    assert "not kept" not in done.stderr
    return runs(folder)[-1]


@pytest.mark.parametrize("java", [17, 25])
def test_a_run_works_in_a_checkout_without_its_classes_or_its_jdk(tmp_path, monkeypatch, java):
    project, checkout = tmp_path / "project", tmp_path / "checkout"
    folder = run(project, *programs.java_example(project), java=java)
    expected = warnings(findings(project))
    copy = shutil.copytree(project, checkout, ignore=shutil.ignore_patterns("classes")) / folder.relative_to(
        project
    )
    shutil.rmtree(project)
    assert warnings(findings(checkout)) == expected != set()
    monkeypatch.setattr(ClassSearch, "jdk", None)
    for dump in (*copy.glob("*.log"), *copy.glob("*.jfr")):
        summary = open_dump(dump).summarize()
        assert (summary.problems, summary.companions) == ((), ())
    assert any(frame.file == "Cases.java" for frame in summary.profile.frames)


def test_an_edit_that_was_not_compiled_is_told_from_one_that_was(tmp_path):
    source = tmp_path / "Main.java"
    text = (DATA / "runs/first-release/Main.java").read_bytes()
    source.write_bytes(text)
    programs.javac(tools.jdk(17), tmp_path, [source])
    run(tmp_path, "-cp", "classes", "Main")
    source.write_bytes(b"// edited\n" + text)
    kept = read_kept(run(tmp_path, "-cp", "classes", "Main"))
    assert (kept.source("Main.java"), kept.sources["Main.java"].edited) == (text, True)
    # The classes that lie about are not what the VM compiles in memory.
    kept = read_kept(run(tmp_path, "Main.java"))
    assert (kept.source("Main.java"), kept.sources["Main.java"].compiled) == (source.read_bytes(), True)
    (compiled,) = kept.class_files("Main")
    assert compiled != (tmp_path / "classes" / "Main.class").read_bytes()
