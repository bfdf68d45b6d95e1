"""`irlsp explain`: what happened to an expression in each phase, or what a function kept and lost."""

import argparse
import asyncio
import json
import re
from pathlib import Path

from msgspec import to_builtins

from irlsp.cli import UsageError, terminal, workspace
from irlsp.cli.namesakes import own_first
from irlsp.index.discovery import real_path
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import Span
from irlsp.results.current import Results
from irlsp.view.choose import ViewError, choose_name
from irlsp.view.explain.explainer import Explainer
from irlsp.view.explain.expression import Spot
from irlsp.view.explain.overview import Overview, of_file, overview
from irlsp.view.explain.text import overview_lines, timeline_json, timeline_lines
from irlsp.view.explain.timeline import Timeline

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::(\d{1,9}))?:?", re.DOTALL)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what", metavar="WHAT", help="FILE:LINE[:COLUMN], a file, or part of a function's name"
    )
    workspace.add_arguments(parser)
    parser.add_argument("--function", metavar="NAME", help="follow it into this function, which inlines it")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(arguments: argparse.Namespace) -> int:
    loaded = workspace.load(arguments.paths, arguments.root)
    try:
        answer = _answer(loaded, arguments.what, arguments.function)
    except DumpError as error:
        workspace.complain_of(loaded.problems)
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    if arguments.format == "json":
        fields = (
            timeline_json(answer)
            if isinstance(answer, Timeline)
            else {"steps": [], "functions": to_builtins(answer)}
        )
        print(json.dumps({"version": 1, **fields}, indent=2))
    else:
        terminal.print_lines(
            timeline_lines(answer) if isinstance(answer, Timeline) else overview_lines(answer)
        )
    return 0


def _answer(loaded: workspace.Workspace, what: str, function: str | None) -> Timeline | list[Overview]:
    results = loaded.results
    if not results.newest.rows:
        raise ViewError("There is no compiled function in the dumps: `irlsp run -- COMMAND` makes them.")
    place = _PLACE.fullmatch(what)
    file = _file(place[1] if place else what, loaded)
    if file is None and (place or re.search(r"[/\\]", what)):
        raise ViewError(f"{place[1] if place else what}: there is no such file")
    if file is None:
        return _named(results, what)
    if place is None:
        return of_file(results, file)
    spot = _spot(results, file, int(place[2]), None if place[3] is None else int(place[3]))
    return asyncio.run(Explainer(results, loaded.entries, loaded.classes).explain(spot, function))


def _file(name: str, loaded: workspace.Workspace) -> Path | None:
    """By its path from here or from the root, or else by the end of its path."""
    for folder in (Path(), loaded.root):
        if (folder / name).is_file():
            return real_path(folder / name)
    parts = Path(name).parts
    files = [each for each in loaded.results.files if each.parts[-len(parts) :] == parts]
    if files[1:]:
        raise ViewError("\n  ".join([f"{name} could be any of:", *sorted(map(loaded.sources.name, files))]))
    return files[0] if files else None


def _spot(results: Results, file: Path, line: int, column: int | None) -> Spot:
    text, name = results.sources.text(file), results.sources.name(file)
    if line < 1 or column == 0:
        raise ViewError("lines and columns count from 1")
    if text and line > len(text.lines):
        raise ViewError(f"{name} has no line {line}")
    return Spot(file, line, None if column is None else Span(line, column, line, column))


def _named(results: Results, name: str) -> list[Overview]:
    rows = results.newest.rows
    own = [row for row in rows if not row.function.place.library]
    pool = own_first(rows, own, lambda row: row.function.name, name)
    chosen = choose_name((row.function.name for row in pool), name)
    return [overview(results, row) for row in pool if row.function.name == chosen]
