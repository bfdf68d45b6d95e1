"""What a comparison reads of a JSON report. Reports of the first release lack all that has a default."""

import re
from functools import cached_property

from msgspec import UNSET, Struct, UnsetType

from irlsp.ir.hidden_classes import lasting_name
from irlsp.settings import Severity

Stretch = tuple[str, int, int]
"""A file's path, and a first and a last line."""

_NUMBERED_LAMBDA = re.compile(r"(lambda\$[^$]*\$)\d+")
"""A lambda's method is numbered in order of appearance."""
_INLINED = "judged where it is inlined"
_NOT_OPTIMIZED = re.compile(f"{_INLINED}|C1 only|first tier only|not judged")
"""Only a function's summary tells, in a report of the first release."""


class AsRun(Struct, frozen=True):
    """A finding in the text that ran, whatever was edited since."""

    line: int | None = None
    expression: str | None = None
    functions: tuple[Stretch, ...] = ()
    """Those whose code decides whether the work stays: its own, those that inline it, and its cause's."""
    links: tuple[Stretch, ...] = ()
    """The calls that inline it, and its cause."""
    path: str | None = None
    """The finding's own follows a file that has moved since."""


class Reported(Struct, frozen=True, kw_only=True):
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

    compiled_severity: Severity | UnsetType | None = UNSET
    small: bool = False
    written_in: str | None = None
    size_measured: bool = False
    bytes_share: float | None = None
    time_share: float | None = None
    earlier_run: str | None = None
    cause_kind: str | None = None
    in_callee: bool = False
    as_run: AsRun | None = None

    @property
    def level(self) -> Severity:
        """Its severity by the dumps alone."""
        return self.severity if self.compiled_severity is UNSET else self.compiled_severity or "hint"

    @property
    def is_graded(self) -> bool:
        """The first release calls each stale finding a hint, whatever it was."""
        return not (self.stale and self.compiled_severity is UNSET)

    @property
    def ran(self) -> AsRun:
        own = ((self.path, self.line, self.line),) if self.path and self.line else ()
        return self.as_run or AsRun(self.line, self.expression, own)


class ReportedFunction(Struct, frozen=True):
    function: str
    path: str | None = None
    resolved: bool = False
    line: int | None = None
    summary: str = ""
    optimized: bool | None = None
    inlined: bool | None = None

    @property
    def is_optimized(self) -> bool:
        return not _NOT_OPTIMIZED.search(self.summary) if self.optimized is None else self.optimized

    @property
    def is_inlined(self) -> bool:
        return _INLINED in self.summary if self.inlined is None else self.inlined


class BenchmarkTotal(Struct, frozen=True):
    """Over all of its measured iterations and forks."""

    name: str
    scores: tuple[float, ...] = ()
    unit: str = ""
    bytes_per_operation: float | None = None
    bytes_measured: bool = False
    """By JMH's `-prof gc`. If not, they are the compiler's estimate for the benchmark method."""


class RunSummary(Struct, frozen=True):
    title: str = ""
    waited: bool | None = None
    bytes: int | None = None
    seconds: float | None = None
    window: str | None = None
    samples: int | None = None
    """Behind `bytes`."""
    whole_bytes: int | None = None
    command: str | None = None
    """A digest."""
    status: int | None = None
    """The program's exit status."""
    small_program: bool = True
    benchmarks: tuple[BenchmarkTotal, ...] = ()


class Side(Struct, frozen=True, kw_only=True, dict=True):
    findings: list[Reported]
    functions: list[ReportedFunction] | None = None
    run: RunSummary | None = None
    sources: dict[str, str] = {}
    """By path, the digests of the lines that ran."""
    notices: tuple[str, ...] = ()

    @property
    def summary(self) -> RunSummary:
        return self.run or RunSummary()

    def has_optimized(self, function: str) -> bool:
        """Whether the last tier compiled it by itself. The name may end in a fork's."""
        return self.functions is None or steady(function.partition(" [")[0]) in self._optimized

    def has_judged(self, finding: Reported) -> bool:
        """Whether the last tier had both the finding's function and the method that it is written in."""
        method = steady(finding.written_in or "")
        is_seen = self.functions is None or not method or method in self._methods
        return is_seen and self.has_optimized(finding.function)

    @cached_property
    def _optimized(self) -> set[str]:
        return {steady(each.function) for each in self.functions or () if each.is_optimized}

    @cached_property
    def _methods(self) -> set[str]:
        seen = (each for each in self.functions or () if each.is_optimized or each.is_inlined)
        return {steady(each.function.partition("(")[0]) for each in seen}


def steady(name: str) -> str:
    """Without the numbers that differ from run to run."""
    return _NUMBERED_LAMBDA.sub(r"\1", lasting_name(name))


def file_name(path: str | None) -> str:
    """The rest of a path depends on the root, and on whether the source was found."""
    return re.split(r"[/\\]", path or "")[-1]
