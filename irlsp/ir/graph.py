"""One graph in terms that no compiler owns, for pictures, hovers and queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from irlsp.ir.frames import NOWHERE, Position
from irlsp.ir.sites import Kind

Value = None | bool | int | float | str | list["Value"]
"""A property. Floats may be NaN or infinite."""


class Role(StrEnum):
    CONTROL = "control"  # starts, branches, merges, loops and exits
    EFFECT = "effect"  # other nodes that are fixed in the control flow
    CALL = "call"
    GUARD = "guard"  # guards and deoptimizations
    DATA = "data"
    PHI = "phi"
    VIRTUAL = "virtual"  # an object that escape analysis took apart
    # The rest is clutter, which pictures fold by default.
    STATE = "state"
    CONSTANT = "constant"
    PI = "pi"  # passes one value on: pi nodes, proxies, casts, projections
    MARKER = "marker"  # begin and end nodes, call targets


class EdgeKind(StrEnum):
    CONTROL = "control"
    DATA = "data"
    MEMORY = "memory"
    STATE = "state"
    ASSOCIATION = "association"  # guards, anchors, a phi's merge


@dataclass(frozen=True, slots=True)
class Edge:
    """Points the way that values and control flow, and from parent to child in a tree."""

    source: int
    target: int
    kind: EdgeKind
    name: str = ""


@dataclass(frozen=True, slots=True)
class Resume:
    """Where the interpreter would go on after a deoptimization."""

    state: int
    position: Position
    locals: tuple[int | None, ...]
    stack: tuple[int | None, ...]


@dataclass(slots=True)
class Node:
    id: int
    """Stays the same from phase to phase, as far as the compiler keeps it."""
    class_name: str
    """Without the package: `BoxNode$AllocatingBoxNode`."""
    label: str
    role: Role
    properties: Mapping[str, Value]
    stamp: str | None = None
    position: Position = NOWHERE
    work: Kind | None = None
    block: int | None = None
    facts: dict[str, str] = field(default_factory=dict)
    """The few properties that matter, in words."""
    badges: dict[str, str] = field(default_factory=dict)
    """Short texts that pictures show on the node: `escape`, `connection`, `register`, `range`, `spill`."""
    resume: Resume | None = None


@dataclass(slots=True)
class Block:
    id: int
    """Its index in `Graph.blocks`. The entry is 0, and a block precedes all but its loop's header."""
    nodes: list[int]
    successors: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    frequency: float = 1.0
    """Executions per call."""
    estimated: bool = False
    loop_depth: int = 0
    loop: int | None = None
    """The header of the innermost loop around it; a header names itself."""


@dataclass(slots=True)
class Graph:
    nodes: dict[int, Node]
    edges: list[Edge]
    blocks: list[Block] = field(default_factory=list)
    """Empty for a tree."""
