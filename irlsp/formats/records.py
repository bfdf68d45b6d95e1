"""Finds elements in HotSpot's XML as bytes.

HotSpot escapes `<` in text, so this is exact, and many times quicker than parsing. It also suits files
that are still being written or were cut, which are not XML documents.
"""

import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from irlsp.formats.classfile import java_text
from irlsp.formats.stream import CutError, read_chunks
from irlsp.ir.dump import DumpError

MAX_RECORD_BYTES = 2**27
"""One task of a log, or one graph. C2 gives up at 80,000 nodes, which take about a third of this."""

_HEAD_BYTES = 1024
_PROLOG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*", re.DOTALL)
_PACKAGE_SLASH = re.compile(r"/(?!\d)")
_ESCAPES = re.compile(r"(?:\\u(?!00[0-7]|fff)[0-9a-f]{4})+")
_ATTRIBUTE = re.compile(r"""\s(\w+)=(?:'([^']*)'|"([^"]*)")""")


def opens_with(path: Path, root: str) -> bool:
    """Whether the file is an XML document with this root. Raises `DumpError` where it nearly is one."""
    head, opening = b"", f"<{root}".encode()
    for chunk in read_chunks(path):
        head += chunk[:_HEAD_BYTES]
        if len(head) >= _HEAD_BYTES or opening in head:
            break
    first = _PROLOG.sub(b"", head, count=1)
    if first.startswith(opening):
        return True
    if re.match(rb"<!DOCTYPE\s+%s" % root.encode(), first):
        raise DumpError("has a DOCTYPE, which HotSpot never writes: no entity is expanded or fetched")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) and opening in head.replace(b"\0", b""):
        raise DumpError("was saved as UTF-16: use the file as the VM wrote it, or save it as UTF-8")
    if len(head) < _HEAD_BYTES and (opening.startswith(first) or first.startswith(b"<?")):
        raise CutError("is too short to be a dump")
    return False


class Records:
    """Iterates over whole records: their opening, offset and bytes. `closings` gives each opening's end."""

    def __init__(self, path: Path, offset: int, closings: Mapping[bytes, bytes]) -> None:
        self._path = path
        self._closings = closings
        self._opening = re.compile(b"|".join(map(re.escape, closings)))
        self.offset = offset
        """Where to go on from when the file has grown."""
        self.unclosed = 0
        self._rest = bytearray()

    def __iter__(self) -> Iterator[tuple[bytes, int, bytes]]:
        data = self._rest
        longest = max(map(len, (*self._closings, *self._closings.values())))
        for chunk in read_chunks(self._path, self.offset):
            searched = len(data) - longest
            data += chunk
            while found := self._opening.search(data):
                opening, closing = bytes(found[0]), self._closings[bytes(found[0])]
                end = data.find(closing, max(found.end(), searched))
                self._drop(found.start())
                if end < 0:
                    break
                end, searched = end - found.start() + len(closing), 0
                # A record that never closed ends where the next of its kind opens.
                reopened = data.rfind(opening, len(opening), end)
                if reopened >= 0:
                    self.unclosed += 1
                    self._drop(reopened)
                    end -= reopened
                start, record = self.offset, bytes(data[:end])
                self._drop(end)
                yield opening, start, record
            else:
                self._drop(max(len(data) - longest, 0))
            if len(data) > MAX_RECORD_BYTES:
                raise DumpError(
                    f"the element at byte {self.offset} is past the limit of {MAX_RECORD_BYTES} bytes"
                )

    def _drop(self, count: int) -> None:
        del self._rest[:count]
        self.offset += count


def attributes(record: bytes, start: int = 0) -> dict[str, str]:
    """Those of the tag that opens at `start`."""
    tag = java_text(record[start : record.find(b">", start)])
    found = {name: single or double for name, single, double in _ATTRIBUTE.findall(tag)}
    return {name: html.unescape(value) for name, value in found.items()} if "&" in tag else found


def unescaped(text: str) -> str:
    """HotSpot writes some names with `\\u00e9` for what is not ASCII, and others in UTF-8."""
    if "\\" not in text:
        return text
    return _ESCAPES.sub(
        lambda run: bytes.fromhex(run[0].replace("\\u", "")).decode("utf-16-be", "replace"), text
    )


def class_name(text: str) -> str:
    """With dots. JDK 8 writes `a/b/C`, and every release has a slash before a hidden class's number."""
    return _PACKAGE_SLASH.sub(".", text) if "/" in text else text


def whole(text: str) -> int:
    """Raises `ValueError` for what HotSpot can't have written."""
    number = int(text)
    if number.bit_length() > 48:
        raise ValueError(f"{text[:30]} is too large")
    return number
