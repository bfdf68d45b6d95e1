"""Guesses how often each function is called, by carrying frequencies along the compiled calls."""

from collections import defaultdict
from collections.abc import Sequence

from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import CALL_KINDS, Compilation
from irlsp.runs.history import History, is_final

_OSR_CALLS = 1e-3
"""A function is compiled whole after thousands of calls; one that has only OSR has had few."""
_MAX_CALLS = 1e12


def likely_calls(histories: Sequence[History]) -> list[float]:
    """For each function, in units of the calls that it takes to be compiled. A cycle is gone round once."""
    compilations = [each.chosen[0].compilation if each.chosen else None for each in histories]
    named: dict[str, list[int]] = defaultdict(list)
    for index, compilation in enumerate(compilations):
        if compilation and is_final(compilation):
            named[_name(compilation)].append(index)
    callees = [_callees(each, named) if each and is_final(each) else {} for each in compilations]
    calls = [_OSR_CALLS if each and each.osr else 1.0 for each in compilations]
    done = set()
    for caller in _callers_first(callees):
        done.add(caller)
        for callee, frequency in callees[caller].items():
            if callee not in done:
                calls[callee] = min(calls[callee] + calls[caller] * frequency, _MAX_CALLS)
    return calls


def _name(compilation: Compilation) -> str:
    function = compilation.function
    return function.method.qualified_name if isinstance(function, HostFrame) else compilation.name


def _callees(compilation: Compilation, named: dict[str, list[int]]) -> dict[int, float]:
    """A call names no overload, so those share it. An indirect one goes to the receivers that were seen."""
    found: dict[int, float] = defaultdict(float)
    for site in compilation.sites:
        if site.frequency and site.kind in CALL_KINDS:
            method = site.subject.rpartition(".")[2]
            targets = [(f"{holder}.{method}", share) for holder, share in site.receivers]
            for name, share in targets or [(site.subject, 1.0)]:
                for index in named.get(name, ()):
                    found[index] += site.frequency * share / len(named[name])
    return found


def _callers_first(callees: Sequence[dict[int, float]]) -> list[int]:
    """Reverse postorder, from the functions that nothing calls."""
    called = {callee for each in callees for callee in each}
    order, seen = [], set()
    for root in sorted(range(len(callees)), key=called.__contains__):
        stack = [] if root in seen else [(root, iter(callees[root]))]
        seen.add(root)
        while stack:
            callee = next((each for each in stack[-1][1] if each not in seen), None)
            if callee is None:
                order.append(stack.pop()[0])
            else:
                seen.add(callee)
                stack.append((callee, iter(callees[callee])))
    return order[::-1]
