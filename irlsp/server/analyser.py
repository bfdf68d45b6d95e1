"""Keeps the snapshot up with the dumps, the sources and the settings, in a thread beside the requests."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from irlsp.server.snapshot import Indexed, Snapshot, take_snapshot
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources

GATHER_SECONDS = 0.02
MAX_REST_SECONDS = 0.3
"""A program that writes without pause gets half a core of analysis, not a whole one. Edits never wait."""


@dataclass
class _Round:
    """The changes that one analysis takes in."""

    buffers: dict[Path, str | None] = field(default_factory=dict)
    """The editor's text of each file; None once it is closed."""
    on_disk: set[Path] = field(default_factory=set)
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Analyser:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.settings = settings
        self.sources = Sources(root, settings)
        self.snapshot = Snapshot(self.sources)
        self.buffers: dict[Path, str] = {}
        """The open files' texts, the last touched last."""
        self._root = root
        self._indexed = Indexed()
        self._due = asyncio.Event()
        self._rested_at = 0.0
        self._next = _Round()
        self._running = _Round()

    def edit(self, file: Path, text: str) -> None:
        self.buffers.pop(file, None)
        self.buffers[file] = self._next.buffers[file] = text
        self._due.set()

    def close(self, file: Path) -> None:
        self.buffers.pop(file, None)
        self._next.buffers[file] = None
        self._due.set()

    def reread(self, file: Path) -> None:
        self._next.on_disk.add(file)
        self._due.set()

    def update(self, indexed: Indexed, changed_files: Iterable[Path]) -> None:
        self._indexed = indexed
        self._next.on_disk.update(changed_files)
        self._due.set()

    def configure(self, settings: Settings) -> None:
        before, self.settings = self.settings, settings
        # New sources forget the edits made since each dump, so they are made only when they must be.
        if (before.source_paths, before.path_mappings) != (settings.source_paths, settings.path_mappings):
            self.sources = Sources(self._root, settings)
            self._next.buffers.update(self.buffers)
        self._due.set()

    def is_behind(self, file: Path) -> bool:
        """Whether the editor's text of the file is newer than the snapshot's."""
        return self._round_of(file) is not None

    async def settled(self, file: Path) -> None:
        if awaited := self._round_of(file):
            await awaited.done.wait()

    async def analyse_when_due(self) -> None:
        await self._due.wait()
        await asyncio.sleep(GATHER_SECONDS)
        while time.monotonic() < self._rested_at and not self._next.buffers:
            await asyncio.sleep(GATHER_SECONDS)
        started = time.monotonic()
        self._due.clear()
        self._running, self._next = self._next, _Round()
        try:
            await asyncio.to_thread(_tell, self.sources, self._running)
            self.snapshot = await asyncio.to_thread(
                take_snapshot, self._indexed, self.sources, self.settings, list(self.buffers)
            )
        finally:
            self._running.done.set()
            self._running = _Round()
            self._rested_at = time.monotonic() + min(time.monotonic() - started, MAX_REST_SECONDS)

    def _round_of(self, file: Path) -> _Round | None:
        return next((each for each in (self._next, self._running) if file in each.buffers), None)


def _tell(sources: Sources, changes: _Round) -> None:
    for file in changes.on_disk:
        sources.changed(file)
    for file, text in changes.buffers.items():
        if text is None:
            sources.close(file)
        else:
            sources.edit(file, text)
