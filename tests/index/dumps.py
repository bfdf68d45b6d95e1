"""Real dumps to put in folders, and readers that go wrong on purpose."""

import os
import signal
import time
from pathlib import Path
from unittest.mock import patch

from irlsp.compilers import open_dump
from irlsp.index import reading
from irlsp.index.batch import read_all
from irlsp.index.cache import Cache
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import list_dumps
from irlsp.index.entry import Outcome
from irlsp.settings import Settings
from tests.files import java_dump


def put(path, method="escapes"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(java_dump(method))
    return path


def summary(entry):
    return reading.summary_of(entry.path, entry.classes, Cache())[1]


def methods(entries):
    read = [summary(entry) for entry in entries if entry.outcome is Outcome.READ]
    return sorted(each.function.method.name for own in read for each in own.compilations)


def read_folder(folder):
    """The entries by file name."""
    entries = read_all(list_dumps([folder]), ClassPaths(folder, Settings()), lambda done, total: None)
    return {Path(entry.path).name: entry for entry in entries}


def reads(folder):
    """What `faulty_read` has opened there, in order."""
    journal = folder / "journal"
    return journal.read_text().splitlines() if journal.exists() else []


def faulty_read(path, *arguments):
    """Runs in the worker in place of `read_entry`. A file's name says what befalls it."""
    with patch.object(reading, "open_dump", _FaultyDump):
        return reading.read_entry(path, *arguments)


class _FaultyDump:
    checks_companions = False

    def __init__(self, path, classes):
        self._path, self._dump = path, open_dump(path, classes)

    def summarize(self, earlier):
        path, fault = self._path, self._path.stem
        first_time = path.name not in reads(path.parent)
        with (path.parent / "journal").open("a") as journal:
            print(path.name + (" extended" if earlier else ""), file=journal)
        if fault == "always-killed" or (fault == "killed" and first_time):
            os.kill(os.getpid(), signal.SIGKILL)
        elif fault == "raises":
            raise KeyError("a bug in a reader")
        elif fault == "recurses":
            raise RecursionError
        elif fault == "replaced" and first_time:
            put(path.with_suffix(".new"), "boxes").replace(path)
        elif fault == "truncated" and first_time:
            os.truncate(path, path.stat().st_size // 2)
        elif fault == "grows" and first_time:
            with path.open("ab") as writer:
                writer.write(java_dump("escapes")[path.stat().st_size :])
            time.sleep(1)  # so that the event is over before the read is
        elif fault == "renamed":
            path.rename(path.with_stem("elsewhere"))
        return self._dump.summarize(earlier)
