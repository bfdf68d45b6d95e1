"""GraalPy's positions name only the function. This recovers the bytecode index, and so the expression."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.chains import Activation, Chains, source_position
from irlsp.compilers.graal.vocabulary import integer_range
from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import GuestFrame, Method, Span

_NAME = re.compile(
    r"<bytecode (.+?)(?: at [0-9a-f]+| \(generator resume bci=\d+\))>|<generator function root (.+)>"
)
_INSTRUCTION = re.compile(
    r"^ *(\d{1,9}):(\d{1,9}) +- +(\d{1,9}):(\d{1,9}) +(?:>> +)?(\d{1,9}) ([A-Z_]+)(.*)", re.MULTILINE
)
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_QUICKENED = re.compile(r"(_(?:[BDILO]{1,3}|ADAPTIVE|UNBOX|BOXED|SEQ))+$")
_VOTES_A_HANDLER = 3


class Instruction(NamedTuple):
    span: Span
    handler: str
    """How the names of the methods that run it begin, in lower case."""


class GraalPy:
    loop_method = "bytecodeLoop"

    @staticmethod
    def function_name(name: str) -> str | None:
        match = _NAME.match(name)
        return match[1] or match[2] if match else None

    def __init__(self, graph: RawGraph, roots: Sequence[Root], chains: Chains) -> None:
        self._graph = graph
        self._chains = chains
        self._listings: dict[tuple[int, int], str] = {}
        for root in roots:
            if root.source and isinstance(listing := root.field("co"), str):
                # An AST need not name its file, so like offsets in two files leave both without a table.
                key = root.source.section.start, root.source.section.end
                self._listings[key] = listing if self._listings.get(key, listing) == listing else ""
        self._codes: dict[tuple[int, int], dict[int, Instruction]] = {}
        self._loops: dict[RawNode | None, list[tuple[RawNode, Method | None]]] = {}
        self._paired: dict[RawNode, list[tuple[Activation, RawNode]]] = {}

    def expression(self, activation: Activation, node: RawNode, consumer: RawNode | None) -> Span | None:
        code = self._code(activation)
        if not code:
            return None
        # A node's neighbours mislead, since allocations sink to their use. Its handler's frame does not.
        state = self._state_in(activation, node) or self._handler_state(activation)
        if instruction := self._at(state, code):
            return instruction.span
        if activation.handler is not None and (span := _only(code, activation.handler.method.name)):
            return span
        if consumer is None:
            return None
        if consumer.name == "ReturnNode":
            return _only(code, "bytecodeReturnValue") if activation.caller is None else None
        instruction = self._at(self._state_in(activation, consumer), code)
        return instruction.span if instruction else None

    def _code(self, activation: Activation) -> dict[int, Instruction]:
        if activation.function is None:
            return {}
        key = (activation.function.start, activation.function.end)
        if key not in self._codes:
            self._codes[key] = _parse(self._listings.get(key, ""))
        return self._codes[key]

    def _at(self, state: RawNode | None, code: dict[int, Instruction]) -> Instruction | None:
        if state is None or self._slot is None:
            return None
        values = state.all("values")
        return code.get(_constant(values[self._slot])) if self._slot < len(values) else None

    def _state_in(self, activation: Activation, node: RawNode) -> RawNode | None:
        calls = _calls(activation)
        return next((state for other, state in self._loop_states(node) if _calls(other) == calls), None)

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
                if loops and loops[0][0] is outer:
                    loops = [(loops[0][0], method), *loops[1:]]
                if method.name == self.loop_method:
                    loops = [(each, None), *loops]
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

    def _handler_state(self, activation: Activation) -> RawNode | None:
        """Each call of a handler that has a section is a frame of its own, which all its nodes share."""
        handler, code = activation.handler, self._code(activation)
        if handler is None or not handler.section():
            return None
        states = {
            self._at(state, code): state
            for node in self._holders.get(handler.method, ())
            for other, state in self._loop_states(node)
            if other.handler is handler
        }
        return states.popitem()[1] if len(states) == 1 else None

    @cached_property
    def _slot(self) -> int | None:
        """Which local holds the bytecode index: the one that agrees with the handlers' opcodes."""
        votes: Counter[int] = Counter()
        sample = (node for nodes in self._holders.values() for node in nodes[:_VOTES_A_HANDLER])
        for activation, state in (pair for node in sample for pair in self._loop_states(node)):
            code = self._code(activation)
            handler = activation.handler.method.name.lower() if activation.handler else ""
            for slot, value in enumerate(state.all("values")):
                instruction = code.get(_constant(value))
                if instruction and handler.startswith(instruction.handler):
                    votes[slot] += 1
        # Sizes and offsets can agree by chance. They are declared before the loop, and so come first.
        return max(votes, key=lambda slot: (votes[slot], slot), default=None)


def _calls(activation: Activation) -> list[GuestFrame | None]:
    return [each.function for each in activation.outward()]


def _parse(listing: str) -> dict[int, Instruction]:
    own = listing.split("\nDisassembly of ")[0]  # nested functions follow
    code = {}
    joined, shifted = None, False
    for line, column, end_line, end_column, index, opcode, operand in _INSTRUCTION.findall(own):
        span = Span(int(line), int(column) + 1, int(end_line), int(end_column) + 1)
        # An f-string is a call of `join`. Its parts' columns count UTF-16 units, so an emoji shifts them.
        if opcode == "LOAD_METHOD" and "(join)" in operand and joined is None:
            joined = span
        elif opcode == "CALL_METHOD" and span == joined:
            joined, shifted = None, False
        elif joined and _TWO_UNITS.search(operand):
            shifted = True
        handler = "bytecode" + _QUICKENED.sub("", opcode).replace("_", "").lower()
        code[int(index)] = Instruction(joined if joined and shifted else span, handler)
    return code


def _only(code: dict[int, Instruction], handler: str) -> Span | None:
    name = handler.lower()
    spans = {instruction.span for instruction in code.values() if name.startswith(instruction.handler)}
    return spans.pop() if len(spans) == 1 else None


def _constant(node: RawNode | None) -> int:
    bounds = integer_range(node) if node and node.name == "ConstantNode" else None
    return bounds[0] if bounds else -1
