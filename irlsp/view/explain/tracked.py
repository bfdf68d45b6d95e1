"""A worker's jobs: the places that a compilation's nodes come from, and the nodes of some of those places."""

from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from irlsp.index.reading import collector_paused
from irlsp.ir.dump import Unit
from irlsp.ir.frames import Frame, Position
from irlsp.ir.graph import Role
from irlsp.ir.tracks import Mark
from irlsp.sources.origins import may_be_in
from irlsp.sources.place import Wanted
from irlsp.view.choose import ViewError
from irlsp.view.editions import Edition, dump_of

Origin = tuple[Frame, Wanted]


class Followed(Struct, frozen=True):
    """Which nodes belong to an expression."""

    frames: frozenset[Frame]
    """Those with one of these anywhere in their chain."""
    nodes: frozenset[int] = frozenset()
    """And these of the judged graph: a finding can place what has no expression of its own."""


class Tracked:
    """One compilation, with all that has been read of it."""

    def __init__(self, edition: Edition, unit: int) -> None:
        dump = dump_of(edition)
        found = next((each for each in dump.units if each.index == unit and each.phases), None)
        if found is None:
            raise ViewError("The dump has no graph of this compilation.")
        self.unit: Unit = found
        self.tracks = dump.tracks(found)
        self._marks: dict[int, Mapping[int, Mark]] = {}

    def marks(self, phase: int) -> Mapping[int, Mark]:
        if phase not in self._marks:
            self._marks[phase] = self.tracks.marks(phase)
        return self._marks[phase]

    def distinct(self, phases: Collection[int]) -> set[Mark]:
        return set().union(*(self.marks(phase).values() for phase in phases))

    @cached_property
    def every_mark(self) -> set[Mark]:
        return self.distinct([each.phase for each in self.tracks.stages])

    def has_nodes(self, phase: int) -> bool:
        """Truffle's trees have none that could be followed. A log's tree is what is judged."""
        return phase == self.unit.judged or any(e.index == phase and not e.tree for e in self.unit.phases)


@lru_cache(maxsize=1)
def tracked(edition: Edition, unit: int) -> Tracked:
    return Tracked(edition, unit)


class Extent(NamedTuple):
    """How much a dump has of a compilation."""

    has_graphs: bool
    has_all_phases: bool
    problems: list[str]


def extent(edition: Edition, unit: int) -> Extent:
    compilation = tracked(edition, unit)
    has_graphs = any(each.is_own_graph for each in compilation.unit.phases)
    return Extent(
        has_graphs, compilation.tracks.has_all_phases, [each.message for each in dump_of(edition).problems]
    )


def origins(edition: Edition, unit: int, file_name: str, phase: int | None) -> set[Origin]:
    """In all phases; or in one, and in those that say best which expression is which."""
    with collector_paused():
        compilation = tracked(edition, unit)
        if phase is None:
            return _origins(compilation.every_mark, file_name)
        first = next(
            (each.phase for each in compilation.tracks.stages if compilation.marks(each.phase)), None
        )
        some = first, compilation.unit.judged, phase
        phases = [each for each in some if each is not None and compilation.has_nodes(each)]
        return _origins(compilation.distinct(phases), file_name)


def _origins(marks: Collection[Mark], file_name: str) -> set[Origin]:
    placed = [(mark, position) for mark in marks for position in mark.positions]
    # By identity: many marks share a chain, and hashing one is slow.
    chains = {id(position.host): position.host for _, position in placed}
    calls = {
        (frame, callee.method)
        for chain in chains.values()
        for callee, frame in pairwise(chain)
        if may_be_in(frame, file_name)
    }
    own = {
        (at.host[0], mark.work, mark.subject)
        for mark, at in placed
        if at.host and may_be_in(at.host[0], file_name)
    }
    return {
        *((frame, Wanted(callee=callee)) for frame, callee in calls),
        *((frame, Wanted(work, subject)) for frame, work, subject in own),
        *((frame, Wanted()) for _, position in placed for frame in position.guest),
    }


def own_position(mark: Mark, frames: frozenset[Frame]) -> Position | None:
    for position in mark.positions:
        if not (frames.isdisjoint(position.guest) and frames.isdisjoint(position.host)):
            return position
    return None


def nodes_in(edition: Edition, unit: int, followed: Followed, phase: int) -> tuple[int, ...]:
    """The most telling first: work before other nodes, and a hot copy before a peeled one."""
    compilation = tracked(edition, unit)
    if not compilation.has_nodes(phase):
        return ()
    marks = compilation.marks(phase)
    own = {mark for mark in set(marks.values()) if not mark.minor and own_position(mark, followed.frames)}
    known = followed.nodes if phase == compilation.unit.judged else ()
    ids = [node for node, mark in marks.items() if mark in own or node in known]
    nodes, blocks = compilation.tracks.nodes(phase, ids), compilation.tracks.blocks(phase) if ids else {}

    def rank(node: int) -> tuple[bool, bool, bool, float]:
        frequency = blocks[node].frequency if node in blocks else None
        is_work = nodes[node].work is not None and nodes[node].role is not Role.GUARD
        return frequency == 0, not is_work, node not in known, -(frequency or 0)

    return tuple(sorted(ids, key=rank))


def last_seen(edition: Edition, unit: int, followed: Followed) -> tuple[int, tuple[int, ...]] | None:
    """The judged phase and its nodes; or, if they are gone by then, the last phase that has them."""
    compilation = tracked(edition, unit)
    phases, judged = [each.phase for each in compilation.tracks.stages], compilation.unit.judged
    earlier = [each for each in phases if judged is None or each <= judged]
    with collector_paused():
        for phase in [*reversed(earlier), *phases[len(earlier) :]]:
            if nodes := nodes_in(edition, unit, followed, phase):
                return phase, nodes
    return None
