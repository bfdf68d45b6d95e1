"""The user's sources as they are now: which files there are, and their texts."""

from pathlib import Path
from threading import RLock

from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.settings import Settings
from irlsp.sources.classes import class_path
from irlsp.sources.folders import SOURCE_SUFFIXES, Folders
from irlsp.sources.origins import Candidates, guest_candidates, host_candidates
from irlsp.sources.place import Place
from irlsp.sources.text import LINE_END, Text
from irlsp.sources.versions import Versions


class Sources:
    """Safe to share between threads. Asking for a text never waits for a search of the folders."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self._lock = RLock()
        self.folders = Folders(root, settings.source_paths)
        self.versions = Versions(self.folders)
        self.changes = 0
        """Counts those on disk."""
        self._root, self._settings = root, settings
        self._candidates: dict[str, Candidates] = {}

    def edit(self, file: Path, text: str) -> None:
        """Sets the text of an open buffer."""
        if admitted := self.folders.admit(file):
            self.versions.edit(admitted, text)

    def close(self, file: Path) -> None:
        if admitted := self.folders.admit(file):
            self.versions.close(admitted)

    def changed(self, file: Path) -> None:
        """A file or folder was created, saved or deleted."""
        if admitted := self.folders.admit(file):
            with self._lock:
                self.folders.note(admitted)
                self.versions.forget(admitted)
                self._candidates.clear()
                self.changes += 1

    def text(self, file: Path) -> Text | None:
        """The current text. None outside the workspace and the source folders."""
        admitted = file if self.versions.knows(file) else self.folders.admit(file)
        return self.versions.current(admitted) if admitted else None

    def name(self, file: Path) -> str:
        """As `Place.name`."""
        return self.folders.name(file)

    def excerpt(self, place: Place) -> str:
        return excerpt(place, self.versions.current(place.file) if place.file else None)

    def files(self) -> list[Path]:
        """Those in well-known languages, and in the languages that dumps have named."""
        with self._lock:
            named = {file.suffix for each in self._candidates.values() for file in each.files if file.suffix}
            return self.folders.with_suffixes((*SOURCE_SUFFIXES, *named))

    def candidates(self, key: str, *, guest: bool) -> Candidates:
        """The files that a guest frame's URI, or a JVM frame's `host_path`, may mean."""
        with self._lock:
            if key not in self._candidates:
                self._candidates[key] = (
                    guest_candidates(key, self.folders, self._settings.path_mappings)
                    if guest
                    else host_candidates(key, self.folders, self._settings.path_mappings, self.versions.saved)
                )
            return self._candidates[key]

    def classes(self) -> ClassSearch:
        """The workspace's class files, as they are now."""
        return ClassSearch(class_path(self._root, self._settings).entries, {}, self._root / "dump")

    def problems(self) -> list[str]:
        missing = [
            f"sourcePaths: {self.folders.name(folder)} is not a folder."
            for folder in self.folders.roots[1:]
            if not folder.is_dir()
        ]
        outside = [
            f"pathMappings: {local} is outside the workspace: add it to sourcePaths too."
            for local in self._settings.path_mappings.values()
            if self.folders.admit(Path(local)) is None
        ]
        return [*missing, *outside, *sorted(self.versions.problems.values())]


def excerpt(place: Place, text: Text | None) -> str:
    return LINE_END.sub("\n", text.slice(place.span)) if text and place.span else ""
