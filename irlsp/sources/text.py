"""One version of a file, and every conversion between ways to count positions in it."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from unicodedata import combining, east_asian_width

from irlsp.ir.frames import Span

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n|\r|\n")

# LSP's position encodings: the codec that counts each, and the bytes in its unit.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def count_units(string: str, encoding: str) -> int:
    codec, width = _CODECS[encoding]
    return len(string.encode(codec, "surrogatepass")) // width


def count_characters(string: str, units: int, encoding: str) -> int:
    """How many of the string's characters fit in that many units."""
    head = string[: max(units, 0)]
    if head.isascii():
        return len(head)
    return bisect_right(range(1, len(head) + 1), units, key=lambda end: count_units(head[:end], encoding))


def display_width(string: str) -> int:
    """The columns that it takes in a monospaced font."""
    if string.isascii():
        return len(string)
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in string if not combining(char))


class Text:
    """Lines and columns start at 1, and columns and offsets count code points.

    A position past the end of its line or of the text means that end.
    """

    def __init__(self, content: str) -> None:
        self.bom = content.startswith(BOM)
        self.content = content.removeprefix(BOM)

    @cached_property
    def lines(self) -> list[str]:
        """Without their ends. There is always one, and an empty one after a final line end."""
        content = self.content
        return (content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in content else content).split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        # Most files have one kind of line end, and counting is many times quicker than searching.
        lengths, ends = list(map(len, self.lines)), len(self.lines) - 1
        width, mixed = divmod(len(self.content) - sum(lengths), ends or 1)
        if mixed:
            return [0, *(end.end() for end in LINE_END.finditer(self.content))]
        return list(accumulate(map(width.__add__, lengths[:-1]), initial=0))

    @cached_property
    def mentions_irlsp(self) -> bool:
        """Few files do, and the others need no search for its comments."""
        return "irlsp" in self.content.lower()

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    def offset(self, line: int, column: int) -> int:
        if line > len(self.lines):
            return len(self.content)
        return self._starts[max(line, 1) - 1] + min(max(column - 1, 0), len(self.line(line)))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, max(offset, 0))
        return line, min(max(offset, 0) - self._starts[line - 1], len(self.line(line))) + 1

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def span(self, start: int, end: int) -> Span:
        return Span(*self.position(start), *self.position(end))

    def slice(self, span: Span) -> str:
        start, end = self.offsets(span)
        return self.content[start:end]

    def trim(self, span: Span) -> Span | None:
        """Without the white space around it. None if that is all there is."""
        start, end = self.offsets(span)
        inside = self.content[start:end]
        if not inside.strip():
            return None
        return self.span(end - len(inside.lstrip()), start + len(inside.rstrip()))

    def line_span(self, number: int, column: int = 1) -> Span | None:
        """The code on a line, from a column on."""
        return self.trim(Span(number, column, number, len(self.line(number)) + 1))

    def to_units(self, line: int, column: int, encoding: str) -> int:
        """LSP's `character`, from 0, in `utf-8`, `utf-16` or `utf-32`."""
        return count_units(self.line(line)[: max(column - 1, 0)], encoding)

    def from_units(self, line: int, character: int, encoding: str) -> int:
        """The column of LSP's `character`. A place inside a character means its start."""
        return count_characters(self.line(line), character, encoding) + 1
