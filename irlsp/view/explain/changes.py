"""What became of the nodes that one stage took away, and where its new ones came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from irlsp.findings import wording
from irlsp.grouping import grouped
from irlsp.ir.frames import Position
from irlsp.ir.graph import Node, Role
from irlsp.ir.sites import Kind
from irlsp.ir.tracks import Around, Purpose
from irlsp.view.explain.following import Sight, Turn
from irlsp.view.explain.names import by_interest, is_call, is_object, named, subject_of, verb
from irlsp.view.explain.timeline import Change

_RARER = 0.9
"""An allocation has moved if it runs at most this part as often as before."""


class Event(NamedTuple):
    change: Change
    text: str
    nodes: Sequence[Node]
    replaced: Sequence[Node] = ()
    stands: bool = False
    """It says how things are at this stage, and not what a phase did."""


class Difference:
    """Each node that came or went is told once: first as part of some work, else by itself."""

    def __init__(
        self, turn: Turn, before: Sight, why: Callable[[Iterable[Node]], str], is_late: bool
    ) -> None:
        """`is_late`: the judged graph is behind, so work that changes its form is being lowered."""
        self._before, self._after, self._stand_ins = before, turn.after, turn.stand_ins
        self._why, self._is_late = why, is_late or turn.after.stage.purpose is Purpose.LOWERING
        self._stage = turn.after.stage
        self._lowers = self._stage.purpose is Purpose.LOWERING
        old, now = before.nodes, turn.after.nodes
        self._gone = {id_: node for id_, node in old.items() if id_ not in now}
        self._new = {id_: node for id_, node in now.items() if id_ not in old}
        self._arrived = by_interest(self._new.values())
        around = Around(at for node in self._gone.values() for at in before.positions(node))
        self._inside: dict[Position, list[Node]] = {}
        """For the position of each node that is gone, the new nodes at it or inside it."""
        for node in self._arrived:
            for at in around(node.position):
                self._inside.setdefault(at, []).append(node)
        self._altered = [(old[id_], node) for id_, node in now.items() if id_ in old]

    def events(self) -> Iterator[Event]:
        work = [
            node for node in self._gone.values() if is_object(node) or is_call(node) or node.work is Kind.LOCK
        ]
        # Calls go last: the nodes of what they inline include the work that they bring.
        for nodes in grouped(sorted(work, key=is_call), lambda node: (is_call(node), node.position)):
            self._take(self._gone, nodes)
            yield from self._call(nodes) if is_call(nodes[0]) else self._work(nodes)
        if work and not self._is_late:  # what a constructor or a lock did goes with it
            self._take(self._gone, [node for node in self._gone.values() if node.position.host[1:]])
        yield from self._in_place()
        yield from self._spill_copies()
        yield from self._others()
        yield from never_allocated(self._after.virtual(self._new.values()))

    def _call(self, calls: list[Node]) -> Iterator[Event]:
        position, what = calls[0].position, subject_of(calls[0])
        heirs = self._untold(self._inside.get(position, ()))
        if any(len(node.position.guest) > len(position.guest) for node in heirs):
            # What an inlined guest function does on entry is at its call, under other Java frames.
            heirs = self._untold(
                n for n in self._arrived if n.position.guest[-len(position.guest) :] == position.guest
            )
        self._take(self._new, heirs)
        again = [node for node in heirs if is_call(node) and node.position == position]
        left = [node for node in self._after.at(position) if is_call(node)]
        if again and len(heirs) > len(again) and not self._lowers:
            yield Event(Change.CHANGED, f"{what} becomes {named(heirs)}.", heirs, calls)
        elif again:
            if {node.label for node in again} != {node.label for node in calls}:
                yield Event(self._replacing, f"{named(calls)} becomes {named(heirs)}.", heirs, calls)
        elif heirs:
            yield Event(Change.CHANGED, f"{what} is inlined, as {named(heirs)}.", heirs, calls)
        elif left:
            yield Event(Change.CHANGED, f"A copy of {named(calls)} is gone, and another stays.", left, calls)
        elif constant := self._constant(calls[0]):
            yield Event(Change.REMOVED, f"{what} is folded to `{constant.label}`.", calls)
        elif self._stage.purpose is Purpose.INLINING:
            yield Event(Change.CHANGED, f"{what} is inlined, and leaves no node of its own.", [], calls)
        elif self._stage.exact:
            yield Event(Change.REMOVED, f"{what} is removed.", calls)
        else:
            yield Event(
                Change.CHANGED, f"{what} is inlined or dropped, and leaves no node of its own.", [], calls
            )

    def _work(self, gone: list[Node]) -> Iterator[Event]:
        """An allocation, a box or a lock. It is called removed only where nothing may stand for it."""
        first, what = gone[0], named(gone)
        positions = self._before.positions(first)
        heirs = self._heirs(positions)
        if self._is_late and not heirs and not self._stage.exact:
            heirs = self._arrived
        self._take(self._new, self._untold(heirs))
        staying = (node for at in positions for node in self._after.at(at))
        same = list({node.id: node for node in (*staying, *heirs) if _is_like(node, first)}.values())
        runs = any(node.role in (Role.EFFECT, Role.CALL, Role.CONTROL) for node in heirs)
        if self._is_late and runs:
            yield Event(
                Change.LOWERED, f"{what} {verb(gone, 'is', 'are')} lowered to {named(heirs)}.", heirs, gone
            )
        elif first.work is Kind.BOX and runs and any(node.position != first.position for node in heirs):
            yield Event(
                Change.CHANGED, f"{what} {verb(gone, 'is', 'are')} inlined, as {named(heirs)}.", heirs, gone
            )
        elif same:
            yield self._kept(gone, same)
        else:
            noun = {Kind.LOCK: "lock", Kind.BOX: "box"}.get(first.work or Kind.ALLOCATION, "allocation")
            is_virtual = any(node.role is Role.VIRTUAL for node in heirs)
            rest = " The object is made only if the code is deoptimized." * is_virtual
            yield Event(Change.REMOVED, f"The {noun} {what} is removed.{rest}", gone)

    def _kept(self, gone: list[Node], same: list[Node]) -> Event:
        if all(node.id in self._before.nodes for node in same):
            return Event(Change.CHANGED, f"A copy of {named(gone)} is gone, and another stays.", same, gone)
        earlier = [node for node in self._before.at(gone[0].position) if _is_like(node, gone[0])]
        was, now = _frequency(self._before, earlier), _frequency(self._after, same)
        why = self._why(same)
        if now < was * _RARER and is_object(gone[0]):
            often = wording.how_often(now, "call") if now else "only on a path that is never taken"
            text = f"{named(gone)} moves to where the object is needed: {named(same)} runs {often}.{why}"
            return Event(Change.MOVED, text, same, gone)
        return Event(Change.CHANGED, f"{named(gone)} stays, as {named(same)}.{why}", same, gone)

    def _in_place(self) -> Iterator[Event]:
        """C2's matcher keeps a node's id, and so does the analysis that marks a lock as needless."""
        if matched := [(old, now) for old, now in self._altered if old.class_name != now.class_name]:
            was, now = (by_interest(side) for side in zip(*matched, strict=True))
            yield Event(self._replacing, f"{named(was)} {verb(was, 'becomes', 'become')} {named(now)}.", now)
        if needless := [now for old, now in self._altered if old.work is Kind.LOCK and now.work is None]:
            yield Event(Change.CHANGED, f"{named(needless)} is marked as needless.", needless)

    def _spill_copies(self) -> Iterator[Event]:
        """They come and go with each round of the allocator, and the last word is the one that counts."""
        self._take(self._gone, [node for node in self._gone.values() if "spill" in node.badges])
        copies = self._take(self._new, [node for node in self._new.values() if "spill" in node.badges])
        is_first = not any("spill" in node.badges for node in self._before.nodes.values())
        if copies and is_first and self._stage.purpose is not Purpose.REGISTERS:
            added = wording.counted(len(copies), "spill copy", "spill copies")
            yield Event(Change.CHANGED, f"The register allocator adds {added} of its values.", copies)

    def _others(self) -> Iterator[Event]:
        gone = [node for node in self._gone.values() if node.role is not Role.VIRTUAL]
        new = {node.id: node for node in self._untold(self._arrived) if node.role is not Role.VIRTUAL}
        succeeded = {at for at, nodes in self._inside.items() if any(node.id in new for node in nodes)}
        if replaced := by_interest(node for node in gone if node.position in succeeded):
            heirs = self._take(
                new, [n for n in self._heirs({old.position for old in replaced}) if n.id in new]
            )
            if self._lowers or Counter(n.label for n in replaced) != Counter(n.label for n in heirs):
                how = "lowered to" if self._lowers else "replaced by"
                text = f"{named(replaced)} {verb(replaced, 'is', 'are')} {how} {named(heirs)}."
                yield Event(self._replacing, text, heirs, replaced)
        yield from self._vanished([node for node in gone if node.position not in succeeded])
        if copies := self._take(new, [node for node in new.values() if _has_twin(node, self._before)]):
            yield Event(Change.CHANGED, f"{named(copies)} {verb(copies, 'is', 'are')} copied.", copies)
        if added := list(new.values()):
            yield Event(self._replacing, f"{named(added)} {verb(added, 'is', 'are')} added.", added)

    def _vanished(self, nodes: list[Node]) -> Iterator[Event]:
        rest, copies, shared = [], [], []
        for node in nodes:
            other = self._stand_ins.get(node.id)
            if constant := self._constant(node):
                yield Event(Change.REMOVED, f"{named([node])} is folded to `{constant.label}`.", [node])
            elif other and other.label == node.label:
                shared.append(node)
            elif _has_twin(node, self._after):
                copies.append(node)
            else:
                rest.append(node)
        if shared:
            text = f"{named(shared)} {verb(shared, 'gives way to an equal node', 'give way to equal nodes')}."
            yield Event(Change.CHANGED, text, [self._stand_ins[node.id] for node in shared], shared)
        if copies:
            yield Event(
                Change.CHANGED,
                f"{named(copies)} {verb(copies, 'is', 'are')} gone, but another copy stays.",
                [],
                copies,
            )
        if not (rest := by_interest(rest)):
            return
        are = f"{named(rest)} {verb(rest, 'is', 'are')}"
        if self._lowers and self._stage.exact:
            yield Event(Change.LOWERED, f"{are} taken into other nodes.", [], rest)
        elif any(node.role is not Role.VIRTUAL for node in self._after.nodes.values()):
            yield Event(Change.CHANGED, f"{are} optimized away.", [], rest)
        else:
            yield Event(Change.REMOVED, f"{are} optimized away, and no node is left of it.", rest)

    @property
    def _replacing(self) -> Change:
        return Change.LOWERED if self._lowers else Change.CHANGED

    def _constant(self, node: Node) -> Node | None:
        other = self._stand_ins.get(node.id)
        return other if other and other.role is Role.CONSTANT else None

    def _heirs(self, positions: Iterable[Position]) -> list[Node]:
        found = {node.id: node for at in positions for node in self._inside.get(at, ())}
        return by_interest(found[node] for node in sorted(found))

    def _untold(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if node.id in self._new]

    @staticmethod
    def _take(pool: dict[int, Node], nodes: list[Node]) -> list[Node]:
        for node in nodes:
            del pool[node.id]
        return nodes


def never_allocated(virtual: list[Node]) -> Iterator[Event]:
    if virtual:
        text = (
            f"{named(virtual)} {verb(virtual, 'is', 'are')} not allocated: escape analysis has already run."
        )
        yield Event(Change.REMOVED, text, virtual)


def _has_twin(node: Node, sight: Sight) -> bool:
    return any(other.label == node.label for other in sight.at(node.position))


def _is_like(node: Node, other: Node) -> bool:
    return is_object(node) if is_object(other) else node.work is other.work


def _frequency(sight: Sight, nodes: Iterable[Node]) -> float:
    return sum(sight.blocks[node.id].frequency for node in nodes if node.id in sight.blocks)
