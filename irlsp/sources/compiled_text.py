"""Finds a function's text, as a dump printed it, in a file that may have changed around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from irlsp.ir.frames import GuestFrame, SourceText, Span
from irlsp.sources.guest_offsets import (
    INSIDE_WORD,
    Reading,
    encodings,
    is_counted_right,
    may_be_miscounted,
    starts_as_it_did,
)
from irlsp.sources.text import BOM, Text

_PRINTED_LINE_END = re.compile(r"(\r?\\n|\r?\n|\r)")
# Our own comments are added after a run, to silence or to check its findings.
_OUR_COMMENT = r"(?:#|//|--)[ \t]*irlsp:[^\r\n]*"
ONLY_OUR_COMMENT = re.compile(r"\W*irlsp:")
_AFTER_CODE = re.compile(rf"[ \t]*(?:{_OUR_COMMENT})?(?:\r\n|\r|\n|(?P<escape>\\n))")
_COMMENT_LINES = re.compile(rf"(?:[ \t]*{_OUR_COMMENT}(?:\r\n|\r|\n))+")


@dataclass(frozen=True, slots=True)
class Found:
    section: GuestFrame
    span: Span
    lines: list[int]
    """Where each of its lines is now."""
    reading: Reading
    """Of the text as it was compiled."""

    def inner(self, frame: GuestFrame) -> Span:
        """A section inside the function."""
        span = self.reading.span(frame.start - self.section.start, frame.end - self.section.start)
        right = self.span.column - 1
        return Span(
            self.lines[span.line - 1],
            span.column + right * (span.line == 1),
            self.lines[span.end_line - 1],
            span.end_column + right * (span.end_line == 1),
        )

    def line_now(self, line: int) -> int:
        """0 for a line that was not in the function."""
        index = line - self.section.line
        return self.lines[index] if 0 <= index < len(self.lines) else 0


def header(compiled: SourceText) -> str:
    return _code(_PRINTED_LINE_END.split(compiled.text.removeprefix(BOM))[0])


def past_our_comments(text: Text, line: int) -> int:
    while ONLY_OUR_COMMENT.match(text.line(line)):
        line += 1
    return line


def find(text: Text, compiled: SourceText) -> Found | None:
    """Line ends, trailing spaces and irlsp's comments may differ. Of twins, only one that stayed is found."""
    found = list(_occurrences(text, compiled))
    if may_be_miscounted(compiled):  # Then it is a piece of the file, but no function to follow.
        found = [each for each in found if is_counted_right(text, compiled.section, each.span)]
    if len(found) > 1:
        found = [each for each in found if starts_as_it_did(text, compiled.section, each.span)]
    return found[0] if len(found) == 1 else None


def _occurrences(text: Text, compiled: SourceText) -> Iterator[Found]:
    pieces = _PRINTED_LINE_END.split(compiled.text.removeprefix(BOM))
    first = header(compiled)
    start = text.content.find(first) if compiled.text else -1
    while start >= 0:
        if not INSIDE_WORD.match(text.content, start) and (found := _match(text, start, pieces, compiled)):
            yield found
        start = text.content.find(first, start + 1)


def _match(text: Text, start: int, pieces: list[str], compiled: SourceText) -> Found | None:
    """Undoes the printing too: only the file tells a line feed from a backslash and `n` in a string."""
    content, at = text.content, start
    original, lines = [], []
    escaped = False
    for line, end in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        code = _code(line) if end else line
        if not content.startswith(code, at) and (comments := _COMMENT_LINES.match(content, at)):
            at = comments.end()
        if not content.startswith(code, at):
            return None
        if not escaped:
            lines.append(text.position(at)[0])
        at += len(code)
        if end:
            gap = _AFTER_CODE.match(content, at)
            if gap is None:
                return None
            at, escaped = gap.end(), bool(gap["escape"])
        original.append(line + ("\\n" if end and escaped else end.replace("\\n", "\n")))
    section, bom = compiled.section, compiled.text.startswith(BOM)
    readings = [Reading("".join(original), each, bom) for each in encodings(section.language)]
    reading = min(readings, key=lambda each: each.length != section.end - section.start)
    return Found(section, text.span(start, at), lines, reading)


def _code(line: str) -> str:
    return re.sub(_OUR_COMMENT, "", line).rstrip(" \t")
