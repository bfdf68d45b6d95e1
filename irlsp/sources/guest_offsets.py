"""How a guest language's offsets fall in a text."""

import re
from functools import lru_cache

from irlsp.ir.frames import GuestFrame, SourceText, Span
from irlsp.sources.text import BOM, Text, count_characters, count_units

INSIDE_WORD = re.compile(r"(?<=\w)\w")
_RUBY_FUNCTION = re.compile(r"[ \t]*def\b.*|(->|\{).*\}|(->|(do|while|until|for)\b).*end", re.DOTALL)


class Reading:
    """One way in which the runtime may have counted: its units, and the line ends and BOM that it saw."""

    def __init__(self, content: str, encoding: str, bom: bool = False) -> None:
        self._text = Text(content)
        self.encoding = encoding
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
            and self._line(frame) == frame.line
            and not any(INSIDE_WORD.match(self._text.content, cut) for cut in cuts)
        )

    def is_whole(self, frame: GuestFrame) -> bool:
        """A harder test, which a bracket in a string may fail."""
        return _is_whole(self._text.content[self._offset(frame.start) : self._offset(frame.end)])

    def _line(self, frame: GuestFrame) -> int:
        return self._text.position(self._offset(frame.start))[0]

    def _offset(self, units: int) -> int:
        return count_characters(self._text.content, units - self._skipped, self.encoding)


class Miscounted(Reading):
    """Embedded TruffleRuby gives bytes, which Truffle takes for UTF-16 units. The offsets are right, but
    after any character beyond ASCII, a section's line and text are those of a later place."""

    def __init__(self, content: str, bom: bool) -> None:
        super().__init__(content, "utf-8", bom)
        self._taken = Reading(content, "utf-16", bom)

    def explains(self, compiled: SourceText) -> bool:
        section = compiled.section
        taken, meant = (each.span(section.start, section.end) for each in (self._taken, self))
        return (
            taken != meant
            and self._text.slice(taken).replace("\n", "\\n") == compiled.text.removeprefix(BOM)
            and (may_be_miscounted(compiled) or bool(_RUBY_FUNCTION.fullmatch(self._text.slice(meant))))
            and not self._is_older(section)
        )

    def fits(self, frame: GuestFrame) -> bool:
        return super().fits(frame) and not self._is_older(frame)

    def _is_older(self, frame: GuestFrame) -> bool:
        """The parser before Prism did count units, and gave whole lines."""
        taken = self._taken.span(frame.start, frame.end)
        return _is_whole_lines(self._text, taken) and taken != self.span(frame.start, frame.end)

    def _line(self, frame: GuestFrame) -> int:
        return self._taken.span(frame.start, frame.start).line


def may_be_miscounted(compiled: SourceText) -> bool:
    return compiled.section.language.lower() == "ruby" and not _RUBY_FUNCTION.fullmatch(compiled.text)


def encodings(language: str) -> tuple[str, ...]:
    """Truffle counts UTF-16 units, but TruffleRuby hands it bytes since it parses with Prism."""
    return ("utf-8", "utf-16") if language.lower() == "ruby" else ("utf-16",)


@lru_cache(maxsize=16)
def readings(text: Text, language: str) -> list[Reading]:
    """The file as it is, then as a checkout on another system would have it."""
    forms = [(text.content, text.bom), ("\n".join(text.lines), False), ("\r\n".join(text.lines), False)]
    found = []
    for content, bom in dict.fromkeys(forms):
        *in_bytes, in_units = (Reading(content, each, bom) for each in encodings(language))
        mixed = [Miscounted(content, bom)] if in_bytes and in_units.length != in_bytes[0].length else []
        found += [*in_bytes, *mixed, in_units]
    return found


def starts_as_it_did(text: Text, section: GuestFrame, span: Span) -> bool:
    starts = (reading.span(section.start, section.start) for reading in readings(text, section.language))
    return span.line == section.line and Span(span.line, span.column, span.line, span.column) in starts


def is_counted_right(text: Text, section: GuestFrame, span: Span) -> bool:
    """Whether a Ruby section's text, found at `span`, is the section. A miscounted one is at its offset too,
    but in units, and is seldom whole."""
    if _is_whole_lines(text, span):
        return starts_as_it_did(text, section, span)
    in_bytes = (each for each in readings(text, section.language) if each.encoding == "utf-8")
    starts = (each.span(section.start, 0) for each in in_bytes)
    in_place = any((start.line, start.column) == (span.line, span.column) for start in starts)
    return in_place and _is_whole(text.slice(span))


def _is_whole(code: str) -> bool:
    balanced = all(code.count(left) == code.count(right) for left, right in ("()", "[]", "{}"))
    return balanced and code == code.strip()


def _is_whole_lines(text: Text, span: Span) -> bool:
    return span.column == 1 and span.end_column > len(text.line(span.end_line))
