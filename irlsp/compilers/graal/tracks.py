"""A Graal compilation, for following nodes through its phases."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.chains import source_position
from irlsp.compilers.graal.control import Control
from irlsp.compilers.graal.neutral import BareNodes
from irlsp.compilers.graal.positions import PositionFinder
from irlsp.formats.bgv.document import Document
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.dump import Phase, Unit
from irlsp.ir.frames import Method
from irlsp.ir.graph import Block, Node
from irlsp.ir.sites import Kind
from irlsp.ir.tracks import Mark, Purpose, Stage, Tracks

_PACKAGE = re.compile(r"\b(?:[a-z]\w*\.){2,}(?=[A-Z])")
_AFTER, _BEFORE = "After phase ", "Before phase "
_WHOLE = re.compile(r"(Before|After) phase |After parsing|After .*tier$", re.IGNORECASE)
"""Any other graph is from the middle of a phase, where old and new nodes stand side by side."""
_EARLY_ANALYSIS = ".PartialEscapePhase"
_MANY_PHASES = 8
"""A dump that names so many has every phase that changed the graph."""
_KEPT_NODES = 300_000
_PURPOSES = {
    Purpose.PARSING: re.compile(r"GraphBuilder|After parsing|After PE Tier"),
    Purpose.INLINING: re.compile(r"Inlining"),
    Purpose.ESCAPE_ANALYSIS: re.compile(r"PartialEscape|Partial Escape"),
    Purpose.LOWERING: re.compile(r"Lowering|ExpandLogic|TrappingNull|After \w+ tier"),
}
_PLUMBING = re.compile(
    r"State$|BeginNode|EndNode|StartNode|MergeNode|LoopExitNode|PhiNode|ProxyNode|^Pi|AddressNode|CallTargetNode"
    r"|ConstantNode|ParameterNode|AllocatedObjectNode|MonitorIdNode|AnchorNode|ExceptionObjectNode|UnwindNode"
    r"|TrustedBoxedValue|VirtualBoxingNode"
)


class GraalTracks(Tracks):
    def __init__(self, unit: Unit, document: Document, finder: Callable[[RawGraph], PositionFinder]) -> None:
        self._unit = unit
        self._document = document
        self._finder = finder
        self._positions: PositionFinder | None = None
        self._phases = [each for each in unit.phases if each.is_own_graph]
        self.has_all_phases = sum(each.name.startswith(_AFTER) for each in self._phases) >= _MANY_PHASES
        largest = max((each.node_count for each in self._phases), default=0)
        self._raw = lru_cache(max(2, _KEPT_NODES // (largest + 1)))(
            lambda at: document.graph(document.entries[at])
        )
        self._by_position: dict[str, dict[object, Mark]] = {}
        """By class, and then by position: the graphs of a file share their positions."""
        self._bare = BareNodes()
        self._last: tuple[int, dict[int, Mark]] = -1, {}

    @cached_property
    def stages(self) -> Sequence[Stage]:
        stages: list[Stage] = []
        document, entries = self._document, self._document.entries
        for stage in _stages(self._phases, self._unit.judged, self.has_all_phases):
            is_telling = stage.phase == self._unit.judged or stage.purpose is Purpose.ESCAPE_ANALYSIS
            if is_telling or not (
                stages and document.have_same_nodes(entries[stages[-1].phase], entries[stage.phase])
            ):
                stages.append(stage)
        return stages

    def marks(self, phase: int) -> Mapping[int, Mark]:
        raw = self._raw(phase)
        positions = self._positions
        if positions is None or positions.truffle:  # only an interpreter's positions depend on their graph
            positions = self._positions = self._finder(raw)
        # Within one phase a node keeps its id and its position.
        follows = any(
            (one.phase, two.phase, True) == (self._last[0], phase, two.exact)
            for one, two in pairwise(self.stages)
        )
        earlier, marks = self._last[1] if follows else {}, {}
        for name, nodes in raw.by_class.items():
            if not _is_plumbing(name):
                known = self._by_position.setdefault(name, {})
                for node in nodes:
                    mark = earlier.get(node.id)
                    marks[node.id] = (
                        mark if mark and mark.look == name else _shared_mark(node, positions, known)
                    )
        self._last = phase, marks
        return marks

    def nodes(self, phase: int, ids: Collection[int]) -> dict[int, Node]:
        nodes = self._raw(phase).nodes
        return {node: self._bare.node(nodes[node]) for node in ids}

    def blocks(self, phase: int) -> Mapping[int, Block]:
        return Control(self._raw(phase)).block_of

    def users(self, phase: int, ids: Collection[int]) -> dict[int, set[int]]:
        raw = self._raw(phase)
        usages = raw.usages([raw.nodes[node] for node in ids], ignoring=(*vocabulary.STATES, "ValuePhiNode"))
        return {user.id: self.inputs(phase, user.id) for users in usages.values() for user in users}

    def inputs(self, phase: int, node: int) -> set[int]:
        raw = self._raw(phase).nodes.get(node)
        ports = [port.name for port in raw.node_class.inputs if port.type == "Value"] if raw else []
        return {source.id for port in ports if raw for source in raw.all(port) if source}


@cache
def _is_plumbing(class_name: str) -> bool:
    return _PLUMBING.search(class_name) is not None


def _shared_mark(node: RawNode, positions: PositionFinder, known: dict[object, Mark]) -> Mark:
    key = node.get("nodeSourcePosition")
    if key in known:
        return known[key]
    mark = _mark(node, positions)
    # In bytecode, frame states tell the expression; for a commit, its objects do.
    is_bytecode = positions.truffle and any(each.loop for each in positions.activation(node).outward())
    if not (is_bytecode or node.name in vocabulary.COMMITS):
        known[key] = mark
    return mark


def _mark(node: RawNode, positions: PositionFinder) -> Mark:
    name = node.name
    if name in vocabulary.COMMITS:
        placed = [each for each in node.all("virtualObjects") if each and source_position(each)]
        return Mark(tuple(map(positions.of, placed or [node])), name, Kind.ALLOCATION)
    work, subject = vocabulary.work(node), ""
    if name in vocabulary.BOXES:
        work, subject = Kind.BOX, vocabulary.primitive(node)
    elif work is Kind.ALLOCATION or name in ("VirtualInstanceNode", "VirtualArrayNode"):
        work, subject = work or Kind.REMOVED_ALLOCATION, vocabulary.stamp_type(node)
    elif name in vocabulary.INVOKES and isinstance(method := vocabulary.callee(node), Method):
        subject = method.qualified_name
    return Mark((positions.of(node),), name, work, subject)


def _with_early_analysis(phases: Sequence[Phase]) -> list[Phase]:
    """Truffle removes most of a guest's objects while it inlines, in a subphase. That counts as a phase."""
    renamed, start = list(phases), None
    for at, phase in enumerate(phases):
        if at and start is None and phase.name.endswith(f"{_EARLY_ANALYSIS} iteration"):
            start = at - 1
        elif start is not None and phase.name.startswith("After ") and phase.name.endswith(_EARLY_ANALYSIS):
            name = phase.name.rpartition(" ")[2]
            renamed[start] = replace(phases[start], name=_BEFORE + name)
            renamed[at], start = replace(phase, name=_AFTER + name), None
    return renamed


def _stages(phases: Sequence[Phase], judged: int | None, has_all: bool) -> Iterator[Stage]:
    whole = [each for each in _with_early_analysis(phases) if _WHOLE.match(each.name)] or phases
    last: Phase | None = None
    for before, phase in zip([None, *whole], whole, strict=False):
        name = _PACKAGE.sub("", phase.name)
        is_named = phase.name.startswith(_AFTER)
        exact = is_named and (has_all or bool(before and before.name == _BEFORE + phase.name[len(_AFTER) :]))
        # Where every phase is dumped, the graphs in between are only copies.
        is_copy = has_all and not is_named and last is not None and last.node_count == phase.node_count
        if not is_copy or phase.index == judged:
            purpose = next((each for each, words in _PURPOSES.items() if words.search(name)), Purpose.OTHER)
            purpose = Purpose.OTHER if name.startswith(_BEFORE) else purpose
            exact |= last is None and purpose is Purpose.PARSING
            yield Stage(phase.index, name.removeprefix(_AFTER) if exact else name, exact, purpose)
            last = phase
