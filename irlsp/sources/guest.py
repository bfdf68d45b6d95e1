"""A Truffle source section in a text that may not be the one that ran."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from msgspec import Struct

from irlsp.ir.frames import Frame, GuestFrame, SourceText, Span
from irlsp.ir.sites import Compilation, Compiler
from irlsp.sources.compiled_text import Found, find, header
from irlsp.sources.guest_offsets import Miscounted, Reading, readings, starts_as_it_did
from irlsp.sources.place import Located, Outline, Precision, Wanted
from irlsp.sources.text import Text

_BLOCK = re.compile(r"\{.*;\s*\}", re.DOTALL)
_MAX_LINES = 5
"""A longer section is a loop or a block, and is shown by its first line."""


class GuestCode(Struct, frozen=True, array_like=True, gc=False):
    """What a run shows of one guest file."""

    language: str
    texts: list[SourceText] = []
    frames: list[GuestFrame] = []
    has_function: bool = False
    """Some function in it was compiled by itself."""


def guest_code(compilations: Iterable[Compilation]) -> dict[str, GuestCode]:
    """By URI."""
    frames: dict[Frame | None, None] = {}
    texts: dict[SourceText, None] = {}
    roots = set()
    for compilation in compilations:
        if isinstance(compilation.function, GuestFrame):
            roots.add(compilation.function.uri)
        if compilation.compiler is Compiler.TRUFFLE:
            chains = (site.position.guest for site in compilation.sites)
            frames |= dict.fromkeys(chain([compilation.function], compilation.inlined, *chains))
            texts |= dict.fromkeys(compilation.texts)
    files: dict[str, GuestCode] = {}
    for frame in frames:
        if isinstance(frame, GuestFrame):
            if frame.uri not in files:
                files[frame.uri] = GuestCode(frame.language, has_function=frame.uri in roots)
            files[frame.uri].frames.append(frame)
    for text in texts:
        if text.section.uri in files:
            files[text.section.uri].texts.append(text)
    return files


class GuestLocator:
    """Locates the frames that one run has in one file."""

    def __init__(self, text: Text, code: GuestCode) -> None:
        self._text = text
        self._code = code
        texts, language = code.texts, code.language
        self._readings = readings(text, language)
        miscounted: list[Reading] = [
            each for each in self._readings if isinstance(each, Miscounted) and any(map(each.explains, texts))
        ]
        # Such texts show that the file is as it ran, but not where its functions are.
        self._texts = [] if miscounted else texts
        self._readings = miscounted or self._readings

    def resembles(self) -> bool:
        """Whether this may be some version of the run's file, and not just a file of its name."""
        if self._texts:
            return any(header(compiled) in self._text.content for compiled in self._texts)
        return self._code.has_function or bool(self._fitting)

    def misfits(self) -> int:
        """How many of the run's functions are not in this text."""
        return sum(found is None for found in self._found.values()) + (not self._fitting)

    def locate_function(self, frame: GuestFrame) -> Located | None:
        span, found = self._section(frame)
        function = self._outline(found.span if found else span)
        return Located.on(function) if function else None

    def locate(self, frame: GuestFrame, wanted: Wanted) -> Located | None:
        if frame.end == 0:
            return self._on_line(frame.line, 1, None) if self._fitting and self._in_place else None
        span, found = self._section(frame)
        trimmed = self._text.trim(span) if span else None
        if span is None or trimmed is None:
            return None
        function = self._outline(span if frame.whole_function else found.span if found else None)
        if function and frame.whole_function:
            return self._in_function(frame, found, function)
        if function and self._is_body(trimmed, function.extent):
            return Located.on(function)
        # TruffleRuby's older parser gives whole lines, with their indentation.
        if trimmed.column != span.column or _BLOCK.fullmatch(self._text.slice(trimmed)):
            return self._on_line(trimmed.line, 1, function)
        return self._on_expression(trimmed, function)

    def _is_body(self, span: Span, extent: Span) -> bool:
        same_end = (span.end_line, span.end_column) == (extent.end_line, extent.end_column)
        return span == extent or (same_end and self._text.slice(span).startswith("{"))

    def _in_function(self, frame: GuestFrame, found: Found | None, function: Outline) -> Located | None:
        given, extent = frame.expression, function.extent
        if given is None:
            return Located.on(function)
        if given.line == frame.line and not starts_as_it_did(self._text, frame, extent):
            # The dump doesn't say in which column the function began before it moved.
            return self._on_line(extent.line, extent.column, function)
        if found:
            given = Span(
                found.line_now(given.line), given.column, found.line_now(given.end_line), given.end_column
            )
        span = (
            self._text.trim(given) if extent.line <= given.line <= given.end_line <= extent.end_line else None
        )
        # A prologue has its function's range. A comprehension is both a function and an expression.
        if span is None or (span == extent and not self._text.slice(span).startswith(("[", "(", "{"))):
            return Located.on(function)
        return self._on_expression(span, function)

    def _on_expression(self, span: Span, function: Outline | None) -> Located | None:
        if span.end_line - span.line >= _MAX_LINES:
            return self._on_line(span.line, span.column, function)
        return Located(span, Precision.EXPRESSION, function)

    def _on_line(self, line: int, column: int, function: Outline | None) -> Located | None:
        span = self._text.line_span(line, column)
        return Located(span, Precision.LINE, function) if span else None

    def _outline(self, span: Span | None) -> Outline | None:
        extent = span and self._text.trim(span)
        first_line = extent and self._text.line_span(extent.line, extent.column)
        return Outline(min(first_line, extent), extent) if extent and first_line else None

    def _section(self, frame: GuestFrame) -> tuple[Span | None, Found | None]:
        """The frame's section, and its function where the dump has that function's text."""
        compiled = self._text_around(frame)
        if compiled is None:
            return self._by_offsets(frame), None
        found = self._found[compiled]
        return found.inner(frame) if found else None, found

    def _text_around(self, frame: GuestFrame) -> SourceText | None:
        around = (
            each for each in self._texts if each.section.start <= frame.start <= frame.end <= each.section.end
        )
        return min(around, key=lambda each: len(each.text), default=None)

    @cached_property
    def _found(self) -> dict[SourceText, Found | None]:
        return {compiled: find(self._text, compiled) for compiled in self._texts}

    @cached_property
    def _in_place(self) -> bool:
        """False where the functions that have a text show that the file has changed."""
        return all(
            each and starts_as_it_did(self._text, each.section, each.span) for each in self._found.values()
        )

    def _by_offsets(self, frame: GuestFrame) -> Span | None:
        reading = next((each for each in self._fitting if self._fits(each, frame)), None)
        return reading.span(frame.start, frame.end) if reading else None

    @cached_property
    def _fitting(self) -> list[Reading]:
        """One section may fit by chance, so all that have no text to compare must."""
        bare = [frame for frame in self._code.frames if frame.end and not self._text_around(frame)]
        return [each for each in self._readings if all(self._fits(each, frame) for frame in bare)]

    def _fits(self, reading: Reading, frame: GuestFrame) -> bool:
        return reading.fits(frame) and (self._in_place or reading.is_whole(frame))
