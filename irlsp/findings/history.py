"""Sorts compilations by function, and picks those that speak for each."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from posixpath import basename

from msgspec import Struct

from irlsp.findings.grouping import grouped
from irlsp.findings.model import Compiled
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Compilation, Compiler, Event, EventKind, Summary, Tier
from irlsp.sources.uris import dump_path, plain_path
from irlsp.sources.workspace import Sources

# A hidden class is named after its address, which changes from run to run.
_HIDDEN_SUFFIX = re.compile(r"(?<=\$\$Lambda).*|[/+]0x[0-9a-f]+$")


class History(Struct, frozen=True):
    """One function's compilations, newest first. A function that only a trace names has none."""

    name: str
    compilations: tuple[Compiled, ...]
    current: tuple[Compiled, ...]
    """Those of the run that speaks."""
    speaking: tuple[Compiled, ...]
    previous: tuple[Compiled, ...]
    """Those that spoke in the run before."""
    events: tuple[Event, ...] = ()
    """Of the run that speaks."""

    @property
    def failed_late(self) -> bool:
        return any(event.lasting for event in self.events)

    @property
    def representative(self) -> Compilation:
        """The one to name and place the function by; made up where only a Truffle trace names it."""
        if self.speaking:
            return self.speaking[0].compilation
        return Compilation(0, Compiler.TRUFFLE, 0, self.events[0].run, 0, self.name, None, judged=False)


def succeeded(compilation: Compilation) -> bool:
    return compilation.judged and compilation.failure is None


def is_final(compilation: Compilation) -> bool:
    """Whether its sites are the compiler's last word."""
    return succeeded(compilation) and compilation.tier is not Tier.FIRST


def histories(summaries: Sequence[Summary], sources: Sources) -> list[History]:
    events: dict[str, list[Event]] = defaultdict(list)
    for summary in summaries:
        for event in summary.events:
            events[event.name].append(event)
    newest_first = _newest_first(summaries)
    functions = [
        function
        for namesakes in grouped(newest_first, lambda each: _name_key(each.compilation, sources))
        for function in _told_apart(namesakes)
    ]
    found = [_history(function, events) for function in functions]
    for name, own in events.items():
        if failures := [event for event in own if event.kind is EventKind.FAILED]:
            namesakes = [each for each in found if each.name == name]
            found = [each for each in found if each.name != name] + _with_undumped(namesakes, failures)
    return found


def _with_undumped(namesakes: list[History], failures: list[Event]) -> list[History]:
    """A compilation that fails early leaves no dump, but is its function's newest all the same."""
    newest = max(reversed(failures), key=lambda each: each.time)
    apart = [each for each in namesakes if each.representative.run.id != newest.run.id]
    if any(each.current[0].compilation.time >= newest.time for each in apart):
        return namesakes
    dumped = [each for each in namesakes if each.representative.run.id == newest.run.id]
    undumped = {
        event.function: event
        for event in failures
        if event.run.id == newest.run.id and not any(_is_of(event, each.representative) for each in dumped)
    }
    # Between runs an edit may have moved the function, so any of its name in its file may be the one.
    kept = [each for each in apart if not any(_is_in_file(e, each.representative) for e in undumped.values())]
    return [*dumped, *kept, *(History(each.name, (), (), (), (), (each,)) for each in undumped.values())]


def _is_of(event: Event, compilation: Compilation) -> bool:
    """Lambdas and constructors share their names."""
    function = compilation.function
    return not (event.function and function) or (
        event.function.line == function.line and _is_in_file(event, compilation)
    )


def _is_in_file(event: Event, compilation: Compilation) -> bool:
    """A trace may name a source by something else than its file, as in `<module>`."""
    traced, function = event.function, compilation.function
    if traced is None or traced.uri.startswith("<") or not isinstance(function, GuestFrame):
        return True
    return basename(plain_path(traced.uri)) == basename(dump_path(function.uri))


def _newest_first(summaries: Sequence[Summary]) -> list[Compiled]:
    # A compilation can be in two files: a log and its thread's file, or a dump and its gzipped copy.
    unique: dict[Hashable, Compiled] = {}
    for summary in sorted(summaries, key=lambda summary: summary.path):
        for each in summary.compilations:
            key = (each.run, each.compiler, each.id, each.name, each.time)
            if key not in unique or not unique[key].compilation.judged:
                unique[key] = Compiled(summary.path, each)
    runs = grouped(unique.values(), lambda each: each.compilation.run.id)
    for run in runs:
        run.sort(key=lambda each: (each.compilation.time, each.compilation.id))
    runs.sort(key=lambda run: run[-1].compilation.time)
    return [each for run in reversed(runs) for each in reversed(run)]


def _name_key(compilation: Compilation, sources: Sources) -> Hashable:
    function = compilation.function
    if function is None:
        return compilation.name
    if isinstance(function, GuestFrame):
        return sources.origin(function, compilation).name, compilation.name
    holder, hidden = _HIDDEN_SUFFIX.subn("", function.method.holder)
    if hidden:
        return holder, function.method.name, function.method.descriptor, compilation.inlined[:1]
    return function.method


def _told_apart(namesakes: list[Compiled]) -> list[list[Compiled]]:
    """Within a run a section names a guest function. Edits move sections, so runs pair off by nearness."""
    functions: list[list[Compiled]] = []
    for run in grouped(namesakes, lambda each: each.compilation.run.id):
        older = grouped(run, _section)
        pairs = sorted(
            (_distance(function[-1], group[0]), new, old)
            for new, function in enumerate(functions)
            for old, group in enumerate(older)
        )
        partners: dict[int, int] = {}
        for _, new, old in pairs:
            if old not in partners and new not in partners.values():
                partners[old] = new
        for old, group in enumerate(older):
            if old in partners:
                functions[partners[old]] += group
            else:
                functions.append(group)
    return functions


def _section(compiled: Compiled) -> tuple[int, int]:
    function = compiled.compilation.function
    return (function.start, function.end) if isinstance(function, GuestFrame) else (0, 0)


def _distance(one: Compiled, other: Compiled) -> tuple[bool, int]:
    """A function that only moved has kept its length."""
    (start, end), (other_start, other_end) = _section(one), _section(other)
    return end - start != other_end - other_start, abs(start - other_start)


def _history(compilations: list[Compiled], events: dict[str, list[Event]]) -> History:
    runs = grouped(compilations, lambda each: each.compilation.run.id)
    # A run whose dumps are still being written does not silence the one before.
    told = [
        run for run in runs if any(c.compilation.judged or c.compilation.failure is not None for c in run)
    ]
    current, *earlier = told or runs
    newest = current[0].compilation
    return History(
        name=newest.name,
        compilations=tuple(compilations),
        current=tuple(current),
        speaking=_speaking(current),
        previous=_speaking(earlier[0]) if earlier else (),
        events=tuple(
            event
            for event in events.get(newest.name, ())
            if event.run.id == newest.run.id and _is_of(event, newest)
        ),
    )


def _speaking(run: list[Compiled]) -> tuple[Compiled, ...]:
    """The newest of each split, among those of the best standing in each fork."""
    speaking: list[Compiled] = []
    for fork in grouped(run, lambda each: each.compilation.run.label):
        best = max(standing(each.compilation) for each in fork)
        peers = (each for each in fork if standing(each.compilation) == best)
        speaking += (split[0] for split in grouped(peers, lambda each: each.compilation.target))
    return tuple(speaking)


def standing(compilation: Compilation) -> tuple[bool, bool, bool]:
    """Of a function's compilations, those of the greatest speak."""
    return succeeded(compilation), compilation.tier is not Tier.FIRST, not compilation.osr
