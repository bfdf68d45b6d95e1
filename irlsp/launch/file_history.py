"""The workspace's sources and classes as a run found them: people edit and rebuild while it goes on."""

import os
import stat
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from irlsp.settings import Settings
from irlsp.sources.folders import SOURCE_SUFFIXES, Folders

MAX_BYTES = 256 * 2**20
MAX_FILES = 20_000
MAX_FILE_BYTES = 64 * 2**20
MAX_LOOKS = 8
POLL_SECONDS = 0.1

_BUILT = (".class", ".jar")


class Version(NamedTuple):
    data: bytes
    modified: float
    """As the file says. A checkout or an archive sets it."""
    written: float
    """When this content came to be there, at the latest."""
    stamp: tuple[int, int, int]


class FileHistory:
    """Reads beside the program. Ask it only after `stop`."""

    def __init__(
        self, root: Path, settings: Settings, named: Sequence[Path], builds_in: Path | None = None
    ) -> None:
        """`builds_in` is the run's folder, where the command may build before it starts a VM."""
        self.started = time.time()
        self.looks = 0
        """How many times it has gone through the workspace."""
        self._root, self._source_paths = root, settings.source_paths
        self._first = Folders(root, settings.source_paths)
        self._named = named
        self._builds_in = builds_in
        self._versions: dict[str, list[Version]] = {}
        self._bytes = self._files = 0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        with suppress(RuntimeError):  # no thread to be had: unchanged files are still kept
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    @cached_property
    def folders(self) -> Folders:
        """With the files that a build has added."""
        return Folders(self._root, self._source_paths) if self._builds_in else self._first

    @property
    def source_bytes(self) -> int:
        return sum(len(each[0].data) for path, each in self._versions.items() if not path.endswith(_BUILT))

    def at(self, path: str, moment: float) -> Version | None:
        """The file as it was then. None where it was not there, or that is not known."""
        status = _status(path)
        if status and _written(status) <= moment:
            return self._current(path, status)
        return next((each for each in self._versions.get(path, [])[::-1] if each.written <= moment), None)

    def now(self, path: str) -> Version | None:
        status = _status(path)
        return status and self._current(path, status)

    def replaced(self, path: str, moment: float) -> Version | None:
        """As `at`, but only where the file has changed or gone since."""
        status = _status(path)
        earlier = None if status and _written(status) <= moment else self.at(path, moment)
        return None if status and earlier and earlier.stamp == _stamp(status) else earlier

    def is_new(self, file: Path) -> bool:
        return file not in self._first.named(file.name)

    def holds(self, path: str) -> bool:
        """Whether the workspace has a file whose path ends so."""
        *folders, name = path.split("/")
        return bool(self.folders.named(name, inside=folders))

    def gone(self, ending: str) -> list[Path]:
        """The files that were deleted or renamed, among those whose path ends so."""
        ending = ending.replace("/", os.sep)
        return [Path(path) for path in self._gone if path.endswith(ending)]

    @cached_property
    def _gone(self) -> list[str]:
        return [path for path in self._versions if not path.endswith(_BUILT) and not _status(path)]

    def _watch(self) -> None:
        """Looks at the start, and again as each VM starts, which is when a build has done its work."""
        self._look(self._first)
        vms = 0
        while self._builds_in and self.looks < MAX_LOOKS:
            while (count := self._count_vms()) <= vms:
                if self._stopped.wait(POLL_SECONDS):
                    return
            vms = count
            self._look(Folders(self._root, self._source_paths))

    def _count_vms(self) -> int:
        with suppress(OSError):
            return sum(name.endswith(".log") for name in os.listdir(self._builds_in))  # noqa: PTH208 (quicker)
        return 0

    def _look(self, folders: Folders) -> None:
        """Sources before classes, and the newest first, as those are the likeliest to change again."""
        files = [*folders.with_suffixes((*SOURCE_SUFFIXES, *_BUILT)), *map(folders.existing, self._named)]
        found = {path: status for path in map(str, filter(None, files)) if (status := _status(path))}
        for path in sorted(found, key=lambda path: (_rank(path), -found[path].st_mtime)):
            if self._stopped.is_set() or self._files >= MAX_FILES:
                break
            known = self._versions.get(path, [])
            if known and known[-1].stamp == _stamp(found[path]):
                continue
            if self._bytes + found[path].st_size <= MAX_BYTES and (version := _read(path)):
                if not known and version.written > time.time():  # the file server's clock is ahead
                    version = version._replace(written=self.started)
                self._versions[path] = [*known, version]
                self._bytes += len(version.data)
                self._files += 1
        self.looks += 1

    def _current(self, path: str, status: os.stat_result) -> Version | None:
        known = self._versions.get(path)
        return known[-1] if known and known[-1].stamp == _stamp(status) else _read(path)


def _rank(path: str) -> int:
    return path.endswith(_BUILT) + path.endswith(".jar")


def _read(path: str) -> Version | None:
    with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each is slow)
        status = os.fstat(file.fileno())
        data = file.read() if status.st_size <= MAX_FILE_BYTES else None
        if data is not None and _stamp(os.fstat(file.fileno())) == _stamp(status):
            return Version(data, status.st_mtime, _written(status), _stamp(status))
    return None


def _status(path: str) -> os.stat_result | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path costs more than the call)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _written(status: os.stat_result) -> float:
    """No tool can set the time of the last change, but Windows has the time of creation in its place."""
    return status.st_mtime if os.name == "nt" else status.st_ctime


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
