"""`irlsp run`: the user's usual command with the right dump flags, then the report."""

import argparse
import glob
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import get_args

from irlsp.cli import UsageError
from irlsp.cli import workspace as workspaces
from irlsp.cli.report import print_report
from irlsp.cli.terminal import complain, discard_output, inert
from irlsp.compilers.truffle_trace import other_messages
from irlsp.formats import layouts
from irlsp.ir.sites import Compilation
from irlsp.launch import (
    hotspot,
    jmh,
    machine_code,
    packing,
    patterns,
    process,
    pruning,
    recording,
    runtimes,
    silence,
    truffle,
    unseen,
)
from irlsp.launch.folders import RunFolder
from irlsp.launch.keeper import Keeper
from irlsp.launch.model import Phases, Plan, Request
from irlsp.runs.history import is_final
from irlsp.runs.vms import regroup
from irlsp.settings import load_settings

NOT_FOUND = 127
NOT_STARTED = 126
LONG_RUN_SECONDS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "irlsp run [OPTION...] -- COMMAND..."
    parser.add_argument(
        "--only",
        metavar="PATTERN",
        action="append",
        default=[],
        help="dump only these functions: fib, Cases.escapes, demo.Cases.* (with commas, or repeated)",
    )
    parser.add_argument("--phases", choices=get_args(Phases), help="dump more of the compiler's phases")
    parser.add_argument("--no-profile", action="store_true", help="don't record samples")
    parser.add_argument("--no-wait", action="store_true", help="don't have the program wait for compilations")
    parser.add_argument("--print", action="store_true", help="show the command without running it")
    workspaces.add_root_argument(parser)
    parser.add_argument(
        "command", metavar="COMMAND", nargs=argparse.REMAINDER, help="the program, as you run it"
    )


def run(arguments: argparse.Namespace) -> int:
    with nullcontext() if arguments.no_profile else recording.scratch() as scratch:
        return _run(arguments, scratch)


def _run(arguments: argparse.Namespace, scratch: Path | None) -> int:
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not command:
        raise UsageError("name the command to run, as in: irlsp run -- java -cp classes Main")
    root = workspaces.existing_root(arguments.root)
    try:
        only = tuple(pattern for text in arguments.only for pattern in patterns.parse(text))
    except patterns.PatternError as error:
        raise UsageError(str(error)) from None
    program = process.find(command[0])
    if program is None:
        exists = Path(command[0]).exists()
        complain(f"{command[0]}: {'not executable, or not on the PATH' if exists else 'command not found'}")
        return NOT_STARTED if exists else NOT_FOUND

    folder = RunFolder(root, only, command)
    request = Request(
        tuple(command),
        Path(program).absolute(),
        os.environ,
        folder.path,
        only,
        arguments.phases,
        scratch=folder.path if scratch and arguments.print else scratch,
        wait=not arguments.no_wait,
    )
    plan = runtimes.plan(request)
    for note in dict.fromkeys(plan.notes):
        complain(note)
    if arguments.print:
        print(inert(_as_typed(plan)))
        complain(f"to run this yourself, first make the folder {folder.path}")
        return 0
    create(folder, waited=plan.waits)
    if plan.layout:
        layouts.keep(plan.layout, folder.path)
    keeper = Keeper(root, load_settings(root)[0], folder.path, command)
    try:
        with keeper.watching():
            status = _execute(request, plan, folder)
    except OSError as error:
        folder.remove()
        complain(f"{command[0]} could not be started: {error.strerror or error}")
        return NOT_STARTED
    _tidy(request, plan, folder)
    finish(
        folder, keeper, root, status, _dumps_elsewhere(plan), partial(silence.explain, request, plan, status)
    )
    return status


def create(folder: RunFolder, *, waited: bool) -> None:
    try:
        folder.create(waited)
    except OSError as error:
        raise UsageError(f"can't make the folder {folder.path}: {error.strerror}") from None


def _as_typed(plan: Plan) -> str:
    if os.name == "nt":
        assignments = [f'set "{name}={value}"' for name, value in plan.variables.items()]
        return "\n".join([*assignments, subprocess.list2cmdline(plan.command)])
    assignments = [f"{name}={shlex.quote(value)}" for name, value in plan.variables.items()]
    return " ".join([*assignments, shlex.join(plan.command)])


def _execute(request: Request, plan: Plan, folder: RunFolder) -> int:
    announcements = jmh.Announcements(plan.benchmarks or {}, request.command)

    def on_line(line: str) -> None:
        if announcements.read(line):
            with suppress(OSError):  # the labels are not worth the program's output
                folder.record(announcements.forks)

    environment = {**request.environment, **plan.variables}
    started = time.monotonic()
    with unseen.recorded(request) if plan.unseen else nullcontext():
        status = process.execute(
            request.program, plan.command, environment, None if plan.benchmarks is None else on_line
        )
    # On Truffle most of that time may be the compiler's, which a program that didn't wait would outrun.
    is_long = (
        time.monotonic() - started > LONG_RUN_SECONDS and not (folder.path / truffle.TRACE_FILE).exists()
    )
    if plan.waits and request.wait and is_long:
        complain(
            "a run this long need not wait for its compilations, which changes them a little: try --no-wait"
        )
    return status


def _tidy(request: Request, plan: Plan, folder: RunFolder) -> None:
    # These would have gone to standard error, had the traces not taken the engine's log.
    with suppress(OSError):
        for message in other_messages(folder.path / truffle.TRACE_FILE):
            print(inert(message), file=sys.stderr)
    for message in machine_code.hidden_messages(folder.path) if plan.hides_vm_output else ():
        print(inert(message), file=sys.stderr)
    folder.drop_build_tools_logs()
    packing.pack_graphs(folder.path)
    hotspot.keep_thread_files(folder.path)
    if request.scratch:
        recording.collect(request.scratch, folder.path, logged_only=plan.records_build_tools)


def finish(
    folder: RunFolder,
    keeper: Keeper,
    root: Path,
    status: int = 0,
    elsewhere: Iterable[Path] = (),
    explain_silence: Callable[[Sequence[Compilation]], str | None] = lambda _: None,
) -> None:
    """Keeps what the run refers to, and reports it."""
    keeper.keep_classes()
    workspace = workspaces.survey([folder.path, *elsewhere], root)
    compiled = [
        summary for summary in regroup(workspace.summaries) if summary.compilations or summary.profile
    ]
    compilations = [each for summary in compiled for each in summary.compilations]
    explanation = explain_silence(compilations)
    files = [*(summary.path for summary in compiled), *(problem.file for problem in workspace.all_problems)]
    if any(Path(file).parent == folder.path for file in files):
        keeper.keep_sources(compiled)
        # An editor waits for the run's end, and then finds these results in the cache.
        own = (row.function for row in workspace.results.newest.rows if row.function.place.file)
        if any(is_final(each.compilation) for f in own if not f.place.library for each in f.chosen):
            explanation = None  # a name such as `com.sun.demo` made it look like the JDK's
        _close(folder, root, status, optimized=explanation is None)
    else:
        folder.remove()
    if compiled:
        _print(workspace)
    else:
        workspaces.complain_of(workspace.problems)
    for message in filter(None, (keeper.message(), explanation)):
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


def _dumps_elsewhere(plan: Plan) -> Iterator[Path]:
    for name in plan.elsewhere:
        yield from map(Path, glob.glob(re.sub("%[pt]", "*", glob.escape(name))))  # noqa: PTH207 (may be absolute)
