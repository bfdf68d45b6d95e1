"""Which text of which source a run's frames refer to, and whether that is known to be what ran."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from irlsp.formats.kept import Kept, KeptSource, digest_of
from irlsp.ir.frames import Frame, GuestFrame, HostFrame
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.sites import Summary
from irlsp.launch.file_history import FileHistory, Version
from irlsp.launch.loaded import LoadedClass, LoadedClasses
from irlsp.sources import uris
from irlsp.sources.origins import Candidates, guest_candidates, host_candidates, host_path
from irlsp.sources.text import Text


class Process(NamedTuple):
    """A VM of the run."""

    classes: LoadedClasses
    timed: bool
    """Its start is known. If not, `LoadedClasses.started` is the run's, and a build may have come between."""
    source: str = ""
    """The file of `java Main.java`."""
    running_since: float = inf
    """Its start, where that was before irlsp looked. What was written since may not be what it loaded."""


class ChosenText(NamedTuple):
    keys: Sequence[str]
    name: str
    source: KeptSource
    data: bytes


@dataclass
class _Use:
    vm: Process
    candidates: Candidates
    keys: list[str] = field(default_factory=list)
    classes: set[str] = field(default_factory=set)
    """Empty for a guest's source."""


class Texts:
    def __init__(
        self, history: FileHistory, mappings: Mapping[str, str], earlier: Sequence[tuple[float, Kept]]
    ) -> None:
        self.changed: list[str] = []
        """Sources that were edited during the run, and whose text before that is not known."""
        self._history = history
        self._folders = history.folders
        self._mappings = mappings
        self._earlier = earlier
        self._files: dict[str, Path | None] = {}
        self._uses: dict[Path, _Use] = {}

    def add(self, summary: Summary, vm: Process) -> None:
        for frame in _one_for_each_class(summary):
            key = frame.uri if isinstance(frame, GuestFrame) else host_path(frame)
            if key not in self._files:
                found = self._guest(key) if isinstance(frame, GuestFrame) else self._host(key, vm)
                self._files[key] = file = found.files[0] if len(found.files) == 1 else None
                if file:
                    self._uses.setdefault(file, _Use(vm, found)).keys.append(key)
            if isinstance(frame, HostFrame) and (file := self._files[key]):
                self._uses[file].classes.add(frame.method.holder)

    def chosen(self) -> Iterator[ChosenText]:
        """The user's first."""
        for file, use in sorted(self._uses.items(), key=lambda each: (each[1].candidates.library, each[0])):
            name, version = self._folders.name(file), self._version(file, use.vm)
            if version is None:
                self.changed.append(name)
                continue
            source = KeptSource(digest_of(version.data), use.candidates.library)
            if _is_late(file, version, use):
                yield ChosenText(use.keys, name, replace(source, late=True), version.data)
            elif use.classes and not _is_launched(file, use):
                yield ChosenText(use.keys, name, *self._as_compiled(name, source, version, use))
            else:
                settled = use.vm.timed or self._history.now(str(file)) == version
                known = settled and not use.candidates.doubtful
                yield ChosenText(use.keys, name, replace(source, compiled=known), version.data)

    def _version(self, file: Path, vm: Process) -> Version | None:
        version = self._history.at(str(file), vm.classes.started)
        return version or (self._history.now(str(file)) if self._history.is_new(file) else None)

    def _as_compiled(
        self, name: str, source: KeptSource, version: Version, use: _Use
    ) -> tuple[KeptSource, bytes]:
        loaded = use.vm.classes
        found = [[build for build in loaded.ran(each) if build.place] for each in use.classes]
        times = [build.compiled for each in found for build in each if build.compiled is not None]
        if not all(each and each[0].compiled is not None for each in found):
            return source, version.data
        oldest = min(times)
        is_newer = version.modified > oldest
        if not use.vm.timed and len(times) < sum(map(len, found)):
            return source, version.data  # the command may have rebuilt them before it ran them
        source = replace(source, compiled=not is_newer, built=loaded.fingerprint(use.classes))
        for started, kept in self._earlier:
            before = kept.sources.get(name)
            # An old file that is moved into place is not newer, but these classes were there before it.
            if before and before.compiled and before.built == source.built and (is_newer or oldest < started):
                if before.digest == source.digest:
                    return replace(source, compiled=True), version.data
                if (data := kept.source(name)) is not None:
                    return replace(source, digest=before.digest, compiled=True, edited=True), data
        # A compiler may leave alone the class files that an edit does not change.
        written = max(_written(build) for each in found for build in each)
        return replace(source, newer=version.modified > written), version.data

    def _host(self, path: str, vm: Process) -> Candidates:
        def read(file: Path) -> Text | None:
            version = self._version(file, vm) or self._history.now(str(file))
            return version and Text(version.data.decode(errors="replace"))

        found = host_candidates(path, self._folders, self._mappings, read)
        return found if found.files else replace(found, files=tuple(self._history.gone(f"/{path}")))

    def _guest(self, uri: str) -> Candidates:
        found = guest_candidates(uri, self._folders, self._mappings)
        if found.library or (len(found.files) == 1 and not found.doubtful):
            return found
        # Only now is it known where a relative path starts.
        path = os.path.abspath(uris.dump_path(uri))  # noqa: PTH100 (drops `..`)
        exact = self._folders.existing(Path(path))
        files = [exact] if exact else self._history.gone(path)
        return Candidates(found.path, tuple(files)) if files else found


def _written(build: LoadedClass) -> float:
    """A reproducible jar gives its classes a made-up date, so the jar's own counts."""
    with suppress(OSError):
        if build.place and build.place.path.is_file():
            return build.place.path.stat().st_mtime
    return inf if build.compiled is None else build.compiled


def _is_late(file: Path, version: Version, use: _Use) -> bool:
    """By its class files, and by the source itself only where there are none."""
    if use.vm.running_since == inf:
        return False
    found = [] if _is_launched(file, use) else map(use.vm.classes.ran, use.classes)
    times = [_written(each[0]) for each in found if each and each[0].place]
    return max(times, default=version.modified) > use.vm.running_since


def _is_launched(file: Path, use: _Use) -> bool:
    """Whether the VM compiled it in memory."""
    source = use.vm.source
    return bool(source) and (file.name == Path(source).name or not any(map(use.vm.classes.ran, use.classes)))


def _one_for_each_class(summary: Summary) -> Iterable[Frame]:
    """And one for each guest source."""
    frames: list[Frame | None] = [*(summary.profile.frames if summary.profile else ())]
    positions = [event.position for event in summary.events]
    for compilation in summary.compilations:
        frames += (compilation.function, *compilation.inlined, *(text.section for text in compilation.texts))
        positions += [site.position for site in compilation.sites]
        positions += [site.cause.position for site in compilation.sites if site.cause]
    hosts = {(each.method.holder, each.file): each for position in positions for each in position.host}
    hosts |= {(each.method.holder, each.file): each for each in frames if isinstance(each, HostFrame)}
    guests = {each.uri: each for position in positions for each in position.guest}
    guests |= {each.uri: each for each in frames if isinstance(each, GuestFrame)}
    written = (each for (holder, _), each in hosts.items() if holder and not is_hidden(holder))
    return [*written, *guests.values()]
