"""A compilation read for following a few nodes through all its phases, without building each graph."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from irlsp.ir.frames import Frame, Position
from irlsp.ir.graph import Block, Graph, Node
from irlsp.ir.sites import Kind


class Purpose(Enum):
    OTHER = auto()
    PARSING = auto()
    INLINING = auto()
    ESCAPE_ANALYSIS = auto()
    LOWERING = auto()
    REGISTERS = auto()
    """The graph in which registers are final."""


@dataclass(frozen=True, slots=True)
class Stage:
    """A graph that was written between two phases, and not in the middle of one."""

    phase: int
    name: str
    """Of the phase that has just run if it is `exact`, else of the graph. It has no packages."""
    exact: bool
    """Only that phase has run since the stage before."""
    purpose: Purpose = Purpose.OTHER


@dataclass(frozen=True, slots=True, eq=False)
class Mark:
    """The little that is read of every node. Nodes that are alike share one."""

    positions: tuple[Position, ...]
    """One, but for a node that allocates several objects."""
    look: str
    """Differs from one stage to the next if something has happened to the node."""
    work: Kind | None = None
    subject: str = ""
    minor: bool = False
    """It only passes a value on, and matters for its register."""


class Tracks(ABC):
    has_all_phases = True
    """No run could tell more."""

    @property
    @abstractmethod
    def stages(self) -> Sequence[Stage]: ...

    @abstractmethod
    def marks(self, phase: int) -> Mapping[int, Mark]:
        """Leaves out what no reader would follow: frame states, constants, addresses, merges."""

    @abstractmethod
    def nodes(self, phase: int, ids: Collection[int]) -> dict[int, Node]:
        """They have a label, a role and their work, and may lack the rest."""

    @abstractmethod
    def blocks(self, phase: int) -> Mapping[int, Block]:
        """Of the nodes that are fixed in the control flow."""

    def users(self, phase: int, ids: Collection[int]) -> dict[int, set[int]]:
        """The nodes that compute with any of these, each with all its inputs."""
        return {}

    def inputs(self, phase: int, node: int) -> set[int]:
        """Empty where the phase has no such node."""
        return set()

    def expansion(self, before: int, phase: int, node: int) -> set[int]:
        """The new nodes that a lowering made together with this one, where it gives them no position."""
        return set()


class TreeTracks(Tracks):
    """For a dump that has one tree for each compilation, and no graph. Its nodes name their work."""

    def __init__(self, phase: int, tree: Graph) -> None:
        self._phase = phase
        self._tree = tree

    @property
    def stages(self) -> Sequence[Stage]:
        return [Stage(self._phase, "Inlining", exact=True)]

    def marks(self, phase: int) -> Mapping[int, Mark]:
        return {
            node.id: Mark(
                (node.position,),
                node.class_name,
                Kind(str(node.properties["kind"])),
                str(node.properties["subject"]),
            )
            for node in self._tree.nodes.values()
            if "kind" in node.properties
        }

    def nodes(self, phase: int, ids: Collection[int]) -> dict[int, Node]:
        return {node: self._tree.nodes[node] for node in ids}

    def blocks(self, phase: int) -> Mapping[int, Block]:
        return {}


def is_inside(inner: Position, outer: Position) -> bool:
    """Whether it is the same place, or in code that was inlined there: a callee, or a lowering's snippet."""
    if outer.guest:
        # An interpreter's chain is cut after a few frames, so it may lack its outer end.
        same_expression = inner.guest[-len(outer.guest) :] == outer.guest
        return same_expression and (
            inner.guest != outer.guest or not outer.host or outer.host[0] in inner.host
        )
    return bool(outer.host) and inner.host[-len(outer.host) :] == outer.host


class Around:
    """Finds which of many positions another is inside of, without trying each."""

    def __init__(self, positions: Iterable[Position]) -> None:
        self._by_chain: dict[tuple[Frame, ...], list[Position]] = {}
        for position in dict.fromkeys(positions):
            self._by_chain.setdefault(position.guest or position.host, []).append(position)
        self._lengths = sorted({len(chain) for chain in self._by_chain} - {0})

    def __call__(self, inner: Position) -> list[Position]:
        chains = (
            chain[-length:]
            for chain in (inner.guest, inner.host)
            for length in self._lengths
            if length <= len(chain)
        )
        return [
            outer for chain in chains for outer in self._by_chain.get(chain, ()) if is_inside(inner, outer)
        ]
