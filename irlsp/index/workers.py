"""Runs functions in other processes, which can be ended and which never outlive this one.

No library does this for us: Pebble's workers outlive a parent that is killed and its threads poll, and in
loky no single call can be ended and one lost worker fails all calls.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any


class WorkerLostError(Exception):
    """The process ended before it answered."""


class Worker:
    """One process, for one call at a time. It is started when needed, also after it was lost."""

    def __init__(self) -> None:
        self._process: BaseProcess | None = None
        self.connection: Connection

    def send(self, function: Callable[..., object], *arguments: object) -> None:
        self.start()
        try:
            self.connection.send((function, arguments))
        except OSError:
            self.kill()  # `receive` reports it

    @property
    def signs(self) -> list[Any]:
        """What to wait for. On Windows, the pipe of a process that ends while it starts is never closed."""
        return [self.connection, *([self._process.sentinel] if self._process else [])]

    def receive(self) -> Any:
        """Waits for the call's result, and raises what the call raised."""
        try:
            if self.connection not in wait(self.signs):
                raise EOFError
            result, error = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            raise WorkerLostError("the worker process ended before it had finished") from None
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        """Safe from any thread."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.join()
            self.connection.close()

    def start(self) -> None:
        """Does nothing while the process lives."""
        if self._process is not None and self._process.is_alive():
            return
        self.close()
        # A fork takes milliseconds, but would copy the locks that other threads hold.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        if not forks:
            # A spawned Python would otherwise import the workspace's own `socket.py` or `random.py`.
            os.environ["PYTHONSAFEPATH"] = "1"
            _leave_deleted_folder()
        self.connection, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
        self._process = process


def _leave_deleted_folder() -> None:
    """Spawning needs a current folder, and editors start a server in a workspace that may be deleted."""
    try:
        Path.cwd()
    except FileNotFoundError:
        os.chdir(os.sep)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # the parent's standard output carries a protocol or a report
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()
    try:
        while True:
            connection.send(_answer(*connection.recv()))
    except (EOFError, OSError):
        return


def _answer(function: Callable[..., object], arguments: tuple[object, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(0)
