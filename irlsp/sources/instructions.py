"""What a run shows of each source file's methods: the work at each line and bytecode index."""

from msgspec import Struct

from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation, Kind
from irlsp.sources.origins import host_path
from irlsp.sources.place import Wanted

LINKAGE = (
    "jdk.internal.misc.Unsafe",
    "java.lang.invoke.",
    "java.lang.StringConcatHelper",
    "java.lang.String$$",
)
"""The classes through which an `invokedynamic`, or the call of a handle, does its work."""

_CALLS = frozenset({Kind.INDIRECT_CALL, Kind.DIRECT_CALL, Kind.INLINED_CALL})
_WRITTEN_AS = {
    Kind.ALLOCATION: Kind.ALLOCATION,
    Kind.REMOVED_ALLOCATION: Kind.ALLOCATION,
    Kind.BOX: Kind.BOX,
    Kind.REMOVED_BOX: Kind.BOX,
    Kind.LOCK: Kind.LOCK,
    Kind.REMOVED_LOCK: Kind.LOCK,
}

Lines = dict[int, dict[int, list[Wanted]]]
"""One method's work, by line and bytecode index."""


class Instructions(Struct, frozen=True, array_like=True, gc=False):
    """Each piece of a method's work is three numbers: its line, bytecode index and index in `wants`."""

    wants: list[Wanted] = []
    compiled: dict[Method, list[int]] = {}
    sampled: dict[Method, list[int]] = {}
    """Apart, as a sample's stack may lack frames: its callee need not be the one that is written."""
    inlined: dict[str, list[tuple[int, int, int]]] = {}
    """By class: where a range of lines that Kotlin inlined starts and stops, and the line of its call."""

    def written_line(self, method: Method, line: int) -> int:
        ranges = self.inlined.get(method.holder, ())
        return next((call for start, stop, call in ranges if start <= line < stop), line)

    def methods(self) -> list[Method]:
        return list(self.compiled | self.sampled)

    def lines(self, method: Method, *, with_samples: bool = True) -> Lines:
        numbers = iter(self.compiled.get(method, []) + (self.sampled.get(method, []) if with_samples else []))
        lines: Lines = {}
        for line, bci, index in zip(numbers, numbers, numbers, strict=True):
            written = self.written_line(method, line) if self.inlined else line
            lines.setdefault(written, {}).setdefault(bci, []).append(self.wants[index])
        return lines


def essential(wanted: Wanted) -> Wanted:
    """Without what says nothing of the expression. Wants that are equal after this have the same place."""
    kind, callee = wanted.kind, wanted.callee
    if callee is None and kind in _CALLS:
        holder, _, name = wanted.subject.rpartition(".")
        return Wanted(callee=Method(holder, name)) if name else Wanted(Kind.DIRECT_CALL)
    written = _WRITTEN_AS.get(kind) if kind else None
    if written is Kind.LOCK and callee is None:
        return Wanted(Kind.LOCK)
    if written in (None, Kind.LOCK) or (callee and not callee.holder.startswith(LINKAGE)):
        return Wanted(callee=callee)
    return Wanted(written, wanted.subject, callee)


class InstructionTable:
    def __init__(self) -> None:
        # Dictionaries, for their order: equal runs give equal tables.
        self._compiled: dict[tuple[HostFrame, Kind | None, str, Method | None], None] = {}
        self._sampled: dict[tuple[HostFrame, Kind | None, str, Method | None], None] = {}

    def add_compilation(self, compilation: Compilation) -> None:
        seen = self._compiled
        inlined = _without_overloads(compilation)
        for site in compilation.sites:
            callee = inlined.get(site.subject) if site.kind is Kind.INLINED_CALL else None
            for frame in site.position.host:
                if frame.line is not None:
                    if callee is None or callee.holder.startswith(LINKAGE):
                        seen[frame, site.kind, site.subject, callee] = None
                    else:
                        seen[frame, None, "", callee] = None
                callee = frame.method

    def add(self, frame: HostFrame, wanted: Wanted) -> None:
        """For a sample."""
        self._sampled[frame, wanted.kind, wanted.subject, wanted.callee] = None

    def by_file(self) -> dict[str, Instructions]:
        """By `host_path`."""
        files: dict[str, tuple[Instructions, dict[Wanted, int]]] = {}
        paths: dict[tuple[str, str | None], str] = {}
        for seen in (self._compiled, self._sampled):
            for frame, wanted in {(key[0], essential(Wanted(*key[1:]))): None for key in seen}:
                if frame.line is None:
                    continue
                origin = frame.method.holder, frame.file
                path = paths.get(origin) or paths.setdefault(origin, host_path(frame))
                file, indexes = files.get(path) or files.setdefault(path, (Instructions(), {}))
                index = indexes.setdefault(wanted, len(indexes))
                if index == len(file.wants):
                    file.wants.append(wanted)
                methods = file.compiled if seen is self._compiled else file.sampled
                methods.setdefault(frame.method, []).extend((frame.line, frame.bci, index))
        return {path: file for path, (file, _) in files.items()}


def _without_overloads(compilation: Compilation) -> dict[str, Method | None]:
    """A call's site names its callee without the descriptor, which the list of inlined methods has."""
    methods: dict[str, Method | None] = {}
    for function in compilation.inlined:
        if isinstance(function, HostFrame):
            name = function.method.qualified_name
            methods[name] = None if name in methods else function.method
    return methods
