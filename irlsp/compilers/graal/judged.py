"""The graph that findings are judged on, with what is derived from it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.control import Control
from irlsp.compilers.graal.native_image import UnprofiledControl
from irlsp.compilers.graal.positions import PositionFinder, state_frames
from irlsp.compilers.graal.tables import Tables
from irlsp.compilers.graal.vocabulary import INVOKES, OBJECT_FLOW, STATES, is_call_target_node
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import NOWHERE, Position
from irlsp.ir.layout import ASSUMED, Layout
from irlsp.ir.sites import Kind, Site


class Judged:
    def __init__(
        self,
        graph: RawGraph,
        roots: Sequence[Root] | None,
        layout: Layout = ASSUMED,
        *,
        ahead_of_time: bool = False,
        tables: Tables | None = None,
    ) -> None:
        self._ahead_of_time = ahead_of_time
        self.graph = graph
        self.layout = layout
        self.positions = PositionFinder(graph, roots, tables)
        self.truffle = self.positions.truffle

    @cached_property
    def control(self) -> Control:
        return (UnprofiledControl if self._ahead_of_time else Control)(self.graph)

    @cached_property
    def _usages(self) -> dict[RawNode, list[RawNode]]:
        followed = [name for name in self.graph.by_class if name in OBJECT_FLOW or is_call_target_node(name)]
        return self.graph.usages(self.graph.of_class(*followed), ignoring=STATES)

    def users(self, node: RawNode) -> list[RawNode]:
        """Of a node that makes or passes on an object. Frame states need none to exist, and are left out."""
        return self._usages.get(node, [])

    def fixed_nodes(self) -> Iterator[RawNode]:
        return (self.graph.nodes[node] for node in self.control.block_of)

    def reachable(self, *classes: str) -> list[RawNode]:
        return [node for node in self.graph.of_class(*classes) if node.id in self.control.block_of]

    def site(self, kind: Kind, node: RawNode, subject: str, position: Position | None = None) -> Site:
        block = self.control.block_of[node.id]
        return Site(
            kind,
            self.position(node) if position is None else position,
            subject,
            frequency=block.frequency,
            estimated=block.estimated,
            loop_depth=block.loop_depth,
            nodes=(node.id,),
        )

    def position(self, node: RawNode) -> Position:
        position = self.positions.of(node)
        return self._between_states(node) if position is NOWHERE and node.name in INVOKES else position

    def _between_states(self, invoke: RawNode) -> Position:
        """A call's state has the next bytecode's line, which is the call's if the state before agrees."""
        after = state_frames(invoke.one("stateAfter"))
        if not after:
            return NOWHERE
        holder = self.control.state_holder(invoke)
        before = state_frames(holder and holder.one("stateAfter"))
        same_line = [(frame.method, frame.line) for frame in before] == [(f.method, f.line) for f in after]
        return Position((replace(after[0], bci=-1, line=after[0].line if same_line else None), *after[1:]))
