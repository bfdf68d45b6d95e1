"""Splits a recording into its chunks, each of which can be read alone. Only one is in memory at a time."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

from irlsp.formats.jfr.chunk import HEADER_BYTES, Chunk, Header
from irlsp.formats.jfr.metadata import Metadata, find_metadata
from irlsp.formats.jfr.scanner import Scanner
from irlsp.formats.stream import CutError, read_chunks
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_CHUNK_BYTES

MAGIC = b"FLR\0"
_HEADER = struct.Struct(">4xHH7qB3x")
_EMPTY = "the recording is empty: a VM writes it when it exits, and not at all if it is killed"


def chunks(path: Path) -> Iterator[Chunk]:
    """Yields all that are whole before it raises `DumpError`."""
    source = _Source(path)
    described, metadata = b"", None
    while start := source.read(HEADER_BYTES):
        base = source.offset - len(start)
        header = _header(start, base)
        content = source.read(header.size, start)
        if len(content) < header.size:
            raise CutError(f"the recording ends early, at byte {source.offset}")
        scanner = Scanner(content, base)
        description = find_metadata(scanner, header.metadata_at)
        if metadata is None or description != described:
            described, metadata = description, Metadata(scanner)
        yield Chunk(header, scanner, metadata)
        if header.state:  # a running VM keeps the header true to what it has flushed
            raise _unfinished(source.offset)
    if not source.offset:
        raise CutError(_EMPTY)


def _header(data: bytes, base: int) -> Header:
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise DumpError(f"damaged at byte {base}: no chunk starts here" if base else "not a flight recording")
    if len(data) < HEADER_BYTES:
        raise CutError(f"the recording ends early, at byte {base + len(data)}")
    major, minor, *fields = _HEADER.unpack(data)
    header = Header(*fields)
    if major not in (1, 2):
        raise DumpError(f"the chunk at byte {base} has format {major}.{minor}, and only 1 and 2 can be read")
    if not (header.size and header.constants_at and header.metadata_at):
        raise _unfinished(base)
    if header.size > MAX_CHUNK_BYTES:
        raise DumpError(
            f"the chunk at byte {base} has {header.size} bytes, past the limit of {MAX_CHUNK_BYTES}"
        )
    inside = all(HEADER_BYTES <= at < header.size for at in (header.constants_at, header.metadata_at))
    if not inside or header.ticks_per_second <= 0 or min(header.start_nanos, header.duration_nanos) < 0:
        raise DumpError(f"damaged at byte {base}: the header of a chunk makes no sense")
    return header


def _unfinished(at: int) -> CutError:
    return CutError(f"the recording is unfinished from byte {at}: its VM is still running, or was killed")


class _Source:
    def __init__(self, path: Path) -> None:
        self.offset = 0
        self._pieces = read_chunks(path)
        self._rest = memoryview(b"")

    def read(self, size: int, start: bytes = b"") -> bytes:
        """`start` and what follows it, up to `size` bytes in all."""
        content = io.BytesIO()
        content.write(start)
        while content.tell() < size and (piece := self._rest or memoryview(next(self._pieces, b""))):
            taken = content.write(piece[: size - content.tell()])
            self._rest = piece[taken:]
            self.offset += taken
        return content.getvalue()
