"""What is said of a recording that has no dump and no copy of its sources."""

import os
import shutil

import pytest

from irlsp.compilers import open_dump
from tests.command import irlsp
from tests.paths import EXAMPLES

RECORDING = "samples.jfr.gz"
DAY = 86400


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(EXAMPLES / "access-log", tmp_path / "project", copy_function=shutil.copyfile)


@pytest.mark.parametrize(
    ("recording", "source", "doubted"),
    [(0, -DAY, False), (0, 4, True), (DAY, DAY + 1, False), (DAY, 2 * DAY, True), (2 * DAY, DAY, True)],
    ids=["unchanged", "edited", "checked out", "edited after a checkout", "fetched after an edit"],
)
def test_a_source_that_is_newer_than_the_recording_is_doubted(root, recording, source, doubted):
    ended = open_dump(root / RECORDING).summarize().profile.ended
    os.utime(root / RECORDING, (ended + recording,) * 2)
    os.utime(root / "src/AccessLog.java", (ended + source,) * 2)
    printed = irlsp(root, "report", RECORDING).stdout
    assert "warning:" in printed
    assert ("AccessLog.java was saved after the recorded JVM started" in printed) is doubted


@pytest.mark.parametrize(
    ("command", "lacking"),
    [
        (("asm", "--function", "parse"), "machine code"),
        (("explain", "parse"), "graphs"),
        (("explain", "AccessLog.java:1"), "graphs"),
    ],
)
def test_the_lack_of_code_and_graphs_is_not_blamed_on_the_compiler(root, command, lacking):
    done = irlsp(root, *command, RECORDING)
    assert f"a recording has no {lacking}" in done.stdout + done.stderr
    assert "did not compile" not in done.stdout + done.stderr
