"""How often each bytecode of one parsed method runs, from the counts that the log gives."""

from collections.abc import Callable

from msgspec import Struct

from irlsp.compilers.hotspot_log.body import Body
from irlsp.formats import bytecode as op
from irlsp.formats.hotspot_log.task import Scope
from irlsp.ir.flow import MAX_FREQUENCY, build_blocks


class Weight(Struct, frozen=True, gc=False):
    frequency: float = 1.0
    estimated: bool = False
    loop_depth: int = 0

    def times(self, other: "Weight") -> "Weight":
        if other is ONCE:
            return self
        return Weight(
            min(self.frequency * other.frequency, MAX_FREQUENCY),
            self.estimated or other.estimated,
            self.loop_depth + other.loop_depth,
        )


ONCE = Weight()
NEVER = Weight(0.0)


class Weights:
    """`decide` says whether the conditional jump at an index is taken, where constants settle that."""

    def __init__(self, body: Body, scope: Scope, entry: int, decide: Callable[[int], bool | None]) -> None:
        self._body = body
        self._scope = scope
        self._decide = decide
        # The compiler logs every call that it parses, so it never reached a block whose call is missing.
        self._dead = {body.block_of[bci] for bci in body.calls if bci not in scope.calls}
        self._guessed: set[int] = set()
        self._counts: dict[int, float] = {}
        self.headers: dict[int, int] = {}
        """For each block in a loop, the block that heads the innermost one."""
        self._weights = {0: ONCE} if len(body.blocks) == 1 else self._weigh(body.block_of.get(entry, 0))

    def at(self, bci: int) -> Weight:
        return self._weights.get(self._body.block_of.get(bci, 0), NEVER)

    def header_of(self, bci: int) -> int | None:
        return self.headers.get(self._body.block_of.get(bci, -1))

    def is_dead(self, bci: int) -> bool:
        return self._body.block_of[bci] in self._dead

    def guesses_before(self, bci: int) -> list[int]:
        """The opcodes of the branches without counts, if a frequency has nothing better to go by."""
        if not self.at(bci).estimated or self._body.block_of.get(bci) in self._counts:
            return []
        return [self._body.blocks[start][-1].opcode for start in self._guessed]

    def _weigh(self, entry: int) -> dict[int, Weight]:
        body, scope = self._body, self._scope
        counted = [(bci, call.count) for bci, call in scope.calls.items()]
        counted += [(bci, taken + not_taken) for bci, (_, taken, not_taken) in scope.branches.items()]
        for bci, count in counted:
            if count > self._counts.get(body.block_of[bci], 0):
                self._counts[body.block_of[bci]] = count
        shares = {
            start: self._shares(start) for start, targets in body.successors.items() if len(targets) > 1
        }
        weights, scale = {}, 1.0
        blocks = build_blocks(entry, body.successors, shares, self._guessed)
        for block in blocks:
            if block.loop is not None:
                self.headers.update(dict.fromkeys(block.nodes, blocks[block.loop].nodes[0]))
            frequency = block.frequency
            # Where a loop's trips are a guess, as when it was never left, its blocks' own counts are better.
            if block.estimated and block.loop_depth and frequency:
                if runs := max(self._counts.get(start, 0) for start in block.nodes):
                    scale = runs / max(scope.logged.invocations, 1) / frequency
                frequency = min(frequency * scale, MAX_FREQUENCY)
            weight = Weight(frequency, block.estimated, block.loop_depth)
            for start in block.nodes:
                weights[start] = weight
        return self._of_handlers(shares) | weights

    def _of_handlers(self, shares: dict[int, list[float]]) -> dict[int, Weight]:
        """No branch leads to an exception handler, but a call or a branch at its start has a count."""
        weights = {}
        for start, count in self._counts.items():
            if start and not self._body.predecessors[start]:
                entered = Weight(count / max(self._scope.logged.invocations, 1), estimated=True)
                for block in build_blocks(start, self._body.successors, shares, self._guessed):
                    weight = entered.times(Weight(block.frequency, loop_depth=block.loop_depth))
                    weights.update(dict.fromkeys(block.nodes, weight))
        return weights

    def _shares(self, start: int) -> list[float]:
        last, targets = self._body.blocks[start][-1], self._body.successors[start]
        if last.opcode in op.CONDITIONALS:
            _, taken, not_taken = self._scope.branches.get(last.bci, (0, 0, 0))
            jumps, falls = targets[0] not in self._dead, targets[1] not in self._dead
            is_one_sided = bool(taken) != bool(not_taken)
            if jumps and falls and not is_one_sided and (decided := self._decide(last.bci)) is not None:
                return [float(decided), float(not decided)]
            if (taken and jumps) or (not_taken and falls):
                taken, not_taken = taken * jumps, not_taken * falls
            if total := taken + not_taken:
                return [taken / total, not_taken / total]
        return _normalized(self._guess(start, targets))

    def _guess(self, start: int, targets: list[int]) -> list[float]:
        """Arms take the counts of the calls in them, and those without share what is left."""
        counts = [self._arm_count(target) for target in targets]
        known = sum(count or 0 for count in counts)
        unknown = counts.count(None)
        total = self._arrivals(start)
        if unknown > 1 or (unknown and known and total is None):
            self._guessed.add(start)
        left = known / len(targets) * unknown if total is None else total - known
        return [max(left, 1) / unknown if count is None else count for count in counts]

    def _arm_count(self, start: int) -> float | None:
        if start in self._dead:
            return 0
        if start in self._counts and len(self._body.predecessors[start]) == 1:
            return self._counts[start]
        return 0 if self._body.blocks[start][-1].opcode == op.ATHROW else None

    def _arrivals(self, start: int) -> float | None:
        if start in self._counts:
            return self._counts[start]
        total = float(self._scope.logged.invocations if start == 0 else 0)
        for source in self._body.predecessors[start]:
            if branch := self._scope.branches.get(self._body.blocks[source][-1].bci):
                total += branch[1] if branch[0] == start else branch[2]
            elif source in self._counts and len(self._body.successors[source]) == 1:
                total += self._counts[source]
            else:
                return None
        return total


def _normalized(counts: list[float]) -> list[float]:
    total = sum(counts)
    return [count / total if total else 1 / len(counts) for count in counts]
