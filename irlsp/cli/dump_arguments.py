"""What `list`, `graph` and `nodes` share: one dump, and one graph of it."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from irlsp.cli import UsageError
from irlsp.cli.terminal import complain
from irlsp.cli.workspace import add_root_argument, existing_root
from irlsp.compilers import open_dump
from irlsp.index.class_paths import ClassPaths
from irlsp.ir.dump import Dump, DumpError
from irlsp.settings import load_settings


def add_dump_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dump", metavar="DUMP", type=Path, help="a dump file")
    add_root_argument(parser)


def add_graph_arguments(parser: argparse.ArgumentParser) -> None:
    add_dump_argument(parser)
    parser.add_argument("--function", metavar="NAME", help="part of its name, where the dump has several")
    parser.add_argument(
        "--phase",
        metavar="NAME|INDEX",
        help="part of its name, or its index in `irlsp list` (default: the one that findings are judged on)",
    )


@contextmanager
def reading(path: Path, root: Path) -> Iterator[Dump]:
    """What goes wrong with the dump ends the command with a message. Damage is mentioned."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder: name one of the dump files in it")
    root = existing_root(root)
    settings, _ = load_settings(root)
    try:
        dump = open_dump(path, ClassPaths(root, settings).for_dump(path.name))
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
