"""Tells whether a file is unchanged, has only grown, or is still being written."""

import os
import signal
import sys
import zlib
from pathlib import Path

from msgspec import Struct

SAMPLE_BYTES = 4096


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    size: int
    inode: int
    modified_ns: int
    changed_ns: int
    """Moves too when a copy keeps its old time, and when permissions change."""


MISSING = Stamp(-1, 0, 0, 0)
UNSETTLED = Stamp(-2, 0, 0, 0)
"""Of a file that changed at an unknown point while it was read. No file has this stamp."""


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path costs more than the call)
    except (OSError, ValueError):
        return MISSING
    # Windows has file ids of 128 bits, which the cache's format can't hold.
    return Stamp(status.st_size, status.st_ino % 2**63, status.st_mtime_ns, status.st_ctime_ns)


class Seen(Struct, frozen=True, array_like=True, gc=False):
    """A file as a reader found it."""

    path: str
    stamp: Stamp
    sample: int = 0
    """A checksum of its first and last bytes: a log that the next run writes over keeps its inode."""

    def unchanged(self) -> bool:
        return stamp_of(self.path) == self.stamp

    def at_most_grew(self) -> bool:
        now, then = stamp_of(self.path), self.stamp
        if now == then:
            return True
        grew = now.inode == then.inode and now.size > then.size >= 0
        return grew and _sample(self.path, then.size) == self.sample


def see(path: str) -> Seen:
    stamp = stamp_of(path)
    return Seen(path, stamp, _sample(path, stamp.size))


def _sample(path: str, size: int) -> int:
    if size <= 0:  # also pipes and devices, which would block
        return 0
    try:
        return checksum_of_ends(path, size, SAMPLE_BYTES)
    except OSError:
        return 0


def checksum_of_ends(path: str, size: int, length: int) -> int:
    """Of up to `length` bytes at each end of the first `size`, so that it holds while the file grows."""
    length = min(length, size)
    with Path(path).open("rb") as file:
        head = file.read(length)
        file.seek(size - length)
        return zlib.crc32(head + file.read(length))


def open_for_writing(path: str) -> bool:
    """Only Linux can tell: it refuses a read lease on such a file."""
    if sys.platform != "linux" or stamp_of(path).size < 0:
        return False
    import fcntl

    try:
        with Path(path).open("rb", buffering=0) as file:
            # A writer that comes during the lease raises a signal. Unlike the default, this one is harmless.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
