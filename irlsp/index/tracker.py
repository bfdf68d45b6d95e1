"""Decides when to look at the disk, and tells the catalog what is there.

Events only bring a look forward. Polling finds the rest: network folders, a live VM's logs outside
the workspace, and everything once the system has no more watches to give.
"""

from collections.abc import Sequence
from pathlib import Path

from irlsp.compilers import may_be_dump
from irlsp.index.catalog import Catalog
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import list_dumps, real_path
from irlsp.index.locations import Locations
from irlsp.index.pace import Pace
from irlsp.index.stamps import stamp_of
from irlsp.index.watcher import Heard, Watcher
from irlsp.ir.sites import Problem
from irlsp.runs.record import RUN_FILE
from irlsp.settings import FILE_NAME, Settings
from irlsp.sources.folders import from_setting

POLL_SECONDS = 0.4
SEARCH_SECONDS = 5.0
CLASSES_SECONDS = 0.5

_MISSING = "the dumpPaths setting names this, but there is no such file or folder yet"


class Tracker:
    def __init__(self, root: Path, settings: Settings, catalog: Catalog) -> None:
        self._root = root
        self._catalog = catalog
        self._watcher = Watcher(root)
        self._settings_stamp = stamp_of(str(root / FILE_NAME))
        self._listing_problems: list[Problem] = []
        self._dumps_moved = self._classes_moved = False
        self._configure(settings)

    @property
    def problems(self) -> list[Problem]:
        return [*self._watcher.problems(), *self._listing_problems]

    def look(self, settings: Settings, opened: Sequence[Path] = ()) -> tuple[bool, frozenset[Path]]:
        """Returns whether the settings file changed, and the other files and folders that did."""
        if settings != self._settings:
            self._configure(settings)
        self._dumps_moved |= opened != self._locations.opened
        self._locations.opened = opened
        sources = self._hear(self._watcher.take())
        deaf = bool(self._watcher.problems())
        if self._searching.due(*((POLL_SECONDS, 0.1) if deaf else (SEARCH_SECONDS, 0.005))):
            with self._searching.timed():
                self._locations.search()
        if (self._classes_moved or deaf) and self._finding_classes.due(CLASSES_SECONDS, share=0.1):
            with self._finding_classes.timed():
                self._catalog.classes.look_again()
            self._classes_moved, self._dumps_moved = False, True
        if self._scanning.due(*((0, 0.25) if self._dumps_moved else (POLL_SECONDS, 0.1 if deaf else 0.02))):
            self._scan()
        earlier, self._settings_stamp = self._settings_stamp, stamp_of(str(self._root / FILE_NAME))
        return earlier != self._settings_stamp, sources

    def close(self) -> None:
        self._watcher.stop()

    def _configure(self, settings: Settings) -> None:
        self._settings = settings
        self._catalog.classes = ClassPaths(self._root, settings)
        self._locations = Locations(self._root, settings)
        self._scanning, self._searching, self._finding_classes = Pace(), Pace(), Pace()
        self._watch()

    def _watch(self) -> None:
        source_folders = [
            real_path(from_setting(self._root, folder)) for folder in self._settings.source_paths
        ]
        self._watcher.watch([*self._locations.current(), *source_folders])

    def _hear(self, heard: Heard) -> frozenset[Path]:
        if heard.folders:
            self._watch()  # before looking into them, or what comes in between is missed
        dumps = {file for file in heard.files if may_be_dump(file)}
        others = {Path(file) for file in heard.files - dumps}
        has_record = any(file.name == RUN_FILE for file in others)
        self._catalog.changed |= has_record
        self._classes_moved |= bool(heard.folders) or any(
            file.suffix in (".class", ".jar") for file in others
        )
        wanted = dumps - self._catalog.left_to_grow
        self._dumps_moved |= bool(wanted or heard.folders) or has_record or self._catalog.behind
        self._locations.notice(dumps, heard.folders)
        return frozenset(others.union(map(Path, heard.folders)))

    def _scan(self) -> None:
        self._dumps_moved = False
        self._watch()
        with self._scanning.timed():
            listing = list_dumps(self._locations.current())
            missing = (path for path in listing.missing if path in self._locations.configured)
            self._listing_problems = [*listing.problems, *(Problem(str(path), _MISSING) for path in missing)]
            self._catalog.update(listing, named=self._locations.named)
