"""Compares the findings of two runs by function and expression, so that a moved line is no change."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

from irlsp.findings.model import WARNINGS
from irlsp.ir.hidden_classes import lasting_name
from irlsp.settings import Severity

GROWTH = 1.2
"""Profiles differ a little from run to run, so less than this factor is no change."""

_NUMBERED_LAMBDA = re.compile(r"(lambda\$[^$]*\$)\d+")
"""A lambda's method is numbered in order of appearance."""


class Reported(Struct, frozen=True, kw_only=True):
    """The fields of a JSON report's finding that a comparison needs."""

    rule: str
    severity: Severity
    message: str
    function: str
    path: str | None = None
    resolved: bool = False
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    expression: str | None = None
    subject: str | None = None
    frequency: float | None = None
    bytes_per_call: float | None = None
    why: str | None = None
    library: bool = False
    stale: bool = False
    mirror: bool = False


_Test = Callable[[Reported], bool]


class Direction(StrEnum):
    CAME = "came"
    GREW = "grew"
    WENT = "went"


class Change(Struct, frozen=True):
    direction: Direction
    finding: Reported
    before: Reported | None = None
    """What a finding that grew was."""

    @property
    def is_new_warning(self) -> bool:
        if self.direction is Direction.WENT or self.finding.severity not in WARNINGS:
            return False
        return self.before is None or _became_warning(self.before, self.finding)


def compare(old: Sequence[Reported], new: Sequence[Reported], *, old_text_known: bool) -> list[Change]:
    """Old dumps can only be placed in today's sources, so their expressions are a guess."""
    came, went = dict(enumerate(_worth_comparing(new))), dict(enumerate(_worth_comparing(old)))
    pairs: list[tuple[Reported, Reported]] = []

    def pair(key: Callable[[Reported], Hashable], old_if: _Test = _any, new_if: _Test = _any) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, finding in went.items():
            if old_if(finding):
                waiting[_function(finding), key(finding)].append(index)
        for index, finding in list(came.items()):
            if new_if(finding) and (partners := waiting[_function(finding), key(finding)]):
                pairs.append((went.pop(partners.popleft()), came.pop(index)))

    # The closest likeness first.
    pair(lambda each: (_expression(each), _subject(each), each.frequency))
    pair(lambda each: (_expression(each), _subject(each)))
    pair(lambda each: (_file(each), _expression(each)), _has_text, _has_text)
    pair(_subject, old_if=lambda each: not (old_text_known and _has_text(each)))
    pair(_subject, new_if=lambda each: not _has_text(each))
    return [
        *(Change(Direction.CAME, finding) for finding in came.values()),
        *(Change(Direction.GREW, after, before) for before, after in pairs if _grew(before, after)),
        *(Change(Direction.WENT, finding) for finding in went.values()),
    ]


def unjudged(changes: Sequence[Change], judged: Iterable[str]) -> list[str]:
    """The functions whose findings went only because the new run has no verdict on them."""
    known = set(map(_steady, judged))
    went = (change.finding for change in changes if change.direction is Direction.WENT)
    return sorted({each.function for each in went if _steady(each.function) not in known})


def _steady(name: str) -> str:
    return _NUMBERED_LAMBDA.sub(r"\1", lasting_name(name))


def _any(_: Reported) -> bool:
    return True


def _has_text(finding: Reported) -> bool:
    return bool(finding.expression)


def _worth_comparing(findings: Sequence[Reported]) -> list[Reported]:
    """By frequency, so that the copies of one expression meet their like."""
    kept = (each for each in findings if not each.mirror and (each.severity != "hint" or each.stale))
    return sorted(kept, key=lambda each: -(each.frequency or 0))


def _function(finding: Reported) -> tuple[str, str]:
    return finding.rule, _steady(finding.function)


def _file(finding: Reported) -> str:
    """Only the name: the rest depends on the root, and on whether the source was found."""
    return re.split(r"[/\\]", finding.path or "")[-1]


def _expression(finding: Reported) -> str:
    return "".join((finding.expression or "").split())


def _subject(finding: Reported) -> tuple[str, str]:
    return _file(finding), _steady(finding.subject or "")


def _became_warning(before: Reported, after: Reported) -> bool:
    return after.severity in WARNINGS and before.severity == "information"


def _grew(before: Reported, after: Reported) -> bool:
    amounts = [(before.frequency, after.frequency), (before.bytes_per_call, after.bytes_per_call)]
    return _became_warning(before, after) or any(
        then is not None and now is not None and now > then * GROWTH for then, now in amounts
    )
