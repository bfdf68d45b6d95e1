"""Follows a place from one version of a text to another."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

from irlsp.ir.frames import Span
from irlsp.sources.place import Located, Outline
from irlsp.sources.text import Text

_TOKEN = re.compile(r"\w+|\S")
_COMMENT_MARK = re.compile(r"#|//|/\*")
_MAX_TOKENS = 2000
"""Comparing takes quadratic time, and a longer run of changed lines is a rewrite anyway."""

_Run = tuple[int, int, int]
"""Items that two sequences share: the start in the old one, the start in the new one, and how many."""


class Edits:
    def __init__(self, old: Text, new: Text) -> None:
        self.old = old
        self.new = new
        self._changed_hunks: dict[int, dict[int, int]] = {}
        self._shifts: dict[Span, int | None] = {}

    def follow(self, located: Located) -> Located | None:
        """None where its own text changed, or the header of its function did."""
        function = located.function
        shift = self._shift(function.extent) if function else None
        span = self._span(located.span, shift)
        if span is None:
            return None
        if function is None:
            return Located(span, located.precision)
        header = self._span(function.header, shift)
        if header is None:
            return None
        return Located(span, located.precision, Outline(header, self._extent(function.extent, header, shift)))

    def follow_span(self, span: Span) -> Span | None:
        """None where its text changed."""
        return self._span(span, None)

    def _shift(self, extent: Span) -> int | None:
        """How far an unchanged function went. A diff loses one that was moved past others."""
        if extent not in self._shifts:
            whole = self.old.slice(extent)
            unique = self.old.content.count(whole) == self.new.content.count(whole) == 1
            shift = self.new.content.find(whole) - self.old.offsets(extent)[0]
            self._shifts[extent] = shift if unique else None
        return self._shifts[extent]

    def _span(self, span: Span, shift: int | None) -> Span | None:
        start, end = self.old.offsets(span)
        first, last = (self._offset(at) if shift is None else at + shift for at in (start, end - 1))
        if first is None or last is None:
            return None
        moved = self.new.span(first, last + 1)
        same = _TOKEN.findall(self.old.slice(span)) == _TOKEN.findall(self.new.slice(moved))
        commented_out = _marks_before(self.new, moved) > _marks_before(self.old, span)
        return moved if same and not commented_out else None

    def _extent(self, extent: Span, header: Span, shift: int | None) -> Span:
        """A function's ends may have changed too: it then reaches to the nearest line that did not."""
        start, end = self.old.offsets(extent)
        if shift is not None:
            return self.new.span(start + shift, end + shift)
        header_start, header_end = self.new.offsets(header)
        first, last = self._offset(start), self._offset(end - 1)
        if last is None:
            _, new_lines = self._hunk(self._run_before(extent.end_line - 1))
            last = self.new.offset(new_lines.stop, len(self.new.line(new_lines.stop)))
        return self.new.span(header_start if first is None else first, max(last + 1, header_end))

    def _offset(self, offset: int) -> int | None:
        """Where a character other than white space went."""
        line, column = self.old.position(offset)
        run = self._run_before(line - 1)
        old_start, new_start, length = self._kept_lines[run]
        if line - 1 < old_start + length:
            new_line = line - old_start + new_start
            indented = _indent(self.new.line(new_line)) - _indent(self.old.line(line))
            return self.new.offset(new_line, column + indented)
        if run not in self._changed_hunks:
            self._changed_hunks[run] = self._kept_tokens(*self._hunk(run))
        return self._changed_hunks[run].get(offset)

    @cached_property
    def _kept_lines(self) -> list[_Run]:
        return _shared([line.strip() for line in self.old.lines], [line.strip() for line in self.new.lines])

    def _run_before(self, index: int) -> int:
        return bisect_right(self._kept_lines, index, key=lambda run: run[0]) - 1

    def _hunk(self, run: int) -> tuple[range, range]:
        """The indexes of the old and new lines between a kept run and the next."""
        (old, new, length), (old_stop, new_stop, _) = self._kept_lines[run : run + 2]
        return range(old + length, old_stop), range(new + length, new_stop)

    def _kept_tokens(self, old_lines: range, new_lines: range) -> dict[int, int]:
        old, new = _tokens(self.old, old_lines), _tokens(self.new, new_lines)
        if max(len(old), len(new)) > _MAX_TOKENS:
            return {}
        runs = _shared([token[0] for token in old], [token[0] for token in new])
        pairs = [(old[a + step], new[b + step]) for a, b, length in runs for step in range(length)]
        if 2 * len(pairs) <= len(old):
            return {}  # Other code, which shares a few words by chance.
        return {at: at - was.start() + now.start() for was, now in pairs for at in range(*was.span())}


def _shared(old: Sequence[str], new: Sequence[str]) -> list[_Run]:
    """The first run is the common start and the last the common end, even where they are empty."""
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, old_middle, new_middle, autojunk=len(new_middle) > _MAX_TOKENS)
    middle = [(head + a, head + b, length) for a, b, length in matcher.get_matching_blocks() if length]
    return [(0, 0, head), *middle, (len(old) - tail, len(new) - tail, tail)]


def _common_length(old: Sequence[str], new: Sequence[str]) -> int:
    differences = (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(differences, min(len(old), len(new)))


def _tokens(text: Text, lines: range) -> list[re.Match[str]]:
    start, end = text.offset(lines.start + 1, 1), text.offset(lines.stop + 1, 1)
    return list(_TOKEN.finditer(text.content, start, end))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _marks_before(text: Text, span: Span) -> int:
    """The comments that begin on the span's line before it, and the block comments that are open there."""
    before = text.line(span.line)[: span.column - 1]
    start = text.offset(span.line, span.column)
    in_block = text.content.rfind("/*", 0, start) > text.content.rfind("*/", 0, start)
    return len(_COMMENT_MARK.findall(re.sub(r"/\*.*?\*/", "", before))) + in_block
