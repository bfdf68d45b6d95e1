"""What `list`, `graph` and `nodes` share: one dump, and one graph of it."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from irlsp.cli import UsageError
from irlsp.cli.namesakes import own_first
from irlsp.cli.terminal import complain
from irlsp.cli.workspace import add_root_argument, existing_root, load
from irlsp.compilers import open_dump
from irlsp.index.class_paths import ClassPaths
from irlsp.ir.dump import Dump, DumpError, Phase, Unit
from irlsp.ir.frames import in_jdk
from irlsp.runs.history import standing
from irlsp.runs.vms import regroup
from irlsp.settings import load_settings
from irlsp.view.choose import choose, choose_name


def add_dump_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dump", metavar="DUMP", type=Path, help="a dump file, or a folder of them")
    parser.add_argument("--function", metavar="NAME", help="part of its name, where there are several")
    add_root_argument(parser)


def add_graph_arguments(parser: argparse.ArgumentParser) -> None:
    add_dump_argument(parser)
    parser.add_argument(
        "--phase",
        metavar="NAME|INDEX",
        help="part of its name, or its index in `irlsp list` (default: the one that findings are judged on)",
    )


def dump_file(arguments: argparse.Namespace) -> Path:
    path: Path = arguments.dump
    return _file_with(arguments.function, path, arguments.root) if path.is_dir() else path


@contextmanager
def reading(path: Path, root: Path) -> Iterator[Dump]:
    """What goes wrong with the dump ends the command with a message. Damage is mentioned."""
    root = existing_root(root)
    settings, _ = load_settings(root)
    try:
        dump = open_dump(path, ClassPaths(root, settings).for_dump(str(path)))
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


def chosen_graph(dump: Dump, arguments: argparse.Namespace) -> tuple[Unit, Phase]:
    function, phase = arguments.function, arguments.phase
    # A phase's index tells the function too.
    if function is not None and not (phase or "").isdecimal():
        names = [unit.name.partition(" [")[0] for unit in dump.units if unit.phases]
        own = _own_first(names, function)
        if len(own) < len(names) and any(function.casefold() in each.casefold() for each in own):
            function = choose_name(own, function)
    return choose(dump, function, phase)


def _own_first(names: Iterable[str], function: str | None) -> Sequence[str]:
    """A dump alone tells only the JDK from the rest."""
    every = list(names)
    return own_first(every, [each for each in every if not in_jdk(each)], str, function)


def _file_with(function: str | None, folder: Path, root: Path) -> Path:
    """The folder's only dump, or the one with the function's newest compilation of the best standing."""
    summaries = [each for each in regroup(load([folder], root).summaries) if not each.profile]
    if len(summaries) == 1:
        return Path(summaries[0].path)
    found = [(each, summary.path) for summary in summaries for each in summary.compilations]
    # A copy inside a lambda's class has that class's name in its dump.
    found = [(each, path) for each, path in found if not each.called_as]
    if not found:
        raise UsageError(f"{folder} holds no compilation")
    try:
        name = choose_name(_own_first((each.name for each, _ in found), function), function)
    except DumpError as error:
        raise UsageError(f"{folder}: {error}") from None
    ranked = (((*standing(each), each.time, each.id), path) for each, path in found if each.name == name)
    return Path(max(ranked)[1])
