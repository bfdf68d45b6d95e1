"""The source lines that a compilation's frames stand for, in the text that ran."""

from collections.abc import Iterable

from msgspec.structs import replace

from irlsp.formats.hotspot_log import code
from irlsp.ir.frames import Frame, HostFrame, Method
from irlsp.ir.hidden_classes import lasting_name
from irlsp.sources.as_run import RunSources
from irlsp.sources.place import Place, Precision
from irlsp.view.assembly.listing import Line
from irlsp.view.picture import printable

_MAX_TEXT = 160


class Lines:
    def __init__(self, as_run: RunSources, functions: Iterable[Frame | None]) -> None:
        """`functions` tell the files and descriptors, which the VM does not print."""
        self.lines: list[Line] = []
        self.places: list[Place] = []
        """Of each line, in the run's text."""
        self._as_run = as_run
        hosts = [each for each in functions if isinstance(each, HostFrame)]
        self._functions = {(each.method.holder, each.method.name): each for each in hosts}
        self._files = {each.method.holder: each.file for each in hosts if each.file}
        self._indexes: dict[tuple[str, str, int | None], int] = {}

    def of_printed(self, printed: code.Place) -> int:
        known = self._functions.get((printed.holder, printed.name))
        method = known.method if known else Method(printed.holder, printed.name)
        return self.of(HostFrame(method, max(printed.bci, 0), self._files.get(printed.holder), printed.line))

    def of(self, frame: HostFrame) -> int:
        key = lasting_name(frame.method.holder), frame.method.name, frame.line
        if key not in self._indexes:
            self._indexes[key] = len(self.lines)
            self._add(replace(frame, file=frame.file or self._files.get(frame.method.holder)))
        return self._indexes[key]

    def _add(self, frame: HostFrame) -> None:
        place = self._as_run.place(frame)
        text = self._as_run.text(place.name) if place.span else None
        number, written = frame.line, ""
        if text and place.span:
            # An expression may start on an earlier line than its instruction's.
            if not (number and place.span.line <= number <= place.span.end_line):
                number = place.span.line
            written = text.line(number).strip().expandtabs(4)
            place = replace(place, line=number, span=text.line_span(number), precision=Precision.LINE)
        where = f"{place.name.rpartition('/')[2]}:{number}" if number else ""
        method = lasting_name(frame.method.short_name)
        self.lines.append(Line(printable(method), printable(where), printable(written, _MAX_TEXT)))
        self.places.append(place)
