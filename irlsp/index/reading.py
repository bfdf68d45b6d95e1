"""A worker's job: one file to one entry. Whatever goes wrong becomes one problem."""

import gc
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Raw, msgpack
from msgspec.structs import replace

from irlsp.compilers import ClassPath, NotADumpError, open_dump
from irlsp.formats.stream import CutError
from irlsp.index.cache import Cache
from irlsp.index.entry import Entry, Outcome
from irlsp.index.stamps import UNSETTLED, Seen, see
from irlsp.ir.dump import Dump, DumpError
from irlsp.ir.sites import Problem, Summary
from irlsp.runs.files import ties_of

CLOCK_SLACK_NS = 50_000_000
"""File times come from a coarser clock than ours."""


def read_entry(path: str, classes: ClassPath, cache: Cache, afresh: bool = False) -> Entry:
    """Stores the summary in the cache. Unless `afresh`, it goes on from the one that is there."""
    with collector_paused():
        return _read(path, classes, cache, None if afresh else cache.summary(path))[0]


def summary_of(path: str, classes: ClassPath, cache: Cache) -> tuple[Entry, Summary]:
    """From the cache, or from the file again where the cache has lost it."""
    return cache.summary(path) or _read(path, classes, cache, None)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes millions of objects that stay alive."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)  # a graph has cycles, and a command keeps the collector off
        if was_on:
            gc.enable()


def failure(path: str, error: Exception) -> tuple[Outcome, Problem]:
    if isinstance(error, DumpError):
        outcome = Outcome.FOREIGN if isinstance(error, NotADumpError) else Outcome.REFUSED
        message = str(error)
    elif isinstance(error, OSError):
        outcome, message = Outcome.FAILED, f"can't be read: {error.strerror or error}"
    else:
        outcome, message = Outcome.FAILED, f"reading it failed: {type(error).__name__}: {error}"
    return outcome, Problem(path, message, cut=isinstance(error, CutError))


def _read(
    path: str, classes: ClassPath, cache: Cache, earlier: tuple[Entry, Summary] | None
) -> tuple[Entry, Summary]:
    started_ns = time.time_ns()
    before = {file: see(file) for file in (path, *(earlier[1].companions if earlier else ()))}
    try:
        dump = open_dump(Path(path), classes)
        extended = earlier[1] if earlier and _can_go_on(earlier[0], dump, classes) else None
        outcome, summary = Outcome.READ, dump.summarize(extended)
    except Exception as error:
        outcome, problem = failure(path, error)
        summary = Summary(path, problems=(problem,))
    files = (before.get(file) or _see_afterwards(file, started_ns) for file in (path, *summary.companions))
    parts = {
        name: Raw(msgpack.encode(getattr(summary, name))) for name in ("compilations", "events", "profile")
    }
    checksum = 0
    for part in parts.values():
        checksum = zlib.crc32(part, checksum)
    size = sum(map(len, parts.values()))
    entry = Entry(outcome, summary.problems, tuple(files), classes, ties_of(summary), size, checksum)
    if outcome is not Outcome.FAILED:
        cache.store(path, [msgpack.encode(entry), msgpack.encode(replace(summary, **parts))])
    return entry, summary


def _can_go_on(earlier: Entry, dump: Dump, classes: ClassPath) -> bool:
    if earlier.outcome is not Outcome.READ or not earlier.files[0].at_most_grew():
        return False
    return dump.checks_companions or (
        earlier.classes == classes and all(f.at_most_grew() for f in earlier.files)
    )


def _see_afterwards(path: str, started_ns: int) -> Seen:
    """A companion is known only once it was read, and may have changed meanwhile."""
    seen = see(path)
    settled = max(seen.stamp.modified_ns, seen.stamp.changed_ns) < started_ns - CLOCK_SLACK_NS
    return seen if settled else Seen(path, UNSETTLED)
