"""Follows a place from one version of a text to another."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import compress, count
from operator import ne

from irlsp.ir.frames import Span
from irlsp.sources.comments import Comments
from irlsp.sources.place import Located, Outline
from irlsp.sources.text import Text

_TOKEN = re.compile(r"\w+|\S")
_MAX_TOKENS = 2000
"""Comparing takes quadratic time, and a longer run of changed lines is a rewrite anyway."""
_FEW = 100
"""A longer stretch is split at what it shares before it is compared."""
_PROBES = 8

_Run = tuple[int, int, int]
"""Items that two sequences share: the start in the old one, the start in the new one, and how many."""


class Edits:
    def __init__(self, old: Text, new: Text) -> None:
        self.old = old
        self.new = new
        self._changed_hunks: dict[int, dict[int, int]] = {}
        self._functions: dict[Outline, tuple[Outline, int | None] | None] = {}
        self._old_comments, self._new_comments = Comments(old), Comments(new)

    def follow(self, located: Located) -> Located | None:
        """None where its own text changed, or the header of its function did."""
        function, shift = located.function, None
        if function is not None:
            if function not in self._functions:
                self._functions[function] = self._function(function)
            if (followed := self._functions[function]) is None:
                return None
            function, shift = followed
        span = self._span(located.span, shift)
        return None if span is None else Located(span, located.precision, function)

    def _function(self, function: Outline) -> tuple[Outline, int | None] | None:
        """With its shift, where the lines alone don't tell where it went."""
        extent = self._untouched(function.extent)
        shift = None if extent else self._shift(function.extent)
        header = self._span(function.header, shift)
        if header is None:
            return None
        return Outline(header, extent or self._extent(function.extent, header, shift)), shift

    def _untouched(self, span: Span) -> Span | None:
        """The quick way, for a span on lines that only went up or down."""
        line, end_line = span.line, span.end_line
        old_start, new_start, length = self._kept_lines[self._run_before(line - 1)]
        down, old, new = new_start - old_start, self.old.lines, self.new.lines
        if (
            old_start < line <= end_line <= old_start + length
            and old[line - 1] == new[line - 1 + down]
            and old[end_line - 1] == new[end_line - 1 + down]
        ):
            return Span(line + down, span.column, end_line + down, span.end_column)
        return None

    def _shift(self, extent: Span) -> int | None:
        """How far an unchanged function went. A diff loses one that was moved past others."""
        whole = self.old.slice(extent)
        unique = self.new.content.count(whole) == 1 and self.old.content.count(whole) == 1
        return self.new.content.find(whole) - self.old.offsets(extent)[0] if unique else None

    def _span(self, span: Span, shift: int | None) -> Span | None:
        moved = (shift is None and self._untouched(span)) or self._touched(span, shift)
        if moved is None or (self._new_comments.in_block(moved) and not self._old_comments.in_block(span)):
            return None
        return moved

    def _touched(self, span: Span, shift: int | None) -> Span | None:
        start, end = self.old.offsets(span)
        first, last = (self._offset(at) if shift is None else at + shift for at in (start, end - 1))
        if first is None or last is None:
            return None
        moved = self.new.span(first, last + 1)
        same = _TOKEN.findall(self.old.slice(span)) == _TOKEN.findall(self.new.slice(moved))
        commented_out = self._new_comments.marks_before(moved) > self._old_comments.marks_before(span)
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
        return _shared(list(map(str.strip, self.old.lines)), list(map(str.strip, self.new.lines)))

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run[0] for run in self._kept_lines]

    def _run_before(self, index: int) -> int:
        return bisect_right(self._run_starts, index) - 1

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
    middle = [(head + a, head + b, length) for a, b, length in _scattered(old_middle, new_middle) if length]
    return [(0, 0, head), *middle, (len(old) - tail, len(new) - tail, tail)]


def _scattered(old: Sequence[str], new: Sequence[str]) -> list[_Run]:
    """For sequences that differ at both ends. A few edits far apart must not cost a whole comparison."""
    probes = range(0, len(old), len(old) // _PROBES) if min(len(old), len(new)) > _FEW else ()
    old_start = new_start = length = 0
    for at in probes:
        if at >= old_start + length and (run := _run_near(at, old, new))[2] > length:
            old_start, new_start, length = run
    if length <= len(old) // _FEW + _PROBES:
        return list(SequenceMatcher(None, old, new, autojunk=len(new) > _MAX_TOKENS).get_matching_blocks())
    old_end, new_end = old_start + length, new_start + length
    after = [(old_end + a, new_end + b, size) for a, b, size in _shared(old[old_end:], new[new_end:])]
    return [*_shared(old[:old_start], new[:new_start]), (old_start, new_start, length), *after]


def _run_near(index: int, old: Sequence[str], new: Sequence[str]) -> _Run:
    """The run around a long item, which is likely to be the only one of its kind."""
    nearby = old[index : index + _FEW // _PROBES]
    at = index + nearby.index(max(nearby, key=len))
    try:
        found = new.index(old[at])
    except ValueError:
        return 0, 0, 0
    before = _common_length(old[at::-1], new[found::-1]) - 1
    return at - before, found - before, before + _common_length(old[at:], new[found:])


def _common_length(old: Sequence[str], new: Sequence[str]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _tokens(text: Text, lines: range) -> list[re.Match[str]]:
    start, end = text.offset(lines.start + 1, 1), text.offset(lines.stop + 1, 1)
    return list(_TOKEN.finditer(text.content, start, end))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
