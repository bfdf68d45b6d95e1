"""The places that class files come from: a run's copy, folders, jars and the JDK's runtime image."""

import os
import shutil
import weakref
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from irlsp.formats import manifest
from irlsp.formats.classfile import ClassFormatError
from irlsp.formats.jar import Jar
from irlsp.formats.jdk import JdkClasses, classes_file, open_jdk
from irlsp.formats.kept import KEPT_FILE, Kept, read_kept
from irlsp.ir.frames import in_jdk
from irlsp.ir.limits import MAX_STRING_BYTES

UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, ClassFormatError)
_JAR_FOLDERS = ("", "BOOT-INF/classes/", "WEB-INF/classes/", "classes/")
_FIRST_MULTI_RELEASE = 9


class ClassSearch:
    def __init__(
        self, entries: Sequence[str], properties: Mapping[str, str], log: Path, working: Path | None = None
    ) -> None:
        """`properties` are the VM's, which name its class path and its JDK. `working` may be its folder."""
        self.consulted: set[str] = set()
        """Every file that a result depends on. A missing folder stands for all that it might hold."""
        release = properties.get("java.vm.specification.version", "")[:3]
        self.release = int(release) if release.isdecimal() else 0
        self.entries = [Path(entry) for entry in entries]
        self._properties = properties
        self._log = log.absolute()
        self._working = [working] if working else []
        self._jars: dict[Path, Jar | None] = {}

    def candidates(self, name: str) -> Iterator[bytes]:
        """The class's files in order of search. There may be several builds of it."""
        if kept := self.from_copy(name):
            yield from (data for data, _ in kept)
            return
        # What the VM's places lacked when the run ended was not in them when it ran.
        looked_for = self._had_no_file(name)
        if in_jdk(name) and not looked_for and self.jdk:
            with suppress(ClassFormatError):
                if data := self.jdk.read_class(name):
                    yield data
        parts = f"{name.replace('.', '/')}.class".split("/")
        for place, is_folder in self._places[: len(self.entries) if looked_for else None]:
            with suppress(*UNREADABLE):
                yield from (
                    self._in_folder(place, parts) if is_folder else self._in_jar(place, "/".join(parts))
                )

    def from_copy(self, name: str) -> list[tuple[bytes, bool]]:
        """The builds that the run kept, each with whether it is the JDK's."""
        if self._kept is None:
            return []
        found = []
        for each in self._kept.classes.get(name, ()):
            if data := self._kept.class_file(each):
                found.append((data, each.of_jdk))
            else:  # A copy never changes, but a missing file may be on its way.
                self.consulted.add(str(self._kept.folder / each.pack))
        return found

    def has_jdk_for(self, name: str) -> bool:
        """Whether a JDK was searched for this class of the JDK's packages."""
        return self._had_no_file(name) or bool(self.jdk)

    def changed_since(self, time: float) -> bool:
        """Whether any class file or jar that was read is newer."""
        for name in self.consulted:
            with suppress(OSError):
                if name.endswith((".class", ".jar")) and Path(name).stat().st_mtime > time:
                    return True
        return False

    @cached_property
    def jdk(self) -> JdkClasses | None:
        for file in filter(None, map(classes_file, self._jdk_homes())):
            self.consulted.add(str(file))
            with suppress(*UNREADABLE):
                return open_jdk(file)
        return None

    @cached_property
    def has_same_jdk(self) -> bool:
        """Whether the JDK's classes are read from the very build that ran."""
        homes = filter(classes_file, self._jdk_homes())
        return self._kept is not None or any(map(self._is_same_build, islice(homes, 1)))

    @cached_property
    def _kept(self) -> Kept | None:
        kept, manifest_file = read_kept(self._log.parent), self._log.with_name(KEPT_FILE)
        if kept is None and os.path.lexists(manifest_file):
            self.consulted.add(str(manifest_file))
        return kept

    def _had_no_file(self, name: str) -> bool:
        return self._kept is not None and self._kept.classes.get(name) == []

    def _jdk_homes(self) -> Iterator[Path]:
        """One in the setting, the VM's own, or the same build here: the log may come from elsewhere."""
        yield from self.entries
        for home in self._named("java.home"):
            self.consulted.add(str(home / "lib" / "modules"))
            yield home
        launcher = shutil.which("java")
        installed = [*Path(launcher).resolve().parents[1].parent.glob("*/release")] if launcher else []
        homes = Path(os.environ.get("JAVA_HOME", "")), *(release.parent for release in sorted(installed))
        yield from filter(self._is_same_build, homes)

    def _is_same_build(self, home: Path) -> bool:
        build = f'JAVA_RUNTIME_VERSION="{self._properties.get("java.vm.version")}"'
        with suppress(*UNREADABLE):
            return (home / "release").is_file() and build in (home / "release").read_text(encoding="utf-8")
        return False

    @cached_property
    def _places(self) -> list[tuple[Path, bool]]:
        places = dict.fromkeys([*self.entries, *self.vm_places])
        return [(place, os.path.isdir(place)) for place in places]  # noqa: PTH112 (never raises)

    @cached_property
    def vm_places(self) -> list[Path]:
        """The folders and jars of the VM's class path and module path."""
        places = self._named("java.class.path")
        for entry in self._named("jdk.module.path"):
            places.append(entry)
            with suppress(OSError):
                places += sorted(entry.iterdir())
        # `java -jar` and test runners name one jar, whose manifest names the rest.
        for entry in self._named("java.class.path")[:1]:
            with suppress(*UNREADABLE):
                places += self._manifest_entries(entry)
        return places

    def _named(self, name: str) -> list[Path]:
        """A log doesn't give the VM's working folder, so a relative entry is tried from the log upward."""
        found = []
        for entry in self._properties.get(name, "").split(os.pathsep):
            if _is_local(entry):
                tried = [folder / entry for folder in (*self._working, *self._log.parents)]
                found.append(next(filter(os.path.exists, tried), tried[0]))
        return found

    def _manifest_entries(self, path: Path) -> list[Path]:
        paths = manifest.class_path(b"".join(self._in_jar(path, manifest.NAME)), path)
        return [Path(entry) for entry in paths if _is_local(entry)]

    def _in_folder(self, path: Path, parts: list[str]) -> Iterator[bytes]:
        for part in parts:
            path /= part
            if not path.is_dir():
                break
        self.consulted.add(str(path))
        if path.suffix == ".class" and path.is_file() and path.stat().st_size <= MAX_STRING_BYTES:
            yield path.read_bytes()

    def _in_jar(self, path: Path, entry: str) -> Iterator[bytes]:
        if path not in self._jars:
            self._jars[path] = None
            self.consulted.add(str(path))
            if path.is_file():
                self._jars[path] = opened = Jar(path, self.jar_folders)
                weakref.finalize(self, opened.close)
        if jar := self._jars[path]:
            yield from (file.read() for file in jar.find(entry))

    @cached_property
    def jar_folders(self) -> list[str]:
        versions = range(self.release, _FIRST_MULTI_RELEASE - 1, -1)
        return [*(f"META-INF/versions/{version}/" for version in versions), *_JAR_FOLDERS]


def _is_local(entry: str) -> bool:
    """A stranger's log must not make Windows call on another host."""
    return bool(entry) and "\0" not in entry and not entry.replace("\\", "/").startswith("//")
