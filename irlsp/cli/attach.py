"""`irlsp attach`: a recording of a running JVM, then the report."""

import argparse
import os

from irlsp.cli import UsageError
from irlsp.cli import workspace as workspaces
from irlsp.cli.finishing import create, finish
from irlsp.cli.terminal import complain, print_lines
from irlsp.launch import attach
from irlsp.launch.folders import RunFolder
from irlsp.launch.jcmd import AttachError, Jvm
from irlsp.launch.keeper import Keeper
from irlsp.settings import load_settings

DEFAULT_SECONDS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pid", metavar="PID", type=int, nargs="?", help="without it, your JVMs are listed")
    parser.add_argument(
        "--seconds",
        metavar="N",
        type=int,
        default=DEFAULT_SECONDS,
        help="how long to record (default: %(default)s); Ctrl-C ends it early",
    )
    workspaces.add_root_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.pid is None:
        print_lines([(f"{pid} {title}", "")] for pid, title in attach.running_jvms())
        return 0
    if arguments.seconds < 1:
        raise UsageError("--seconds must be 1 or more")
    root = workspaces.existing_root(arguments.root)
    try:
        jvm = Jvm(arguments.pid, os.environ)
        started = jvm.started()
    except AttachError as error:
        raise UsageError(str(error)) from None

    folder = RunFolder(root, (), jvm.command, jvm.limit)
    create(folder, waited=jvm.waits)
    command = attach.command_from_here(jvm)
    keeper = Keeper(root, load_settings(root)[0], folder.path, command, jvm.program, running_since=started)
    announcement = f"recording JVM {jvm.pid} for {arguments.seconds} s. Ctrl-C ends it early."
    try:
        with keeper.watching():
            attach.record(jvm, arguments.seconds, folder.path, lambda: complain(announcement))
    except AttachError as error:
        folder.remove()
        raise UsageError(str(error)) from None
    finish(folder, keeper, root)
    return 0
