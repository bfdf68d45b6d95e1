"""Lists what differs between two sides, one entry for each expression."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from math import sqrt
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from irlsp.findings.model import SEVERITIES, WARNINGS
from irlsp.results.diff import totals
from irlsp.results.diff.edits import edits_in
from irlsp.results.diff.gate import Gate
from irlsp.results.diff.matching import Compared, Pair, expressions, pairs
from irlsp.results.diff.side import Reported, Side
from irlsp.settings import Settings

GROWTH = 1.2
"""Profiles differ a little from run to run, so less than this factor is no change."""
_DEVIATIONS = 5
"""Standard deviations of a count of samples. A smaller difference may be chance."""
_LANDMARKS = 5
_LANDMARK_SHARE = 0.005
"""So many expressions with such a share tell whether two runs did the same amount of work."""


class Direction(StrEnum):
    CAME = "came"
    GREW = "grew"
    SHRANK = "shrank"
    WENT = "went"


class Change(Struct, frozen=True):
    direction: Direction
    finding: Reported
    before: Reported | None = None
    """What a finding that grew or shrank was."""
    bytes: tuple[float, float] | None = None
    """The expression's in the old and in the new run, where those can be compared."""
    is_new_warning: bool = False
    outweighed: bool = False
    """It would be a new warning, but the change saves more than that."""
    by_chance: bool = False
    """No edit is near it, and it is no more than two runs of the same code differ."""


def compare(old: Side, new: Side, settings: Settings, *, old_text_known: bool = True) -> list[Change]:
    """New warnings first, then the largest. Old dumps with no copy of their sources have no known text."""
    return _Comparison(old, new, settings, old_text_known).changes()


def unjudged(changes: Sequence[Change], new: Side) -> list[str]:
    """The functions whose findings went only because the new run has no verdict on them."""
    went = (each.finding for each in changes if each.direction is Direction.WENT and not each.by_chance)
    compiled = (each for each in went if each.compiled_severity is not None)
    return sorted({each.function for each in compiled if not new.has_optimized(each.function)})


class _Comparison:
    def __init__(self, old: Side, new: Side, settings: Settings, old_text_known: bool) -> None:
        self._old, self._new = old.summary, new.summary
        self._old_edits, self._new_edits = edits_in(old, new), edits_in(new, old)
        self._gate = Gate(old, new, self._new_edits, settings)
        before, after = (
            [each for each in expressions(side) if settings.show_library or not each.first.library]
            for side in (old, new)
        )
        self._pairs = pairs(
            before, after, self._old_edits, old_text_known=old_text_known, by_subject=not self._gate.strict
        )

    def changes(self) -> list[Change]:
        has_improved = self._has_improved()
        found = [change for pair in self._pairs if (change := self._change(*pair, has_improved))]
        return sorted(found, key=_largest_first)

    def _change(self, before: Compared | None, after: Compared | None, has_improved: bool) -> Change | None:
        amounts = self._bytes(before, after)
        if after and (culprit := self._gate.culprit(before, after)):
            was = before.first if before and before.first.level == "information" else None
            is_paid_for = culprit.rule != "compilation-failed" and (
                (has_improved and _is_about_bytes(culprit)) or self._replaces_more(after)
            )
            severity = culprit.level if culprit.level in WARNINGS else "warning"
            return Change(
                Direction.GREW if was else Direction.CAME,
                replace(culprit, severity=severity),
                was and _graded(was),
                amounts,
                is_new_warning=not is_paid_for,
                outweighed=is_paid_for,
            )
        measured = self._measured_direction(before, after)
        found = next(self._differences(before, after, measured), None)
        if found is None:
            return None
        direction, finding, was = found
        is_explained = self._gate.strict or self._is_edited(before, after)
        is_large = measured and amounts and abs(amounts[1] - amounts[0]) >= self._least_bytes
        by_chance = not (is_explained or is_large)
        return Change(direction, _graded(finding), was and _graded(was), amounts, by_chance=by_chance)

    def _differences(
        self, before: Compared | None, after: Compared | None, measured: Direction | None
    ) -> Iterator[tuple[Direction, Reported, Reported | None]]:
        """The one that says most comes first."""
        if before and after and measured:
            if not after.share and after.first.level not in WARNINGS:
                yield Direction.WENT, before.first, None
            yield measured, after.first, before.first
        if after and not before and (measured or after.compiled):
            yield Direction.CAME, after.first, None
        if before and not after and (measured or before.compiled):
            yield Direction.WENT, before.first, None
        if not (before and after):
            return
        if self._bytes(before, after) and before.share and after.share and not self._gate.strict:
            return  # the samples say that it is the same
        if before.compiled and not after.compiled and not after.share:
            yield Direction.WENT, before.first, None
        if after.compiled and not before.compiled and not before.share:
            yield Direction.CAME, after.first, None
        both = [
            (before.compiled[name], each) for name, each in after.compiled.items() if name in before.compiled
        ]
        yield from ((Direction.GREW, now, then) for then, now in both if _exceeds(now, then))
        yield from ((Direction.SHRANK, now, then) for then, now in both if _exceeds(then, now))
        if self._gate.strict and len(after.compiled) < len(before.compiled):
            yield from (
                (Direction.WENT, each, None)
                for name, each in before.compiled.items()
                if name not in after.compiled
            )

    @property
    def _least_bytes(self) -> float:
        return totals.NOISE / 3 * (self._old.whole_bytes or 0)

    def _bytes(self, before: Compared | None, after: Compared | None) -> tuple[float, float] | None:
        old, new = self._old, self._new
        shares = before.share if before else 0, after.share if after else 0
        if not (any(shares) and old.whole_bytes and new.whole_bytes and totals.is_same_work(old, new)):
            return None
        return shares[0] * old.whole_bytes, shares[1] * new.whole_bytes

    def _measured_direction(self, before: Compared | None, after: Compared | None) -> Direction | None:
        amounts = self._bytes(before, after)
        if amounts is None:
            return None
        each = [(side.whole_bytes or 0) / (side.samples or 1) for side in (self._old, self._new)]
        deviation = sqrt(amounts[0] * each[0] + amounts[1] * each[1])
        if max(amounts) - min(amounts) < _DEVIATIONS * deviation or max(amounts) < GROWTH * min(amounts):
            return None
        return Direction.GREW if amounts[1] > amounts[0] else Direction.SHRANK

    def _is_edited(self, before: Compared | None, after: Compared | None) -> bool:
        return any(
            expression.first.stale or any(map(edits.touch, expression.first.ran.functions))
            for expression, edits in ((before, self._old_edits), (after, self._new_edits))
            if expression
        )

    def _has_improved(self) -> bool:
        """Whether the same work allocates clearly less, and nothing that was measured got worse."""
        found = [each for each in totals.totals(self._old, self._new) if each.unit.startswith("bytes")]
        verdicts = {each.verdict for each in found}
        if "better" not in verdicts or "worse" in verdicts or totals.differ_in_waiting(self._old, self._new):
            return False
        # A program that runs for a fixed time also allocates less when it gets slower, but then evenly.
        gains = [
            after.share / before.share
            for before, after in self._pairs
            if before and after and before.share >= _LANDMARK_SHARE
        ]
        return bool(self._new.benchmarks) or len(gains) < _LANDMARKS or median(gains) > 1 + totals.NOISE / 2

    def _replaces_more(self, new: Compared) -> bool:
        """Whether it is in edited code that allocates clearly less than it did."""
        if not (_allocates(new.first) and new.first.written_in):
            return False
        near = [pair for pair in self._pairs if any(_are_together(each, new) for each in pair)]
        if self._bytes(None, new):
            amounts = [self._bytes(*pair) or (0, 0) for pair in near]
            is_clear = any(self._measured_direction(*pair) is Direction.SHRANK for pair in near)
        else:
            amounts = [_bytes_per_call(pair, new) for pair in near if None in pair]
            is_clear = bool(new.first.bytes_per_call) and any(before and not after for before, after in near)
        return is_clear and sum(each[0] for each in amounts) > GROWTH * sum(each[1] for each in amounts)


def _are_together(one: Compared | None, other: Compared) -> bool:
    if one is None or one.file != other.file or not _allocates(one.first):
        return False
    if one.first.written_in:
        return one.first.written_in == other.first.written_in
    return bool(one.functions & other.functions)


def _bytes_per_call(pair: Pair, beside: Compared) -> tuple[float, float]:
    """In the function that another expression is compiled into."""
    function = next(iter(beside.compiled), "")
    old, new = (
        (each.compiled[function].bytes_per_call or 0) if each and function in each.compiled else 0
        for each in pair
    )
    return old, new


def _allocates(finding: Reported) -> bool:
    return finding.rule in ("allocation", "boxing")


def _is_about_bytes(finding: Reported) -> bool:
    """Or else it must be known to take next to no time."""
    return _allocates(finding) or finding.small


def _exceeds(one: Reported, other: Reported) -> bool:
    amounts = [(one.frequency, other.frequency)]
    if one.size_measured == other.size_measured:
        amounts.append((one.bytes_per_call, other.bytes_per_call))
    return any(this is not None and that is not None and this > that * GROWTH for this, that in amounts)


def _graded(finding: Reported) -> Reported:
    """An edit since the run, or a small share of it, changes nothing of what the run showed."""
    return finding if finding.level == "hint" else replace(finding, severity=finding.level)


def _largest_first(change: Change) -> tuple[bool, bool, float, int, float, float]:
    finding, (old, new) = change.finding, change.bytes or (0, 0)
    return (
        not change.is_new_warning,
        change.by_chance,
        -abs(new - old),
        SEVERITIES.index(finding.severity),
        -(finding.bytes_share or finding.time_share or 0),
        -(finding.bytes_per_call or 0),
    )
