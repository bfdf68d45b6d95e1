"""The versions of each file: on disk, in the editor, and as each run first found it."""

from pathlib import Path
from threading import Lock

from irlsp.sources.edits import Edits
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
        self._edits: dict[Path, dict[Text, Edits]] = {}
        self.problems: dict[Path, str] = {}

    def current(self, file: Path) -> Text | None:
        return self._buffers.get(file) or self.saved(file)

    def saved(self, file: Path) -> Text | None:
        with self._disk:
            if file not in self._saved:
                self._saved[file] = self._read(file)
            return self._saved[file]

    def edits(self, file: Path, old: Text, new: Text) -> Edits:
        since = self._edits.setdefault(file, {})
        if old not in since or since[old].new is not new:
            since[old] = Edits(old, new)
        return since[old]

    def edit(self, file: Path, content: str) -> None:
        self._buffers[file] = Text(content)
        self._edits.pop(file, None)

    def close(self, file: Path) -> None:
        self._buffers.pop(file, None)
        self.forget(file)

    def forget(self, path: Path) -> None:
        """Has a file, or those in a folder, read again."""
        with self._disk:
            for file in (
                [path] if path in self._saved else [each for each in self._saved if path in each.parents]
            ):
                del self._saved[file]
                self._edits.pop(file, None)
                self.problems.pop(file, None)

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
