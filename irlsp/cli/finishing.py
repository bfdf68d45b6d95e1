"""The two ends of a run that `irlsp run` or `irlsp attach` makes: its folder, and then its report."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from irlsp.cli import UsageError
from irlsp.cli import workspace as workspaces
from irlsp.cli.report import print_report
from irlsp.cli.terminal import complain, discard_output
from irlsp.ir.sites import Summary
from irlsp.launch import pruning, survivors
from irlsp.launch.folders import RunFolder
from irlsp.launch.keeper import Keeper
from irlsp.launch.silence import Silence
from irlsp.runs.history import is_final
from irlsp.runs.vms import regroup
from irlsp.settings import load_settings


def create(folder: RunFolder, *, waited: bool) -> None:
    try:
        folder.create(waited)
    except OSError as error:
        raise UsageError(f"can't make the folder {folder.path}: {error.strerror}") from None


def finish(
    folder: RunFolder,
    keeper: Keeper,
    root: Path,
    status: int = 0,
    elsewhere: Iterable[Path] = (),
    explain_silence: Callable[[Sequence[Summary]], Silence | None] = lambda _: None,
) -> None:
    """Keeps what the run refers to, and reports it."""
    keeper.keep_classes()
    workspace = workspaces.survey([folder.path, *elsewhere], root)
    compiled = [
        summary for summary in regroup(workspace.summaries) if summary.compilations or summary.profile
    ]
    silence = explain_silence(compiled)
    files = [*(summary.path for summary in compiled), *(problem.file for problem in workspace.all_problems)]
    if any(Path(file).parent == folder.path for file in files):
        keeper.keep_sources(compiled)
        # An editor waits for the run's end, and then finds these results in the cache.
        own = (row.function for row in workspace.results.newest.rows if row.function.place.file)
        if any(is_final(each.compilation) for f in own if not f.place.library for each in f.chosen):
            silence = None  # a name such as `com.sun.demo` made it look like the JDK's
        _close(folder, root, status, optimized=silence is None)
    elif survivors.needed([folder.path]):
        _close(folder, root, status, optimized=False)
    else:
        folder.remove()
    if silence and silence.is_all:
        complain(silence.text)
        return
    if compiled:
        _print(workspace)
    else:
        workspaces.complain_of(workspace.problems)
    for message in filter(None, (keeper.message(), silence and silence.text)):
        complain(message)


def _close(folder: RunFolder, root: Path, status: int, *, optimized: bool) -> None:
    """A wrong setting may be a misspelt `keepRuns`, so then no run is deleted."""
    settings, errors = load_settings(root)
    with suppress(OSError):  # a full disk is not worth the report
        folder.end(status, optimized=optimized)
        if not errors:
            pruning.prune(folder.path, settings.keep_runs)


def _print(workspace: workspaces.Workspace) -> None:
    try:
        print_report(workspace)
        sys.stdout.flush()
    except BrokenPipeError:  # the exit status is still the program's
        discard_output()
