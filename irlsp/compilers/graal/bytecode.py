"""Finds the expression of a node in a bytecode interpreter.

Our instrument gives a section to what an instruction's own Truffle nodes do. What the loop does for it has
only the function's, as has everything in a dump that was made without the instrument.
"""

from collections.abc import Sequence
from typing import NamedTuple

from irlsp.compilers.graal import graalpy, vocabulary
from irlsp.compilers.graal.activations import handler_name, may_be_one
from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.chains import Activation, Chains, source_position
from irlsp.compilers.graal.loop_states import OLDER_LOOP, LoopStates
from irlsp.compilers.graal.tables import Instruction, Table, Tables, is_within
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import GuestFrame, Span


class Related(NamedTuple):
    """The nodes that can tell where an object was made. Its neighbours can't: it sinks to its use."""

    parts: Sequence[RawNode] = ()
    """The objects that it holds."""
    users: Sequence[RawNode] = ()
    """Those that hold it, from the inside out, and then the node that it escapes to."""


class Bytecode:
    def __init__(self, graph: RawGraph, roots: Sequence[Root], tables: Tables, chains: Chains) -> None:
        self._roots = roots
        self._written = tables
        self._chains = chains
        self._tables: dict[GuestFrame | None, Table] = {None: Table()}
        self._states = LoopStates(graph, chains, self.table)

    def table(self, activation: Activation) -> Table:
        function = activation.function
        if function and function not in self._tables:
            self._tables[function] = self._written.of(function) or graalpy.listed_table(function, self._roots)
        return self._tables[function]

    def lacks_instrument(self, activation: Activation) -> bool:
        """Whether it runs bytecode that only our instrument could have given a table."""
        # Before Truffle 23.1 it can't load, and ASTs hold what there is.
        could_load = activation.loop is not None and (
            activation.loop.method.name != OLDER_LOOP or not self._roots
        )
        return could_load and not self._written.were_written and not self.table(activation)

    def expression(
        self, activation: Activation, node: RawNode, related: Related, *, innermost: bool
    ) -> Span | None:
        if not self.table(activation):
            return None
        own = self._own(activation, node)
        if innermost and node.name in (*vocabulary.BOXES, "VirtualBoxingNode"):
            return self._box(activation, node, own, related.users)
        return own or self._made(activation, related if innermost else Related())

    def _own(self, activation: Activation, node: RawNode) -> Span | None:
        if activation.expression != activation.function:
            return self.table(activation).span(activation.expression)
        instruction = self._states.instruction(activation, node) or self._states.shared(activation)
        return instruction.span if instruction else None

    def _made(self, activation: Activation, related: Related) -> Span | None:
        table, handler = self.table(activation), handler_name(activation)
        with_it = {
            self._own(other, part)
            for part in related.parts
            if (other := self._beside(activation, part)) and handler_name(other) == handler
        }
        if len(with_it) == 1:
            # A section can't tell an instruction that spans its function, as a comprehension's list does.
            whole = table.span(activation.function)
            if found := with_it.pop() or (whole if whole in table.spans(handler) else None):
                return found
        if found := table.only(handler):
            return found
        return table.operand(self._takers(activation, related.users), handler)

    def _box(
        self, activation: Activation, box: RawNode, own: Span | None, users: Sequence[RawNode]
    ) -> Span | None:
        """A box goes on the value, though it is often the instruction that takes the value that makes it."""
        table = self.table(activation)
        number = vocabulary.unaliased(box.one("value"))
        maker = self._beside(activation, number) if number else None
        value = self._own(maker, number) if maker and number else None
        if own:
            if value and is_within(value, own):
                return value
            instruction = table.last(own)
            stored = table.stored_value(instruction) if instruction else None
            return stored.span if stored else own
        if value and maker and handler_name(maker) == handler_name(activation):
            return value
        if found := self._made(activation, Related(users=users)):
            return found
        takers = {table.whole(each) for each in self._takers(activation, users)}
        whole = takers.pop() if len(takers) == 1 else None
        return value if value and (whole is None or is_within(value, whole)) else whole

    def _takers(self, activation: Activation, users: Sequence[RawNode]) -> list[Instruction]:
        """The instructions of which one takes the object: a user's, or the returns if no user is in here."""
        table = self.table(activation)
        beside = [(other, node) for node in users if (other := self._beside(activation, node))]
        for other, node in beside:
            if found := self._states.instruction(other, node) or table.last(self._own(other, node)):
                return [found]
        if activation.caller is None:
            return table.returns() if any(node.name == "ReturnNode" for node in users) else []
        return table.returns() if users and not beside else []

    def _beside(self, activation: Activation, node: RawNode) -> Activation | None:
        """The same activation, as the node's position has it."""
        chain = self._chains.activation(source_position(node)).outward()
        return next((each for each in chain if each.loop and may_be_one(each, activation)), None)
