"""Where each node of one graph came from."""

from collections.abc import Sequence

from msgspec.structs import replace

from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.bytecode import Bytecode, Related
from irlsp.compilers.graal.chains import Activation, Chains, frames, source_position
from irlsp.compilers.graal.loop_states import LOOPS
from irlsp.compilers.graal.tables import Tables
from irlsp.formats.bgv.decoder import SourcePosition
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import NOWHERE, GuestFrame, HostFrame, Method, Position, in_jdk
from irlsp.ir.limits import MAX_FRAMES

_ALONE = Related()
INTERPRETER_FRAMES = 6
"""How many of a language's own frames a Truffle position keeps. Whole chains run to hundreds."""
_SAMPLE = 100
_TRUFFLE_PACKAGES = (
    "com.oracle.truffle.api.",
    "com.oracle.truffle.object.",
    "com.oracle.truffle.runtime.",
    "org.graalvm.compiler.",
)


class PositionFinder:
    def __init__(self, graph: RawGraph, roots: Sequence[Root] | None, tables: Tables | None = None) -> None:
        """`roots` is None for plain Java."""
        self._graph = graph
        self.truffle = roots is not None
        self.chains = Chains(LOOPS)
        self.bytecode = Bytecode(graph, roots or (), tables or Tables(), self.chains)
        self._hosts: dict[SourcePosition, tuple[HostFrame, ...]] = {}

    def of(self, node: RawNode, related: Related = _ALONE) -> Position:
        """`related` helps where a bytecode interpreter leaves the node's own expression open."""
        position = source_position(node)
        if position is None:
            return NOWHERE
        if position not in self._hosts:
            self._hosts[position] = self._host(position)
        if not self.truffle:
            return Position(self._hosts[position])
        return Position(self._hosts[position], self.guest(self.chains.activation(position), node, related))

    def activation(self, node: RawNode) -> Activation:
        return self.chains.activation(source_position(node))

    def function(self) -> GuestFrame | None:
        """Nearly every node of a guest function has it, and none of a builtin's, so a sample will do."""
        nodes = list(self._graph.nodes.values())
        for node in nodes[:: 1 + len(nodes) // _SAMPLE]:
            position = source_position(node)
            if (
                position
                and position.has_sections()
                and (found := self.activation(node).outward()[-1].function)
            ):
                return found
        return None

    def guest(
        self, activation: Activation, node: RawNode, related: Related = _ALONE
    ) -> tuple[GuestFrame, ...]:
        chain = []
        for each in activation.outward():
            frame, entering = self._frame(each, node, related, innermost=each is activation)
            # What an inlined function does on entry, such as making `this`, belongs to the call.
            if entering and each.caller and each.caller.expression:
                continue
            if frame and frame not in chain:
                chain.append(frame)
        return tuple(chain)

    def is_entering(self, node: RawNode) -> bool:
        """Whether it is part of its function's prologue."""
        return self._frame(self.activation(node), node, _ALONE, innermost=True)[1]

    def _frame(
        self, activation: Activation, node: RawNode, related: Related, *, innermost: bool
    ) -> tuple[GuestFrame | None, bool]:
        function = activation.function
        if function is None or activation.loop is None:
            return activation.expression, activation.is_entering
        span = self.bytecode.expression(activation, node, related, innermost=innermost)
        if span is None:
            return activation.expression, False
        # Where the prologue is bytecode too, it has the whole function's range.
        return replace(function, expression=span), span == self.bytecode.table(activation).span(function)

    def _host(self, position: SourcePosition) -> tuple[HostFrame, ...]:
        chain = []
        own = 0
        for frame in frames(position):
            chain.append(frame.host())
            holder = frame.method.holder
            own += not (in_jdk(holder) or holder.startswith(_TRUFFLE_PACKAGES))
            if self.truffle and own == INTERPRETER_FRAMES:
                break
        return tuple(chain)


def state_frames(state: RawNode | None) -> tuple[HostFrame, ...]:
    """A frame state's chain. It is there even when positions were not asked for."""
    chain: list[HostFrame] = []
    while state is not None and len(chain) < MAX_FRAMES:
        method, bci = state.get("code"), state.get("bci")
        file, line = state.get("sourceFile"), state.get("sourceLine")
        if isinstance(method, Method) and isinstance(bci, int):
            known = isinstance(line, int) and line > 0
            chain.append(
                HostFrame(method, bci, file if isinstance(file, str) else None, line if known else None)
            )
        state = state.one("outerFrameState")
    return tuple(chain)
