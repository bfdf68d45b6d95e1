"""Finds the compilation, phase or node that a user named. An error lists what there is."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from irlsp.ir.dump import Dump, DumpError, Phase, Unit, last_named
from irlsp.ir.graph import Graph
from irlsp.view.picture import printable

_LISTED = 400
_Item = TypeVar("_Item")
_name = attrgetter("name")
_is_own_graph = attrgetter("is_own_graph")


class ViewError(DumpError):
    """What was asked for is not in the dump, or no longer."""


def choose(dump: Dump, function: str | None, phase: str | None) -> tuple[Unit, Phase]:
    """By default the last compilation, and the phase that it is judged on. `phase` may be an index."""
    units: Sequence[Unit] = [unit for unit in dump.units if unit.phases]
    if not units:
        raise ViewError("; ".join(["it holds no graph", *(problem.message for problem in dump.problems)]))
    units = units_named(units, function)
    if phase is not None and phase.isdecimal():
        for unit in units:
            for candidate in unit.phases:
                if candidate.index == int(phase):
                    return unit, candidate
        phases = [candidate for unit in units for candidate in unit.phases]
        raise _listing(f"there is no phase {phase}. There are:", map(_numbered, phases))
    if len(_functions(units)) > 1:
        raise _listing("choose one of these with --function:", _functions(units))
    unit = _preferring(units, lambda unit: unit.judged is not None)[-1]
    return unit, default_phase(unit) if phase is None else _phase_named(unit, phase)


def units_named(units: Sequence[Unit], function: str | None) -> Sequence[Unit]:
    if function is None:
        return units
    if matches := _matching(units, function, _name):
        return matches
    raise _listing(f"no function matches '{function}'. There are:", _functions(units))


def choose_name(names: Iterable[str], function: str | None) -> str:
    """The one function that is meant, among those of several dumps."""
    choices = sorted(set(names))
    matches = choices if function is None else _matching(choices, function, str)
    if not matches:
        raise _listing(f"no function matches '{function}'. There are:", choices)
    if len(matches) > 1:
        raise _listing("choose one of these with --function:", matches)
    return matches[0]


def default_phase(unit: Unit) -> Phase:
    judged = (phase for phase in unit.phases if phase.index == unit.judged)
    return next(judged, _preferring(unit.phases, _is_own_graph)[-1])


def require_nodes(graph: Graph, nodes: Iterable[int]) -> None:
    for node in nodes:
        if node not in graph.nodes:
            raise ViewError(f"this phase has no node {node}. It has {_ranges(sorted(graph.nodes)) or 'none'}")


def _functions(units: Sequence[Unit]) -> list[str]:
    """A name may end in a note that tells the compilations of one function apart: ` [C2 #64]`."""
    return sorted({unit.name.partition(" [")[0] for unit in units})


def _phase_named(unit: Unit, name: str) -> Phase:
    matches = _preferring(_matching(unit.phases, name, _name), _is_own_graph)
    if not matches and (by_words := last_named(unit.phases, name)):
        return by_words
    if not matches:
        raise _listing(f"no phase matches '{name}'. There are:", map(_numbered, unit.phases))
    if len(matches) > 1:
        raise _listing(f"several phases match '{name}'. Give the index of one:", map(_numbered, matches))
    return matches[0]


def _matching(candidates: Sequence[_Item], name: str, name_of: Callable[[_Item], str]) -> Sequence[_Item]:
    """Those that contain the name; of these, any in which it is all of the name, or whole words of it."""
    wanted = name.casefold()
    matches: Sequence[_Item] = [each for each in candidates if wanted in name_of(each).casefold()]
    matches = _preferring(matches, lambda each: name_of(each).casefold() == wanted)
    whole_words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    return _preferring(matches, lambda each: bool(whole_words.search(name_of(each).casefold())))


def _preferring(candidates: Sequence[_Item], preferred: Callable[[_Item], bool]) -> Sequence[_Item]:
    return [candidate for candidate in candidates if preferred(candidate)] or candidates


def _numbered(phase: Phase) -> str:
    return f"{phase.index:>4}  {phase.name}"


def _listing(message: str, choices: Iterable[str]) -> ViewError:
    lines = [printable(choice) for choice in choices]
    if len(lines) > _LISTED:
        lines[_LISTED:] = [f"and {len(lines) - _LISTED:,} more, which `irlsp list` shows"]
    return ViewError("\n  ".join([message, *lines]))


def _ranges(ids: list[int]) -> str:
    runs = ([id_ for _, id_ in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0]))
    return printable(", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs), 2000)
