"""What `irlsp run` does around any program."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from irlsp.launch.process import execute
from tests.command import IRLSP, irlsp
from tests.launch.check import runs
from tests.paths import DATA

# Stands in for a JVM: puts a real log where the flags ask for one.
DUMPS = f"""
import gzip, os, re
target = re.search('"?-XX:LogFile=(.*?[.]log)', os.environ["JAVA_TOOL_OPTIONS"])[1]
open(target, "wb").write(gzip.open({str(DATA / "java/log-17/hotspot.log.gz")!r}).read())
"""
WAITS = """
import signal, sys, time
for number in signal.SIGINT, signal.SIGTERM:
    signal.signal(number, lambda number, _: sys.exit(number + 40))
print("ready", flush=True)
time.sleep(600)
"""
COUNTS = """
import signal, sys, time
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
print(sys.stdin.isatty() and sys.stdout.isatty(), flush=True)
while not seen:
    time.sleep(0.01)
time.sleep(0.5)
sys.exit(len(seen))
"""


def python(script, *arguments):
    return ["--", sys.executable, "-c", script, *arguments]


def test_the_program_keeps_its_input_output_arguments_and_status(tmp_path):
    script = "import sys; print(input(), sys.argv[1:]); print('oops', file=sys.stderr); sys.exit(7)"
    odd = ["a b", "$HOME; touch made", "*", "--", "--only", ""]
    done = irlsp(tmp_path, "run", *python(script, *odd), input="typed\n")
    assert (done.returncode, done.stdout) == (7, f"typed {odd}\n")
    assert done.stderr.startswith("oops\n")


def test_a_command_that_leaves_no_dump_gets_the_flags_and_no_folder(tmp_path):
    done = irlsp(tmp_path, "run", "--only", "fib", *python("pass"))
    assert done.returncode == 0
    assert all(words in done.stderr for words in ("-XX:+LogCompilation", "Dump=Truffle:1", "--only fib"))
    assert runs(tmp_path) == []


@pytest.mark.skipif(sys.platform == "win32", reason="lacks POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals_reach_the_program(tmp_path, number):
    command = [*IRLSP, "run", *python(WAITS)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as run:
        assert run.stdout.readline() == b"ready\n"
        run.send_signal(number)
        assert run.wait(120) == number + 40


@pytest.mark.skipif(sys.platform == "win32", reason="lacks POSIX signals")
def test_a_signal_that_comes_while_the_program_starts_reaches_it(monkeypatch):
    class Interrupted(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(subprocess, "Popen", Interrupted)
    command = [sys.executable, "-c", "import time; time.sleep(120)"]
    assert execute(Path(sys.executable), command, os.environ, None) == 128 + signal.SIGTERM


@pytest.mark.skipif(sys.platform == "win32", reason="lacks a POSIX terminal")
def test_on_a_terminal_the_program_has_the_terminal_and_one_interrupt_a_key(tmp_path):
    keyboard, terminal = os.openpty()
    command = [*IRLSP, "run", *python(COUNTS)]
    with (
        subprocess.Popen(command, cwd=tmp_path, preexec_fn=lambda: os.login_tty(terminal)) as run,
        os.fdopen(keyboard, "r+b", 0) as user,
    ):
        assert user.readline().strip() == b"True"
        user.write(b"\x03")
        assert run.wait(120) == 1
    os.close(terminal)


@pytest.mark.skipif(sys.platform == "win32", reason="lacks POSIX signals")
def test_a_killed_program_has_the_shells_status(tmp_path):
    assert irlsp(tmp_path, "run", *python("import os; os.kill(os.getpid(), 9)")).returncode == 137


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--", "no-such-program"], 127, "no-such-program: command not found"),
        (["--", "./notes.txt"], 126, "not executable"),
        (["--"], 2, "name the command"),
        (["--only", "a b", *python("pass")], 2, "expected names such as"),
        (["--root", "absent", *python("pass")], 2, "no such folder"),
    ],
)
def test_bad_input_gets_a_message_and_makes_nothing(tmp_path, arguments, status, message):
    (tmp_path / "notes.txt").touch()
    done = irlsp(tmp_path, "run", *arguments)
    assert (done.returncode, message in done.stderr) == (status, True)
    assert not (tmp_path / ".irlsp").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="lacks a POSIX shell's quoting")
def test_print_runs_nothing(tmp_path):
    arguments = python("open('made', 'w')")
    words = shlex.split(irlsp(tmp_path, "run", "--print", *arguments, check=True).stdout)
    assert words[0].startswith("JAVA_TOOL_OPTIONS=")
    assert words[-3:] == arguments[1:]
    assert list(tmp_path.iterdir()) == []


def test_only_the_last_runs_that_irlsp_made_are_kept(tmp_path):
    root = tmp_path / "it's a 项目"
    root.mkdir()
    (root / "irlsp.toml").write_text("keepRuns = 2")
    assert "[allocation]" in irlsp(root, "run", *python(DUMPS)).stdout
    (first,) = runs(root)
    renamed = shutil.copytree(first, first.with_name("baseline"))
    lookalike = first.with_name("2001-01-01T00-00-00-1")
    lookalike.mkdir()
    irlsp(root, "run", *python(DUMPS))
    irlsp(root, "run", *python("pass"))
    assert first.exists()
    irlsp(root, "run", *python(DUMPS))
    assert not first.exists()
    assert {renamed, lookalike} < set(runs(root))
    assert len(runs(root)) == 4
    assert (first.parent / ".gitignore").read_text() == "*\n"
