"""What `list`, `graph` and `nodes` share: one dump, and one graph of it."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from irlsp.cli import UsageError
from irlsp.cli.terminal import complain
from irlsp.compilers import ClassPath, open_dump
from irlsp.ir.dump import Dump, DumpError


def add_dump_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dump", metavar="DUMP", type=Path, help="a dump file")


def add_graph_arguments(parser: argparse.ArgumentParser) -> None:
    add_dump_argument(parser)
    parser.add_argument("--function", metavar="NAME", help="part of its name, where the dump has several")
    parser.add_argument(
        "--phase",
        metavar="NAME|INDEX",
        help="part of its name, or its index in `irlsp list` (default: the one that findings are judged on)",
    )


@contextmanager
def reading(path: Path) -> Iterator[Dump]:
    """What goes wrong with the dump ends the command with a message. Damage is mentioned."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder: name one of the dump files in it")
    try:
        dump = open_dump(path, ClassPath())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from None
    except DumpError as error:
        raise UsageError(f"{path}: {error}") from None
    for problem in dump.problems:
        complain(f"{path}: {problem.message}")
    try:
        yield dump
    except DumpError as error:
        raise UsageError(f"{path}: {error}") from None
