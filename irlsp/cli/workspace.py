"""What every command starts from: the settings, the sources, and the summaries of the dumps."""

import argparse
import gc
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from irlsp.cli import UsageError
from irlsp.cli.terminal import complain
from irlsp.compilers import ClassPath
from irlsp.findings.analysis import analyse
from irlsp.findings.model import Analysis
from irlsp.findings.wording import first_few
from irlsp.index.batch import read_all
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import configured_locations, default_locations, list_dumps, real_path
from irlsp.index.entry import Outcome
from irlsp.ir.sites import Problem, Summary
from irlsp.runs.vms import regroup
from irlsp.settings import FILE_NAME, InlayHints, Settings, load_settings
from irlsp.sources.workspace import Sources

PROGRESS_AFTER_SECONDS = 0.5
MAX_LISTED_PROBLEMS = 10

_NO_HINTS = InlayHints(**dict.fromkeys(InlayHints.__struct_fields__, False))


class Workspace(NamedTuple):
    root: Path
    settings: Settings
    sources: Sources
    summaries: Sequence[Summary]
    problems: list[Problem]
    """Of the settings and the dumps, those in the summaries included."""
    classes: ClassPath
    locations: Sequence[Path]
    """The files and folders that were looked at."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help="dump files or folders (default: the dumpPaths setting, or the usual folders under the root)",
    )
    add_root_argument(parser)


def add_root_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root",
        metavar="DIR",
        type=Path,
        default=Path(),
        help=f"where sources, class files and {FILE_NAME} are (default: the current folder)",
    )


def add_format_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json", "sarif"), default="text", help="default: text")


def existing_root(given: Path) -> Path:
    root = real_path(given)
    if not root.is_dir():
        raise UsageError(f"--root {root}: there is no such folder")
    return root


def complain_of(problems: Sequence[Problem]) -> None:
    for problem in problems:
        complain(f"{problem.file}: {problem.message}")


def load(paths: Sequence[Path], root: Path, overrides: Mapping[str, Any] | None = None) -> Workspace:
    """Raises `UsageError` where nothing could be read, unless nothing was asked for and nothing is there."""
    workspace = survey(paths, root, overrides)
    settings_file = str(workspace.root / FILE_NAME)
    reasons = [f"{each.file}: {each.message}" for each in workspace.problems if each.file != settings_file]
    if workspace.summaries or not (paths or reasons):
        return workspace
    complain_of([each for each in workspace.problems if each.file == settings_file])
    if len(reasons) > 1:
        raise UsageError("\n  ".join(["no dump could be read:", *first_few(reasons, MAX_LISTED_PROBLEMS)]))
    where = ", ".join(map(str, paths))
    raise UsageError(reasons[0] if reasons else f"no dumps in {where}: `irlsp run -- COMMAND` makes them")


def settings_of(root: Path, overrides: Mapping[str, Any] | None = None) -> tuple[Settings, list[Problem]]:
    settings, errors = load_settings(root, overrides or {})
    return settings, [Problem(str(root / FILE_NAME), each.removeprefix(f"{FILE_NAME}: ")) for each in errors]


def survey(paths: Sequence[Path], root: Path, overrides: Mapping[str, Any] | None = None) -> Workspace:
    """As `load`, but also where nothing could be read."""
    root = existing_root(root)
    settings, problems = settings_of(root, overrides)
    named = [real_path(path) for path in paths] or configured_locations(root, settings)
    locations = named or sorted(map(real_path, default_locations(root)))
    listing = list_dumps(locations)
    classes = ClassPaths(root, settings)
    gc.disable()  # summaries are many small records, and they all stay
    try:
        with _progress_bar() as on_progress:
            entries = read_all(listing, classes, on_progress)
    finally:
        gc.freeze()
        gc.enable()

    problems += [Problem(str(path), "there is no such file or folder") for path in listing.missing]
    problems += listing.problems
    asked_for = set(map(str, named))
    for entry in entries:
        problems += entry.problems(entry.files[0].path in asked_for, lambda file: not file.unchanged())
    summaries = regroup([entry.summary for entry in entries if entry.outcome is Outcome.READ])
    return Workspace(root, settings, Sources(root, settings), summaries, problems, classes.found, locations)


def analysis_of(workspace: Workspace, *, place_functions: bool = True) -> Analysis:
    settings = replace(workspace.settings, inlay_hints=_NO_HINTS)
    return analyse(workspace.summaries, workspace.sources, settings, place_functions=place_functions)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Appears only on a terminal, and only once reading takes a while."""
    started = time.monotonic()
    bar = None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > PROGRESS_AFTER_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task("Reading dumps")
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield show
