"""The index of a running server: it watches, reads what changed, and calls back from its own thread."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.index.catalog import Catalog
from irlsp.index.class_paths import ClassPaths
from irlsp.index.entry import Entry
from irlsp.index.pace import Pace
from irlsp.index.tracker import Tracker
from irlsp.ir.sites import Problem
from irlsp.settings import Settings

TICK_SECONDS = 0.1
RETRY_SECONDS = 1.0
PUBLISH_SECONDS = 0.25
"""Between calls of `on_change`, while more files wait."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Changes:
    dumps: bool = False
    """`entries()` or `problems()` changed."""
    settings: bool = False
    """The settings file changed."""
    sources: frozenset[Path] = frozenset()
    """Other files, and folders in which anything may have changed."""


class LiveIndex:
    """Its methods may be called from any thread."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        on_change: Callable[[Changes], None],
        on_progress: Callable[[int, int], None],
    ) -> None:
        self.indexing = True
        """True until the first scan is read, and whenever files wait to be read."""
        self.classes = ClassPath()
        self._root = root.resolve()
        self._settings = settings
        self._preferred: tuple[Path, ...] = ()
        self._opened: tuple[Path, ...] = ()
        self._on_change = on_change
        self._on_progress = on_progress
        self._entries: Sequence[Entry] = ()
        self._problems: Sequence[Problem] = ()
        self._progress = (0, 0)
        self._publishing = Pace()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="irlsp index", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def prefer(self, files: Iterable[Path]) -> None:
        """Dumps that seem to be about these source files are read first."""
        self._preferred = tuple(files)

    def include(self, dumps: Iterable[Path]) -> None:
        """These are read besides the workspace's, until the next call."""
        self._opened = tuple(dumps)

    def entries(self) -> Sequence[Entry]:
        return self._entries

    def problems(self) -> Sequence[Problem]:
        return self._problems

    def _run(self) -> None:
        with (
            closing(Catalog(ClassPaths(self._root, self._settings))) as catalog,
            closing(Tracker(self._root, self._settings, catalog)) as tracker,
        ):
            pause = 0.0
            while not self._stopped.wait(pause):
                try:
                    self._step(catalog, tracker)
                    pause = 0 if catalog.busy else TICK_SECONDS
                except Exception:
                    logger.exception("The index failed, and goes on")
                    pause = RETRY_SECONDS

    def _step(self, catalog: Catalog, tracker: Tracker) -> None:
        catalog.work(self._preferred)
        settings_changed, sources = tracker.look(self._settings, self._opened)
        finished = self.indexing and not catalog.busy
        dumps = finished or (catalog.changed and self._publishing.due(PUBLISH_SECONDS, share=0.2))
        if dumps:
            with self._publishing.timed():
                self._entries = catalog.take_entries()
            self.classes = catalog.classes.found
        if dumps or not catalog.busy:
            problems = [*tracker.problems, *catalog.problems()]
            dumps |= problems != self._problems
            self._problems = problems
        self.indexing = catalog.busy
        if dumps or settings_changed or sources:
            self._on_change(Changes(dumps, settings_changed, sources))
        if catalog.progress != self._progress:
            self._progress = catalog.progress
            self._on_progress(*self._progress)
