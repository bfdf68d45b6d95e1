"""Gives a class path to the dumps that need one. Finding it takes a walk through the workspace."""

from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.settings import Settings

_NONE = ClassPath()
_NEED_CLASSES = (".log", ".log.gz", ".xml", ".xml.gz", ".jfr", ".jfr.gz")


class ClassPaths:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._found: ClassPath | None = None

    @property
    def found(self) -> ClassPath:
        """Empty until a dump has needed it."""
        return self._found or _NONE

    def for_dump(self, path: str) -> ClassPath:
        if not path.lower().endswith(_NEED_CLASSES):
            return _NONE
        return self._found or self._find()

    def look_again(self) -> None:
        if self._found:
            self._find()

    def _find(self) -> ClassPath:
        from irlsp.sources.classes import class_path

        self._found = class_path(self._root, self._settings)
        return self._found
