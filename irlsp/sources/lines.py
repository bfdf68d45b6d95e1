"""JVM languages other than Java, such as Scala: a frame gets its line."""

import re

from irlsp.ir.frames import HostFrame, Span
from irlsp.sources.instructions import Instructions
from irlsp.sources.place import Located, Outline, Precision, Wanted
from irlsp.sources.text import Text

_NO_CODE = ("//", "/*", "* ", "*/", "import ", "package ")
_TYPE_HEADER = re.compile(r"(?<!::)\b(?:class|object|interface|trait)\s")


class LineLocator:
    def __init__(self, text: Text, instructions: Instructions, *, trusted: bool) -> None:
        self._text = text
        self._instructions = instructions
        self._trusted = trusted
        self._outlines: dict[str, list[Outline]] = {}
        self._last_line = len(text.lines) - (not text.lines[-1])

    def misfits(self) -> int:
        """How many of the run's methods don't fit this text."""
        return sum(
            any(
                line <= self._last_line and not self._fit(HostFrame(method), line)
                for line in self._instructions.lines(method)
            )
            for method in self._instructions.methods()
        )

    def locate(self, frame: HostFrame, wanted: Wanted) -> Located | None:
        line = frame.line
        # Kotlin numbers the lines of inlined functions past the end of the file.
        if line is None or line > self._last_line:
            return self.locate_function(frame)
        located = self._fit(frame, line)
        if located is None and self._trusted and line >= 1:
            return Located(self._text.line_span(line) or Span(line, 1, line, 1), Precision.LINE)
        return located

    def _fit(self, frame: HostFrame, line: int) -> Located | None:
        span = self._text.line_span(line)
        if span is None or self._text.slice(span).startswith(_NO_CODE):
            return None
        declared = self._declared(frame)
        around = [each for each in declared if each.extent.line <= line <= each.extent.end_line]
        if declared and not around and not self._may_be_elsewhere(frame, line):
            return None
        return Located(span, Precision.LINE, around[-1] if around else None)

    def locate_function(self, frame: HostFrame) -> Located | None:
        declared = self._declared(frame)
        if frame.line is None or frame.line > self._last_line:
            return Located.on(declared[0]) if len(declared) == 1 else None
        line = self.locate(frame, Wanted())
        return line and Located.on(line.function or Outline(line.span, line.span))

    def _may_be_elsewhere(self, frame: HostFrame, line: int) -> bool:
        """Whether the method may be another than those declared with its name: a renamed or generated one."""
        is_anonymous = frame.method.holder.rpartition("$")[2].isdigit()
        is_renamed = f'JvmName("{frame.method.name}")' in self._text.content
        return is_anonymous or is_renamed or _TYPE_HEADER.search(self._text.line(line)) is not None

    def _declared(self, frame: HostFrame) -> list[Outline]:
        """The functions of that name. Generated ones have no declaration."""
        name = frame.method.name
        if name not in self._outlines:
            pattern = re.compile(rf"\b(?:fun|def)\s+(?:[^(=\r\n]*[ .])?`?({re.escape(name)})`?\s*[(\[:=]")
            matches = pattern.finditer(self._text.content) if name in self._text.content else ()
            headers = [self._text.span(*match.span(1)) for match in matches]
            self._outlines[name] = [Outline(each, self._indented_block(each.line)) for each in headers]
        return self._outlines[name]

    def _indented_block(self, first: int) -> Span:
        start = end = self._text.line_span(first) or Span(first, 1, first, 1)
        for number in range(first + 1, len(self._text.lines) + 1):
            if (span := self._text.line_span(number)) and not self._text.slice(span).startswith("//"):
                closes = span.column == start.column and self._text.slice(span).startswith((")", "}", "{"))
                if span.column <= start.column and not closes:
                    break
                end = span
        return Span(start.line, start.column, end.end_line, end.end_column)
