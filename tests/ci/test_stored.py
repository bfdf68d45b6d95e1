"""What users stored with the first release: settings, comments, a run, and its report."""

import json
import shutil

import pytest

from tests.command import irlsp, irlsp_json
from tests.paths import DATA

WORDING = ("message", "why", "advice", "notes", "evidence")


@pytest.fixture
def root(tmp_path):
    for name in ("first-release", "first-release-stored"):
        shutil.copytree(DATA / "runs" / name, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_report_still_has_each_field_with_its_value(root):
    old, (_, new) = json.loads((root / "baseline.json").read_bytes()), irlsp_json(root, "report")
    assert old.keys() <= new.keys()
    assert (new["version"], new["problems"]) == (1, [])
    ((before,), (now,)) = old["findings"], new["findings"]
    assert before.keys() <= now.keys()
    assert {name: now[name] for name in before if name not in WORDING}.items() <= before.items()
    assert now["severity"] == "error"


def test_the_expectation_still_holds(root):
    status, checked = irlsp_json(root, "check")
    assert (status, [each["status"] for each in checked["expectations"]]) == (0, ["holds"])


def test_the_baseline_still_matches_its_run(root):
    done = irlsp(root, "diff", "baseline.json", "dumps")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "No change.")


def test_an_ignore_comment_still_silences(root):
    source = root / "Main.java"
    source.write_text(source.read_text().replace("boxing, lock", "boxing, allocation"))
    assert irlsp_json(root, "report")[1]["findings"] == []
