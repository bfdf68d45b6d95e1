"""Reads the parts of a dump that an earlier pass over it has located."""

import gzip
import tempfile
import weakref
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from irlsp.formats.stream import is_gzipped, read_chunks
from irlsp.ir.dump import DumpError


class Content:
    """A gzipped file is streamed while reads go forward, and unpacked once when one goes back."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unpacked: gzip.GzipFile | IO[bytes] | None = None
        self._files = ExitStack()
        weakref.finalize(self, self._files.close)

    def read(self, start: int, end: int) -> bytes:
        if not is_gzipped(self._path):
            # Not kept open: on Windows that would stop the VM from deleting or replacing it.
            with self._path.open("rb") as plain:
                plain.seek(start)
                return plain.read(end - start)
        try:
            source = self._source(start)
            source.seek(start)
            return source.read(end - start)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DumpError(f"damaged gzip data near byte {start} of its content: {error}") from None

    def _source(self, start: int) -> gzip.GzipFile | IO[bytes]:
        if self._unpacked is None:
            self._unpacked = self._files.enter_context(gzip.GzipFile(self._path))
        elif isinstance(self._unpacked, gzip.GzipFile) and start < self._unpacked.tell():
            self._files.close()
            self._unpacked = copy = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            with suppress(DumpError):  # the first pass has reported it
                for chunk in read_chunks(self._path):
                    copy.write(chunk)
        return self._unpacked
