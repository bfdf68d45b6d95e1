"""What every command starts from: the settings, the sources, the dumps and their results."""

import argparse
import gc
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from irlsp.cli import UsageError
from irlsp.cli.terminal import complain
from irlsp.compilers import ClassPath
from irlsp.findings.wording import first_few
from irlsp.index.batch import read_all
from irlsp.index.cache import Cache
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import configured_locations, default_locations, list_dumps, real_path
from irlsp.index.entry import Entry, Outcome
from irlsp.ir.sites import Problem, Summary
from irlsp.results import store
from irlsp.results.current import Results
from irlsp.results.newest import Newest
from irlsp.settings import FILE_NAME, Settings, load_settings
from irlsp.sources.as_run import RunText
from irlsp.sources.workspace import Sources

PROGRESS_AFTER_SECONDS = 0.5
LONG_ANALYSIS_BYTES = 4 * 2**20
MAX_LISTED_PROBLEMS = 10


class Workspace:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        entries: Sequence[Entry],
        problems: list[Problem],
        classes: ClassPath,
        locations: Sequence[Path],
    ) -> None:
        """`locations` are the files and folders that were looked at."""
        self.root = root
        self.settings = settings
        self.sources = Sources(root, settings)
        self.entries = [entry for entry in entries if entry.outcome is Outcome.READ]
        self.all_problems = problems
        self.classes = classes
        self.locations = locations

    @cached_property
    def summaries(self) -> list[Summary]:
        """One for each entry. They are large, and a report that is cached does without them."""
        from irlsp.index.reading import collector_paused, summary_of

        cache = Cache()
        with collector_paused():
            return [summary_of(entry.path, entry.classes, cache)[1] for entry in self.entries]

    @cached_property
    def results(self) -> Results:
        at_hand = {summary.path: summary for summary in vars(self).get("summaries", ())}
        groups, runs = store.groups_of(self.entries, self.root, self.settings), []
        with _progress_bar("Analysing runs") as on_progress:
            for done, group in enumerate(groups):
                found = store.cached(group, self.sources)
                if found is None:
                    on_progress(done, len(groups), group.size > LONG_ANALYSIS_BYTES)
                    summaries = [at_hand[entry.path] for entry in group.entries] if at_hand else None
                    try:
                        found = store.decoded(store.analysed(group, None, self.sources, summaries))
                    except Exception as error:
                        self.all_problems.append(group.problem(error))
                runs += found or []
        return Results(Newest(runs, self.sources, has_dumps=bool(self.entries)), self.sources, self.settings)

    @property
    def problems(self) -> list[Problem]:
        """Of the settings, and of the dumps that no later run has superseded."""
        quiet = self.results.newest.quiet_files
        return [each for each in self.all_problems if each.file not in quiet]

    def texts_of(self, dump: str) -> Mapping[str, RunText]:
        """A command has seen no earlier texts."""
        return {}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help="dumps, recordings or folders (default: the dumpPaths setting, or the usual folders)",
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
    reasons = [
        f"{each.file}: {each.message}" for each in workspace.all_problems if each.file != settings_file
    ]
    if workspace.entries or not (paths or reasons):
        return workspace
    complain_of([each for each in workspace.all_problems if each.file == settings_file])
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
    gc.disable()  # what a command builds is many small records, and they all stay
    with _progress_bar("Reading dumps") as on_progress:
        entries = read_all(listing, classes, on_progress)

    problems += [Problem(str(path), "there is no such file or folder") for path in listing.missing]
    problems += listing.problems
    asked_for = set(map(str, named))
    for entry in entries:
        problems += entry.problems(entry.path in asked_for, lambda file: not file.unchanged())
    return Workspace(root, settings, entries, problems, classes.found, locations)


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Appears only on a terminal, and only once the work takes a while, or is known to be long."""
    started = time.monotonic()
    bar = None

    def show(done: int, total: int, is_long: bool = False) -> None:
        nonlocal bar
        is_long = is_long or time.monotonic() - started > PROGRESS_AFTER_SECONDS
        if bar is None and is_long and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(title)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total if total > 1 else None)

    with ExitStack() as stack:
        yield show
