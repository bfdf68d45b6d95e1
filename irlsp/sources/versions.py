"""The versions of each file: on disk, and in the editor."""

import os
from pathlib import Path
from threading import Lock

from irlsp.sources.folders import Folders
from irlsp.sources.text import Text

_MAX_BYTES = 16 * 2**20


class Versions:
    """Its files are those that `Folders` admits."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._disk = Lock()
        self._saved: dict[Path, Text | None] = {}
        self._buffers: dict[Path, Text] = {}
        self.revision = 0
        """Grows after any text has changed."""
        self.problems: dict[Path, str] = {}

    def knows(self, file: Path) -> bool:
        return file in self._buffers or file in self._saved

    def current(self, file: Path) -> Text | None:
        return self._buffers.get(file) or self.saved(file)

    def saved(self, file: Path) -> Text | None:
        with self._disk:
            if file not in self._saved:
                self._saved[file] = self._read(file)
            return self._saved[file]

    def edit(self, file: Path, content: str) -> None:
        self._buffers[file] = Text(content)
        self.revision += 1

    def close(self, file: Path) -> None:
        self._buffers.pop(file, None)
        self.forget(file)

    def forget(self, path: Path) -> None:
        """Has a file, or those in a folder, read again."""
        with self._disk:
            inside = f"{path}{os.sep}"
            for file in [each for each in self._saved if each == path or str(each).startswith(inside)]:
                del self._saved[file]
                self.problems.pop(file, None)
            self.revision += 1

    def _read(self, file: Path) -> Text | None:
        if self._folders.existing(file) is None:
            return None
        name = self._folders.name(file)
        try:
            if file.stat().st_size > _MAX_BYTES:
                self.problems[file] = (
                    f"{name} is not read: a source may have {_MAX_BYTES // 2**20} MiB at most."
                )
                return None
            data = file.read_bytes()
        except OSError as error:
            self.problems[file] = f"{name} can't be read: {error.strerror}."
            return None
        content = data.decode(errors="replace")
        if content.encode() != data:
            self.problems[file] = (
                f"{name} is not UTF-8 text, so findings in it may be missing: save it as UTF-8."
            )
        return Text(content)
