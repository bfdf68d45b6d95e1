"""The entries of a changing set of files, and the queue of those that must be read."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from irlsp.index.cache import Cache
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import Listing
from irlsp.index.entry import Entry, Outcome
from irlsp.index.growth import Growth
from irlsp.index.pool import Pool
from irlsp.index.priority import Priority
from irlsp.index.stamps import MISSING, Seen, Stamp, stamp_of
from irlsp.ir.sites import Problem
from irlsp.runs.record import read_record

SLICE_SECONDS = 0.05
"""How long `work` takes at most, so that events and progress are not held up."""
PRUNE_EVERY = 200
"""Reads."""
QUIET_SECONDS = 5.0
"""A file that changed more recently counts as still being written."""


class Catalog:
    def __init__(self, classes: ClassPaths) -> None:
        self.classes = classes
        self.changed = False
        """Since the entries were last taken."""
        self.behind = False
        """A file changed while it was read, so another update is due."""
        self.left_to_grow: set[str] = set()
        """The logs that the last update put off. Polling comes back to them."""
        self._entries: dict[str, Entry] = {}
        self._troubled: dict[str, Entry] = {}
        self._growth: dict[str, Growth] = {}
        self._named: set[str] = set()
        self._cache = Cache()
        self._pool = Pool(self._cache)
        self._priority = Priority()
        self._listing = Listing()
        self._waiting: list[str] = []
        """The next is last."""
        self._ranks: dict[str, tuple[bool, int]] = {}
        self._done = 0
        self._reads = 0

    @property
    def progress(self) -> tuple[int, int]:
        """Files done and files in all, since the last time that there was nothing to do."""
        return self._done, self._done + len(self._waiting) + len(self._pool.reading)

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._pool.reading)

    def take_entries(self) -> list[Entry]:
        self.changed = False
        return [self._entries[path] for path in sorted(self._entries)]

    def problems(self) -> list[Problem]:
        return [
            problem
            for path, entry in sorted(self._troubled.items())
            for problem in entry.problems(path in self._named, _changed_lately)
        ]

    def update(self, listing: Listing, named: Iterable[Path]) -> None:
        was_idle, self.behind = not self.busy, False
        self.left_to_grow = set()
        self._named = set(map(str, named))
        self._listing = listing
        for path in self._entries.keys() - listing.files.keys():
            del self._entries[path], self._growth[path]
            self._troubled.pop(path, None)
            self.changed = True
        reading = self._pool.reading
        self._queue([path for path in listing.files if path not in reading and not self._is_current(path)])
        if not self.busy:
            self._pool.rest()
        elif was_idle:
            self._done = 0

    def work(self, open_files: tuple[Path, ...]) -> None:
        if self._waiting and open_files != self._priority.open_files:
            self._priority, self._ranks = Priority(open_files), {}
            self._queue(self._waiting)
        deadline = time.monotonic() + SLICE_SECONDS
        while self.busy and (left := deadline - time.monotonic()) > 0:
            if self._waiting and self._pool.has_room_for(self._waiting[-1]):
                self._begin(self._waiting.pop())
                continue
            for entry in self._pool.collect(left):
                self._keep(entry)
                self.behind |= not entry.is_current(self.classes.for_dump(entry.path))
                if self._reads % PRUNE_EVERY == 0:
                    self._cache.prune()
                self._reads += 1

    def close(self) -> None:
        self._pool.close()

    def _is_current(self, path: str) -> bool:
        entry = self._entries.get(path)
        if entry and self._can_wait(entry):
            self.left_to_grow.add(path)
            return True
        return entry is not None and entry.is_current(self.classes.for_dump(path))

    def _can_wait(self, entry: Entry) -> bool:
        """Whether it is a running VM's log, and too soon for another look."""
        growing = _logs(entry)
        stamps = [stamp_of(file.path) for file in growing]
        if self._growth[entry.path].is_due(_megabytes(stamps), time.monotonic()):
            return False
        record = read_record(Path(entry.path).parent)
        if record and record.command_key:
            return record.is_going()  # at its end `irlsp run` reads the log, and caches the result
        # A VM that ends deletes its threads' files, and one that is killed leaves them as they are.
        newest = max(stamp.modified_ns for stamp in stamps) / 1e9
        is_alive = time.time() - newest < QUIET_SECONDS or any(map(_runs, entry.ties.processes))
        return is_alive and len(growing) > 1 and all(f.stamp == MISSING or f.at_most_grew() for f in growing)

    def _queue(self, paths: list[str]) -> None:
        """Those about open files first, then the newest."""
        self._ranks = {path: self._ranks.get(path) or self._priority.of(path) for path in paths}
        self._waiting = sorted(
            paths, key=lambda path: (self._ranks[path], self._listing.files[path].st_mtime)
        )

    def _begin(self, path: str) -> None:
        classes = self.classes.for_dump(path)
        earlier = self._cache.entry(path)
        if earlier and earlier.is_current(classes):
            self._keep(earlier)
        else:
            self._pool.submit(path, classes)

    def _keep(self, entry: Entry) -> None:
        self._done += 1
        path = entry.path
        # One that went while it was read is no problem, and the next update would drop it.
        is_gone = entry.outcome is Outcome.FAILED and not os.path.lexists(path)
        if path in self._listing.files and not is_gone:
            self._entries[path] = entry
            self._growth[path] = Growth(_megabytes(file.stamp for file in _logs(entry)), time.monotonic())
            self._troubled.pop(path, None)
            if entry.all_problems:
                self._troubled[path] = entry
            self.changed = True


def _logs(entry: Entry) -> list[Seen]:
    return [file for file in entry.files if file.path.endswith(".log")]


def _megabytes(stamps: Iterable[Stamp]) -> float:
    return sum(max(stamp.size, 0) for stamp in stamps) / 2**20


def _runs(process: str) -> bool:
    return process.isdecimal() and len(process) < 10 and psutil.pid_exists(int(process))


def _changed_lately(file: Seen) -> bool:
    return not file.unchanged() or abs(time.time() - file.stamp.modified_ns / 1e9) < QUIET_SECONDS
