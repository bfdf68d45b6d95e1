"""What the index holds for one file, and its form in the cache and between processes."""

import zlib
from collections.abc import Callable
from enum import StrEnum

from msgspec import DecodeError, Struct, msgpack

from irlsp.compilers import ClassPath
from irlsp.index.stamps import Seen, open_for_writing
from irlsp.ir.sites import Problem, Summary


class Outcome(StrEnum):
    READ = "read"
    REFUSED = "refused"  # its content can't be read as a dump
    FOREIGN = "foreign"  # another program's `.xml` or `.log`
    FAILED = "failed"  # the fault may not be the file's, so this is never cached


class Entry(Struct, frozen=True, array_like=True, gc=False):
    outcome: Outcome
    summary: Summary
    files: tuple[Seen, ...]
    """The dump, then its companions, each as it was before it was read."""
    classes: ClassPath

    def is_current(self, classes: ClassPath) -> bool:
        return self.classes == classes and all(file.unchanged() for file in self.files)

    def can_be_extended(self, classes: ClassPath) -> bool:
        same = self.outcome is Outcome.READ and self.classes == classes
        return same and all(file.at_most_grew() for file in self.files)

    def problems(self, named: bool, growing: Callable[[Seen], bool]) -> list[Problem]:
        """Those worth telling. `named` says that the user asked for this very file."""
        if self.outcome is Outcome.FOREIGN and not named:
            return []
        problems = self.summary.problems
        cut = {problem.file for problem in problems if problem.cut}
        unfinished = {
            file.path
            for file in self.files
            if file.path in cut and (growing(file) or open_for_writing(file.path))
        }
        return [problem for problem in problems if not (problem.cut and problem.file in unfinished)]


_CHECKSUM_BYTES = 4
_decoder = msgpack.Decoder(Entry)


def encode(entry: Entry) -> bytes:
    body = msgpack.encode(entry)
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES) + body


def decode(data: bytes) -> Entry | None:
    """None for damaged data. Only the declared records are built, so loading runs no code."""
    body = memoryview(data)[_CHECKSUM_BYTES:]
    if zlib.crc32(body) != int.from_bytes(data[:_CHECKSUM_BYTES]):
        return None
    try:
        entry = _decoder.decode(body)
    except (DecodeError, UnicodeDecodeError):
        return None
    return entry if entry.files else None
