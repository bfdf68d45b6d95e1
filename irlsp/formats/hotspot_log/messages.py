"""The plain text that a VM wrote into its log, apart from machine code and the log's own statistics."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from irlsp.formats.classfile import java_text
from irlsp.formats.stream import read_lines

_BOUNDARY = re.compile(rb"<(/?)(tty|print_nmethod|statistics)\b[^>\n]*>")
_TEXT = re.compile(rb"\n([^<\r\n][^\r\n]*)")
_OF_PRINTING = re.compile(rb"=+ \w+-compiled nmethod =+|\d+ compiler directives added")


def vm_messages(path: Path) -> Iterator[str]:
    """Line by line."""
    depth = -1  # of code and statistics, once the VM's own part of the log has begun
    for lines in read_lines(path):
        start = 0
        for boundary in _BOUNDARY.finditer(lines):
            if depth == 0:
                yield from _text(lines[start : boundary.start()])
            if boundary[0] == b"</tty>":
                return
            depth, start = depth + (-1 if boundary[1] else 1), boundary.end()
        if depth == 0:
            yield from _text(lines[start:])


def _text(part: bytes) -> Iterator[str]:
    for line in _TEXT.findall(b"\n" + part):
        if not _OF_PRINTING.fullmatch(line):
            yield html.unescape(java_text(line))
