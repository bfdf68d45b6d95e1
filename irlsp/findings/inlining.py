"""Judges code that is inlined across all its callers."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.history import is_final, succeeded
from irlsp.findings.model import Compiled, Finding
from irlsp.findings.work import Work
from irlsp.ir.frames import Frame, GuestFrame, HostFrame
from irlsp.ir.sites import Compilation, Compiler, Kind, Run, Site

_MAX_CALLERS_NAMED = 6


class Callers:
    """Who inlines and who calls each function, among the compilations that speak."""

    def __init__(self, speaking: Sequence[Compiled], hot_threshold: float) -> None:
        self._hot_threshold = hot_threshold
        self._compilations = [each.compilation for each in speaking if succeeded(each.compilation)]
        self._inliners: dict[tuple[Run, Hashable], list[Compilation]] = defaultdict(list)
        for compilation in filter(is_final, self._compilations):
            own = compilation.function and _code(compilation.function)
            for code in {_code(frame) for frame in compilation.inlined} - {own}:
                self._inliners[_fork(compilation), code].append(compilation)

    def inlining(self, compilation: Compilation) -> list[Compilation]:
        """The callers that inline this compilation's function."""
        function = compilation.function
        return self._inliners.get((_fork(compilation), _code(function)), []) if function else []

    def judge(self, finding: Finding, work: Work) -> Finding:
        compilation = work.compiled.compilation
        if work.anchor is None or work.on_interpreter:
            return finding
        frame, kind = work.anchor.frame, work.site.kind
        inliners = self.inlining(compilation)
        if (
            inliners
            and not work.compiled.benchmark
            and not any(_keeps(caller, kind, frame) for caller in inliners)
            and not self._is_called(compilation)
        ):
            return _removed_by_all(finding, inliners)
        inliners = self._inliners.get((_fork(compilation), _enclosing(frame, compilation)), [])
        keepers = [caller for caller in inliners if _keeps(caller, kind, frame)]
        if len(inliners) < 2 or not keepers:
            return finding
        names = wording.function_names(keepers, _MAX_CALLERS_NAMED)
        note = f"Survives in {len(keepers)} of {len(inliners)} callers that inline it: {names}."
        return replace(finding, notes=(note, *finding.notes))

    def _is_called(self, compilation: Compilation) -> bool:
        """Whether other compiled code may call the function's own compilation."""
        function, fork = compilation.function, _fork(compilation)
        if isinstance(function, HostFrame):
            method = function.method
            calls = [(Kind.DIRECT_CALL, f"{method.holder}.{method.name}"), (Kind.INDIRECT_CALL, method.name)]
        else:
            calls = [(Kind.DIRECT_CALL, compilation.name)]
        return any((fork, *call) in self._calls for call in calls)

    @cached_property
    def _calls(self) -> set[tuple[Run, Kind, str]]:
        """An indirect call may reach any method of its name."""
        return {
            (_fork(compilation), site.kind, _callee(site))
            for compilation in self._compilations
            for site in compilation.sites
            if site.kind in (Kind.DIRECT_CALL, Kind.INDIRECT_CALL)
            and (site.frequency is None or site.frequency >= self._hot_threshold)
        }


def _callee(site: Site) -> str:
    return site.subject.rpartition(".")[2] if site.kind is Kind.INDIRECT_CALL else site.subject


def _fork(compilation: Compilation) -> Run:
    return Run(compilation.run.id, compilation.run.label)


def _code(function: Frame) -> Hashable:
    if isinstance(function, HostFrame):
        return function.method
    return function.uri, function.start, function.end


def _enclosing(frame: Frame, compilation: Compilation) -> Hashable:
    """The innermost function around a frame."""
    if isinstance(frame, HostFrame):
        return frame.method
    around = [
        function
        for function in (compilation.function, *compilation.inlined)
        if isinstance(function, GuestFrame)
        and function.uri == frame.uri
        and function.start <= frame.start
        and frame.end <= function.end
    ]
    return _code(max(around, key=lambda function: function.start)) if around else None


def _keeps(caller: Compilation, kind: Kind, frame: Frame) -> bool:
    """Whether the caller has this work, hot or not, or has work that can't be told from it."""
    if caller.incomplete:
        return True
    truffle = caller.compiler is Compiler.TRUFFLE
    for site in caller.sites:
        if site.kind is kind and site.frequency != 0:
            chain = site.position.guest if truffle else site.position.host
            if not chain or any(_may_be(other, frame) for other in chain):
                return True
    return False


def _may_be(one: Frame, other: Frame) -> bool:
    if isinstance(one, HostFrame) and isinstance(other, HostFrame):
        return one.method == other.method and (one.bci == other.bci or min(one.bci, other.bci) < 0)
    if isinstance(one, GuestFrame) and isinstance(other, GuestFrame):
        vague = one.expression is None or other.expression is None
        return _code(one) == _code(other) and (vague or one.expression == other.expression)
    return False


def _removed_by_all(finding: Finding, inliners: Sequence[Compilation]) -> Finding:
    return replace(
        finding,
        severity="hint",
        message=f"{finding.message}, but only where it is not inlined",
        advice="Nothing to do while its callers inline it.",
        notes=(
            f"Removed in every compiled caller: {wording.function_names(inliners, _MAX_CALLERS_NAMED)}.",
            *finding.notes,
        ),
    )
