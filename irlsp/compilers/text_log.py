"""A log beside the dumps, which has no graphs and only tells of events."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

from irlsp.formats.stream import CutError, read_whole
from irlsp.ir.dump import Dump, DumpError, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.sites import Event, Problem, Summary


class TextLog(Dump):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._content, self._error = read_whole(path)

    @abstractmethod
    def events(self, text: str) -> Iterable[Event]: ...

    @property
    def units(self) -> Sequence[Unit]:
        return ()

    @property
    def problems(self) -> Sequence[Problem]:
        error = self._error
        return [Problem(str(self.path), str(error), cut=isinstance(error, CutError))] if error else []

    def graph(self, phase: int) -> Graph:
        raise DumpError("a trace has no graphs")

    def summarize(self, earlier: Summary | None = None) -> Summary:
        events = tuple(self.events(whole_lines(self._content)))
        return Summary(str(self.path), events=events, problems=tuple(self.problems))


def whole_lines(content: bytes) -> str:
    """Without a last line that is still being written."""
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text[: text.rfind("\n") + 1]
