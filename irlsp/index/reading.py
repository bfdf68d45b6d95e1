"""A worker's job: one file to one entry. Whatever goes wrong becomes one problem."""

import gc
import time
from pathlib import Path

from irlsp.compilers import ClassPath, NotADumpError, open_dump
from irlsp.formats.stream import CutError
from irlsp.index.cache import Cache
from irlsp.index.entry import Entry, Outcome, decode, encode
from irlsp.index.stamps import UNSETTLED, Seen, see
from irlsp.ir.dump import DumpError
from irlsp.ir.sites import Problem, Summary

CLOCK_SLACK_NS = 50_000_000
"""File times come from a coarser clock than ours."""


def read_entry(path: str, classes: ClassPath, encoded_earlier: bytes, cache: Cache) -> bytes:
    """Returns the entry encoded, and stores it in the cache."""
    gc.disable()  # readers make millions of objects that stay alive
    try:
        entry = _read(path, classes, decode(encoded_earlier))
        encoded = encode(entry)
    finally:
        gc.collect(0)
        gc.enable()
    if entry.outcome is not Outcome.FAILED:
        cache.store(path, encoded)
    return encoded


def failure(path: str, error: Exception) -> tuple[Outcome, Summary]:
    if isinstance(error, DumpError):
        outcome = Outcome.FOREIGN if isinstance(error, NotADumpError) else Outcome.REFUSED
        message = str(error)
    elif isinstance(error, OSError):
        outcome, message = Outcome.FAILED, f"can't be read: {error.strerror or error}"
    else:
        outcome, message = Outcome.FAILED, f"reading it failed: {type(error).__name__}: {error}"
    return outcome, Summary(path, problems=(Problem(path, message, cut=isinstance(error, CutError)),))


def _read(path: str, classes: ClassPath, earlier: Entry | None) -> Entry:
    started_ns = time.time_ns()
    known = (path, *earlier.summary.companions) if earlier else (path,)
    before = {file: see(file) for file in known}
    extended = earlier.summary if earlier and earlier.can_be_extended(classes) else None
    try:
        outcome, summary = Outcome.READ, open_dump(Path(path), classes).summarize(extended)
    except Exception as error:
        outcome, summary = failure(path, error)
    files = (before.get(file) or _see_afterwards(file, started_ns) for file in (path, *summary.companions))
    return Entry(outcome, summary, tuple(files), classes)


def _see_afterwards(path: str, started_ns: int) -> Seen:
    """A companion is known only once it was read, and may have changed meanwhile."""
    seen = see(path)
    settled = max(seen.stamp.modified_ns, seen.stamp.changed_ns) < started_ns - CLOCK_SLACK_NS
    return seen if settled else Seen(path, UNSETTLED)
