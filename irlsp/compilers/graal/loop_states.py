"""Reads the bytecode index out of the frame states of an interpreter's loop."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from irlsp.compilers.graal.activations import handler_name, may_be_one
from irlsp.compilers.graal.chains import Activation, Chains, source_position
from irlsp.compilers.graal.tables import Instruction, Table
from irlsp.compilers.graal.vocabulary import integer_range
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import Method

OLDER_LOOP = "bytecodeLoop"
LOOPS = frozenset({OLDER_LOOP, "continueAt", *(f"continueAt_{part}" for part in range(1, 32))})
"""The methods of GraalPy's older loop, and of any that the Bytecode DSL made."""

_VOTES_A_HANDLER = 3


class LoopStates:
    def __init__(self, graph: RawGraph, chains: Chains, table: Callable[[Activation], Table]) -> None:
        self._graph = graph
        self._chains = chains
        self._table = table
        self._loops: dict[RawNode | None, list[tuple[RawNode, Method | None]]] = {}
        self._paired: dict[RawNode, list[tuple[Activation, RawNode]]] = {}

    def instruction(self, activation: Activation, node: RawNode) -> Instruction | None:
        """The one that the activation is running, by the node's own state."""
        states = (state for other, state in self._loop_states(node) if may_be_one(other, activation))
        return self._at(next(states, None), activation)

    def shared(self, activation: Activation) -> Instruction | None:
        """Each call of a handler that has a section is a frame of its own, which all its nodes share."""
        handler = activation.handler
        if handler is None or not handler.section():
            return None
        found = {
            self._at(state, activation)
            for node in self._holders.get(handler.method, ())
            for other, state in self._loop_states(node)
            if other.handler is handler
        }
        return found.pop() if len(found) == 1 else None

    def _at(self, state: RawNode | None, activation: Activation) -> Instruction | None:
        slot = self._slots.get(state.get("code")) if state else None
        if state is None or slot is None:
            return None
        values = state.all("values")
        return self._table(activation).at(_constant(values[slot])) if slot < len(values) else None

    def _loop_states(self, node: RawNode) -> list[tuple[Activation, RawNode]]:
        """The loop's frame state in each activation whose handler the node's own state is inside."""
        if node not in self._paired:
            states = [state for state, _ in self._loops_around(node.one("stateAfter"))]
            chain = self._chains.activation(source_position(node)).outward() if states else []
            activations = [each for each in chain if each.loop]
            pairs = zip(activations, states, strict=True) if len(states) == len(activations) else ()
            self._paired[node] = [(each, state) for each, state in pairs if each.handler]
        return self._paired[node]

    def _loops_around(self, state: RawNode | None) -> list[tuple[RawNode, Method | None]]:
        """Each of the loop's states in a chain, with the handler that it has called."""
        unknown: dict[RawNode, object] = {}
        outer = state
        while outer is not None and outer not in self._loops and outer not in unknown:
            unknown[outer] = outer.get("code")
            outer = outer.one("outerFrameState")
        for each, method in reversed(unknown.items()):
            loops = self._loops.get(outer, [])
            if isinstance(method, Method):
                in_loop = bool(loops) and loops[0][0] is outer
                if method.name in LOOPS:  # a long loop is cut into several methods, which the first calls
                    loops = [(each, None), *loops[in_loop:]]
                elif in_loop:
                    loops = [(loops[0][0], method), *loops[1:]]
            self._loops[each], outer = loops, each
        return self._loops.get(state, [])

    @cached_property
    def _holders(self) -> dict[Method, list[RawNode]]:
        """By handler, the nodes with a state inside it. States are much cheaper to decode than positions."""
        holders: dict[Method, list[RawNode]] = {}
        for nodes in self._graph.by_class.values():
            for node in nodes if "stateAfter" in nodes[0].node_class.slots else ():
                for _, handler in self._loops_around(node.one("stateAfter")):
                    if handler:
                        holders.setdefault(handler, []).append(node)
        return holders

    @cached_property
    def _slots(self) -> dict[object, int]:
        """By loop method, the local that holds the index: the one that agrees with the handlers' names."""
        votes: dict[object, Counter[int]] = {}
        sample = (node for nodes in self._holders.values() for node in nodes[:_VOTES_A_HANDLER])
        for activation, state in (pair for node in sample for pair in self._loop_states(node)):
            table = self._table(activation)
            for slot, value in enumerate(state.all("values")):
                instruction = table.at(_constant(value))
                if instruction and instruction.is_run_by(handler_name(activation)):
                    votes.setdefault(state.get("code"), Counter())[slot] += 1
        # Sizes and offsets can agree by chance. They are declared before the index, and so come first.
        return {loop: max(each, key=lambda slot: (each[slot], slot)) for loop, each in votes.items()}


def _constant(node: RawNode | None) -> int:
    bounds = integer_range(node) if node and node.name == "ConstantNode" else None
    return bounds[0] if bounds else -1
