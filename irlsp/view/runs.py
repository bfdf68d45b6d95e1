"""The side bar's tree of runs, functions and compilations, and a function's list for the viewer."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from irlsp.findings.model import Function
from irlsp.findings.wording import counted
from irlsp.grouping import grouped
from irlsp.ir.sites import Tier
from irlsp.runs.history import Compiled
from irlsp.view.picture import printable
from irlsp.view.records import Json


def run_tree(functions: Sequence[Function]) -> list[Json]:
    """The newest run first, and in each the user's functions before the libraries', worst first."""
    ordered = sorted(functions, key=_standing)
    entries = [(place, compiled) for place, function in enumerate(ordered) for compiled in function.history]
    runs = grouped(entries, lambda entry: entry[1].compilation.run.id)
    runs.sort(key=lambda run: max(compiled.compilation.time for _, compiled in run), reverse=True)
    tree = []
    for run in runs:
        children = [
            _function_item(ordered[own[0][0]], [compiled for _, compiled in own])
            for own in grouped(run, lambda entry: entry[0])
        ]
        first = min((compiled for _, compiled in run), key=lambda compiled: compiled.compilation.time)
        folder = Path(first.dump).parent.name
        tree.append(
            _item(_when(first) or folder, f"{counted(len(children), 'function')} · {folder}", None, children)
        )
    return tree


def compilations_beside(functions: Sequence[Function], dump: str, unit: int) -> list[Json]:
    """All compilations of the function that this one is of, if it is known."""
    for function in functions:
        if any((each.dump, each.compilation.unit) == (dump, unit) for each in function.history):
            return [{"label": dated_name(each), "target": _target(each)} for each in function.history]
    return []


def dated_name(compiled: Compiled) -> str:
    return " · ".join(filter(None, [_name(compiled), _when(compiled)]))


def _standing(function: Function) -> tuple[bool, float, float, str]:
    cost = sum(finding.cost for finding in function.findings if finding.severity != "hint")
    share = max(function.bytes_share or 0, function.time_share or 0)
    return function.place.library, -share, -cost, function.name


def _function_item(function: Function, compilations: list[Compiled]) -> Json:
    units = {(each.dump, each.compilation.unit) for each in function.chosen}
    chosen = next((each for each in compilations if (each.dump, each.compilation.unit) in units), None)
    children = [_item(_name(each), Path(each.dump).name, _target(each), []) for each in compilations]
    newest = chosen or compilations[0]
    item = _item(function.short_name, function.summary if chosen else "", _target(newest), children)
    return item | {"tooltip": printable(function.name)}


def _item(label: str, description: str, target: Json | None, children: list[Json]) -> Json:
    return {
        "label": printable(label),
        "description": printable(description),
        "target": target,
        "children": children,
    }


def _target(compiled: Compiled) -> Json:
    return {"dump": compiled.dump, "unit": compiled.compilation.unit}


def _name(compiled: Compiled) -> str:
    compilation = compiled.compilation
    words = [
        f"{compilation.compiler.capitalize()} #{compilation.id}",
        "first tier" if compilation.tier is Tier.FIRST else "",
        "OSR" if compilation.osr else "",
        "failed" if compilation.failure is not None else "",
        printable(compilation.run.label),
    ]
    return ", ".join(filter(None, words))


def _when(compiled: Compiled) -> str:
    time = compiled.compilation.time
    try:
        return f"{datetime.fromtimestamp(time):%b %d %H:%M:%S}" if time else ""
    except (OverflowError, OSError, ValueError):
        return ""
