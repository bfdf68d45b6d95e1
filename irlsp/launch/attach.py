"""Records a JVM that irlsp did not start, and leaves it as it was."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from irlsp.launch import commands, recording, scratches
from irlsp.launch.jcmd import AttachError, Jvm

# There is no log to tell these. They cost nothing while nothing is compiled.
_EVENTS = (
    *recording.SAMPLES,
    "Compilation#threshold=0ms",
    "CompilerInlining#enabled=true",
)
_SPARE_SECONDS = 10
_POLL_SECONDS = 0.1


def running_jvms() -> Iterator[tuple[int, str]]:
    """The user's own, each with a title."""
    user = psutil.Process().username()
    for process in psutil.process_iter(["name", "username"]):
        if process.info["username"] == user and process.info["name"] in ("java", "java.exe", "javaw.exe"):
            with suppress(psutil.Error):
                if command := process.cmdline():
                    yield process.pid, commands.title(command)


def command_from_here(jvm: Jvm) -> list[str]:
    """One with the JVM's class path, which is relative to its folder and not to ours."""
    line = commands.java_line(jvm.command)
    if line is None:
        return ["java"]
    paths = line.values("-jar") or line.values("-cp", "-classpath", "--class-path") or ["."]
    whole = os.pathsep.join(str(jvm.folder / entry) for entry in paths[-1].split(os.pathsep))
    source = [str(jvm.folder / line.main)] if line.main.endswith(".java") else []
    return ["java", "-jar" if line.values("-jar") else "-cp", whole, *source]


def record(jvm: Jvm, seconds: int, folder: Path, on_start: Callable[[], None]) -> None:
    """Ends early on Ctrl-C or with the JVM. Raises `AttachError`."""
    own_root = _own_root(jvm)
    with _interruption() as interrupted, scratches.made(own_root and own_root / "tmp") as scratch:
        if scratch is None:
            raise AttachError("there is no temporary folder for the JVM to write to")
        file = scratch / recording.file_name(jvm.pid)
        options = recording.options(
            scratch.name, Path("/", file.relative_to(own_root)) if own_root else file, _EVENTS
        )
        try:
            # With a duration it ends even if irlsp is killed.
            answer = jvm.tell("JFR.start", *options, f"duration={seconds + _SPARE_SECONDS}s")
            if "Started recording" not in answer:
                raise AttachError(
                    f"JVM {jvm.pid} can't record, which takes JFR and JDK 17 or later: {answer}"
                )
            on_start()
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline and jvm.is_running() and not interrupted:
                time.sleep(_POLL_SECONDS)
        finally:
            with suppress(AttachError):
                jvm.tell("JFR.stop", f"name={scratch.name}")
        if not recording.keep([file], folder / file.name):
            raise AttachError(
                f"JVM {jvm.pid} {'wrote' if jvm.is_running() else 'ended and left'} no recording"
            )


def _own_root(jvm: Jvm) -> Path | None:
    """A container or a service can have a /tmp of its own."""
    root = Path(f"/proc/{jvm.pid}/root")
    with suppress(OSError):
        if sys.platform == "linux" and not (root / "tmp").samefile("/tmp"):
            return root
    return None


@contextmanager
def _interruption() -> Iterator[list[int]]:
    """A signal is only noted, so that none comes between starting the recording and stopping it."""
    received: list[int] = []
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {
        each: signal.signal(each, lambda number, _: received.append(number))
        for each in numbers
        if signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
