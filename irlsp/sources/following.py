"""Follows one run's places from the texts that it ran to the texts of today."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from irlsp.ir.frames import Span
from irlsp.sources.as_run import RunSources, RunText, checksum_of
from irlsp.sources.edits import Edits
from irlsp.sources.place import Located, Outline, Place, Precision
from irlsp.sources.text import Text
from irlsp.sources.workspace import Sources

_STRING = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_HASH_COMMENT = re.compile(rf"{_STRING}|#.*")
_SLASH_COMMENT = re.compile(rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)|(?:#|--)[ \t]*irlsp:.*")


def code_lines(file_name: str, text: str) -> list[str]:
    """Each line without its comments and its spacing."""
    comment = _HASH_COMMENT if file_name.endswith((".py", ".rb")) else _SLASH_COMMENT
    code = comment.sub(lambda found: found[1] or "\n" * found[0].count("\n"), re.sub(r"\r\n?", "\n", text))
    return ["".join(line.split()) for line in code.split("\n")]


def _differ(file_name: str, old: str, new: str) -> bool:
    return old != new and "".join(code_lines(file_name, old)) != "".join(code_lines(file_name, new))


def _body(file_name: str, text: Text, function: Outline) -> str:
    """With the lines that are indented under it, where its extent may not reach them.

    Nothing closes a Python function. A method that the compiler writes has only its class's name as its
    extent, and is made from the class's body.
    """
    extent = function.extent
    head = text.line_span(extent.line)
    if head is None or not (file_name.endswith(".py") or extent == function.header):
        return text.slice(extent)
    last = extent.end_line
    for number in range(last + 1, len(text.lines) + 1):
        if (span := text.line_span(number)) and not text.slice(span).startswith(("#", "//", "{")):
            if span.column <= head.column:
                break
            last = number
    return text.slice(Span(extent.line, extent.column, last, len(text.line(last)) + 1))


@dataclass(slots=True)
class _Version:
    file: Path
    text: Text
    edits: Edits | None
    """None where the text is still the run's."""
    revision: int = -1
    """Of the sources, when this was last seen to be current."""
    places: dict[Place, Place] = field(default_factory=dict)
    changed: dict[Place, bool] = field(default_factory=dict)


class Follower:
    """It only remembers, so threads may share it."""

    def __init__(self, as_run: RunSources, sources: Sources) -> None:
        self.as_run = as_run
        self._sources = sources
        self._versions: dict[str, _Version] = {}
        self._moved: dict[str, tuple[int, Path | None]] = {}

    def follow(self, place: Place) -> Place:
        """Stale where its own text has changed, and without a file where that is gone."""
        if place.file is None or place.name not in self.as_run.files.texts:
            return place
        version = self._version(place.name)
        if version is None:
            precision = Precision.LINE if place.precision is Precision.EXPRESSION else place.precision
            return Place(place.name, place.line, precision, library=place.library)
        if version.edits is None:
            return place
        if place not in version.places:
            version.places[place] = self._followed(place, version.file, version.edits)
        return version.places[place]

    def has_changed(self, function: Place) -> bool:
        """Whether more than the comments and the spacing of a function has. Without a span, of its file."""
        if function.file is None or function.name not in self.as_run.files.texts:
            return function.stale
        version = self._version(function.name)
        if version is None or version.edits is None:
            return function.stale or version is None
        if function not in version.changed:
            version.changed[function] = self._has_changed(function, version.edits)
        return version.changed[function]

    def has_changed_file(self, name: str) -> bool:
        return self.has_changed(Place(name, None, Precision.FUNCTION, self.as_run.files.texts[name].file))

    def _has_changed(self, function: Place, edits: Edits) -> bool:
        name, now = function.name, self.follow(function)
        if function.span is None:
            return now.stale or _differ(name, edits.old.content, edits.new.content)
        if not (function.function and now.function):
            return now.stale
        return _differ(name, _body(name, edits.old, function.function), _body(name, edits.new, now.function))

    def is_unchanged(self, name: str) -> bool:
        version = self._version(name)
        return version is not None and version.edits is None

    def file_now(self, name: str) -> Path | None:
        """A file may have been moved since the run, or the run may come from another checkout."""
        ran = self.as_run.files.texts[name]
        if self._sources.versions.current(ran.file):
            return ran.file
        changes = self._sources.changes
        if self._moved.get(name, (-1, None))[0] != changes:
            lookups = self.as_run.files.lookups.items()
            keys = [(key, each.guest) for key, each in lookups if each.origin.name == name]
            files = {file for key, guest in keys for file in self._sources.candidates(key, guest=guest).files}
            self._moved[name] = changes, files.pop() if len(files) == 1 else None
        return self._moved[name][1]

    def _version(self, name: str) -> _Version | None:
        revision, version = self._sources.versions.revision, self._versions.get(name)
        if version and version.revision == revision:
            return version
        file = self.file_now(name)
        text = self._sources.versions.current(file) if file else None
        if file is None or text is None:
            return None
        if version is None or version.text is not text:
            version = self._versions[name] = _Version(file, text, self._edits(name, file, text))
        version.revision = revision
        return version

    def _edits(self, name: str, file: Path, text: Text) -> Edits | None:
        ran: RunText = self.as_run.files.texts[name]
        if file == ran.file and checksum_of(text) == ran.checksum:
            return None
        return Edits(self.as_run.text(name) or text, text)

    def _followed(self, place: Place, file: Path, edits: Edits) -> Place:
        name = self._sources.name(file)
        found = place.span and edits.follow(Located(place.span, place.precision, place.function))
        if found:
            span = found.span
            return Place(name, span.line, found.precision, file, span, place.library, False, found.function)
        precision = Precision.LINE if place.precision is Precision.EXPRESSION else place.precision
        return Place(name, place.line, precision, file, None, place.library, place.stale or bool(place.span))
