"""What an expression's stacks show: beneath it the library's work, and above it the callers."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from irlsp.findings.steps.anchor import Placer
from irlsp.findings.steps.measure.tally import Hit, weight_of
from irlsp.findings.work import Inside
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.hidden_classes import is_hidden, is_linker

_MOST = 0.5
_GOOD_PART = 1 / 3
_MAX_CALLERS = 3
_MAX_DEPTH = 16
_LEAST_CALLER = 0.1
# These only carry out what their caller decides.
_HELPERS = ("java.util.Arrays", "jdk.internal.", "java.lang.reflect.Array")


def inside_of(hits: Sequence[Hit]) -> Inside | None:
    """None where the expression makes most of its bytes itself."""
    inner = [hit for hit in hits if hit.stack.at]
    total = weight_of(inner)
    if total <= _MOST * weight_of(hits):
        return None
    types: Counter[str] = Counter()
    for sample, _ in inner:
        types[sample.subject] += sample.weight
    paths: Counter[tuple[Method, ...]] = Counter()
    for own in grouped(inner, lambda hit: (id(hit.stack.profile), bytes(hit.stack.indexes[: hit.stack.at]))):
        stack = own[0].stack
        paths[tuple(frame.method for frame in stack.frames(0, stack.at))] += weight_of(own)
    through: Counter[Method] = Counter()
    for path, weight in paths.items():
        through.update(dict.fromkeys(path, weight))
    # The path to go by is the one that most of the bytes share for longest.
    common = {method for method, weight in through.items() if weight >= _MOST * total}
    path = max(paths, key=lambda path: (len(common.intersection(path)), paths[path]))
    called = [method for method in path if not is_linker(method.holder)]
    named = [method for method in called if not is_hidden(method.holder)]
    if not named and len(called) < len(path):
        return None
    named = named or called
    makers = (method for method in named if method in common and not method.holder.startswith(_HELPERS))
    shares = [(name, weight / total) for name, weight in types.most_common()]
    busy = [method for method, weight in through.items() if weight >= _GOOD_PART * total]
    return Inside(named[-1], next(makers, named[-1]), shares, busy)


def usual_array_bytes(hits: Sequence[Hit]) -> int | None:
    """Half of the arrays' bytes are in arrays of at most this size."""
    arrays = sorted((each.size, each.weight) for each, _ in hits if each.size and each.subject.endswith("[]"))
    sums = list(accumulate(weight for _, weight in arrays))
    return arrays[bisect_left(sums, sums[-1] / 2)][0] if arrays else None


def callers_of(hits: Sequence[Hit], placer: Placer) -> list[tuple[HostFrame, Method, float]]:
    """The user's next frames that account for most, each with the method that it calls and its share."""
    calls = []
    for own in grouped(hits, lambda hit: id(hit.stack)):
        stack = own[0].stack
        above = (at for at in range(stack.at + 1, len(stack.indexes)) if _is_caller(stack.frame(at), placer))
        if at := next(above, None):
            calls.append((stack.frame(at), stack.frame(at - 1).method, weight_of(own)))
    total = weight_of(hits)
    lines = grouped(calls, lambda call: (call[0].method, call[0].line))
    shares = [(*line[0][:2], sum(weight for _, _, weight in line) / total) for line in lines]
    most = sorted(shares, key=lambda each: -each[2])[:_MAX_CALLERS]
    return [each for each in most if each[2] >= _LEAST_CALLER]


def outer_stacks(hits: Sequence[Hit]) -> Counter[tuple[HostFrame, ...]]:
    stacks: Counter[tuple[HostFrame, ...]] = Counter()
    for own in grouped(hits, lambda hit: id(hit.stack)):
        stack = own[0].stack
        stacks[tuple(stack.frames(stack.at, stack.at + _MAX_DEPTH))] += weight_of(own)
    return stacks


def _is_caller(frame: HostFrame, placer: Placer) -> bool:
    """Kotlin fills in default arguments in a method of its own."""
    return placer.is_users(frame) and not frame.method.name.endswith("$default")
