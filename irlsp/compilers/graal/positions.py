"""Where each node of one graph came from."""

from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.chains import Activation, Chains, frames, source_position
from irlsp.compilers.graal.graalpy import GraalPy
from irlsp.formats.bgv.decoder import SourcePosition
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import NOWHERE, GuestFrame, HostFrame, Method, Position, Span, in_jdk
from irlsp.ir.limits import MAX_FRAMES


class BytecodeInterpreter(Protocol):
    def expression(self, activation: Activation, node: RawNode, consumer: RawNode | None) -> Span | None: ...


INTERPRETERS = (GraalPy,)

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
    def __init__(self, graph: RawGraph, roots: Sequence[Root] | None) -> None:
        """`roots` is None for plain Java."""
        self._graph = graph
        self.truffle = roots is not None
        self.chains = Chains(frozenset(kind.loop_method for kind in INTERPRETERS))
        self._interpreters: dict[str, BytecodeInterpreter] = {
            kind.loop_method: kind(graph, roots or (), self.chains) for kind in INTERPRETERS
        }
        self._hosts: dict[SourcePosition, tuple[HostFrame, ...]] = {}

    def of(self, node: RawNode, consumer: RawNode | None = None) -> Position:
        """`consumer` stands in where a bytecode interpreter leaves the node's own expression open."""
        position = source_position(node)
        if position is None:
            return NOWHERE
        if position not in self._hosts:
            self._hosts[position] = self._host(position)
        if not self.truffle:
            return Position(self._hosts[position])
        return Position(self._hosts[position], self.guest(self.chains.activation(position), node, consumer))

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
        self, activation: Activation, node: RawNode, consumer: RawNode | None = None
    ) -> tuple[GuestFrame, ...]:
        chain = []
        for each in activation.outward():
            # What an inlined function does on entry, such as making `this`, belongs to the call.
            frame = None if each.is_entering and each.caller and each.caller.expression else each.expression
            if frame and frame.whole_function and each.loop:
                span = self._interpreters[each.loop.method.name].expression(each, node, consumer)
                frame = replace(frame, expression=span)
            if frame and frame not in chain:
                chain.append(frame)
        return tuple(chain)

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
