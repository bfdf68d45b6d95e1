"""How a guest language's offsets fall in a text."""

import re
from functools import lru_cache

from irlsp.ir.frames import GuestFrame, Span
from irlsp.sources.text import BOM, Text, count_characters, count_units

INSIDE_WORD = re.compile(r"(?<=\w)\w")


class Reading:
    """One way in which the runtime may have counted: its units, and the line ends and BOM that it saw."""

    def __init__(self, content: str, encoding: str, bom: bool = False) -> None:
        self._text = Text(content)
        self._encoding = encoding
        self._skipped = count_units(BOM, encoding) if bom else 0
        self.length = count_units(self._text.content, encoding) + self._skipped

    def span(self, start: int, end: int) -> Span:
        return self._text.span(self._offset(start), self._offset(end))

    def fits(self, frame: GuestFrame) -> bool:
        """Whether the section falls on its line and between words."""
        start, end = self._offset(frame.start), self._offset(frame.end)
        # GraalPy ends a function early where its last line has characters of two units.
        cuts = (start,) if frame.whole_function else (start, end)
        return (
            0 <= frame.start <= frame.end <= self.length
            and self._text.position(start)[0] == frame.line
            and not any(INSIDE_WORD.match(self._text.content, cut) for cut in cuts)
        )

    def is_whole(self, frame: GuestFrame) -> bool:
        """A harder test, which a bracket in a string may fail."""
        code = self._text.content[self._offset(frame.start) : self._offset(frame.end)]
        return code == code.strip() and all(
            code.count(left) == code.count(right) for left, right in ("()", "[]", "{}")
        )

    def _offset(self, units: int) -> int:
        return count_characters(self._text.content, units - self._skipped, self._encoding)


def encodings(language: str) -> tuple[str, ...]:
    """Truffle counts UTF-16 units, but TruffleRuby hands it bytes since it parses with Prism."""
    return ("utf-8", "utf-16") if language.lower() == "ruby" else ("utf-16",)


@lru_cache(maxsize=16)
def readings(text: Text, language: str) -> list[Reading]:
    """The file as it is, then as a checkout on another system would have it."""
    forms = [(text.content, text.bom), ("\n".join(text.lines), False), ("\r\n".join(text.lines), False)]
    return [
        Reading(content, each, bom) for content, bom in dict.fromkeys(forms) for each in encodings(language)
    ]


def starts_as_it_did(text: Text, section: GuestFrame, span: Span) -> bool:
    starts = (reading.span(section.start, section.start) for reading in readings(text, section.language))
    return span.line == section.line and Span(span.line, span.column, span.line, span.column) in starts
