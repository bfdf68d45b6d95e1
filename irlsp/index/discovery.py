"""Finds dump files: where they are by default, and what is in a folder."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from irlsp.compilers import may_be_dump
from irlsp.formats.kept import KEPT_FOLDER
from irlsp.ir.sites import Problem
from irlsp.runs.record import RUN_FILE
from irlsp.settings import Settings
from irlsp.sources.folders import INSTALLED, from_setting

DEFAULT_FOLDERS = ("graal_dumps", "compiler_graphs", ".irlsp/dumps")
DEFAULT_LOGS = "hotspot*.log"
MAX_SEARCH_DEPTH = 8

_OWN_FOLDER = ".irlsp"
_WITHOUT_DUMPS = INSTALLED | {"venv"}


def is_passed_over(folder_name: str) -> bool:
    """Folders of tools and installed packages, which are large and hold none of the user's dumps."""
    return folder_name in _WITHOUT_DUMPS or (folder_name.startswith(".") and folder_name != _OWN_FOLDER)


def is_default_log(name: str) -> bool:
    return fnmatch(name.removesuffix(".gz"), DEFAULT_LOGS)


def configured_locations(root: Path, settings: Settings) -> list[Path]:
    return [real_path(from_setting(root, path)) for path in settings.dump_paths]


def real_path(path: Path) -> Path:
    """A link to a file keeps its own name, whose ending tells the format."""
    resolved = Path(os.path.realpath(path))
    return resolved if os.path.isdir(resolved) else Path(os.path.realpath(path.parent), path.name)  # noqa: PTH112


def name_under(root: Path, path: Path) -> str:
    """For people: relative where the path is inside the root."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def default_locations(folder: Path, depth: int = MAX_SEARCH_DEPTH) -> Iterator[Path]:
    """The folders and logs with a default name, at or below `folder`. Other links are not followed."""
    if any(folder.match(name) for name in DEFAULT_FOLDERS):
        yield folder
        return
    try:
        items = list(os.scandir(folder))
    except OSError:
        return
    for item in items:
        if item.name.startswith("hotspot") and is_default_log(item.name):
            yield Path(item.path)
        elif item.is_dir(follow_symlinks=False):
            if depth and not is_passed_over(item.name):
                yield from default_locations(Path(item.path), depth - 1)
        elif item.is_symlink() and any(Path(item.path).match(name) for name in DEFAULT_FOLDERS):
            yield Path(item.path)


@dataclass(slots=True)
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    """Those that may be dumps, each once however many links lead to it."""
    missing: list[Path] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def list_dumps(locations: Iterable[Path]) -> Listing:
    listing = Listing()
    seen: set[object] = set()
    pending = [(str(location), True) for location in locations][::-1]
    while pending:
        path, given = pending.pop()
        try:
            status = os.stat(path)  # noqa: PTH116 (making a Path costs more than the call)
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if identity in seen:
                continue
            if stat.S_ISDIR(status.st_mode):
                pending += [(child, False) for child in _children(path)]
            elif given and not stat.S_ISREG(status.st_mode):
                raise OSError("it is neither a file nor a folder")
            elif stat.S_ISREG(status.st_mode) and (given or may_be_dump(path)):
                listing.files[path] = status
            else:
                continue
            seen.add(identity)
        except FileNotFoundError:
            if given:
                listing.missing.append(Path(path))
        except (OSError, ValueError) as error:
            if given or may_be_dump(path) or isinstance(error, PermissionError):
                reason = error.strerror if isinstance(error, OSError) else None
                listing.problems.append(Problem(path, f"can't be read: {reason or error}"))
    # A dump that is being packed, or was packed with `gzip --keep`, is there twice.
    for path in [path for path in listing.files if path.endswith(".gz") and path[:-3] in listing.files]:
        del listing.files[path]
    return listing


def _children(folder: str) -> list[str]:
    """In reverse order of name, for a stack. Links come last, so that a file is known by its own path."""
    with os.scandir(folder) as items:
        chosen = [
            (item.is_symlink(), item.path)
            for item in items
            if may_be_dump(item.name)
            or ((item.is_symlink() or item.is_dir()) and not is_passed_over(item.name))
        ]
    return [path for _, path in sorted(chosen, reverse=True) if not is_kept_copy(path)]


def is_kept_copy(folder: str) -> bool:
    """A run's sources and classes. A folder of the user's may have the same name."""
    return folder.endswith(os.sep + KEPT_FOLDER) and Path(folder).with_name(RUN_FILE).exists()
