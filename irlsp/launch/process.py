"""Runs the program as if irlsp were not there: with its input, output, signals and exit status."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_SIGNALS = ("SIGINT", "SIGQUIT", "SIGBREAK", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_FROM_KEYBOARD = _SIGNALS[:3]
_DRAIN_SECONDS = 5
_WINDOWS_ENDINGS = ".com;.exe;.bat;.cmd"


def find(name: str) -> str | None:
    """As a shell would. On Windows `.\\gradlew` means `gradlew.bat`, and not the Unix script beside it."""
    endings = os.environ.get("PATHEXT", _WINDOWS_ENDINGS).lower().split(";") if os.name == "nt" else []
    names = [name + each for each in endings if each] if Path(name).suffix.lower() not in endings else []
    return next(filter(None, map(shutil.which, names or [name])), None)


def execute(
    program: Path,
    command: Sequence[str],
    environment: Mapping[str, str],
    on_line: Callable[[str], None] | None,
) -> int:
    """The exit status, as a shell would give it. With `on_line`, the output passes through a pipe."""
    if is_refused(program, command):
        raise OSError(
            'Windows runs a batch file in a shell, which would act on & | < > ^ % " in its arguments'
        )
    with _forwarding() as forward_to:
        output = subprocess.PIPE if on_line else None
        child = subprocess.Popen([program, *command[1:]], env=environment, stdout=output, close_fds=False)
        forward_to(child)
        copier = threading.Thread(target=_copy, args=(child.stdout, on_line), daemon=True)
        if on_line:
            copier.start()
        status = child.wait()
    if on_line:
        copier.join(_DRAIN_SECONDS)  # a daemon that the program left behind may hold the pipe open
    return status if status >= 0 else 128 - status


def is_refused(program: Path, arguments: Sequence[str]) -> bool:
    is_batch = os.name == "nt" and program.suffix.lower() in (".bat", ".cmd")
    return is_batch and bool(set("".join(arguments)) & set('&|<>^%"'))


def _copy(stream: IO[bytes], on_line: Callable[[str], None]) -> None:
    pending = b""
    with stream, suppress(BrokenPipeError):
        while chunk := os.read(stream.fileno(), 2**16):
            *lines, pending = (pending + chunk).split(b"\n")
            for line in lines:
                on_line(line.decode(errors="replace"))
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


@contextmanager
def _forwarding() -> Iterator[Callable[[subprocess.Popen[bytes]], None]]:
    early: list[int] = []
    send: Callable[[int], None] = early.append

    def forward(number: int, _: object) -> None:
        # The terminal has already sent a key's signal to the program, which must not get it twice.
        if not (signal.Signals(number).name in _FROM_KEYBOARD and _in_foreground()):
            send(number)

    def forward_to(child: subprocess.Popen[bytes]) -> None:
        nonlocal send
        send = child.send_signal
        for number in early:
            send(number)

    numbers = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so for the program.
    before = {
        each: signal.signal(each, forward) for each in numbers if signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        yield forward_to
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
