"""Timelines and overviews as lines, for the terminal and for editors without the viewer."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence

from msgspec import to_builtins
from msgspec.structs import replace

from irlsp.view.explain.overview import Item, Overview
from irlsp.view.explain.timeline import Change, Timeline

Line = list[tuple[str, str]]
"""Pieces of text, each with its style on a terminal."""

_WIDTH = 100
_INDENT = " " * 11
_STYLES = {
    Change.CREATED: "cyan",
    Change.CHANGED: "",
    Change.LOWERED: "blue",
    Change.MOVED: "yellow",
    Change.REMOVED: "green",
}
_IDS = 6


def timeline_lines(timeline: Timeline) -> Iterator[Line]:
    yield [(f"{timeline.place}: ", ""), (timeline.expression, "bold")]
    yield [(f"in {timeline.compilation}", "dim")]
    heading = None
    for step in timeline.steps:
        if heading != (step.phase, step.graph):
            heading = step.phase, step.graph
            between = next((e.between for e in timeline.steps if e.graph == step.graph and e.between), None)
            title = "Between “{}” and “{}”".format(*between) if between else step.phase
            yield []
            yield [(title, "bold"), ("" if step.before is None else f"  (phase {step.graph})", "dim")]
        ids = step.nodes or step.replaced
        listed = " ".join(f"#{node}" for node in ids[:_IDS]) + " …" * bool(ids[_IDS:])
        first, *rest = _wrapped(f"{step.text} {listed}")
        yield [(f"  {step.change:<9}", _STYLES[step.change]), (first, "")]
        yield from ([(_INDENT + line, "")] for line in rest)
        yield from ([(_INDENT + line, "dim")] for line in step.code)
    notes = [*timeline.notes, *filter(None, [timeline.only and run_again(timeline.only)])]
    yield from [[], *([(f"note: {note}", "")] for note in notes)] if notes else ()


def timeline_json(timeline: Timeline) -> dict[str, object]:
    """Each text stands by itself, so it says when its phase is not known."""
    steps = [
        replace(step, text="{} This happens between “{}” and “{}”.".format(step.text, *step.between))
        if step.between
        else step
        for step in timeline.steps
    ]
    fields: dict[str, object] = to_builtins(replace(timeline, steps=steps))
    return fields


def run_again(only: str) -> str:
    command = f"irlsp run --phases all --only {shlex.quote(only)} -- COMMAND"
    return f"To name each phase, run again with more: {command}"


def overview_lines(overviews: Sequence[Overview]) -> Iterator[Line]:
    for at, each in enumerate(overviews):
        yield from [[]] * bool(at)
        yield [(each.function, "bold"), (f"  {each.file}{f':{each.line}' if each.line else ''}", "dim")]
        for word, style, items in (("removed", "green", each.removed), ("kept", "yellow", each.kept)):
            for item in items:
                first, *rest = _wrapped(f"{_where(item, each)}{item.text}")
                yield [(f"  {word:<9}", style), (first, "")]
                yield from ([(_INDENT + line, "")] for line in rest)
        if not (each.removed or each.kept or each.notes):
            yield [("  No allocation, box, lock or call was seen to be removed or kept.", "dim")]
        yield from ([(f"  note: {note}", "dim")] for note in each.notes)


def _where(item: Item, function: Overview) -> str:
    file = "" if item.file == function.file else item.file.rpartition("/")[2]
    place = ":".join(str(part) for part in (file, item.line, item.column) if part)
    return place and f"{place}  "


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH - len(_INDENT), break_long_words=False, break_on_hyphens=False) or [""]
