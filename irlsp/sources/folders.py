"""The workspace and the source folders: the only places whose files are ever shown."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

INSTALLED = frozenset({"node_modules", "site-packages", "__pycache__"})
"""Folders that no search enters."""
SOURCE_SUFFIXES = (".java", ".kt", ".kts", ".scala", ".groovy", ".py", ".rb", ".js", ".mjs", ".cjs")


class Folders:
    def __init__(self, root: Path, source_paths: Sequence[str]) -> None:
        self.root = _absolute(root)
        self.roots = [self.root, *(_absolute(from_setting(self.root, path)) for path in source_paths)]
        self._real_roots = [Path(os.path.realpath(folder)) for folder in self.roots]
        self._names: dict[Path, str] = {}

    def admit(self, path: Path) -> Path | None:
        """The file's one name, spelled from its folder as the user gave that. None if it leads outside."""
        try:
            real = Path(os.path.realpath(self.root / path))
        except (OSError, ValueError):
            return None
        for folder, real_folder in zip(self.roots, self._real_roots, strict=True):
            if real.is_relative_to(real_folder):
                return folder / real.relative_to(real_folder)
        return None

    def existing(self, path: Path) -> Path | None:
        """As `admit`, for a regular file. A path from a dump is not even looked at unless it is inside."""
        spelled = _absolute(self.root / path)
        if not any(spelled.is_relative_to(folder) for folder in (*self.roots, *self._real_roots)):
            return None
        file = self.admit(spelled)
        return file if file and os.path.isfile(file) else None  # noqa: PTH113 (pathlib's raises on long names)

    def name(self, file: Path) -> str:
        if file not in self._names:
            same_drive = file.drive == self.root.drive
            self._names[file] = (Path(os.path.relpath(file, self.root)) if same_drive else file).as_posix()
        return self._names[file]

    def inner_parts(self, file: Path) -> tuple[str, ...]:
        """The path below its own folder."""
        return next(file.relative_to(folder).parts for folder in self.roots if file.is_relative_to(folder))

    def named(self, name: str, inside: Sequence[str] = ()) -> list[Path]:
        """`inside` gives the names of the folders right above it."""
        ending = "".join(os.sep + folder for folder in inside)
        paths = (
            path for path in self._by_name.get(fold(name), ()) if path.rpartition(os.sep)[0].endswith(ending)
        )
        return sorted(filter(None, {self.admit(path) for path in _still_there(paths)}))

    def with_suffixes(self, suffixes: tuple[str, ...]) -> list[Path]:
        return _still_there(
            {path for name, paths in self._by_name.items() if name.endswith(suffixes) for path in paths}
        )

    def note(self, path: Path) -> None:
        """Takes in a change. The files of a deleted folder drop out when they are asked for."""
        if "_by_name" not in self.__dict__ or any(map(_passed_over, self.inner_parts(path)[:-1])):
            return
        name = fold(path.name)
        if path.is_dir():
            if path in self.roots or not _passed_over(name):
                self._add(self._by_name, path)
        elif path.exists():
            self._by_name.setdefault(name, set()).add(str(path))
        elif self._by_name.get(name) == {str(path)}:
            del self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        index: dict[str, set[str]] = {}
        for folder in self.roots:
            self._add(index, folder)
        return index

    def _add(self, index: dict[str, set[str]], folder: Path) -> None:
        for entry in _walk(folder):
            if path := self.admit(Path(entry.path)) if entry.is_symlink() else entry.path:
                index.setdefault(fold(entry.name), set()).add(str(path))


def from_setting(root: Path, path: str) -> Path:
    """It may be relative to the root, or start with `~`."""
    return root / os.path.expanduser(path)  # noqa: PTH111 (pathlib's raises on an unknown user)


def _absolute(path: Path) -> Path:
    """Without `..`, and with its links left as they are."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def fold(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return normalize("NFC", name)


def _passed_over(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name in INSTALLED


def _still_there(paths: Iterable[str]) -> list[Path]:
    return [Path(path) for path in sorted(filter(os.path.isfile, paths))]


def _walk(top: Path) -> Iterator[os.DirEntry[str]]:
    """Links to folders are not followed: what they lead to is either outside or found by its own name."""
    pending = [str(top)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    if not entry.is_dir(follow_symlinks=False):
                        yield entry
                    elif not _passed_over(entry.name):
                        pending.append(entry.path)
        except OSError:
            continue
