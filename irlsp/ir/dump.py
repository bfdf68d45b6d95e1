"""An open dump file, whatever wrote it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from irlsp.ir.graph import Graph, Role
from irlsp.ir.sites import Kind, Problem, Summary
from irlsp.ir.tracks import Tracks, TreeTracks


class DumpError(Exception):
    """A file that can't be read as a dump. The message is for the user."""


@dataclass(frozen=True, slots=True)
class Phase:
    index: int
    """Counts all graphs of the dump, from 0."""
    name: str
    node_count: int
    tree: bool = False
    """An AST, a call tree or an inlining tree."""
    callee: str = ""
    """The method or snippet that the graph is of, where the compiler prepares one for inlining."""

    @property
    def is_own_graph(self) -> bool:
        return not (self.tree or self.callee)


def last_named(phases: Sequence[Phase], name: str) -> Phase | None:
    """Of the function's own graphs: the last with this name, or else with its words in their order."""
    own = [phase for phase in phases if phase.is_own_graph]
    words = re.compile(".*".join(map(re.escape, name.split())), re.IGNORECASE)
    matches = [phase for phase in own if phase.name.lower() == name.lower()]
    matches = matches or [phase for phase in own if words.search(phase.name)]
    return matches[-1] if matches else None


@dataclass(frozen=True, slots=True)
class Unit:
    """The graphs of one compilation."""

    index: int
    name: str
    phases: tuple[Phase, ...]
    judged: int | None
    """The index of the phase that findings are judged on."""


@dataclass(frozen=True, slots=True)
class Counts:
    allocations: int
    calls: int


class Dump(ABC):
    """Damage further in is a problem, not an error: what was whole can still be read."""

    checks_companions = False
    """Whether it tells by itself what holds of an earlier summary, once its other files have changed."""

    @property
    @abstractmethod
    def units(self) -> Sequence[Unit]: ...

    @property
    @abstractmethod
    def problems(self) -> Sequence[Problem]: ...

    @abstractmethod
    def graph(self, phase: int) -> Graph: ...

    @abstractmethod
    def summarize(self, earlier: Summary | None = None) -> Summary:
        """`earlier` is this path's last summary, which a reader may extend if the file only grew."""

    def tracks(self, unit: Unit) -> Tracks:
        return TreeTracks(unit.phases[0].index, self.graph(unit.phases[0].index))

    def counts(self, phase: int) -> Counts:
        """Of objects and of calls. They hold up to the judged phase, after which lowering hides both."""
        nodes = self.graph(phase).nodes.values()
        return Counts(
            allocations=sum(node.work in (Kind.ALLOCATION, Kind.BOX) for node in nodes),
            calls=sum(node.role is Role.CALL for node in nodes),
        )
