"""The class files that one VM ran, even where they have been rebuilt since it started."""

import hashlib
import io
import os
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from irlsp.compilers.hotspot_log.search import UNREADABLE, ClassSearch
from irlsp.formats.classfile import ClassFormatError, ClassHeader
from irlsp.formats.jar import Jar
from irlsp.ir.frames import in_jdk, only_in_jdk
from irlsp.ir.hidden_classes import host_class, is_hidden
from irlsp.launch.file_history import FileHistory

_ZIP_TIME_STEP = 2


class LoadedClass(NamedTuple):
    data: bytes
    place: "_Folder | _Jar | Launched | None" = None
    """None for the JDK."""
    compiled: float | None = None
    """When. None where it was written after the VM started, so that it may not be what ran."""


class _Folder:
    def __init__(self, path: Path, history: FileHistory, started: float) -> None:
        self.path = path
        self._prefix = os.path.realpath(path) + os.sep
        self._history, self._started = history, started
        self._listings: dict[str, dict[str, list[str]]] = {}

    def builds(self, name: str) -> list[LoadedClass]:
        """A class is loaded when it is first used, so a later build may have run too."""
        path = f"{self._prefix}{name.replace('.', os.sep)}.class"
        then, now = self._history.at(path, self._started), self._history.now(path)
        found = [LoadedClass(then.data, self, then.modified)] if then else []
        return [*found, LoadedClass(now.data, self)] if now and (not then or now.data != then.data) else found

    def family(self, outer: str) -> Iterator[bytes]:
        package, _, simple = outer.rpartition(".")
        folder = self._prefix + package.replace(".", os.sep) + os.sep * bool(package)
        if folder not in self._listings:
            self._listings[folder] = _by_outer(next(os.walk(folder), ("", [], []))[2])
        for name in self._listings[folder].get(simple, ()):
            if version := self._history.at(folder + name, self._started):
                yield version.data


class _Jar:
    def __init__(self, path: Path, history: FileHistory, started: float, folders: Sequence[str]) -> None:
        self.path = path
        earlier = history.replaced(os.path.realpath(path), started)
        self._jar = Jar(io.BytesIO(earlier.data) if earlier else path, folders)
        self._packed = earlier.modified if earlier else path.stat().st_mtime
        self._is_late = not earlier and self._packed > started
        self._listings: dict[zipfile.ZipFile, dict[str, list[str]]] = {}

    def builds(self, name: str) -> list[LoadedClass]:
        return [
            LoadedClass(file.read(), self, None if self._is_late else self._compiled(file.info))
            for file in self._jar.find(f"{name.replace('.', '/')}.class")
        ]

    def family(self, outer: str) -> Iterator[bytes]:
        for archive, info in self._jar.find(f"{outer.replace('.', '/')}.class"):
            if archive not in self._listings:
                self._listings[archive] = _by_outer(archive.NameToInfo)
            for name in self._listings[archive].get(info.filename.removesuffix(".class"), ()):
                yield archive.NameToInfo[name].CRC.to_bytes(4)

    def close(self) -> None:
        self._jar.close()

    def _compiled(self, member: zipfile.ZipInfo) -> float:
        """A jar that was downloaded or packed today can hold old classes."""
        return min(self._packed, time.mktime((*member.date_time, 0, 0, -1)) + _ZIP_TIME_STEP)


class Launched:
    """The classes of `java Main.java`."""

    def __init__(self, path: Path, classes: Mapping[str, bytes], started: float) -> None:
        self.path = path
        self._classes, self._started = classes, started

    def builds(self, name: str) -> list[LoadedClass]:
        return [LoadedClass(self._classes[name], self, self._started)] if name in self._classes else []

    def family(self, outer: str) -> Iterator[bytes]:
        return (data for name, data in sorted(self._classes.items()) if _outer(name) == outer)


class LoadedClasses:
    def __init__(
        self,
        search: ClassSearch,
        history: FileHistory,
        started: float,
        discovered: Callable[[], Sequence[str]],
        launched: Launched | None = None,
    ) -> None:
        """`discovered` gives the workspace's class folders, for classes that the VM's own path lacks."""
        self.started = started
        self._search = search
        self._history = history
        self._discovered = discovered
        self._launched = launched
        self._places: dict[Path, _Folder | _Jar | None] = {}
        self._found: dict[str, list[LoadedClass]] = {}

    def ran(self, name: str) -> list[LoadedClass]:
        """One build where the VM's class path tells which, and else all that the workspace has."""
        if name not in self._found:
            jdks = self._in_jdk(name)
            self._found[name] = jdks if jdks and only_in_jdk(name) else [*self._own(name, bool(jdks)), *jdks]
        return self._found[name]

    def needed(self, names: Iterable[str]) -> dict[str, list[LoadedClass]]:
        """With their superclasses, for sizes. Those in the `classPath` setting come first, as in a search."""
        found: dict[str, list[LoadedClass]] = {}
        pending = sorted({host_class(name) for name in names})
        for name in pending:
            if name in found or is_hidden(name):
                continue
            found[name] = [each for builds in self._each(self._search.entries, name) for each in builds]
            found[name] += self.ran(name)
            if not found[name] and in_jdk(name) and not self._search.jdk:
                del found[name]  # it may have a file
                continue
            for build in found[name]:
                with suppress(ClassFormatError):
                    pending += filter(None, [ClassHeader(build.data).parent])
        return found

    def fingerprint(self, names: Iterable[str]) -> str:
        """Of these classes and all that are nested with them, whichever of those the JIT came to."""
        digest = hashlib.sha256()
        outers = {(_outer(name), build.place): None for name in sorted(names) for build in self.ran(name)}
        for outer, place in outers:
            for data in place.family(outer) if place else ():
                digest.update(data)
        return digest.hexdigest()[:32]

    def close(self) -> None:
        for place in self._places.values():
            if isinstance(place, _Jar):
                place.close()

    def _own(self, name: str, in_the_jdk: bool) -> list[LoadedClass]:
        """The program may have its own build of one of the JDK's classes, as javac has."""
        found = next(self._each(self._search.vm_places, name), [])
        if self._launched:  # no class file in the workspace is what ran
            return self._launched.builds(name) or found
        if found or (in_the_jdk and not self._history.holds(f"{name.replace('.', '/')}.class")):
            return found
        return [each for builds in self._each(map(Path, self._discovered()), name) for each in builds]

    def _in_jdk(self, name: str) -> list[LoadedClass]:
        with suppress(ClassFormatError):
            if in_jdk(name) and self._search.jdk and (data := self._search.jdk.read_class(name)):
                return [LoadedClass(data)]
        return []

    def _each(self, paths: Iterable[Path], name: str) -> Iterator[list[LoadedClass]]:
        for path in paths:
            with suppress(*UNREADABLE):
                if (place := self._open(path)) and (found := place.builds(name)):
                    yield found

    def _open(self, path: Path) -> _Folder | _Jar | None:
        if path not in self._places:
            self._places[path] = None
            if path.is_file() or (path.suffix == ".jar" and not path.exists()):
                self._places[path] = _Jar(path, self._history, self.started, self._search.jar_folders)
            else:
                self._places[path] = _Folder(path, self._history, self.started)
        return self._places[path]


def _outer(name: str) -> str:
    return name.partition("$")[0]


def _by_outer(files: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.endswith(".class"):
            found.setdefault(_outer(file.removesuffix(".class")), []).append(file)
    return found
