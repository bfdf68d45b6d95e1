"""A cached analysis is used while all that it depends on is the same, and no longer."""

from pathlib import Path

import pytest

from irlsp.cli.workspace import load
from irlsp.results import store
from tests.files import example, put

CASES = "src/demo/Cases.java"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("IRLSP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("gc.disable", lambda: None)
    return example("java", tmp_path / "java")


@pytest.fixture
def analyses(monkeypatch):
    made, analysed = [], store.analysed
    monkeypatch.setattr(store, "analysed", lambda *given: made.append(given[0]) or analysed(*given))
    return made


def lines(root, **overrides):
    findings = load([], root, overrides).results.findings
    return sorted((each.place.name, each.place.line, each.place.stale) for each in findings)


def test_nothing_is_analysed_again_for_what_changes_no_finding(root, analyses):
    first = lines(root)
    put(root / "src/demo/Other.java", b"package demo; class Other {}")
    assert lines(root, keepRuns=2, inlayHints={"folded": False}) == first
    assert len(analyses) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda root: put(root / CASES, b"\n" * 40 + (root / CASES).read_bytes()),
        lambda root: (root / CASES).unlink(),
        lambda root: (root / "src").rename(root / "lib"),
        lambda root: put(root / "irlsp.toml", b"hotThreshold = 2"),
        lambda root: next((root / "graal_dumps").glob("*.boxes(*")).unlink(),
    ],
    ids=["edited", "deleted", "moved", "setting", "dump"],
)
def test_after_any_other_change_the_cache_gives_what_an_empty_one_does(root, monkeypatch, change):
    first = lines(root)
    change(root)
    warm = lines(root)
    monkeypatch.setenv("IRLSP_CACHE_DIR", str(root.parent / "empty"))
    assert warm == lines(root) != first


def test_a_run_that_cannot_be_analysed_is_one_problem_and_hides_no_other(root, monkeypatch):
    example("python", root / "other")
    analysed = store.analysed

    def fail_for_python(group, *rest):
        if Path(group.entries[0].path).is_relative_to(root / "other"):
            raise KeyError("planted")
        return analysed(group, *rest)

    monkeypatch.setattr(store, "analysed", fail_for_python)
    workspace = load([], root)
    assert ["planted" in each.message for each in workspace.problems] == [True]
    assert any(each.place.name == CASES for each in workspace.results.findings)
