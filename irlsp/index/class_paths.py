"""Gives a class path to the dumps that need one. Finding it takes a walk through the workspace."""

from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.settings import Settings

_NONE = ClassPath()
_NEED_CLASSES = (".log", ".log.gz", ".xml", ".xml.gz")


class ClassPaths:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self.found = _NONE
        """Empty until a dump has needed it."""
        self._looked = False

    def for_dump(self, path: str) -> ClassPath:
        if not path.lower().endswith(_NEED_CLASSES):
            return _NONE
        if not self._looked:
            from irlsp.sources.classes import class_path

            self.found, self._looked = class_path(self._root, self._settings), True
        return self.found

    def look_again(self) -> None:
        self._looked = False
