"""A program runs under irlsp as it does without."""

import os
import subprocess
import sys

import psutil
import pytest

from irlsp.launch import runtimes, scratches
from irlsp.launch.jcmd import is_running
from irlsp.launch.model import Request
from irlsp.launch.pruning import prune
from tests import tools
from tests.command import irlsp
from tests.launch.check import runs
from tests.launch.test_process import python
from tests.launch.test_pruning import make
from tests.launch.test_recording import assert_both_lines_sampled
from tests.paths import DATA
from tests.waiting import wait_until

live = pytest.mark.live
LEAVES_A_PROCESS = """
import subprocess, sys
waits = [sys.executable, "-c", "import time; time.sleep(600)"]
print(subprocess.Popen(waits, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid)
"""


@pytest.fixture(scope="module")
def spin(tmp_path_factory):
    """The arguments that run it, on any JDK."""
    folder = tmp_path_factory.mktemp("spin")
    javac, jar = (tools.jdk(17).with_name(name) for name in ("javac", "jar"))
    subprocess.run([javac, "--release", "8", "-d", folder, DATA / "spin/Spin.java"], check=True)
    subprocess.run([jar, "cf", "spin.jar", "Spin.class"], cwd=folder, check=True)
    return ["-cp", str(folder / "spin.jar"), "Spin"]


def assert_runs_the_same(folder, *command):
    request = Request(tuple(map(str, command)), command[0], os.environ, folder, scratch=folder)
    done = subprocess.run(
        runtimes.plan(request).command, cwd=folder, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "spinning\n", "")


@live
def test_a_build_may_start_any_jdk_without_a_word_of_it_in_its_files(tmp_path, spin):
    lines = (f"'{tools.jdk(release)}' \"$@\" 300" for release in (8, 11))
    (tmp_path / "gradlew").write_text(f"#!/bin/sh\n{' && '.join(lines)}\n")
    (tmp_path / "gradlew").chmod(0o755)
    environment = {**os.environ, "JAVA_HOME": str(tools.jdk(17).parents[1])}
    done = irlsp(tmp_path, "run", "--", "./gradlew", *spin, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("spinning\nspinning\n")
    assert "Started recording" not in done.stdout + done.stderr
    (recording,) = runs(tmp_path)[0].glob("*.jfr")
    assert_both_lines_sampled(recording)


@live
@pytest.mark.parametrize(
    "flags",
    ["-XX:-UnlockDiagnosticVMOptions -XX:MaxMetaspaceSize=2m", "-XX:MinTLABSize=64k", "-XX:MaxHeapSize=3m"],
)
def test_the_users_flags_and_ours_go_together(tmp_path, spin, flags):
    assert_runs_the_same(tmp_path, tools.jdk(25), *flags.split(), *spin, "0")


@live
def test_an_archive_of_classes_is_written_and_then_used(tmp_path, spin):
    quiet = "-Xlog:cds=error"  # any program that sleeps gets warnings of skipped classes
    assert_runs_the_same(tmp_path, tools.jdk(25), quiet, "-XX:ArchiveClassesAtExit=a.jsa", *spin, "0")
    assert_runs_the_same(tmp_path, tools.jdk(25), "-Xshare:on", "-XX:SharedArchiveFile=a.jsa", *spin, "0")


@live
def test_of_a_program_that_did_not_start_nothing_is_reported(tmp_path):
    done = irlsp(tmp_path, "run", "--", tools.jdk(17), "Missing")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Could not find or load main class" in done.stderr
    said = [line for line in done.stderr.splitlines() if "Missing" not in line]
    assert said == ["irlsp: the program failed with status 1 before any of its own code was seen to run."]
    for command in ("report", "doctor"):
        later = irlsp(tmp_path, command).stdout
        assert "`java Missing` failed with status 1" in later
        assert "longer" not in later


@pytest.mark.skipif(sys.platform == "win32", reason="lacks TMPDIR")
def test_the_folders_stay_until_the_process_that_was_left_has_ended(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))

    def later_run():
        prune(newest, 1)
        with scratches.made():
            return folder.exists()

    done = irlsp(tmp_path, "run", *python(LEAVES_A_PROCESS))
    left = psutil.Process(int(done.stdout))
    try:
        assert "left a process running" in done.stderr
        (folder,), (scratch,) = runs(tmp_path), temporary.iterdir()
        (newest,) = make(folder.parent, "g")
        assert (later_run(), scratch.exists()) == (True, True)
    finally:
        left.kill()
    wait_until(lambda: not is_running(left))
    assert (later_run(), list(temporary.iterdir())) == (False, [])
