"""Hears of changes on disk. What it hears is only a hint of where to look: the index also polls."""

import errno
import os
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from watchdog import events
from watchdog.observers.api import ObservedWatch

from irlsp.index.discovery import is_passed_over
from irlsp.index.stamps import stamp_of
from irlsp.ir.sites import Problem

if sys.platform == "linux":
    from irlsp.index.linux_observer import LinuxObserver as Observer
else:
    from watchdog.observers import Observer

_WANTED: list[type[events.FileSystemEvent]] = [
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.EventsLostEvent,
]


@dataclass(slots=True)
class Heard:
    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    """Made, moved or deleted, or a watched one whose events were lost or that was replaced."""


@dataclass(frozen=True, slots=True)
class _Target:
    folder: Path
    inode: int
    """A watch stays with its folder when that is moved and another takes its name."""


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._observer = Observer()
        self._observer.start()
        self._watches: dict[_Target, ObservedWatch] = {}
        self._refused: dict[_Target, OSError] = {}
        self._lock = threading.Lock()
        self._heard = Heard()
        self._has_begun = False

    def watch(self, others: Iterable[Path]) -> None:
        """Watches the workspace and these folders, as far as they exist now."""
        folders = [self._root, *(folder for folder in others if not self._covers(folder))]
        wanted = {_Target(each, stamp_of(str(each)).inode) for each in folders if _is_folder(each)}
        alive = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        for target, watch in list(self._watches.items()):
            if target not in wanted or watch not in alive:
                self._observer.unschedule(self._watches.pop(target))
                self._note(str(target.folder), True)
        self._refused = {target: error for target, error in self._refused.items() if target in wanted}
        for target in wanted - self._watches.keys() - self._refused.keys():
            try:
                self._watches[target] = self._observer.schedule(
                    _Handler(str(target.folder), self._note),
                    str(target.folder),
                    recursive=True,
                    event_filter=_WANTED,
                )
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EMFILE):
                    self._refused[target] = error
                continue
            if self._has_begun:  # nobody heard what came into it so far
                self._note(str(target.folder), True)
        self._has_begun = True

    def problems(self) -> list[Problem]:
        if not self._refused:
            return []
        message = (
            "the system's limit on file watches is reached, so new dumps are found by polling; "
            "on Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances"
        )
        return [Problem(str(self._root), message)]

    def take(self) -> Heard:
        with self._lock:
            heard, self._heard = self._heard, Heard()
        return heard

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _note(self, path: str, is_folder: bool) -> None:
        with self._lock:
            (self._heard.folders if is_folder else self._heard.files).add(path)

    def _covers(self, folder: Path) -> bool:
        if not folder.is_relative_to(self._root):
            return False
        return not any(map(is_passed_over, folder.relative_to(self._root).parts))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: str, note: Callable[[str, bool], None]) -> None:
        self._folder = folder
        self._note = note

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            parts = path.removeprefix(self._folder).split(os.sep)  # noqa: PTH206 (called for every write)
            if not any(map(is_passed_over, parts if event.is_directory else parts[:-1])):
                self._note(path, event.is_directory)
