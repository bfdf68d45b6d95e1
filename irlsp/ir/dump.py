"""An open dump file, whatever wrote it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from irlsp.ir.graph import Graph, Role
from irlsp.ir.sites import Kind, Problem, Summary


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

    def counts(self, phase: int) -> Counts:
        nodes = self.graph(phase).nodes.values()
        return Counts(
            allocations=sum(node.work in (Kind.ALLOCATION, Kind.BOX) for node in nodes),
            calls=sum(node.role is Role.CALL for node in nodes),
        )
