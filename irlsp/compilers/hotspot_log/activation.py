"""One parsed copy of a method, joined with its bytecode and its callers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import eq, ge, gt, le, lt, ne

from irlsp.compilers.hotspot_log.classes import Classes, bare_frame
from irlsp.compilers.hotspot_log.survivors import Kept, Survivor
from irlsp.compilers.hotspot_log.values import Origin, Source, Value
from irlsp.compilers.hotspot_log.weights import NEVER, ONCE, Weight, Weights
from irlsp.formats import bytecode as op
from irlsp.formats.hotspot_log.code import Place
from irlsp.formats.hotspot_log.task import Call, Removal, Scope, Target
from irlsp.ir.frames import HostFrame
from irlsp.ir.hidden_classes import is_hidden, is_linker, lasting_name
from irlsp.ir.sites import Refusal

_COMPARISONS = (eq, ne, lt, ge, gt, le)
_PRUNES_HANDLERS = 22
"""The first release that leaves out an exception handler which never ran."""


class Activation:
    def __init__(
        self,
        scope: Scope,
        classes: Classes,
        caller: "Activation | None" = None,
        bci: int = 0,
        share: float = 1.0,
    ) -> None:
        """`bci` is the call's in `caller`; for the compiled method itself, where its code is entered."""
        self.scope = scope
        self.layout = classes.layout
        self.release = classes.search.release
        self._classes = classes
        self.method = scope.logged.method
        self.caller = caller
        self.root: Activation = caller.root if caller else self
        self.bci = bci
        self._share = share
        self.callers: tuple[HostFrame, ...] = caller.frames(bci) if caller else ()
        self.in_jdk = classes.in_jdk(self.method.holder)
        self.only_jdk: bool = self.in_jdk and (caller is None or caller.only_jdk)
        """Its callers are the JDK's too."""
        self.body = classes.body(self.method, scope.logged.length)
        if self.body and not self.body.agrees_with(scope):
            classes.mismatched.add(self.method.holder)
            self.body = None
        self.outdated: bool = (caller is not None and caller.outdated) or (
            self.body is None and classes.was_rebuilt(self.method.holder)
        )
        self.has_code = False
        """Set on the root, where the log has the compilation's machine code."""
        self.kept: dict[int, Kept] = {}
        """What that code has, by bytecode index."""
        self.callees: dict[int, list[Activation]] = {}
        for call in scope.calls.values():
            for target, part in chosen(call):
                if target.scope:
                    callee = Activation(target.scope, classes, self, call.bci, part)
                    self.callees.setdefault(call.bci, []).append(callee)

    def take_code(self, survivors: Iterable[Survivor]) -> None:
        self.has_code = True
        for kept, chain in survivors:
            activation, bci = self.find(chain)
            activation.kept[bci] = activation.kept.get(bci, Kept.NOTHING) | kept

    def find(self, chain: Sequence[Place]) -> tuple["Activation", int]:
        """What is under a call that the log does not show as inlined is put on that call."""
        activation, bci = self, chain[-1].bci
        for place in reversed(chain[:-1]):
            named = [each for each in activation.callees.get(bci, ()) if each.method.name == place.name]
            if not named:
                break
            activation = next((each for each in named if each.method.holder == place.holder), named[0])
            bci = place.bci
        return activation, bci

    def keeps(self, kind: Kept, bci: int) -> bool:
        return bci in self.kept and bool(self.kept[bci] & kind)

    def lacks(self, kind: Kept, bci: int) -> bool:
        """Only the code can tell."""
        return self.root.has_code and not self.keeps(kind, bci)

    def removed_object(self, bci: int) -> bool:
        if self.root.has_code:
            return not self.keeps(Kept.OBJECT, bci)
        return self.removal("eliminate_allocation", bci) is not None

    def inlined(self) -> Iterator["Activation"]:
        for callees in self.callees.values():
            for callee in callees:
                yield callee
                yield from callee.inlined()

    def frames(self, bci: int) -> tuple[HostFrame, ...]:
        return (self.body.frame(bci) if self.body else bare_frame(self.method, bci), *self.callers)

    @cached_property
    def entered(self) -> Weight:
        return self.caller.weight(self.bci).times(Weight(self._share)) if self.caller else ONCE

    @cached_property
    def weights(self) -> Weights | None:
        entry = 0 if self.caller else self.bci
        return Weights(self.body, self.scope, entry, self._decide) if self.body else None

    def weight(self, bci: int) -> Weight:
        """Per call of the compiled method."""
        return self.entered.times(self._local_weight(bci))

    def _local_weight(self, bci: int) -> Weight:
        """Per call of this method. Without bytecode only calls have one, from their counts."""
        if self.weights:
            return self.weights.at(bci)
        call = self.scope.calls.get(bci)
        if call is None:
            return Weight(estimated=bool(self.scope.branches)) if bci in self.kept else NEVER
        forwards = is_hidden(self.method.holder) or is_linker(self.method.holder)
        if forwards and not self.scope.branches:
            return ONCE
        if call.count < 0:
            return Weight(estimated=True)
        return Weight(call.count / max(self.scope.logged.invocations, 1), estimated=True)

    def is_compiled(self, bci: int) -> bool:
        """Whether it runs when this method does, or is in an exception handler that C2 keeps."""
        if self._local_weight(bci).frequency:
            return True
        return self.body is not None and self.body.block_of.get(bci) in self._compiled_handlers

    @cached_property
    def _compiled_handlers(self) -> set[int]:
        """Their blocks. The log shows that one was parsed only if it has a call, or follows one that has."""
        body, weights = self.body, self.weights
        if not (body and weights and body.catchers):
            return set()
        keeps_all = self.release < _PRUNES_HANDLERS
        with_calls = {body.block_of[bci] for bci in self.scope.calls}
        pending = [
            handler
            for bci, handlers in body.catchers.items()
            for handler in handlers
            if handler in with_calls or (keeps_all and self._may_throw(bci))
        ]
        blocks: set[int] = set()
        while pending:
            start = pending.pop()
            if start not in blocks and not weights.is_dead(start):
                blocks.add(start)
                pending += body.successors[start]
        return blocks

    def _may_throw(self, bci: int) -> bool:
        """Whether a call is left of it. Other exceptions that never happened leave the compiled code."""
        call = self.scope.calls.get(bci)
        if call and (call.virtual or any(call.direct and not target.accepted for target, _ in chosen(call))):
            return True
        callees = self.callees.get(bci, ())
        return any(callee._may_throw(at) for callee in callees for at in callee.scope.calls)

    def refusal(self, target: Target) -> Refusal:
        callee = target.callee
        name = f"{lasting_name(callee.method.holder)}.{callee.method.name}"
        size = self._classes.method_size(callee.length, callee.compilation)
        return Refusal(name, target.reason, size, callee.unloaded)

    def removal(self, element: str, bci: int) -> Removal | None:
        return next(
            (each for each in self.scope.removals if (each.element, each.bci) == (element, bci)), None
        )

    def operands(self, bci: int) -> list[Value]:
        return self.body.values.operands.get(bci, []) if self.body else []

    def resolve(self, value: Value) -> tuple["Activation", Origin] | None:
        """The one place that a value comes from, following parameters out to the callers."""
        if len(value) != 1:
            return None
        (origin,) = value
        if origin[0] is Source.PARAMETER and self.caller and self.takes_operands:
            arguments = self.caller.operands(self.bci)
            return self.caller.resolve(arguments[origin[1]]) if origin[1] < len(arguments) else None
        return self, origin

    def constant(self, value: Value) -> int | None:
        resolved = self.resolve(value)
        return resolved[1][1] if resolved and resolved[1][0] is Source.CONSTANT else None

    @property
    def takes_operands(self) -> bool:
        """Whether its parameters are the call's operands. Method handles rearrange them."""
        member = self.caller.body.members[self.bci] if self.caller and self.caller.body else None
        return member is not None and member[1:] == (self.method.name, self.method.descriptor)

    def _decide(self, bci: int) -> bool | None:
        """A profile is shared by all callers, but a constant argument folds the branch in this one."""
        if self.body is None or self.caller is None:
            return None
        opcode, operands = self.body.instructions[bci].opcode, self.operands(bci)
        if opcode in (op.IFNULL, op.IFNONNULL):
            resolved = self.resolve(operands[0]) if operands else None
            return opcode == op.IFNULL if resolved and resolved[1][0] is Source.NULL else None
        left, right, *_ = [*map(self.constant, operands), 0, 0]
        if not operands or left is None or right is None or opcode >= op.IF_ACMPEQ:
            return None
        return bool(_COMPARISONS[(opcode - op.IFEQ) % len(_COMPARISONS)](left, right))


def chosen(call: Call) -> Iterator[tuple[Target, float]]:
    """The targets that the code calls or inlines without dispatch, with their shares of the calls."""
    if not call.predicted or len(call.targets) == 1:
        if not call.virtual:
            yield call.targets[-1], 1.0
        return
    counts = dict(call.receivers)
    hits = [counts.get(receiver, 0) for receiver in call.predicted]
    total = max(call.count, sum(hits)) if call.virtual else sum(hits)
    for target, hit in zip(call.targets[1:], hits, strict=False):
        yield target, hit / total if all(hits) else 1 / len(hits)
