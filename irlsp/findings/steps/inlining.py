"""Sets each piece of work against all the callers that inline its code."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from irlsp.findings import wording
from irlsp.findings.work import Work, is_observed
from irlsp.ir.frames import Frame, GuestFrame, HostFrame
from irlsp.ir.sites import CALL_KINDS, Compilation, Compiler, Kind, Site
from irlsp.runs.history import Compiled, is_final, succeeded

_MAX_CALLERS_NAMED = 6
_GUEST_INDIRECT_CALL = Kind.INDIRECT_CALL, ""
_MAY_ALLOCATE = Kind.ALLOCATION, Kind.BOX, Kind.DIRECT_CALL, Kind.INDIRECT_CALL


class Caller:
    def __init__(self, compilation: Compilation) -> None:
        self.compilation = compilation
        self.name = wording.short_name(compilation)
        # A method is also compiled as part of each lambda that only calls it.
        self.function = compilation.name, compilation.function and _code(compilation.function)
        self._frames: dict[Kind, dict[Hashable, set[Frame]]] = {}

    def keeps(self, kind: Kind, frame: Frame) -> bool:
        """Whether it has this work, hot or not, or has work that can't be told from it."""
        frames = self._frames.get(kind)
        if frames is None:
            frames = self._frames[kind] = self._frames_of(kind)
        unseen = self.compilation.incomplete or None in frames
        return unseen or any(_may_be(other, frame) for other in frames.get(_code(frame), ()))

    def removes(self, frame: Frame) -> bool:
        """Whether it has nothing there that could make an object."""
        return not any(self.keeps(kind, frame) for kind in _MAY_ALLOCATE)

    def _frames_of(self, kind: Kind) -> dict[Hashable, set[Frame]]:
        truffle = self.compilation.compiler is Compiler.TRUFFLE
        frames: dict[Hashable, set[Frame]] = {}
        for site in self.compilation.sites:
            if site.kind is kind and site.frequency != 0:
                chain = site.position.guest if truffle else site.position.host
                if not chain:
                    frames[None] = set()
                for frame in chain:
                    frames.setdefault(_code(frame), set()).add(frame)
        return frames


class Callers:
    """Who inlines and who calls each function, among the chosen compilations of each fork."""

    def __init__(self, chosen: Sequence[Compiled], hot_threshold: float) -> None:
        self._hot_threshold = hot_threshold
        self._compilations = [each.compilation for each in chosen if succeeded(each.compilation)]
        self._notes: dict[tuple[str, Kind, Frame], tuple[str, ...]] = {}
        self._callers: dict[int, Caller] = {}
        self._inliners: dict[tuple[str, Hashable], list[Caller]] = defaultdict(list)
        self._own: dict[tuple[str, Hashable], Caller] = {}
        for compilation in filter(is_final, self._compilations):
            caller = self._callers[id(compilation)] = Caller(compilation)
            self._own.setdefault((compilation.run.label, caller.function[1]), caller)
            for code in {_code(frame) for frame in compilation.inlined} - {caller.function[1]}:
                self._inliners[compilation.run.label, code].append(caller)

    def of(self, final: Compilation) -> Caller:
        return self._callers[id(final)]

    def inlining(self, function: Frame | None, label: str) -> Sequence[Caller]:
        return self._inliners.get((label, _code(function)), ()) if function else ()

    def holding(self, frame: HostFrame, label: str) -> list[Caller]:
        """The last-tier compilations that have the frame's method in them."""
        own = self._own.get((label, frame.method))
        return [*([own] if own else []), *self.inlining(frame, label)]

    def weigh(self, work: Work, *, with_notes: bool) -> None:
        compilation = work.compilation
        if compilation is None or work.anchor is None or work.on_interpreter:
            return
        frame = work.anchor.frame
        inliners = self.inlining(compilation.function, work.label)
        if inliners and (work.first_tier or self._all_remove(work, compilation, frame, inliners)):
            work.removed_by = names(inliners, _MAX_CALLERS_NAMED)
        elif with_notes:
            key = work.label, work.kind, frame
            if key not in self._notes:
                around = self.inlining(_enclosing(frame, compilation), work.label)
                self._notes[key] = _survival(around, work.kind, frame)
            work.notes += self._notes[key]

    def _all_remove(self, work: Work, own: Compilation, frame: Frame, inliners: Sequence[Caller]) -> bool:
        if own.benchmark or is_observed(work.sites[0]) or self._is_called(own):
            return False
        return not any(caller.keeps(work.kind, frame) for caller in inliners)

    def _is_called(self, compilation: Compilation) -> bool:
        """Whether other compiled code may call the function's own compilation."""
        function = compilation.function
        if isinstance(function, HostFrame):
            method = function.method
            calls = [(Kind.DIRECT_CALL, method.qualified_name)]
            calls += ((Kind.INDIRECT_CALL, name) for name in (method.name, *self._aliases[compilation.name]))
        else:
            calls = [(Kind.DIRECT_CALL, compilation.name), _GUEST_INDIRECT_CALL]
        return any((compilation.run.label, *call) in self._calls for call in calls)

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        """The names of the interface methods that each function is behind, as a lambda or a reference."""
        aliases = defaultdict(set)
        for compilation in self._compilations:
            if compilation.called_as:
                aliases[compilation.name].add(compilation.called_as)
        return aliases

    @cached_property
    def _calls(self) -> set[tuple[str, Kind, str]]:
        return {
            (compilation.run.label, site.kind, _callee(site))
            for compilation in self._compilations
            for site in compilation.sites
            if site.kind in CALL_KINDS and (site.frequency is None or site.frequency >= self._hot_threshold)
        }


def names(callers: Sequence[Caller], most: int) -> str:
    return wording.listed(sorted({caller.name for caller in callers}), most)


def _callee(site: Site) -> str:
    """An indirect call may reach any method of its name, and a guest's any function."""
    return site.subject.rpartition(".")[2] if site.kind is Kind.INDIRECT_CALL else site.subject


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


def _survival(inliners: Sequence[Caller], kind: Kind, frame: Frame) -> tuple[str, ...]:
    total = len({caller.function for caller in inliners})
    keepers = [caller for caller in inliners if caller.keeps(kind, frame)] if total > 1 else []
    if not keepers:
        return ()
    kept = len({caller.function for caller in keepers})
    return (f"Survives in {kept} of {total} callers that inline it: {names(keepers, _MAX_CALLERS_NAMED)}.",)
