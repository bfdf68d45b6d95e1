"""Where the workspace's class files are. A log names the JDK's and the dependencies' itself."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.formats.classfile import ClassFile, ClassFormatError
from irlsp.settings import Settings
from irlsp.sources.folders import INSTALLED

# Listed before they exist too, so that a build which comes later is noticed.
_BUILD_OUTPUTS = {
    "pom.xml": ("target/classes", "target/test-classes"),
    "build.gradle": ("build/classes/java/main", "build/classes/java/test"),
    "build.gradle.kts": ("build/classes/java/main", "build/classes/java/test"),
}
_NEVER_CLASSES = INSTALLED | {"graal_dumps", "compiler_graphs"}
_MAX_FOLDERS = 20_000
"""The search goes level by level, so a huge workspace loses only its deepest folders."""


def class_path(root: Path, settings: Settings) -> ClassPath:
    """The `classPath` setting's entries, then the class folders under the root."""
    root = root.absolute()
    return _of([*_configured(root, settings), *_discovered(root)])


def configured(root: Path, settings: Settings) -> ClassPath:
    """Only the setting's entries, which takes no walk through the workspace."""
    return _of(_configured(root.absolute(), settings))


def _of(entries: Iterable[Path]) -> ClassPath:
    return ClassPath(tuple(dict.fromkeys(os.path.normpath(entry) for entry in entries)))


def _configured(root: Path, settings: Settings) -> Iterator[Path]:
    for entry in map(os.path.expanduser, settings.class_path):
        matches = sorted(glob.glob(entry, root_dir=root, recursive=True))  # noqa: PTH207 (may be absolute)
        yield from (root / match for match in matches or [entry])


def _discovered(root: Path) -> Iterator[Path]:
    folders = [root]
    found: set[Path] = set()
    for folder in folders:
        if found and not found.isdisjoint(folder.parents):
            continue
        files, children = _listing(folder)
        for build_file in _BUILD_OUTPUTS.keys() & files:
            yield from (folder / output for output in _BUILD_OUTPUTS[build_file])
        top = _package_root(folder, files)
        if top is not None and top.is_relative_to(root):
            yield top
            # Classes compiled in place may have other projects beneath them.
            if top not in (root, folder):
                found.add(top)
        folders += [folder / child for child in children[: _MAX_FOLDERS - len(folders)]]


def _listing(folder: Path) -> tuple[list[str], list[str]]:
    _, children, files = next(os.walk(folder), ("", [], []))
    wanted = (name for name in children if not name.startswith(".") and name not in _NEVER_CLASSES)
    return files, sorted(name for name in wanted if not (folder / name).is_symlink())


def _package_root(folder: Path, files: list[str]) -> Path | None:
    """The folder that this one's package starts from, going by one of its classes."""
    name = min((name for name in files if name.endswith(".class")), default=None)
    if name is None or not (folder / name).is_file():
        return None
    try:
        package = tuple(ClassFile((folder / name).read_bytes()).name.split(".")[:-1])
    except (OSError, ClassFormatError):
        return None
    kept = len(folder.parts) - len(package)
    return Path(*folder.parts[:kept]) if folder.parts[kept:] == package else None
