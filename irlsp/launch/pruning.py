"""Deletes old runs. Whatever is in doubt stays."""

import platform
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from irlsp.formats.kept import digest_of
from irlsp.launch import hotspot, survivors
from irlsp.runs.record import RUN_FILE, RunRecord, read_record

_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d+")
_LOG_FILE = re.compile(r"-XX:LogFile=(.*?)hotspot-%p\.log")
_LOG_HEAD_BYTES = 2**20


def marks_of(dumps: Path) -> tuple[str, ...]:
    """Either one shows that a run was made here: a workspace can be moved, and a disk can change its ids."""
    path, inode = f"{platform.node()} {dumps}", dumps.stat().st_ino
    marks = [path, f"{inode}"] if inode else [path]
    return tuple(digest_of(ascii(mark).encode())[:16] for mark in marks)


def prune(newest: Path, keep: int) -> None:
    """A run goes once there are `keep` later ones that are at least as good."""
    marks, now = marks_of(newest.parent), time.time()
    records = {
        path: record
        for path in newest.parent.iterdir()
        if _NAME.fullmatch(path.name) and not path.is_symlink() and (record := read_record(path))
        if _was_made_here(path, record, marks) and not record.is_going()
    }

    def recency(path: Path) -> tuple[bool, bool, float]:
        """A run that is dated after now was made before, by a clock that was wrong."""
        return path == newest, records[path].started <= now, records[path].started

    later: list[int] = []
    old = []
    for path in sorted(records, key=recency, reverse=True):
        worth = _worth(records[path])
        if path != newest and sum(each >= worth for each in later) >= keep:
            old.append(path)
        later.append(worth)
    for path in set(old) - survivors.needed(old):
        delete(path)


def delete(folder: Path) -> None:
    """The dumps go first, and the record last. So what can't be deleted yet is still a run, with its copy."""
    with suppress(OSError):
        for entry in sorted(folder.iterdir(), key=lambda each: (each.name == RUN_FILE, each.is_dir())):
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        folder.rmdir()


def _worth(record: RunRecord) -> int:
    """A server that is stopped with Ctrl-C fails too, so a failed run is still better than an empty one."""
    if record.optimized is False:
        return 0
    return 1 if record.status or not record.ended else 2


def _was_made_here(folder: Path, record: RunRecord, marks: tuple[str, ...]) -> bool:
    if record.marks:
        return not set(marks).isdisjoint(record.marks)
    # The first release left no marks, but a log names the folder that it was written to.
    named = (_LOG_FILE.search(log_head(log)) for log in hotspot.logs(folder))
    return all(Path(each[1]) == folder for each in named if each)


def log_head(log: Path) -> str:
    with suppress(OSError), log.open("rb") as stream:
        return stream.read(_LOG_HEAD_BYTES).decode(errors="replace")
    return ""
