"""The source of a piece of work, as advice asks about it. Each run of white space is one space."""

import re
from functools import cached_property

from irlsp.idioms import IT
from irlsp.ir.frames import Span
from irlsp.sources.place import Place, Precision
from irlsp.sources.text import Text

_ASSIGNED = re.compile(r"\b(?:va[lr] (\w+) ?:[^=]+|(\w+)(?: ?\[\])*) ?= ?(?:\([\w.\[\]]+\))?$")


class Code:
    """Nothing is read until it is asked for, and all is empty where there is no source."""

    def __init__(self, place: Place, text: Text | None) -> None:
        self._place = place
        self._text = text

    @cached_property
    def expression(self) -> str:
        """Where only the line is known, that stands for it."""
        return "" if self._place.precision is Precision.FUNCTION else self._slice(self._place.span)

    @cached_property
    def lines(self) -> str:
        span = self._place.span
        if not (self._text and span and self.expression):
            return ""
        return " ".join(" ".join(self._text.lines[span.line - 1 : span.end_line]).split())

    @cached_property
    def function(self) -> str:
        return self._slice(self._extent)

    @cached_property
    def lead(self) -> str:
        """What comes before the expression, from the start of the line above."""
        span = self._place.span
        return self._slice(span and Span(max(span.line - 1, 1), 1, span.line, span.column))

    @cached_property
    def rest(self) -> str:
        """The function after the expression, with `IT` for the variable that it is assigned to."""
        span, extent = self._place.span, self._extent
        if not (span and extent and self._place.precision is Precision.EXPRESSION):
            return ""
        if not extent.line <= span.line <= extent.end_line:  # a field's initializer
            return ""
        rest = self._slice(Span(span.end_line, span.end_column, extent.end_line, extent.end_column))
        rest = rest.removeprefix(".toString()") if "subSequence" in self.expression else rest
        assigned = _ASSIGNED.search(self.lead)
        if not assigned or rest.startswith((".", "[")):
            return rest
        return re.sub(rf"(?<![\w.])(this\.)?{assigned[1] or assigned[2]}\b", IT, rest)

    @property
    def _extent(self) -> Span | None:
        return self._place.function.extent if self._place.function else None

    def _slice(self, span: Span | None) -> str:
        return " ".join(self._text.slice(span).split()) if self._text and span else ""
