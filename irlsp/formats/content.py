"""Reads the parts of a dump that an earlier pass over it has located."""

import gzip
import re
import tempfile
import weakref
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from irlsp.formats.stream import CutError, read_chunks
from irlsp.ir.dump import DumpError

_HEAD_BYTES = 1024
_FIRST_TAG = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+(<[^\s>\[]*(?:\s+[\w.]+)?)", re.DOTALL
)


def opens_with(path: Path, root: str) -> bool:
    """Whether the file is an XML document with this root. Raises `DumpError` where it nearly is one."""
    head = b""
    for chunk in read_chunks(path):
        head += chunk[:_HEAD_BYTES]
        if len(head) >= _HEAD_BYTES or f"<{root}".encode() in head:
            break
    found = _FIRST_TAG.match(head)
    words = found[1].decode(errors="replace").split() if found else [""]
    if words == ["<!DOCTYPE", root]:
        raise DumpError("has a DOCTYPE, which HotSpot never writes: no entity is expanded or fetched")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) and root.encode() in head.replace(b"\0", b""):
        raise DumpError("was saved as UTF-16: use the file as the VM wrote it, or save it as UTF-8")
    if not head or (found and found.end() == len(head) and f"<{root}".startswith(words[0])):
        raise CutError("is too short to be a dump")
    return words[0] == f"<{root}"


class Content:
    """A gzipped file is streamed while reads go forward, and unpacked once when one goes back."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unpacked: gzip.GzipFile | IO[bytes] | None = None
        self._files = ExitStack()
        weakref.finalize(self, self._files.close)

    def read(self, start: int, end: int) -> bytes:
        if self._path.suffix != ".gz":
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
