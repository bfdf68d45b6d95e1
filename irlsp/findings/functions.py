"""The functions of a run: those that were compiled, and those that only a trace or samples name."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.heap import Heaps
from irlsp.findings.model import WARNINGS, Finding, Function, Related
from irlsp.findings.steps.anchor import Placer
from irlsp.findings.steps.gather import without_sites
from irlsp.findings.steps.inlining import Callers, names
from irlsp.ir.frames import Frame, GuestFrame, HostFrame, Method, only_in_jdk
from irlsp.ir.method_sizes import Size
from irlsp.runs.history import Compiled, History, file_name, is_final, lasting_key, method_key
from irlsp.settings import View
from irlsp.sources.place import Place, Precision


class Inlined:
    """Numbers the user's functions that are inlined, since an edit to one outdates its callers' code."""

    def __init__(self, placer: Placer) -> None:
        self.all: list[Related] = []
        self._placer = placer
        self._indexes: dict[Frame, int | None] = {}

    def into(self, history: History) -> tuple[int, ...]:
        indexes = (self._index(frame) for each in history.chosen for frame in each.compilation.inlined)
        return tuple(dict.fromkeys(index for index in indexes if index is not None))

    def _index(self, frame: Frame) -> int | None:
        if frame not in self._indexes:
            place = self._placer.sources.place_inlined(frame)
            self._indexes[frame] = len(self.all) if place else None
            if place:
                name = frame.method.short_name if place.span and isinstance(frame, HostFrame) else ""
                self.all.append(Related(place, name or f"code from {place.name}"))
        return self._indexes[frame]


class Functions:
    """A function's index is that of its history. Those that only samples name come after."""

    def __init__(
        self, histories: Sequence[History], placer: Placer, callers: Callers, heaps: Heaps, view: View
    ) -> None:
        self._placer = placer
        self.inlined = Inlined(placer)
        self._all = [
            _compiled(each, placer, callers, heaps, self.inlined)
            if each.chosen
            else _traced(each, placer, view)
            for each in histories
        ]
        self._indexes = {
            history.function.method: index
            for index, history in enumerate(histories)
            if isinstance(history.function, HostFrame)
        }

    def __getitem__(self, index: int) -> Function:
        return self._all[index]

    def index_of(self, frame: HostFrame) -> int:
        """A method that samples show need not have been compiled by itself."""
        method = frame.method
        if method not in self._indexes:
            self._indexes[method] = len(self._all)
            self._all.append(_uncompiled(frame, self._placer))
        return self._indexes[method]

    def foreign_classes(self, others: Iterable[str]) -> frozenset[str]:
        """Those that the user can't edit. Of `others`, no method need have been compiled."""
        compiled = [(method.holder, self._all[index].place) for method, index in self._indexes.items()]
        foreign = {name for name, place in compiled if place.library or not place.file}
        for name in sorted(set(others) - {name for name, _ in compiled}):
            origin = None if only_in_jdk(name) else self._placer.origin(HostFrame(Method(name, "")))
            if origin is None or origin.library or not origin.file:
                foreign.add(name)
        return frozenset(foreign)

    def summed_up(
        self,
        findings: Sequence[Finding],
        bytes_shares: Mapping[Method, float] | None,
        time_shares: Mapping[Method, float] | None,
        guest_time_shares: Sequence[float | None],
        *,
        only_recorded: bool,
    ) -> list[Function]:
        # The text of an earlier run may be gone, so warnings are counted by their lines.
        lines = {
            (each.owner, each.rule, each.place.name, each.place.line)
            for each in findings
            if each.compiled_severity in WARNINGS and not each.mirror
        }
        warnings: list[Counter[str]] = [Counter() for _ in self._all]
        for owner, rule, _, _ in lines:
            warnings[owner][rule] += 1
        warned: dict[Hashable, set[int]] = defaultdict(set)
        for each in findings:
            if each.severity in WARNINGS and each.place.function and not each.mirror:
                warned[each.place.name, each.place.function].add(each.owner)
        methods = {index: method for method, index in self._indexes.items()}

        def share(shares: Mapping[Method, float] | None, index: int) -> float | None:
            return shares.get(methods[index], 0.0) if shares is not None and index in methods else None

        def warned_in(index: int, place: Place) -> str:
            owners = warned.get((place.name, place.function), set()) - {index}
            return wording.listed(sorted({self._all[each].short_name for each in owners}), 1)

        return [
            replace(
                function,
                only_recorded=only_recorded,
                warned_in=warned_in(index, function.place),
                warnings=dict(warnings[index]) if _is_final(function) else None,
                bytes_share=share(bytes_shares, index),
                time_share=guest_time_shares[index]
                if index < len(guest_time_shares)
                else share(time_shares, index),
            )
            for index, function in enumerate(self._all)
        ]


def _compiled(history: History, placer: Placer, callers: Callers, heaps: Heaps, inlined: Inlined) -> Function:
    compilation, function = history.chosen[0].compilation, history.function
    key, section = lasting_key(compilation), (0, 0)
    if isinstance(function, GuestFrame):
        key, section = f"{placer.origin(function).name}\0{key}", (function.start, function.end)
    inliners = callers.inlining(function, compilation.run.label)
    own = [each for each in inliners if (frame := each.compilation.function) and placer.is_users(frame)]
    return Function(
        name=history.name,
        short_name=wording.short_name(compilation),
        key=key,
        section=section,
        place=placer.place_compiled(compilation),
        chosen=tuple(map(without_sites, history.chosen)),
        heap=tuple(heaps.of(each.compilation) for each in history.chosen),
        history=tuple(map(_listed, history.compilations)),
        inlined_into=names(own or inliners, 1),
        inlines=inlined.into(history),
        failed=history.compilations[0].compilation.failure is not None,
        failed_late=history.failed_late,
        size=history.size,
    )


def _uncompiled(frame: HostFrame, placer: Placer, size: Size | None = None) -> Function:
    method, place = frame.method, placer.place_function(frame)
    return Function(
        name=str(method), short_name=method.short_name, key=method_key(method), place=place, size=size
    )


def _traced(history: History, placer: Placer, view: View) -> Function:
    if isinstance(history.function, HostFrame):
        return _uncompiled(history.function, placer, history.size)
    name, traced = history.name, history.events[-1].function
    by_name = placer.sources.place_by_name(traced, name) if traced and view != "host" else None
    return Function(
        name=name,
        short_name=name,
        key=f"{file_name(traced) if traced else ''}\0{name}",
        place=by_name or Place("", None, Precision.FUNCTION, library=bool(traced and traced.is_built_in)),
        failed=True,
    )


def _listed(compiled: Compiled) -> Compiled:
    """An editor holds the histories of several runs, so they have only what a list of them shows."""
    compilation = without_sites(compiled).compilation
    return Compiled(compiled.dump, replace(compilation, name="", function=None, advice=()))


def _is_final(function: Function) -> bool:
    return bool(function.chosen) and all(is_final(each.compilation) for each in function.chosen)
