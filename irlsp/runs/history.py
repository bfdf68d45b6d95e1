"""Sorts one run's compilations by function, and chooses those that its findings come from."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from posixpath import basename
from urllib.parse import unquote

from msgspec import Struct

from irlsp.grouping import grouped
from irlsp.ir.frames import Frame, GuestFrame, HostFrame, Method
from irlsp.ir.hidden_classes import is_hidden, lasting_name
from irlsp.ir.method_sizes import Size
from irlsp.ir.sites import Compilation, Event, EventKind, Tier
from irlsp.runs.hosted import is_hot, maybe_cold, taken_apart

_ENDLESS = 20
_UNCOMPILED = (EventKind.FAILED, EventKind.TOO_LARGE)


class Compiled(Struct, frozen=True, array_like=True, gc=False):
    """A compilation, and the dump that it is in."""

    dump: str
    compilation: Compilation


class History(Struct, frozen=True):
    """What one run holds of one function. A function that only an event names has no compilation."""

    name: str
    compilations: tuple[Compiled, ...]
    """Newest first."""
    chosen: tuple[Compiled, ...]
    """One, or one for each split and VM. They are failed or cut where none is better."""
    events: tuple[Event, ...] = ()

    @property
    def function(self) -> Frame | None:
        if self.chosen:
            return self.chosen[0].compilation.function
        return next((frame for each in self.events if each.size for frame in each.position.host), None)

    @property
    def size(self) -> Size | None:
        sizes = (*(each.compilation.size for each in self.compilations), *(each.size for each in self.events))
        return next(filter(None, sizes), None)

    @property
    def settles(self) -> bool:
        """Whether it was compiled no more often than a warm-up explains."""
        own = sum(not each.compilation.hosted for each in self.compilations)
        return own < _ENDLESS * max(len(self.chosen), 1)

    @property
    def failed_late(self) -> bool:
        """After the graph that findings come from, so that only a trace tells."""
        return any(event.lasting for event in self.events)


def succeeded(compilation: Compilation) -> bool:
    return compilation.judged and compilation.failure is None


def is_final(compilation: Compilation) -> bool:
    """Whether its sites are the compiler's last word."""
    return succeeded(compilation) and compilation.tier is not Tier.FIRST


def finished(compilation: Compilation) -> float:
    """Graal dates a compilation by the whole second in which it starts."""
    return compilation.time + 2 * (compilation.time % 1 == 0)


def standing(compilation: Compilation) -> tuple[bool, bool, bool]:
    """Of a function's compilations, those of the greatest are chosen."""
    return succeeded(compilation), compilation.tier is not Tier.FIRST, not compilation.osr


def histories(compilations: Iterable[Compiled], events: Sequence[Event]) -> list[History]:
    """The function that was compiled last comes first."""
    named: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        named[event.name].append(event)
    # The dump of one that fails early may have only a name without its spaces and dots. The trace has more.
    failed = {each.name for each in events if each.kind is EventKind.FAILED}
    mangled = {name.replace(" ", "_").replace(".", "_") for name in failed} - named.keys()
    compilations = (
        each for each in compilations if each.compilation.judged or each.compilation.name not in mangled
    )
    found = []
    ordered = _with_hosted(_newest_first(compilations), {each.name for each in events if each.lasting})
    for function in grouped(ordered, lambda each: _identity(each.compilation)):
        newest = function[0].compilation
        own = tuple(event for event in named.get(newest.name, ()) if is_of(event, newest))
        found.append(History(newest.name, tuple(function), choose(function), own))
    # A compilation that fails early leaves no dump, and a method that is too large has none.
    told = {id(event) for history in found for event in history.events}
    failures = (each for each in events if each.kind in _UNCOMPILED and id(each) not in told)
    undumped = {(each.name, each.function): each for each in failures}
    return found + [History(each.name, (), (), (each,)) for each in undumped.values()]


def lasting_key(compilation: Compilation) -> str:
    """A JVM method's name from run to run. Hidden classes are named alike, so their callees tell."""
    function = compilation.function
    if not isinstance(function, HostFrame):
        return compilation.name
    if not is_hidden(function.method.holder):
        return method_key(function.method)
    frames = (function, *compilation.inlined[:1])
    return lasting_name(" ".join(method_key(each.method) for each in frames if isinstance(each, HostFrame)))


def method_key(method: Method) -> str:
    return f"{method.holder}.{method.name}{method.descriptor}"


def file_name(function: GuestFrame) -> str:
    """Empty where a trace names a source by something else than its file, as in `<module>`."""
    return "" if function.uri.startswith("<") else basename(unquote(function.uri).replace("\\", "/"))


def _identity(compilation: Compilation) -> Hashable:
    """Lambdas and constructors share their names, so a guest function goes by its section."""
    function = compilation.function
    if isinstance(function, GuestFrame):
        return compilation.name, function.uri, function.start, function.end
    return lasting_key(compilation)


def is_of(event: Event, compilation: Compilation) -> bool:
    traced, function = event.function, compilation.function
    if traced is None or function is None:
        return True
    in_file = not isinstance(function, GuestFrame) or file_name(traced) in ("", file_name(function))
    return in_file and traced.line == function.line


def _newest_first(compilations: Iterable[Compiled]) -> list[Compiled]:
    # A compilation can be in two files: a log and its thread's file, or a dump and its gzipped copy.
    unique: dict[Hashable, Compiled] = {}
    for compiled in compilations:
        each = compiled.compilation
        key = (each.run, each.compiler, each.id, each.name, each.time)
        if key not in unique or not unique[key].compilation.judged:
            unique[key] = compiled
    return sorted(unique.values(), key=lambda each: (each.compilation.time, each.compilation.id))[::-1]


def _with_hosted(newest_first: list[Compiled], failed_late: Container[str]) -> list[Compiled]:
    """With a compilation for each guest function that is inlined into a call from Java."""
    roots = [each.compilation for each in newest_first if each.compilation.entries]
    if not roots:
        return newest_first
    hot = {each.compilation.function for each in newest_first}
    hot |= {entry.function for root in roots for entry in root.entries if is_hot(entry)}
    found = []
    for compiled in newest_first:
        if not compiled.compilation.entries:
            found.append(compiled)
            continue
        root, *parts = taken_apart(compiled.compilation)
        parts = parts if succeeded(root) and root.name not in failed_late else []
        parts = [each if each.function in hot else maybe_cold(each) for each in parts]
        found += (Compiled(compiled.dump, each) for each in (*parts, root))
    return found


def choose(function: list[Compiled]) -> tuple[Compiled, ...]:
    """The newest of each split in each VM that took the function furthest. They come newest first."""
    if len(function) == 1:
        return (function[0],)
    chosen: list[Compiled] = []
    for fork in grouped(function, lambda each: each.compilation.run.label):
        furthest = max(standing(each.compilation)[:2] for each in fork)
        peers = (each for each in fork if standing(each.compilation)[:2] == furthest)
        # A benchmark's forks repeat one another. Other VMs may each do something else.
        for vm in grouped(peers, lambda each: each.compilation.run.label or each.compilation.run.process):
            chosen += _newest_of_each_split(vm)
    return tuple(chosen)


def _newest_of_each_split(vm: list[Compiled]) -> list[Compiled]:
    best = max(standing(each.compilation) for each in vm)
    peers = [each for each in vm if standing(each.compilation) == best]
    own = (each for each in peers if not each.compilation.hosted)
    splits = [split[0] for split in grouped(own, lambda each: each.compilation.target)]
    if peers[0].compilation.hosted:  # of several splits, nothing tells which one it outdates
        return [peers[0], *splits] if splits[1:] else peers[:1]
    return splits
