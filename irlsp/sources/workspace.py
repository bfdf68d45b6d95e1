"""The user's sources, and the place of any frame in them as they are now."""

import re
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock

from irlsp.ir.frames import Frame, GuestFrame, HostFrame, Span
from irlsp.ir.sites import Compilation
from irlsp.settings import Settings
from irlsp.sources.compiled_text import past_our_comments
from irlsp.sources.folders import Folders
from irlsp.sources.locators import locate, resembles
from irlsp.sources.origins import (
    Candidates,
    guest_candidates,
    host_candidates,
    host_path,
    is_case_class_method,
    is_generated,
    may_be_case_class_method,
)
from irlsp.sources.place import Located, Origin, Place, Precision, Wanted, as_dumped
from irlsp.sources.text import LINE_END, Text
from irlsp.sources.versions import Versions

_SOURCE_SUFFIXES = (".java", ".kt", ".kts", ".scala", ".groovy", ".py", ".rb", ".js", ".mjs", ".cjs")
_REMEMBERED_RUNS = 100
_ANY = Wanted()


@dataclass(slots=True)
class _Run:
    texts: dict[Path, Text] = field(default_factory=dict)
    """Each file as it was saved when the run was first seen: the best guess at what ran."""
    located: dict[Hashable, Located | None] = field(default_factory=dict)
    """In those texts."""


class Sources:
    """Safe to share between threads. Asking for a text never waits for a search of the folders."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self._lock = RLock()
        self._folders = Folders(root, settings.source_paths)
        self._mappings = settings.path_mappings
        self._versions = Versions(self._folders)
        self._candidates: dict[str, Candidates] = {}
        self._ambiguous: dict[str, str] = {}
        self._runs: OrderedDict[str, _Run] = OrderedDict()

    def edit(self, file: Path, text: str) -> None:
        """Sets the text of an open buffer."""
        if admitted := self._folders.admit(file):
            self._versions.edit(admitted, text)

    def close(self, file: Path) -> None:
        if admitted := self._folders.admit(file):
            self._versions.close(admitted)

    def changed(self, file: Path) -> None:
        """A file or folder was created, saved or deleted."""
        if admitted := self._folders.admit(file):
            with self._lock:
                self._folders.note(admitted)
                self._versions.forget(admitted)
                self._candidates.clear()
                self._ambiguous.clear()

    def text(self, file: Path) -> Text | None:
        """The current text. None outside the workspace and the source folders."""
        admitted = self._folders.admit(file)
        return self._versions.current(admitted) if admitted else None

    def name(self, file: Path) -> str:
        """As `Place.name`."""
        return self._folders.name(file)

    def excerpt(self, place: Place) -> str:
        text = place.file and self._versions.current(place.file)
        return LINE_END.sub("\n", text.slice(place.span)) if text and place.span else ""

    def files(self) -> list[Path]:
        """Those in well-known languages, and in the languages that dumps have named."""
        with self._lock:
            named = {file.suffix for each in self._candidates.values() for file in each.files if file.suffix}
            return self._folders.with_suffixes((*_SOURCE_SUFFIXES, *named))

    def problems(self) -> list[str]:
        missing = [
            f"sourcePaths: {self._folders.name(folder)} is not a folder."
            for folder in self._folders.roots[1:]
            if not folder.is_dir()
        ]
        outside = [
            f"pathMappings: {local} is outside the workspace: add it to sourcePaths too."
            for local in self._mappings.values()
            if self._folders.admit(Path(local)) is None
        ]
        return [*missing, *outside, *sorted([*self._ambiguous.values(), *self._versions.problems.values()])]

    def origin(self, frame: Frame, compilation: Compilation | None = None) -> Origin:
        """The compilation, if given, helps to choose among files of one name."""
        with self._lock:
            candidates = self._candidates_for(frame)
            files = candidates.files
            if compilation and (len(files) > 1 or candidates.doubtful):
                files = self._choose(candidates, frame, compilation)
            if len(files) != 1:
                return Origin(candidates.path, None, candidates.library)
            if isinstance(frame, HostFrame) and may_be_case_class_method(frame):
                ran = self._run(compilation).texts.get(files[0]) if compilation else None
                if is_case_class_method(frame, ran or self._versions.saved(files[0])):
                    return Origin(candidates.path, None, library=True)
        return Origin(self._folders.name(files[0]), files[0], candidates.library)

    def place(self, frame: Frame, compilation: Compilation, wanted: Wanted = _ANY) -> Place:
        return self._place(frame, compilation, wanted)

    def place_function(self, frame: Frame, compilation: Compilation) -> Place:
        """The function's name or first line."""
        return self._place(frame, compilation, None)

    def place_by_name(self, function: GuestFrame, name: str) -> Place | None:
        """A trace gives only a file's name and a line, so just one such line must hold the name."""
        word = re.compile(rf"(?<!\w){re.escape(re.split(r'[.#]', name)[-1] or name)}(?!\w)")
        with self._lock:
            candidates = self._candidates_for(function)
        places = [
            Place(self.name(file), span.line, Precision.FUNCTION, file, span, candidates.library)
            for file in candidates.files
            if (text := self._versions.current(file))
            and (span := text.line_span(past_our_comments(text, function.line)))
            and word.search(text.slice(span))
        ]
        return places[0] if len(places) == 1 else None

    def function_extent(self, frame: Frame, compilation: Compilation) -> Span | None:
        file = self.origin(frame, compilation).file
        located = file and self._locate(file, frame, compilation, None)
        return located.function.extent if located and located.function else None

    def _place(self, frame: Frame, compilation: Compilation, wanted: Wanted | None) -> Place:
        origin = self.origin(frame, compilation)
        located = origin.file and self._locate(origin.file, frame, compilation, wanted)
        if located:
            return Place(
                origin.name, located.span.line, located.precision, origin.file, located.span, origin.library
            )
        line, precision = as_dumped(frame) if wanted else (frame.line, Precision.FUNCTION)
        file = origin.file if origin.file and self._versions.current(origin.file) else None
        return Place(origin.name, line, precision, file, None, origin.library, stale=file is not None)

    def _candidates_for(self, frame: Frame) -> Candidates:
        key = frame.uri if isinstance(frame, GuestFrame) else host_path(frame)
        if isinstance(frame, HostFrame) and is_generated(frame):
            return Candidates(key, library=True)
        if key not in self._candidates:
            self._candidates[key] = (
                guest_candidates(key, self._folders, self._mappings)
                if isinstance(frame, GuestFrame)
                else host_candidates(key, self._folders, self._mappings, self._versions.saved)
            )
        return self._candidates[key]

    def _choose(self, candidates: Candidates, frame: Frame, compilation: Compilation) -> tuple[Path, ...]:
        files = candidates.files
        if isinstance(frame, GuestFrame):
            files = tuple(file for file in files if self._resembles(file, frame, compilation))
        if len(files) > 1:
            files = tuple(file for file in files if self._locate(file, frame, compilation, None)) or files
        if len(files) > 1:
            names = " or ".join([*map(self._folders.name, files[:3]), *(["others"] if files[3:] else [])])
            self._ambiguous[candidates.path] = (
                f"{candidates.path} could be {names}. Set pathMappings to say which."
            )
        return files

    def _resembles(self, file: Path, frame: GuestFrame, compilation: Compilation) -> bool:
        text = self._run(compilation).texts.get(file) or self._versions.saved(file)
        return text is not None and resembles(text, frame, compilation)

    def _run(self, compilation: Compilation) -> _Run:
        if compilation.run.id not in self._runs:
            self._runs[compilation.run.id] = _Run()
            if len(self._runs) > _REMEMBERED_RUNS:
                self._runs.popitem(last=False)
        self._runs.move_to_end(compilation.run.id)
        return self._runs[compilation.run.id]

    def _locate(
        self, file: Path, frame: Frame, compilation: Compilation, wanted: Wanted | None
    ) -> Located | None:
        """In the current text. Without `wanted`, the frame's function."""
        current = self._versions.current(file)
        if current is None:
            return None
        with self._lock:
            run = self._run(compilation)
            first = run.texts.get(file) or run.texts.setdefault(file, self._versions.saved(file) or current)
            # The counts change when a companion file or a class file turns up.
            identity = compilation.id, compilation.name, len(compilation.sites), len(compilation.texts)
            key = file, identity, frame, wanted
            if key not in run.located:
                run.located[key] = locate(first, file.name, frame, compilation, wanted)
            located = run.located[key]
            if first is current or first.content == current.content:
                return located
            if located is None:  # The file may have been put back to the version that ran.
                return locate(current, file.name, frame, compilation, wanted)
            return self._versions.edits(file, first, current).follow(located)
