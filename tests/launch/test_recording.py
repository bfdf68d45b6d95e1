"""Recordings of real JVMs, by `irlsp run` and by `irlsp attach`."""

import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import pytest

from irlsp.compilers import open_dump
from tests import tools
from tests.command import IRLSP, irlsp
from tests.launch.check import runs
from tests.launch.test_live import run, script
from tests.paths import DATA

SECRET = "a-password-4711"
live = pytest.mark.live


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = shutil.copytree(DATA / "spin", tmp_path_factory.mktemp("spin") / "spin")
    subprocess.run([tools.jdk(17).with_name("javac"), "Spin.java"], cwd=folder, check=True)
    return folder


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)
    (tmp_path / "t, mp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "t, mp"))
    yield shutil.copytree(built, tmp_path / "my, 100%p project")
    assert not list((tmp_path / "t, mp").iterdir())


def recording(project):
    (file,) = runs(project)[-1].glob("*.jfr")
    assert SECRET.encode() not in file.read_bytes()
    return file


def assert_both_lines_sampled(file):
    summary = open_dump(file).summarize()
    profile, lines = summary.profile, Counter()
    for sample in profile.allocations:
        for frame in (profile.frames[index] for index in profile.stacks[sample.stack].frames[:1]):
            lines[frame.method.name, frame.line] += sample.weight
    assert not summary.problems
    assert min(lines["turn", 6], lines["turn", 7]) > 0.2 * (lines["turn", 6] + lines["turn", 7])


@live
def test_a_vm_that_halts_leaves_its_samples_and_no_secret(project):
    done = run(project, tools.jdk(25), f"-Dkey={SECRET}", "Spin", "2500", SECRET)
    assert done.stdout.startswith("spinning\n")
    assert_both_lines_sampled(recording(project))


@live
def test_the_users_own_recording_and_log_are_theirs(project):
    own = ["-XX:StartFlightRecording=filename=own.jfr", "-Xlog:gc", f"-Dkey={SECRET}"]
    done = run(project, script(project / "start", tools.jdk(17), *own, "Spin", "300"))
    assert "[gc] Using" in done.stdout
    assert SECRET.encode() in (project / "own.jfr").read_bytes()
    assert_both_lines_sampled(recording(project))
    printed = [tools.jdk(17).with_name("jfr"), "print", "--events", "JVMInformation", recording(project)]
    assert "javaArguments = N/A" in subprocess.check_output(printed, text=True)


@live
def test_of_the_jvms_that_cannot_be_seen_those_with_jfr_record(project):
    jlink = [tools.jdk(17).with_name("jlink"), "--add-modules", "java.base", "--output", "image"]
    subprocess.run(jlink, cwd=project, check=True)
    script(project / "bare", project / "image/bin/java", "Spin", "500")
    # This one waits until JFR is there, however slow the machine.
    script(project / "full", tools.jdk(25), "-Dspin.until=JFR Periodic Tasks", "Spin", "3000")
    done = run(project, "sh", "-c", "./bare && ./full")
    assert done.stdout.startswith("spinning\nspinning\n")
    assert_both_lines_sampled(recording(project))


@contextmanager
def spinning(project, *options):
    command = [tools.jdk(17), *options, "Spin", "120000"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as jvm:
        try:
            while jvm.stdout.readline() not in ("spinning\n", ""):
                pass
            yield jvm
        finally:
            jvm.terminate()


@live
def test_attach_reports_on_ctrl_c_and_leaves_the_jvm_as_it_was(project):
    with spinning(project, "-XX:StartFlightRecording=name=theirs") as jvm:
        assert f"{jvm.pid} java Spin\n" in irlsp(project, "attach").stdout
        command = [*IRLSP, "attach", str(jvm.pid), "--seconds", "100"]
        with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as attached:
            assert "recording JVM" in attached.stderr.readline()
            check = [tools.jdk(17).with_name("jcmd"), str(jvm.pid), "JFR.check"]
            assert "duration=110s" in subprocess.check_output(check, text=True)
            attached.send_signal(signal.SIGINT)
            assert attached.wait(60) == 0
        left = subprocess.check_output(check, text=True)
    assert "name=theirs" in left
    assert "irlsp" not in left
    assert open_dump(recording(project)).summarize().profile.allocations


@live
def test_a_flag_that_turns_the_optimizing_compiler_off_is_named_from_any_recording(project, tmp_path):
    (project / "options").write_text("-XX:TieredStopAtLevel=1")
    with spinning(project, "@options", "-XX:StartFlightRecording=filename=own.jfr") as jvm:
        attached = irlsp(tmp_path, "attach", jvm.pid, "--seconds", "1", "--root", project)
    for done in (attached, irlsp(project, "report"), irlsp(project, "report", "own.jfr")):
        assert done.stdout.count("The VM ran with -XX:TieredStopAtLevel=1") == 1


@live
def test_attach_doubts_only_classes_that_were_written_after_the_jvm_started(project):
    with spinning(project) as jvm:
        before = irlsp(project, "attach", jvm.pid, "--seconds", "1")
        (project / "Spin.class").touch()
        after = irlsp(project, "attach", jvm.pid, "--seconds", "1")
    assert ["restart the JVM" in each.stdout for each in (before, after)] == [False, True]


@live
def test_attach_says_that_it_is_disabled(project):
    with spinning(project, "-XX:+DisableAttachMechanism") as jvm:
        done = irlsp(project, "attach", jvm.pid)
    assert done.returncode == 2
    assert "DisableAttachMechanism" in done.stderr


def test_attach_signals_nothing_but_a_jvm(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        done = irlsp(tmp_path, "attach", other.pid)
        other.communicate(b"\n")
    assert (done.returncode, other.returncode) == (2, 0)
    assert "is not a JVM" in done.stderr
    assert f"there is no process {other.pid}" in irlsp(tmp_path, "attach", other.pid).stderr
    assert not list(tmp_path.iterdir())
