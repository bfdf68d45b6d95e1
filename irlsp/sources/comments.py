"""Where a text's comments are, as far as that can be told without knowing its language."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from irlsp.ir.frames import Span
from irlsp.sources.text import Text

# A string ends with its line at the latest, so that a stray quote hides little and nothing is scanned twice.
_STRING = r""""(?:[^"\\\r\n]|\\.)*+"?|'(?:[^'\\\r\n]|\\.)*+'?"""
_BLOCK = r"/\*[\s\S]*?(?:\*/|\Z)"
_ON_A_LINE = re.compile(rf"{_STRING}|{_BLOCK}|(#|//)")
_BLOCKS = re.compile(rf"{_STRING}|(?://|#(?!\w))[^\r\n]*|({_BLOCK})")


class Comments:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._marks: dict[int, list[int]] = {}

    def in_block(self, span: Span) -> bool:
        """Whether it starts between `/*` and `*/`."""
        return bisect_right(self._block_bounds, (span.line, span.column)) % 2 == 1

    def marks_before(self, span: Span) -> int:
        """How many `#` and `//` are before it on its line. In some languages they are no comments."""
        if span.line not in self._marks:
            matches = _ON_A_LINE.finditer(self._text.line(span.line))
            self._marks[span.line] = [match.start() + 1 for match in matches if match[1]]
        return bisect_left(self._marks[span.line], span.column)

    @cached_property
    def _block_bounds(self) -> list[tuple[int, int]]:
        """Starts and ends, by turns. Only the lines that have a `/*` are looked at."""
        text, bounds, done = self._text, [], 0
        while (mark := text.content.find("/*", done)) >= 0:
            line, column = text.position(mark)
            matches = _BLOCKS.finditer(text.content, max(done, mark - column + 1))
            around = next((match for match in matches if match.end() > mark), None)
            if around is None:
                break
            done = around.end()
            if around[1]:
                bounds += [(line, column), text.position(done)]
        return bounds
