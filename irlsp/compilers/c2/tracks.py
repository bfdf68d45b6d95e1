"""A C2 compilation, for following nodes through its phases."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from irlsp.compilers.c2.compilation import GroupReader
from irlsp.compilers.c2.escape import escape_facts
from irlsp.compilers.c2.nodes import role_of, work_of
from irlsp.compilers.c2.picture import neutral_node
from irlsp.formats.igv.graph import Properties
from irlsp.formats.igv.skim import Skimmer
from irlsp.ir.dump import Unit
from irlsp.ir.graph import Block, Node, Role
from irlsp.ir.sites import Kind
from irlsp.ir.tracks import Mark, Purpose, Stage, Tracks

_NEEDED = (
    *("name", "category", "jvms", "dump_spec", "bci", "line", "is_con"),
    *("escape_state", "scalar_replaceable", "is_non_escaping", "is_scalar_replaceable"),
)
_HALF_DONE = re.compile(r".* Step\b|Before RemoveUseless|(Before|After) Iter GVN", re.IGNORECASE)
_EVERY_PHASE = re.compile(r"Before Iter GVN", re.IGNORECASE)
"""Only the levels that dump every phase have this graph."""
_ALWAYS_EXACT = re.compile(
    r"after parsing|EA: |.*(escape analysis|macro|matching|code motion|register alloc)", re.I
)
_PURPOSES = {
    Purpose.PARSING: re.compile(r"after parsing", re.IGNORECASE),
    Purpose.INLINING: re.compile(r"inline", re.IGNORECASE),
    Purpose.ESCAPE_ANALYSIS: re.compile(r"after escape analysis", re.IGNORECASE),
    Purpose.LOWERING: re.compile(r"macro expan|barrier expan|after matching", re.IGNORECASE),
    Purpose.REGISTERS: re.compile(r"register allocation|final code", re.IGNORECASE),
}
_PLUMBING = re.compile(
    r"AddP|Region|Catch|CreateEx|Rethrow|Start|Parm|Initialize|Bool|.*Proj$|.*Loop$|Opaque|Halt|ShouldNotReach"
    r"|ParsePredicate|ThreadLocal|tlsLoad|loadCon|branch$|jmpDir|Ret$|Prolog|Epilog|Nop|UEP|Mach(?!.*SpillCopy)"
)
_CARRIERS = ("Phi", "CheckCastPP", "checkCastPP")
_SPILL_COPY = "SpillCopy"


class C2Tracks(Tracks):
    def __init__(self, unit: Unit, reader: GroupReader) -> None:
        self._unit = unit
        self._reader = reader
        self._first = unit.phases[0].index if unit.phases else 0
        self._ideal = lru_cache(maxsize=3)(lambda phase: reader.ideal(phase - self._first))
        self.has_all_phases = any(_EVERY_PHASE.match(each.name) for each in unit.phases)
        self._skimmer = Skimmer(_NEEDED, self._mark)

    @cached_property
    def stages(self) -> Sequence[Stage]:
        return list(_stages(self._unit, self.has_all_phases))

    def marks(self, phase: int) -> Mapping[int, Mark]:
        data = self._reader.whole_graph(phase - self._first)
        if data is None:
            marks = {node: self._mark(properties) for node, properties in self._ideal(phase).nodes.items()}
        else:
            marks = self._skimmer.nodes(data)
        if copies := {node for node, mark in marks.items() if mark.look.endswith(_SPILL_COPY)}:
            sources = (
                {node: self._ideal(phase).inputs[node].get(1, node) for node in copies}
                if data is None
                else self._skimmer.first_inputs(data)
            )
            marks |= {node: _as_its_value(node, marks, sources, copies) for node in copies}
        return {node: mark for node, mark in marks.items() if mark.look}

    def nodes(self, phase: int, ids: Collection[int]) -> dict[int, Node]:
        return {node: neutral_node(self._ideal(phase), node) for node in ids}

    def blocks(self, phase: int) -> Mapping[int, Block]:
        return self._ideal(phase).block_of

    def users(self, phase: int, ids: Collection[int]) -> dict[int, set[int]]:
        graph = self._ideal(phase)
        values = (node for node in ids if graph.nodes[node].get("category") == "data")
        users = (user for node in values for user, _ in graph.uses[node] if graph.name(user) != "Phi")
        return {user: self.inputs(phase, user) for user in users}

    def inputs(self, phase: int, node: int) -> set[int]:
        graph = self._ideal(phase)
        sources = graph.inputs.get(node, {}).values()
        return {source for source in sources if graph.nodes[source].get("category") == "data"}

    def expansion(self, before: int, phase: int, node: int) -> set[int]:
        """Of a macro node only the slow call has a position. The fast path branches off beside it."""
        old, graph = self._ideal(before).nodes, self._ideal(phase)
        found, pending = set(), [node] if node in graph.successors else []
        while pending:
            at = pending.pop()
            if at not in found and at not in old:
                found.add(at)
                if at in graph.successors:
                    pending += [source for source in graph.inputs[at].values() if source in graph.successors]
                    pending += [user for user, index in graph.uses[at] if index == 0 or graph.is_merge(user)]
        return found

    def _mark(self, properties: Properties) -> Mark:
        """Plumbing has an empty look. Its position is still needed, for its spill copies."""
        alone = self._reader.alone(properties)
        name, position = alone.name(0), alone.positions.of(properties)
        if name in _CARRIERS:
            return Mark((position,), name, minor=True)
        work = work_of(alone, 0)
        if _PLUMBING.match(name) or role_of(alone, 0, work) in (
            Role.STATE,
            Role.CONSTANT,
            Role.PI,
            Role.MARKER,
        ):
            return Mark((position,), "")
        if work is None:
            return Mark((position,), name)
        look = " ".join([name, work.kind, *escape_facts(properties).values()])
        # An allocation that does not name its type has it as an input.
        is_unnamed = work.kind is Kind.ALLOCATION and work.subject.startswith("java.lang.Object")
        return Mark((position,), look, work.kind, "" if is_unnamed else work.subject)


def _as_its_value(node: int, marks: Mapping[int, Mark], sources: Mapping[int, int], copies: set[int]) -> Mark:
    """A spill copy has no position, and belongs to the value that it moves."""
    value = node
    for _ in copies:
        value = sources.get(value, value)
        if value not in copies:
            break
    return replace(marks[node], positions=marks.get(value, marks[node]).positions)


def _stages(unit: Unit, has_all: bool) -> Iterator[Stage]:
    whole = [each for each in unit.phases if each.index == unit.judged or not _HALF_DONE.match(each.name)]
    count = None
    for phase in whole:
        is_before = phase.name.lower().startswith("before ")
        if not is_before or phase.node_count != count or phase.index == unit.judged:
            purpose = next(
                (each for each, words in _PURPOSES.items() if words.search(phase.name)), Purpose.OTHER
            )
            exact = not is_before and (has_all or bool(_ALWAYS_EXACT.match(phase.name)))
            yield Stage(phase.index, phase.name, exact, Purpose.OTHER if is_before else purpose)
        count = phase.node_count
