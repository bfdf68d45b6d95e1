"""Puts what each stage did to an expression's nodes into words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from irlsp.findings import wording
from irlsp.grouping import grouped
from irlsp.index.reading import collector_paused
from irlsp.ir.frames import Frame, Position
from irlsp.ir.graph import Node
from irlsp.ir.sites import Kind
from irlsp.ir.tracks import Purpose
from irlsp.view.editions import Edition
from irlsp.view.explain.changes import Difference, Event, never_allocated
from irlsp.view.explain.following import Sight, Turn, turns
from irlsp.view.explain.names import by_interest, callees, is_call, is_object, named, verb
from irlsp.view.explain.timeline import Change, Step
from irlsp.view.explain.tracked import Followed, tracked
from irlsp.view.picture import printable

_SENTENCES = 6
_ESCAPE_STATES = ("NoEscape", "ArgEscape", "GlobalEscape")
_STATE_WORDS = {
    (0, True): "does not escape, and can be taken apart (NoEscape, scalar replaceable)",
    (0, False): "does not escape, but can't be taken apart (NoEscape, not scalar replaceable)",
    (1, False): "escapes into a call (ArgEscape)",
    (2, False): "escapes (GlobalEscape)",
}
_STACK_MOVES = ("store", "reload", "stack move")


def steps_of(edition: Edition, unit: int, followed: Followed, reasons: Mapping[int, str]) -> list[Step]:
    """A worker's job. `reasons` says why some nodes of the judged graph are still there."""
    with collector_paused():
        compilation = tracked(edition, unit)
        judged = compilation.unit.judged
        marks = compilation.marks(judged) if reasons and judged is not None else {}
        by_position = {
            at: why for node, why in reasons.items() if node in marks for at in marks[node].positions
        }
        teller = _Teller(reasons, by_position, judged, followed.frames)
        return [step for turn in turns(compilation, followed) for step in _steps(turn, teller.events(turn))]


def _steps(turn: Turn, events: Iterable[Event]) -> Iterator[Step]:
    stage, before = turn.after.stage, turn.before and turn.before.stage
    names = (printable(before.name), printable(stage.name)) if before and not stage.exact else None
    for same in grouped(events, lambda each: each.change):
        # Copies of one piece of work give the same sentence, and only the first has the reason after it.
        texts: list[str] = []
        for each in same:
            if not any(told.startswith(each.text) for told in texts):
                texts.append(each.text)
        text = " ".join(texts[:_SENTENCES]) + " The graph shows more." * bool(texts[_SENTENCES:])
        between = None if all(each.stands for each in same) else names
        yield Step(
            printable(stage.name),
            same[0].change,
            printable(text),
            list(dict.fromkeys(node.id for each in same for node in each.nodes)),
            list(dict.fromkeys(node.id for each in same for node in each.replaced)),
            stage.phase,
            before.phase if before else None,
            between,
        )


class _Teller:
    """Remembers what has been said, so that each thing is said once."""

    def __init__(
        self,
        reasons: Mapping[int, str],
        by_position: Mapping[Position, str],
        judged: int | None,
        frames: frozenset[Frame],
    ) -> None:
        self._reasons = reasons
        self._by_position = by_position
        self._judged = judged
        self._frames = frames
        self._has_begun = False
        self._said: set[str] = set()
        self._states: dict[int, tuple[int, bool]] = {}
        self._depths: dict[Position, int] = {}
        self._has_registers = False

    def events(self, turn: Turn) -> Iterator[Event]:
        before, after = turn.before, turn.after
        if before is None or not self._has_begun:
            self._has_begun = True
            yield from self._created(after)
        elif before.looks != after.looks:
            is_late = self._judged is not None and after.stage.phase > self._judged
            yield from Difference(turn, before, self.why, is_late).events()
        if after.stage.purpose is not Purpose.REGISTERS and (before is None or before.looks != after.looks):
            yield from self._hoisted(after)
        yield from self._escape_states(after)
        if after.stage.phase == self._judged:
            yield from self._still_there(after)
        if after.stage.purpose is Purpose.REGISTERS and not self._has_registers:
            self._has_registers = True
            yield from _registers(after)

    def why(self, nodes: Iterable[Node]) -> str:
        """With a space before it, and only the first time."""
        found = (
            self._reasons.get(node.id) or self._by_position.get(node.position) for node in nodes if node.work
        )
        new = [each for each in dict.fromkeys(found) if each and each not in self._said]
        self._said.update(new)
        return "".join(f" {each}" for each in new)

    def _created(self, sight: Sight) -> Iterator[Event]:
        nodes = by_interest(sight.nodes.values())
        inlined = callees(nodes, self._frames)
        text = f"{named(nodes)} {verb(nodes, 'is', 'are')} created"
        yield Event(
            Change.CREATED,
            f"{text}, with {wording.listed(inlined)} inlined." if inlined else f"{text}.",
            nodes,
        )
        yield from never_allocated(sight.virtual(nodes))

    def _escape_states(self, sight: Sight) -> Iterator[Event]:
        for node in filter(is_object, sight.nodes.values()):
            if node.facts.get("escape state") in _ESCAPE_STATES:
                level = _ESCAPE_STATES.index(node.facts["escape state"])
                replaceable = level == 0 and node.facts.get("scalar replaceable") == "yes"
                # The analysis runs again after removing objects, and starts each time by assuming the best.
                if (level, not replaceable) > self._states.get(node.id, (-1, False)):
                    self._states[node.id] = level, not replaceable
                    so_far = ", as far as is known yet" * (
                        replaceable and sight.stage.purpose is Purpose.OTHER
                    )
                    why = "" if replaceable else self.why([node])
                    yield Event(
                        Change.CHANGED,
                        f"{named([node])} {_STATE_WORDS[level, replaceable]}{so_far}.{why}",
                        [node],
                    )
        if sight.stage.purpose is Purpose.ESCAPE_ANALYSIS:
            kept = [node for node in sight.nodes.values() if is_object(node) or node.work is Kind.LOCK]
            if why := self.why(kept):
                yield Event(Change.CHANGED, f"Escape analysis keeps {named(kept)}.{why}", kept)

    def _still_there(self, sight: Sight) -> Iterator[Event]:
        for node in sight.nodes.values():
            if why := self.why([node]):
                verdict = "is not inlined" if is_call(node) else "stays"
                yield Event(Change.CHANGED, f"{named([node])} {verdict}.{why}", [node], stands=True)

    def _hoisted(self, sight: Sight) -> Iterator[Event]:
        """A node that floats has no place yet, so its move shows once it is fixed again."""
        if self._depths and not any(self._depths.values()):
            return
        fixed = [n for n in sight.nodes.values() if n.work is not Kind.DEOPT and n.id in sight.blocks]
        moved: dict[int, list[Node]] = {}
        for nodes in grouped((n for n in fixed if sight.blocks[n.id].frequency), lambda node: node.position):
            depth = max(sight.blocks[node.id].loop_depth for node in nodes)
            is_unrolled = len({node.label for node in nodes}) < len(nodes)
            if depth < self._depths.get(nodes[0].position, depth) and not is_unrolled:
                moved.setdefault(depth, []).extend(nodes)
            self._depths[nodes[0].position] = depth
        for depth, nodes in moved.items():
            where = "in an outer loop" if depth else "outside any loop"
            yield Event(Change.MOVED, f"{named(nodes)} now {verb(nodes, 'runs', 'run')} {where}.", nodes)


def _registers(sight: Sight) -> Iterator[Event]:
    nodes = [*sight.nodes.values(), *sight.carriers.values()]
    held = [node for node in nodes if "register" in node.badges and "spill" not in node.badges]
    moves = [node for node in nodes if node.badges.get("spill") in _STACK_MOVES]
    if held:
        places = list(dict.fromkeys(f"`{node.label}` in {node.badges['register']}" for node in held))
        yield Event(Change.CHANGED, f"Registers are given: {wording.listed(places, 4)}.", held)
    if moves:
        counts = Counter(node.badges["spill"] for node in moves)
        told = [f"{wording.counted(count, kind)}" for kind, count in counts.items()]
        yield Event(Change.MOVED, f"Its values are spilled to the stack: {wording.listed(told)}.", moves)
