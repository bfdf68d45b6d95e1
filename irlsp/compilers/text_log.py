"""A log beside the dumps, which has no graphs and only tells of events."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from irlsp.formats.stream import CutError, read_entries
from irlsp.ir.dump import Dump, DumpError, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.sites import Event, Problem, Summary


class TextLog(Dump):
    def __init__(self, path: Path, between_entries: re.Pattern[str]) -> None:
        self.path = path
        problems: list[Problem] = []

        def entries() -> Iterator[str]:
            try:
                yield from read_entries(path, between_entries)
            except DumpError as error:
                problems.append(Problem(str(path), str(error), cut=isinstance(error, CutError)))

        events = tuple(self.events(entries()))
        self._summary = Summary(str(path), events=events, problems=tuple(problems))

    @abstractmethod
    def events(self, entries: Iterable[str]) -> Iterable[Event]: ...

    @property
    def units(self) -> Sequence[Unit]:
        return ()

    @property
    def problems(self) -> Sequence[Problem]:
        return self._summary.problems

    def graph(self, phase: int) -> Graph:
        raise DumpError("a trace has no graphs")

    def summarize(self, earlier: Summary | None = None) -> Summary:
        return self._summary
