"""Processes that outlive their command, as after `java Main &`. The folders in their flags must stay.

A JVM can't start without its log's folder, and is brought down by the loss of JFR's.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil


def needed(folders: Iterable[Path]) -> set[Path]:
    """Those that a living process names. Each has a name of its own, which no quoting changes."""
    wanted = set(folders)
    found: set[Path] = set()
    # One look can miss a process that is just being started.
    for _ in range(2):
        for text in _inheritances() if wanted - found else ():
            found |= {folder for folder in wanted if folder.name in text}
    return found


def _inheritances() -> Iterator[str]:
    """The arguments and the JVM options of each other process that may be read."""
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            options = (
                value
                for name, value in process.environ().items()
                if name.endswith(("OPTIONS", "OPT", "ARGS"))
            )
            yield " ".join([*options, *process.cmdline()])
