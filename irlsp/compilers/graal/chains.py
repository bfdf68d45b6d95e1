"""Folds a node's chain of Java frames into guest function activations."""

from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace

from irlsp.compilers.graal.vocabulary import is_call_target
from irlsp.formats.bgv.decoder import SourcePosition
from irlsp.formats.bgv.nodes import RawNode
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import GuestFrame, Method
from irlsp.ir.limits import MAX_FRAMES

_PLACEHOLDER_BCI = -6


class Activation(Struct, frozen=True, eq=False):
    """One run of a guest function, as far as a frame inside it knows."""

    caller: "Activation | None" = None
    depth: int = 0
    """1 for the compiled function, more for those inlined into it."""
    function: GuestFrame | None = None
    """The outermost section. For an OSR compilation of an AST, that is the loop's."""
    expression: GuestFrame | None = None
    """The innermost section; the function's own where the language has no finer one."""
    callee: GuestFrame | None = None
    """The function that a direct call node on the way is about to call."""
    loop: SourcePosition | None = None
    """The frame of a bytecode interpreter's loop."""
    handler: SourcePosition | None = None
    """The frame that this loop has called."""

    @property
    def origin(self) -> tuple[GuestFrame | None, Method | None]:
        """Equal for the nodes of one expression; in a bytecode interpreter, of one kind of instruction."""
        return self.expression, self.handler.method if self.handler else None

    @property
    def is_entering(self) -> bool:
        """The function's prologue: in no expression yet."""
        return self.expression is not None and self.expression.whole_function and self.loop is None

    def outward(self) -> "list[Activation]":
        chain = [self]
        while caller := chain[-1].caller:
            chain.append(caller)
        return chain


def source_position(node: RawNode) -> SourcePosition | None:
    position = node.get("nodeSourcePosition")
    return position if isinstance(position, SourcePosition) and position.bci != _PLACEHOLDER_BCI else None


def frames(position: SourcePosition | None, until: Container[object] = ()) -> list[SourcePosition]:
    """The chain, innermost first."""
    chain: list[SourcePosition] = []
    while position is not None and position not in until:
        chain.append(position)
        position = position.caller()
        if len(chain) > MAX_FRAMES:
            raise DumpError(f"an inlining chain is past the limit of {MAX_FRAMES} frames")
    return chain


class Chains:
    def __init__(self, loop_methods: frozenset[str]) -> None:
        self._loop_methods = loop_methods
        self._known: dict[SourcePosition | None, Activation] = {None: Activation()}

    def activation(self, position: SourcePosition | None) -> Activation:
        if position not in self._known:
            for frame in reversed(frames(position, until=self._known)):
                self._known[frame] = self._enter(self._known[frame.caller()], frame)
        return self._known[position]

    def _enter(self, outer: Activation, frame: SourcePosition) -> Activation:
        method = frame.method
        if is_call_target(method):
            starts = method.name == "executeRootNode"
            return Activation(outer if outer.depth else None, outer.depth + 1) if starts else outer
        inner = outer
        if method.name in self._loop_methods:
            inner = replace(inner, loop=frame, handler=None)
        elif outer.loop is not None and outer.handler is None:
            inner = replace(inner, handler=frame)
        # Inlining a guest function moves each of its frames' sections out to the calling frame.
        carrier = frame.caller() if outer.depth > 1 else frame
        section = carrier.section() if carrier is not None and outer.callee is None else None
        if section is None or section.end <= section.start:
            return inner
        whole = replace(section, whole_function=True)
        if method.holder.endswith("DirectCallNode"):  # it gives its callee's section as its own
            return replace(inner, callee=whole)
        if outer.function is None:
            return replace(inner, function=whole, expression=whole)
        return inner if whole == outer.function else replace(inner, expression=section)
