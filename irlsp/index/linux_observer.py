"""On Linux every folder takes one of the user's few watches, so `node_modules` and the like get none.

watchdog has no option for that, so this replaces its walk over the folders.
"""

import os

from watchdog.observers.inotify import InotifyEmitter, InotifyObserver, InotifyWatchGroup

from irlsp.index.discovery import is_passed_over


class _Watches(InotifyWatchGroup):
    def _add_all_callbacks(self, path: bytes) -> None:
        if path != self.path and is_passed_over(os.fsdecode(path).rpartition("/")[2]):
            return
        self._add_callback(path)
        # Each folder is watched before it is listed, or one that comes in between is missed.
        for parent, names, _ in os.walk(path):
            names[:] = [name for name in names if not is_passed_over(os.fsdecode(name))]
            for folder in (b"/".join((parent.rstrip(b"/"), name)) for name in names):
                if not os.path.islink(folder):  # noqa: PTH114 (Path takes no bytes)
                    self._add_callback(folder)


class _Emitter(InotifyEmitter):
    def on_thread_start(self) -> None:
        path, mask = os.fsencode(self.watch.path), self.get_event_mask_from_filter()
        self._inotify = _Watches(self._inotify_fd, path, mask, is_recursive=True)


class LinuxObserver(InotifyObserver):
    def __init__(self) -> None:
        super().__init__()
        self._emitter_class = _Emitter
