"""A Truffle source section in a text that may not be the one that ran."""

import re
from collections.abc import Iterator
from functools import lru_cache

from irlsp.ir.frames import GuestFrame, SourceText, Span
from irlsp.ir.sites import Compilation
from irlsp.sources.place import Located, Outline, Precision
from irlsp.sources.text import BOM, Text, count_characters, count_units

_PRINTED_LINE_END = re.compile(r"(\r\\n|\\n|\r)")
_LINE_END_OR_ESCAPE = re.compile(r"[ \t]*(?:\r\n|\r|\n|(\\n))")
_INSIDE_WORD = re.compile(r"(?<=\w)\w")
_BLOCK = re.compile(r"\{.*;\s*\}", re.DOTALL)
_MAX_LINES = 5
"""A longer section is a loop or a block, and is shown by its first line."""


class _Reading:
    """One way in which the runtime may have counted: its units, and the line ends and BOM that it saw."""

    def __init__(self, content: str, encoding: str, bom: bool = False) -> None:
        self.text = Text(content)
        self.encoding = encoding
        self._skipped = count_units(BOM, encoding) if bom else 0
        self.length = count_units(self.text.content, encoding) + self._skipped

    def offset(self, units: int) -> int:
        return count_characters(self.text.content, units - self._skipped, self.encoding)

    def span(self, start: int, end: int) -> Span:
        return self.text.span(self.offset(start), self.offset(end))

    def fits(self, frame: GuestFrame) -> bool:
        start, end = self.offset(frame.start), self.offset(frame.end)
        # GraalPy ends a function early where its last line has characters of two units.
        cuts = (start,) if frame.whole_function else (start, end)
        return (
            0 <= frame.start <= frame.end <= self.length
            and self.text.position(start)[0] == frame.line
            and not any(_INSIDE_WORD.match(self.text.content, cut) for cut in cuts)
        )


class GuestLocator:
    """Locates the frames that one compilation has in one file."""

    def __init__(self, text: Text, uri: str, compilation: Compilation) -> None:
        self._text = text
        self._function = compilation.function
        self._texts = [compiled for compiled in compilation.texts if compiled.section.uri == uri]
        chains = (site.position.guest for site in compilation.sites)
        frames = {compilation.function, *(frame for chain in chains for frame in chain)}
        self._sections = [
            frame for frame in frames if isinstance(frame, GuestFrame) and frame.uri == uri and frame.end
        ]
        self._found: dict[SourceText, tuple[Span, _Reading] | None] = {}
        self._fitting: list[_Reading] | None = None

    def resembles(self, frame: GuestFrame) -> bool:
        """Whether this may be some version of the frame's file, and not just a file of its name."""
        headers = [_PRINTED_LINE_END.split(compiled.text)[0].strip(BOM + " \t") for compiled in self._texts]
        if headers:
            return any(header in self._text.content for header in headers)
        is_root = isinstance(self._function, GuestFrame) and self._function.uri == frame.uri
        return is_root or self._fitting_reading(frame) is not None

    def locate_function(self, frame: GuestFrame) -> Located | None:
        span, function = self._section(frame)
        function = function or self._outline(span)
        return Located.on(function) if function else None

    def locate(self, frame: GuestFrame) -> Located | None:
        if frame.end == 0:
            return self._without_offsets(frame)
        span, function = self._section(frame)
        if span is None:
            return None
        trimmed = self._text.trim(span)
        if trimmed is None:
            return None
        if frame.whole_function and (function := self._outline(span)):
            return self._in_function(frame, span, function)
        if function and self._is_body(trimmed, function.extent):
            return Located.on(function)
        if _BLOCK.fullmatch(self._text.slice(trimmed)):
            return self._on_line(trimmed.line, 1, function)
        # TruffleRuby's older parser gives whole lines, with their indentation.
        if trimmed.column != span.column or trimmed.end_line - trimmed.line >= _MAX_LINES:
            return self._on_line(trimmed.line, trimmed.column, function)
        return Located(trimmed, Precision.EXPRESSION, function)

    def _is_body(self, span: Span, extent: Span) -> bool:
        same_end = (span.end_line, span.end_column) == (extent.end_line, extent.end_column)
        return span == extent or (same_end and self._text.slice(span).startswith("{"))

    def _without_offsets(self, frame: GuestFrame) -> Located | None:
        """A section with only a line or, at line 1, with nothing."""
        function = self._function
        if frame.line > 1:
            return self._on_line(frame.line, 1, None) if self._fitting_reading(frame) else None
        if isinstance(function, GuestFrame) and function.uri == frame.uri and function.end:
            return self.locate_function(function)
        return None

    def _in_function(self, frame: GuestFrame, section: Span, function: Outline) -> Located | None:
        given = frame.expression
        if given is None:
            return Located.on(function)
        if given.line == frame.line and not self._starts_as_it_did(frame, section):
            # The dump doesn't say in which column the function began before it moved.
            return self._on_line(section.line, section.column, function)
        down = section.line - frame.line
        span = self._text.trim(Span(given.line + down, given.column, given.end_line + down, given.end_column))
        if span is None or not section.line <= span.line <= span.end_line <= section.end_line:
            return Located.on(function)
        if span.end_line - span.line >= _MAX_LINES:
            return self._on_line(span.line, span.column, function)
        return Located(span, Precision.EXPRESSION, function)

    def _on_line(self, line: int, column: int, function: Outline | None) -> Located | None:
        span = self._text.line_span(line, column)
        return Located(span, Precision.LINE, function) if span else None

    def _outline(self, span: Span | None) -> Outline | None:
        extent = span and self._text.trim(span)
        header = extent and self._text.line_span(extent.line, extent.column)
        return Outline(min(header, extent), extent) if extent and header else None

    def _section(self, frame: GuestFrame) -> tuple[Span | None, Outline | None]:
        """The frame's section, and its function where the dump has that function's text."""
        around = [
            each for each in self._texts if each.section.start <= frame.start <= frame.end <= each.section.end
        ]
        if not around:
            reading = self._fitting_reading(frame)
            return reading.span(frame.start, frame.end) if reading else None, None
        compiled = min(around, key=lambda each: len(each.text))
        if compiled not in self._found:
            self._found[compiled] = self._find(compiled)
        found = self._found[compiled]
        if found is None:
            return None, None
        whole, reading = found
        inner = reading.span(frame.start - compiled.section.start, frame.end - compiled.section.start)
        return _within(whole, inner), self._outline(whole)

    def _find(self, compiled: SourceText) -> tuple[Span, _Reading] | None:
        """Where the function's text is now, and that text as the runtime saw it."""
        printed = compiled.text.removeprefix(BOM)
        section = compiled.section
        found = list(_occurrences(self._text, printed))
        if len(found) > 1:
            found = [each for each in found if self._starts_as_it_did(section, each[0])]
        if len(found) != 1:
            return None
        [(span, original)] = found
        readings = [
            _Reading(original, each, printed != compiled.text) for each in _encodings(section.language)
        ]
        return span, min(readings, key=lambda reading: reading.length != section.end - section.start)

    def _starts_as_it_did(self, section: GuestFrame, span: Span) -> bool:
        starts = (
            each.text.position(each.offset(section.start)) for each in _readings(self._text, section.language)
        )
        return span.line == section.line and (span.line, span.column) in starts

    def _fitting_reading(self, frame: GuestFrame) -> _Reading | None:
        """With no text to compare, every section must fall on its line and between words."""
        if self._fitting is None:
            readings = _readings(self._text, frame.language)
            self._fitting = [reading for reading in readings if all(map(reading.fits, self._sections))]
        return next((reading for reading in self._fitting if not frame.end or reading.fits(frame)), None)


def _encodings(language: str) -> tuple[str, ...]:
    """Truffle counts UTF-16 units, but TruffleRuby hands it bytes since it parses with Prism."""
    return ("utf-8", "utf-16") if language.lower() == "ruby" else ("utf-16",)


@lru_cache(maxsize=16)
def _readings(text: Text, language: str) -> list[_Reading]:
    """The file as it is, then as a checkout on another system would have it."""
    forms = [(text.content, text.bom), ("\n".join(text.lines), False), ("\r\n".join(text.lines), False)]
    return [
        _Reading(content, each, bom) for content, bom in dict.fromkeys(forms) for each in _encodings(language)
    ]


def _occurrences(text: Text, printed: str) -> Iterator[tuple[Span, str]]:
    """Where a printed text is, whatever its line ends and trailing spaces, and that text as it ran.

    Only the file can tell a printed line feed from a backslash and `n` in a string.
    """
    *pieces, last = _PRINTED_LINE_END.split(printed)
    lines = list(zip(pieces[::2], pieces[1::2], strict=True))
    content = text.content
    first = (lines[0][0] if lines else last).rstrip(" \t")
    start = content.find(first) if printed else -1
    while start >= 0:
        at, original = start, []
        for line, end in lines:
            code = line.rstrip(" \t")
            gap = _LINE_END_OR_ESCAPE.match(content, at + len(code)) if content.startswith(code, at) else None
            if gap is None:
                break
            original.append(line + (end if gap[1] else end.replace("\\n", "\n")))
            at = gap.end()
        else:
            if content.startswith(last, at) and not _INSIDE_WORD.match(content, start):
                yield text.span(start, at + len(last)), "".join(original) + last
        start = content.find(first, start + 1)


def _within(whole: Span, inner: Span) -> Span:
    """`inner` counts from the start of `whole`."""
    down, right = whole.line - 1, whole.column - 1
    return Span(
        inner.line + down,
        inner.column + right * (inner.line == 1),
        inner.end_line + down,
        inner.end_column + right * (inner.end_line == 1),
    )
