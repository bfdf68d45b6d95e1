"""Opens a dump file, plain or gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from irlsp.ir.dump import DumpError
from irlsp.ir.limits import GZIP_ALLOWANCE, MAX_GZIP_RATIO

CHUNK_BYTES = 2**20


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


def read_whole(path: Path) -> tuple[bytes, DumpError | None]:
    """All that can be read, and what stopped the reading, if anything."""
    if not is_gzipped(path):
        return path.read_bytes(), None
    content = io.BytesIO()
    try:
        content.writelines(read_chunks(path))
    except DumpError as error:
        return content.getvalue(), error
    return content.getvalue(), None
