"""Compares the wholes of two runs, and says what can't be compared."""

from collections.abc import Iterator
from statistics import mean

from msgspec import Struct

from irlsp.findings import wording
from irlsp.results.diff.side import BenchmarkTotal, RunSummary

NOISE = 0.03
"""Two runs of the same work differ by less than this share of their bytes."""
_NOISE_WITHOUT_WAITING = 0.1


class Total(Struct, frozen=True):
    name: str
    """A benchmark's, or `allocated` for the whole recording."""
    unit: str
    old: float
    new: float
    source: str
    """`samples`, `jmh` or `estimate`."""
    verdict: str
    """`better`, `worse` or `same`, which takes in what may be noise."""


def totals(old: RunSummary, new: RunSummary) -> list[Total]:
    """A benchmark runs for a fixed time, so only its figures per operation count."""
    if old.benchmarks or new.benchmarks:
        before = {(each.name, each.unit): each for each in old.benchmarks}
        both = ((before[key], each) for each in new.benchmarks if (key := (each.name, each.unit)) in before)
        return [total for pair in both for total in _per_operation(*pair)]
    if old.whole_bytes and new.whole_bytes and is_same_work(old, new):
        noise = NOISE if old.waited and new.waited else _NOISE_WITHOUT_WAITING
        return [_bytes("allocated", "bytes", old.whole_bytes, new.whole_bytes, "samples", noise)]
    return []


def is_same_work(old: RunSummary, new: RunSummary) -> bool:
    is_same_command = bool(old.command) and old.command == new.command
    return is_same_command and not (_end_differently(old, new) or old.benchmarks or new.benchmarks)


def _end_differently(old: RunSummary, new: RunSummary) -> bool:
    return (old.status or 0) != (new.status or 0)


def differ_in_waiting(old: RunSummary, new: RunSummary) -> bool:
    return {old.waited, new.waited} == {True, False}


def caveats(old: RunSummary, new: RunSummary) -> Iterator[str]:
    found = totals(old, new)
    unmeasured = [name for name, side in (("old", old), ("new", new)) if not side.whole_bytes]
    if old.benchmarks or new.benchmarks:
        if not found:
            yield "The two sides have no benchmark in common with figures of the same kind."
        elif any(each.source == "estimate" for each in found):
            yield "An estimate leaves out calls that are not inlined. JMH's `-prof gc` measures all bytes."
    elif found:
        yield "That holds if the command does a fixed amount of work. A rate is no measure of improvement."
    elif _end_differently(old, new):
        statuses = f"{old.status or 0} and {new.status or 0}"
        yield f"The runs ended with the statuses {statuses}, so only findings are compared."
    elif len(unmeasured) == 1:
        yield f"The {unmeasured[0]} side has no measured total, so only findings are compared."
    elif not unmeasured:
        sizes = " and ".join(wording.size(each.whole_bytes or 0) for each in (old, new))
        yield (
            f"The runs allocated {sizes}, but are not known to be of one command, so only findings are "
            "compared. A rate is no measure of improvement."
        )
    if differ_in_waiting(old, new):
        yield (
            f"Only the {'old' if old.waited else 'new'} run waited for its compilations, which by itself "
            "changes what is inlined and allocated. Make both with `--no-wait`, or neither."
        )


def _per_operation(old: BenchmarkTotal, new: BenchmarkTotal) -> Iterator[Total]:
    if old.scores and new.scores:
        is_lower, is_higher = max(new.scores) < min(old.scores), min(new.scores) > max(old.scores)
        is_clear = (is_lower or is_higher) and min(len(old.scores), len(new.scores)) > 1
        verdict = "same" if not is_clear else "better" if is_lower == new.unit.endswith("/op") else "worse"
        yield Total(new.name, new.unit, mean(old.scores), mean(new.scores), "jmh", verdict)
    before, after = old.bytes_per_operation, new.bytes_per_operation
    if before is not None and after is not None and old.bytes_measured == new.bytes_measured:
        yield _bytes(new.name, "bytes/op", before, after, "jmh" if new.bytes_measured else "estimate")


def _bytes(name: str, unit: str, old: float, new: float, source: str, noise: float = NOISE) -> Total:
    is_same = abs(new - old) < max(noise * old, 1)
    return Total(name, unit, old, new, source, "same" if is_same else "better" if new < old else "worse")
