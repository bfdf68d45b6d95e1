"""Follows an expression's nodes from stage to stage, through lowering and replacement."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from irlsp.ir.frames import Position
from irlsp.ir.graph import Block, Node, Role
from irlsp.ir.tracks import Mark, Purpose, Stage, Tracks
from irlsp.view.explain.tracked import Followed, Tracked, own_position

Own = dict[int, tuple[Mark, Position]]
"""The expression's nodes in one graph."""


class Sight:
    """The expression at one stage. Its graph is read only if more than the marks is asked for."""

    def __init__(self, tracks: Tracks, stage: Stage, own: Own, read: dict[tuple[int, Mark], Node]) -> None:
        """`read` has the nodes that earlier stages have read."""
        self._known = read
        self._tracks = tracks
        self.stage = stage
        self.own = own
        self.looks = {node: mark.look for node, (mark, _) in own.items() if not mark.minor}

    @cached_property
    def nodes(self) -> dict[int, Node]:
        return self._read(sorted(self.looks))

    @cached_property
    def carriers(self) -> dict[int, Node]:
        return self._read(sorted(self.own.keys() - self.looks.keys()))

    @cached_property
    def blocks(self) -> Mapping[int, Block]:
        return self._tracks.blocks(self.stage.phase)

    def positions(self, node: Node) -> set[Position]:
        """Several, where it allocates several objects."""
        mark, position = self.own[node.id]
        return {position, *mark.positions}

    def at(self, position: Position) -> Sequence[Node]:
        return self._by_position.get(position, ())

    @cached_property
    def _by_position(self) -> dict[Position, list[Node]]:
        nodes: dict[Position, list[Node]] = {}
        for node in self.nodes.values():
            for position in self.positions(node):
                nodes.setdefault(position, []).append(node)
        return nodes

    def virtual(self, nodes: Iterable[Node]) -> list[Node]:
        """Those that stand for an object which no node allocates."""
        virtual = (node for node in nodes if node.role is Role.VIRTUAL)
        return [node for node in virtual if not any(other.work for other in self.at(node.position))]

    def _read(self, ids: list[int]) -> dict[int, Node]:
        known, own = self._known, self.own
        if unread := [node for node in ids if (node, own[node][0]) not in known]:
            for node in self._tracks.nodes(self.stage.phase, unread).values():
                mark, node.position = own[node.id]
                known[node.id, mark] = node
        return {node: known[node, own[node][0]] for node in ids}


@dataclass
class Turn:
    """A stage at which something may have happened."""

    before: Sight | None
    after: Sight
    stand_ins: dict[int, Node]
    """For a node that is gone, the one that its users take in its place."""


def turns(compilation: Tracked, followed: Followed) -> Iterator[Turn]:
    tracks, judged = compilation.tracks, compilation.unit.judged
    every = compilation.every_mark
    positions = {mark: position for mark in every if (position := own_position(mark, followed.frames))}
    marks = compilation.marks(judged) if followed.nodes and judged is not None else {}
    of_findings = {node: marks[node].positions[0] for node in followed.nodes if node in marks}
    before: Sight | None = None
    adopted: set[int] = set()
    read: dict[tuple[int, Mark], Node] = {}
    for stage in tracks.stages:
        earlier, marks = marks, compilation.marks(stage.phase)
        own = {node: (mark, positions[mark]) for node, mark in marks.items() if mark in positions}
        # A node that keeps its id is still the same, though it may no longer say where it is from.
        known = of_findings | {node: at for node, (_, at) in (before.own if before else {}).items()}
        for node in known.keys() & marks.keys():
            if node in adopted or (node not in own and _may_be_at(marks[node], known[node])):
                own[node] = marks[node], known[node]
        stand_ins: dict[int, int] = {}
        if before and (gone := before.looks.keys() - own.keys()):
            stand_ins = _stand_ins(tracks, before.stage, stage, gone)
            new = {node: marks[node] for node in marks.keys() - earlier.keys()}
            own = _heirs(before.own, gone, stand_ins, new) | own
            if stage.purpose is Purpose.LOWERING:
                expanded = _expanded(tracks, before, stage, own, new)
                own, adopted = own | expanded, adopted | expanded.keys()
        after = Sight(tracks, stage, own, {} if stage.purpose is Purpose.REGISTERS else read)
        is_telling = stage.purpose in (Purpose.ESCAPE_ANALYSIS, Purpose.REGISTERS) or stage.phase == judged
        if after.looks != (before.looks if before else {}) or (is_telling and after.looks):
            others = tracks.nodes(stage.phase, set(stand_ins.values())) if stand_ins else {}
            yield Turn(before, after, {node: others[other] for node, other in stand_ins.items()})
        before = after


def _expanded(tracks: Tracks, before: Sight, stage: Stage, own: Own, new: Mapping[int, Mark]) -> Own:
    lowered = {at for node, (mark, at) in before.own.items() if mark.work and node not in own}
    return {
        other: (new[other], position)
        for node, (_, position) in own.items()
        if node in new and position in lowered
        for other in tracks.expansion(before.stage.phase, stage.phase, node) & new.keys()
    }


def _may_be_at(mark: Mark, position: Position) -> bool:
    """It has no position, or one that differs only in lacking the guest's expression."""
    return any(
        not each.host
        or (position.guest and position.host[:1] and position.host[0] in each.host and _is_vague(each))
        for each in mark.positions
    )


def _is_vague(position: Position) -> bool:
    return not (position.guest and position.guest[0].names_expression)


def _stand_ins(tracks: Tracks, before: Stage, after: Stage, gone: set[int]) -> dict[int, int]:
    """Operands get swapped and regrouped, so only a user with one input lost and one gained is proof."""
    found = {}
    for user, inputs in tracks.users(before.phase, gone).items():
        now = tracks.inputs(after.phase, user)
        lost, gained = inputs - now, now - inputs
        if len(lost) == len(gained) == 1 and lost <= gone:
            found[lost.pop()] = gained.pop()
    return found


def _heirs(before: Own, gone: set[int], stand_ins: Mapping[int, int], new: Mapping[int, Mark]) -> Own:
    """New nodes that don't name the expression, and yet are what it has become."""
    heirs: Own = {}
    for node in gone:
        position = before[node][1]
        if (other := stand_ins.get(node, -1)) in new and _may_be_at(new[other], position):
            heirs[other] = new[other], position
    if guests := {before[node][1] for node in gone if before[node][1].guest}:
        for node, mark in new.items():
            if mark.positions[0].host and (
                found := next((at for at in guests if _may_be_at(mark, at)), None)
            ):
                heirs[node] = mark, found
    return heirs
