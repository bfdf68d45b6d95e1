"""Gives a class path to the dumps that need one. Finding it takes a walk through the workspace."""

from pathlib import Path

from irlsp.compilers import ClassPath, needs_classes
from irlsp.formats.kept import KEPT_FILE, read_kept
from irlsp.index.stamps import MISSING, Stamp, stamp_of
from irlsp.settings import Settings

_NONE = ClassPath()


class ClassPaths:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._found: ClassPath | None = None
        self._beside_copy: ClassPath | None = None
        self._copies: dict[Path, tuple[Stamp, bool]] = {}

    @property
    def found(self) -> ClassPath:
        """Empty until a dump has needed it."""
        return self._found or self._beside_copy or _NONE

    def for_dump(self, path: str) -> ClassPath:
        if not needs_classes(path):
            return _NONE
        if self._has_copy(Path(path).parent):
            return self._beside_copy or self._configure()
        return self._found or self._find()

    def look_again(self) -> None:
        self._beside_copy = self._beside_copy and self._configure()
        if self._found:
            self._find()

    def _has_copy(self, folder: Path) -> bool:
        stamp = stamp_of(str(folder / KEPT_FILE))
        if stamp == MISSING:
            return False
        if folder not in self._copies or self._copies[folder][0] != stamp:
            kept = read_kept(folder)
            self._copies[folder] = stamp, bool(kept and kept.classes)
        return self._copies[folder][1]

    def _configure(self) -> ClassPath:
        """The setting still supplies what a copy lacks."""
        from irlsp.sources.classes import configured

        self._beside_copy = ClassPath(configured(self._root, self._settings).entries, kept=True)
        return self._beside_copy

    def _find(self) -> ClassPath:
        from irlsp.sources.classes import class_path

        self._found = class_path(self._root, self._settings)
        return self._found
