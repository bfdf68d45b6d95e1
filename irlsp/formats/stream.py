"""Opens a dump file, plain or gzipped."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from irlsp.ir.dump import DumpError
from irlsp.ir.limits import GZIP_ALLOWANCE, MAX_GZIP_RATIO, MAX_STRING_BYTES

CHUNK_BYTES = 2**20
FIRST_LOOK_BYTES = 16 * 2**20
"""Few dumps are larger, so few are looked at twice."""


class CutError(DumpError):
    """The file ends early; it may still be growing."""


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_chunks(path: Path, start: int = 0) -> Iterator[bytes]:
    """The content from `start` on. A gzipped file yields what is whole before it raises `DumpError`."""
    if not is_gzipped(path):
        with path.open("rb") as plain:
            plain.seek(start)
            yield from iter(lambda: plain.read(CHUNK_BYTES), b"")
        return
    offset = start
    try:
        with path.open("rb") as raw, gzip.open(raw) as packed:
            packed.seek(start)
            while chunk := packed.read1(CHUNK_BYTES):
                offset += len(chunk)
                if offset > max(GZIP_ALLOWANCE, MAX_GZIP_RATIO * raw.tell()):
                    raise DumpError(f"expands past the limit of {MAX_GZIP_RATIO} times, at byte {offset}")
                yield chunk
    except EOFError:
        raise CutError(f"the gzip data ends early, at byte {offset} of its content") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise DumpError(f"damaged gzip data at byte {offset} of its content: {error}") from None


def read_lines(path: Path) -> Iterator[bytes]:
    """As `read_chunks`, but no line that is shorter than a chunk is divided."""
    rest = b""
    for chunk in read_chunks(path):
        end = chunk.rfind(b"\n") + 1
        if not end and len(rest) < CHUNK_BYTES:
            rest += chunk
            continue
        yield rest + memoryview(chunk)[:end]
        rest = chunk[end:]
    if rest:
        yield rest


def read_growing(path: Path) -> Iterator[tuple[bytes, DumpError | None]]:
    """Ever longer starts of the content, so that a reader can stop at damage with the rest still packed.

    The last is all that can be read, and comes with what stopped the reading, if anything.
    """
    if not is_gzipped(path):
        yield path.read_bytes(), None
        return
    content, due = io.BytesIO(), FIRST_LOOK_BYTES
    try:
        for chunk in read_chunks(path):
            if content.tell() >= due:
                yield content.getvalue(), None
                due *= 4
            content.write(chunk)
    except DumpError as error:
        yield content.getvalue(), error
    else:
        yield content.getvalue(), None


def read_entries(path: Path, between: re.Pattern[str]) -> Iterator[str]:
    """The entries of a text log. `between` matches the line feed before each, and looks at one line only.

    It yields what is whole before it raises `DumpError`.
    """
    parts: list[str] = []
    length = 0
    try:
        for lines in _whole_lines(path):
            rest, *entries = between.split(f"\n{lines}" if parts else lines)
            parts.append(rest)
            length += len(rest)
            for entry in entries:
                yield "".join(parts)
                parts, length = [entry], len(entry)
            if length > MAX_STRING_BYTES:
                raise DumpError(f"has an entry past the limit of {MAX_STRING_BYTES} bytes")
    except DumpError:
        yield "".join(parts)
        raise
    yield "".join(parts)


def _whole_lines(path: Path) -> Iterator[str]:
    """Many at a time, less the last line feed. A last line that is still being written is left out."""
    pending, encoding = bytearray(), "utf-8-sig"
    for chunk in read_chunks(path):
        lines, feed, rest = chunk.rpartition(b"\n")
        if feed:
            yield (pending + lines).decode(encoding, "replace").replace("\r\n", "\n").removesuffix("\r")
            pending, encoding = bytearray(), "utf-8"
        pending += rest
        if len(pending) > MAX_STRING_BYTES:
            raise DumpError(f"has a line past the limit of {MAX_STRING_BYTES} bytes")
