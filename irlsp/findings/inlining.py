"""Judges code that is inlined across all its callers."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.history import is_final, succeeded
from irlsp.findings.model import Compiled, Finding
from irlsp.findings.work import Work, is_observed
from irlsp.ir.frames import Frame, GuestFrame, HostFrame
from irlsp.ir.sites import Compilation, Compiler, Kind, Site, Tier

_MAX_CALLERS_NAMED = 6

_Fork = tuple[str, str]


class _Caller:
    def __init__(self, compilation: Compilation) -> None:
        self.compilation = compilation

    def keeps(self, kind: Kind, frame: Frame) -> bool:
        """Whether it has this work, hot or not, or has work that can't be told from it."""
        alike = self._frames.get((kind, _code(frame)), ())
        unseen = self.compilation.incomplete or (kind, None) in self._frames
        return unseen or any(_may_be(other, frame) for other in alike)

    @cached_property
    def _frames(self) -> dict[tuple[Kind, Hashable], set[Frame]]:
        truffle = self.compilation.compiler is Compiler.TRUFFLE
        frames: dict[tuple[Kind, Hashable], set[Frame]] = {}
        for site in self.compilation.sites:
            if site.frequency != 0 and site.kind is not Kind.INLINED_CALL:
                chain = site.position.guest if truffle else site.position.host
                if not chain:
                    frames[site.kind, None] = set()
                for frame in chain:
                    frames.setdefault((site.kind, _code(frame)), set()).add(frame)
        return frames


class Callers:
    """Who inlines and who calls each function, among the compilations that speak."""

    def __init__(self, speaking: Sequence[Compiled], hot_threshold: float) -> None:
        self._hot_threshold = hot_threshold
        self._compilations = [each.compilation for each in speaking if succeeded(each.compilation)]
        self._notes: dict[tuple[_Fork, Kind, Frame], tuple[str, ...]] = {}
        self._inliners: dict[tuple[_Fork, Hashable], list[_Caller]] = defaultdict(list)
        for compilation in filter(is_final, self._compilations):
            caller, fork = _Caller(compilation), _fork(compilation)
            own = compilation.function and _code(compilation.function)
            for code in {_code(frame) for frame in compilation.inlined} - {own}:
                self._inliners[fork, code].append(caller)

    def inlining(self, compilation: Compilation) -> list[Compilation]:
        """The callers that inline this compilation's function."""
        return [caller.compilation for caller in self._inliners_of(compilation.function, compilation)]

    def judge(self, finding: Finding, work: Work) -> Finding:
        compilation = work.compiled.compilation
        if work.anchor is None or work.on_interpreter:
            return finding
        frame, kind = work.anchor.frame, work.site.kind
        inliners = self._inliners_of(compilation.function, compilation)
        if inliners and compilation.tier is Tier.FIRST:
            return _demoted(finding, "Judged in the last tier of the callers", self.inlining(compilation))
        if (
            inliners
            and not (work.compiled.benchmark or is_observed(work.site) or self._is_called(compilation))
            and not any(caller.keeps(kind, frame) for caller in inliners)
        ):
            return _demoted(finding, "Removed in all the compiled callers", self.inlining(compilation))
        if not work.placer.reads(library=finding.place.library):
            return finding
        key = _fork(compilation), kind, frame
        if key not in self._notes:
            self._notes[key] = _survival(
                self._inliners_of(_enclosing(frame, compilation), compilation), kind, frame
            )
        return replace(finding, notes=self._notes[key] + finding.notes)

    def _inliners_of(self, function: Frame | None, beside: Compilation) -> Sequence[_Caller]:
        return self._inliners.get((_fork(beside), _code(function)), ()) if function else ()

    def _is_called(self, compilation: Compilation) -> bool:
        """Whether other compiled code may call the function's own compilation."""
        function, fork = compilation.function, _fork(compilation)
        if isinstance(function, HostFrame):
            method = function.method
            calls = [(Kind.DIRECT_CALL, method.qualified_name)]
            calls += ((Kind.INDIRECT_CALL, name) for name in (method.name, *self._aliases[compilation.name]))
        else:
            calls = [(Kind.DIRECT_CALL, compilation.name)]
        return any((fork, *call) in self._calls for call in calls)

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        """The names of the interface methods that each function is behind, as a lambda or a reference."""
        aliases = defaultdict(set)
        for compilation in self._compilations:
            if compilation.called_as:
                aliases[compilation.name].add(compilation.called_as)
        return aliases

    @cached_property
    def _calls(self) -> set[tuple[_Fork, Kind, str]]:
        return {
            (_fork(compilation), site.kind, _callee(site))
            for compilation in self._compilations
            for site in compilation.sites
            if site.kind in (Kind.DIRECT_CALL, Kind.INDIRECT_CALL)
            and (site.frequency is None or site.frequency >= self._hot_threshold)
        }


def _callee(site: Site) -> str:
    """An indirect call may reach any method of its name."""
    return site.subject.rpartition(".")[2] if site.kind is Kind.INDIRECT_CALL else site.subject


def _fork(compilation: Compilation) -> _Fork:
    return compilation.run.id, compilation.run.label


def _code(frame: Frame) -> Hashable:
    """A Java frame's method, or a guest frame's section."""
    return frame.method if isinstance(frame, HostFrame) else (frame.uri, frame.start, frame.end)


def _enclosing(frame: Frame, compilation: Compilation) -> Frame | None:
    """The innermost function around a frame."""
    if isinstance(frame, HostFrame):
        return frame
    around = (
        function
        for function in (compilation.function, *compilation.inlined)
        if isinstance(function, GuestFrame)
        and function.uri == frame.uri
        and function.start <= frame.start
        and frame.end <= function.end
    )
    return max(around, key=lambda function: function.start, default=None)


def _may_be(one: Frame, other: Frame) -> bool:
    """For two frames in the same method or section."""
    if isinstance(one, HostFrame) and isinstance(other, HostFrame):
        return one.bci == other.bci or min(one.bci, other.bci) < 0
    expressions = [frame.expression for frame in (one, other) if isinstance(frame, GuestFrame)]
    return None in expressions or len(set(expressions)) == 1


def _survival(inliners: Sequence[_Caller], kind: Kind, frame: Frame) -> tuple[str, ...]:
    keepers = [caller.compilation for caller in inliners if caller.keeps(kind, frame)]
    # A method is also compiled as part of each lambda that only calls it.
    kept, total = (
        len({(each.name, each.function and _code(each.function)) for each in compilations})
        for compilations in (keepers, [caller.compilation for caller in inliners])
    )
    if total < 2 or not keepers:
        return ()
    names = wording.function_names(keepers, _MAX_CALLERS_NAMED)
    return (f"Survives in {kept} of {total} callers that inline it: {names}.",)


def _demoted(finding: Finding, reason: str, inliners: Sequence[Compilation]) -> Finding:
    names = wording.function_names(inliners, _MAX_CALLERS_NAMED)
    return replace(
        finding,
        severity="hint",
        message=f"{finding.message}, but only where it is not inlined",
        advice="Nothing to do while its callers inline it.",
        notes=(f"{reason} that inline it: {names}.", *finding.notes),
    )
