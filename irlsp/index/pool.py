"""Reads files on all cores."""

import os
import sys
import time
from contextlib import suppress
from multiprocessing.connection import wait

from irlsp.compilers import ClassPath
from irlsp.index.cache import Cache
from irlsp.index.entry import Entry
from irlsp.index.reading import failure, read_entry
from irlsp.index.stamps import Seen, stamp_of
from irlsp.index.workers import Worker, WorkerLostError

MAX_WORKERS = 8
"""Each holds a Python and a graph, so more would break the bound on memory."""
MAX_HELD_BYTES = 200 * 2**20
"""Of the files that are read at the same time. A larger one is read alone."""
USUAL_GZIP_RATIO = 10
LINGER_SECONDS = 30
LARGE_SUMMARY_BYTES = 8 * 2**20


class _Job:
    def __init__(self, path: str, classes: ClassPath, retried: bool = False) -> None:
        self.file = Seen(path, stamp_of(path))
        self.held_bytes = _held_bytes(path)
        self.classes = classes
        self.retried = retried


class Pool:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._idle = [Worker() for _ in range(min(_cores(), MAX_WORKERS))]
        self._busy: dict[Worker, _Job] = {}
        self._unstarted: list[Entry] = []
        self._used = time.monotonic()

    def has_room_for(self, path: str) -> bool:
        if not (self._idle and self._busy):
            return bool(self._idle)
        return _held_bytes(path) + sum(job.held_bytes for job in self._busy.values()) <= MAX_HELD_BYTES

    @property
    def reading(self) -> set[str]:
        """The paths whose entries are still to come."""
        return {job.file.path for job in self._busy.values()} | {e.path for e in self._unstarted}

    def submit(self, path: str, classes: ClassPath) -> None:
        self._used = time.monotonic()
        self._start(_Job(path, classes))

    def collect(self, timeout: float) -> list[Entry]:
        """The entries that are finished, after waiting up to `timeout` for the first."""
        ready = set(wait([sign for each in self._busy for sign in each.signs], timeout) if self._busy else ())
        finished = [self._finish(worker) for worker in list(self._busy) if ready.intersection(worker.signs)]
        unstarted, self._unstarted = self._unstarted, []
        return [entry for entry in finished if entry] + unstarted

    def rest(self) -> None:
        """With nothing to read: keeps one worker ready for the next dump, and lets the others go."""
        with suppress(OSError):
            self._idle[-1].start()
        if time.monotonic() - self._used > LINGER_SECONDS:
            for worker in self._idle[:-1]:
                worker.close()

    def close(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.close()

    def _start(self, job: _Job) -> None:
        worker = self._idle[-1]
        try:
            job.file.path.encode()
            worker.send(read_entry, job.file.path, job.classes, self._cache, job.retried)
        except UnicodeEncodeError:
            self._unstarted.append(_failed(job, OSError("its path is not valid UTF-8: rename it")))
        except OSError as error:
            self._unstarted.append(_failed(job, OSError(f"no worker process could be started: {error}")))
        else:
            self._busy[self._idle.pop()] = job

    def _finish(self, worker: Worker) -> Entry | None:
        job = self._busy.pop(worker)
        self._idle.append(worker)
        try:
            entry: Entry = worker.receive()
            if entry.size > LARGE_SUMMARY_BYTES:
                worker.close()  # Python would not give that memory back
            spoiled = not entry.files[0].at_most_grew()
        except Exception as error:
            entry, spoiled = _failed(job, error), isinstance(error, WorkerLostError)
        if spoiled and not job.retried:
            # The file was replaced under the reader, or the worker was killed, perhaps for no fault of its.
            self._start(_Job(job.file.path, job.classes, retried=True))
            return None
        return entry


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))  # a container may have fewer than the machine
    return os.cpu_count() or 1


def _held_bytes(path: str) -> int:
    """Only Graal's graphs are held whole while they are read. Logs and XML are streamed."""
    name = path.lower()
    return (USUAL_GZIP_RATIO if name.endswith(".bgv.gz") else name.endswith(".bgv")) * stamp_of(path).size


def _failed(job: _Job, error: Exception) -> Entry:
    outcome, problem = failure(job.file.path, error)
    return Entry(outcome, (problem,), (job.file,), job.classes)
