"""`irlsp run`: the user's usual command with the right dump flags, then the report."""

import argparse
import glob
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from irlsp.cli import UsageError
from irlsp.cli import workspace as workspaces
from irlsp.cli.finishing import create, finish
from irlsp.cli.terminal import complain, inert
from irlsp.compilers.truffle_trace import other_messages
from irlsp.formats import layouts
from irlsp.launch import (
    hotspot,
    jmh,
    machine_code,
    packing,
    patterns,
    process,
    recording,
    runtimes,
    scratches,
    silence,
    truffle,
    unseen,
)
from irlsp.launch.folders import RunFolder
from irlsp.launch.keeper import Keeper
from irlsp.launch.model import Phases, Plan, Request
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
        wait=not arguments.no_wait,
    )
    if arguments.print:
        plan = _plan(request if arguments.no_profile else replace(request, scratch=folder.path))
        print(inert(_as_typed(plan)))
        complain(f"to run this yourself, first make the folder {folder.path}")
        return 0
    with nullcontext() if arguments.no_profile else scratches.made(run=folder.path) as scratch:
        return _run(replace(request, scratch=scratch), folder, root)


def _plan(request: Request) -> Plan:
    plan = runtimes.plan(request)
    for note in dict.fromkeys(plan.notes):
        complain(note)
    return plan


def _run(request: Request, folder: RunFolder, root: Path) -> int:
    plan = _plan(request)
    create(folder, waited=plan.waits)
    if plan.layout:
        layouts.keep(plan.layout, folder.path)
    keeper = Keeper(root, load_settings(root)[0], folder.path, request.command, request.program)
    try:
        with keeper.watching():
            status = _execute(request, plan, folder)
    except OSError as error:
        folder.remove()
        complain(f"{request.command[0]} could not be started: {error.strerror or error}")
        return NOT_STARTED
    _tidy(request, plan, folder)
    finish(
        folder, keeper, root, status, _dumps_elsewhere(plan), partial(silence.explain, request, plan, status)
    )
    return status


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


def _dumps_elsewhere(plan: Plan) -> Iterator[Path]:
    for name in plan.elsewhere:
        yield from map(Path, glob.glob(re.sub("%[pt]", "*", glob.escape(name))))  # noqa: PTH207 (may be absolute)
