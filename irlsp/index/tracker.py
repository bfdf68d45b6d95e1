"""Decides when to look at the disk, and tells the catalog what is there.

Events only bring a look forward. Polling finds the rest: network folders, a live VM's logs outside
the workspace, and everything once the system has no more watches to give.
"""

from pathlib import Path

from irlsp.compilers import may_be_dump
from irlsp.index.catalog import Catalog
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import absolute, list_dumps
from irlsp.index.locations import Locations
from irlsp.index.pace import Pace
from irlsp.index.runs import RUN_FILE
from irlsp.index.stamps import stamp_of
from irlsp.index.watcher import Heard, Watcher
from irlsp.ir.sites import Problem
from irlsp.settings import FILE_NAME, Settings

POLL_SECONDS = 0.4
SEARCH_SECONDS = 5.0


class Tracker:
    def __init__(self, root: Path, settings: Settings, catalog: Catalog) -> None:
        self.is_new = True
        self._root = root
        self._settings = settings
        self._catalog = catalog
        self._locations = Locations(root, settings)
        self._watcher = Watcher(root)
        self._settings_stamp = stamp_of(str(root / FILE_NAME))
        self._scanning = Pace()
        self._searching = Pace()
        self._urgent = False
        self._classes_moved = False
        self._listing_problems: list[Problem] = []

    @property
    def problems(self) -> list[Problem]:
        return [*self._watcher.problems(), *self._listing_problems]

    def look(self, settings: Settings) -> tuple[bool, frozenset[Path]]:
        """Returns whether the settings file changed, and the other files and folders that did."""
        self.is_new = False
        if settings != self._settings:
            self._configure(settings)
        sources = self._hear(self._watcher.take())
        deaf = bool(self._watcher.problems())
        if self._searching.due(POLL_SECONDS if deaf else SEARCH_SECONDS, share=0.1 if deaf else 0.005):
            with self._searching.timed():
                self._locations.search()
        if self._scanning.due(0 if self._urgent else POLL_SECONDS, 0.25 if self._urgent or deaf else 0.02):
            self._scan()
        earlier, self._settings_stamp = self._settings_stamp, stamp_of(str(self._root / FILE_NAME))
        return earlier != self._settings_stamp, sources

    def close(self) -> None:
        self._watcher.stop()

    def _configure(self, settings: Settings) -> None:
        self._settings = settings
        self._catalog.classes = ClassPaths(self._root, settings)
        self._locations = Locations(self._root, settings)
        self._scanning, self._searching = Pace(), Pace()

    def _hear(self, heard: Heard) -> frozenset[Path]:
        dumps = {file for file in heard.files if may_be_dump(file)}
        others = {Path(file) for file in heard.files - dumps}
        if any(file.name == RUN_FILE for file in others):
            self._catalog.changed = True
        self._classes_moved |= any(file.suffix in (".class", ".jar") for file in others)
        self._urgent |= bool(dumps or heard.folders) or self._classes_moved
        self._locations.notice(dumps, heard.folders)
        return frozenset(others.union(map(Path, heard.folders)))

    def _scan(self) -> None:
        self._urgent = False
        locations = self._locations.current()
        source_folders = [absolute(self._root / folder) for folder in self._settings.source_paths]
        self._watcher.watch([*locations, *source_folders])
        with self._scanning.timed():
            if self._classes_moved:
                self._classes_moved = False
                self._catalog.classes.look_again()
            listing = list_dumps(locations)
            self._listing_problems = listing.problems
            self._catalog.update(listing, named=self._locations.configured)
