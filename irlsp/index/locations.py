"""Where a workspace's dumps are, kept up to date as folders come and go."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from irlsp.index.discovery import (
    DEFAULT_FOLDERS,
    configured_locations,
    default_locations,
    is_default_log,
    real_path,
)
from irlsp.settings import Settings


class Locations:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self.configured = configured_locations(root, settings)
        self.opened: Sequence[Path] = ()
        """Files that are read as well, wherever they are."""
        self._found: set[Path] = set()

    def search(self) -> None:
        if not self.configured:
            self._found = set(default_locations(self._root))

    def notice(self, files: Iterable[str], folders: Iterable[str]) -> None:
        """Looks only at what is new, which is quick however large the workspace is."""
        if self.configured:
            return
        new = {Path(file) for file in files if "hotspot" in file and is_default_log(Path(file).name)}
        new.update(location for folder in folders for location in default_locations(Path(folder)))
        self._found.update(location for location in new if location.is_relative_to(self._root))

    @property
    def named(self) -> list[Path]:
        return [*self.configured, *self.opened]

    def current(self) -> list[Path]:
        return [*self._of_workspace(), *self.opened]

    def _of_workspace(self) -> list[Path]:
        if self.configured:
            return self.configured
        self._found = {location for location in self._found if os.path.lexists(location)}
        return sorted(map(real_path, self._found.union(self._root / name for name in DEFAULT_FOLDERS)))
