"""Between our files and spans, and the editor's URIs and ranges."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol, TypeVar

from lsprotocol import types
from pygls.uris import to_fs_path

from irlsp.ir.frames import Span
from irlsp.sources.place import Place, breadth, covers
from irlsp.sources.text import Text


class Placed(Protocol):
    @property
    def place(self) -> Place: ...


P = TypeVar("P", bound=Placed)


class Positions:
    def __init__(self, folder: Path, encoding: str, text_of: Callable[[Path], Text | None]) -> None:
        """`folder` is the workspace as the editor names it, which may be through a symbolic link."""
        self._folder = folder
        self._root = folder.resolve()
        self._uris: dict[Path, str] = {}
        self._encoding = encoding
        self._text_of = text_of

    def file(self, uri: str) -> Path | None:
        path = to_fs_path(uri)
        return Path(os.path.realpath(path)) if path else None  # `resolve` raises on a loop of links

    def note_opened(self, uri: str) -> None:
        """A file that was opened through a link is shown under that name from now on."""
        if (file := self.file(uri)) and (path := to_fs_path(uri)):
            self._uris[file] = Path(path).as_uri()

    def uri(self, file: Path) -> str:
        if file not in self._uris:
            inside = file.is_relative_to(self._root)
            self._uris[file] = (self._folder / file.relative_to(self._root) if inside else file).as_uri()
        return self._uris[file]

    def point(self, file: Path, position: types.Position) -> Span | None:
        text = self._text_of(file)
        if text is None:
            return None
        line = position.line + 1
        column = text.from_units(line, position.character, self._encoding)
        return Span(line, column, line, column)

    def range(self, place: Place) -> types.Range | None:
        return self.range_in(place.file, place.span) if place.file and place.span else None

    def range_in(self, file: Path, span: Span) -> types.Range | None:
        text = self._text_of(file)
        if text is None:
            return None
        return types.Range(
            types.Position(span.line - 1, text.to_units(span.line, span.column, self._encoding)),
            types.Position(span.end_line - 1, text.to_units(span.end_line, span.end_column, self._encoding)),
        )

    def plain_range(self, place: Place) -> dict[str, dict[str, int]] | None:
        """As JSON."""
        text, span = place.file and self._text_of(place.file), place.span
        if not (text and span):
            return None
        return {
            "start": {
                "line": span.line - 1,
                "character": text.to_units(span.line, span.column, self._encoding),
            },
            "end": {
                "line": span.end_line - 1,
                "character": text.to_units(span.end_line, span.end_column, self._encoding),
            },
        }

    def location(self, place: Place) -> types.Location | None:
        range_ = self.range(place)
        return types.Location(self.uri(place.file), range_) if place.file and range_ else None


def innermost_first(items: Iterable[P], point: Span) -> list[P]:
    """Those that cover the point."""
    around = (item for item in items if covers(item.place.span, point))
    return sorted(around, key=lambda item: breadth(item.place.span))
