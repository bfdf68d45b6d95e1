"""A place on the terminal: where it is, and its line with the range marked."""

from collections.abc import Iterator

from irlsp.cli.terminal import Line
from irlsp.sources.place import Place
from irlsp.sources.text import display_width
from irlsp.sources.workspace import Sources

_SOURCE_WIDTH = 120


def location(place: Place) -> str:
    return ":".join(str(part) for part in (place.name, place.line, place.span and place.span.column) if part)


def source_lines(place: Place, sources: Sources, colour: str) -> Iterator[Line]:
    text, span = place.file and sources.text(place.file), place.span
    if not text or not span:
        return
    line = text.line(span.line).rstrip()
    start, end = span.column - 1, span.end_column - 1 if span.end_line == span.line else len(line)
    before, marked, after = (
        part.replace("\t", "    ") for part in (line[:start], line[start:end], line[end:])
    )
    before = before.lstrip()
    if len(before) > _SOURCE_WIDTH:
        before = "…" + before[-_SOURCE_WIDTH // 2 :]
    shown = before + marked + after
    if len(shown) > len(before) + _SOURCE_WIDTH:
        shown, marked = shown[: len(before) + _SOURCE_WIDTH] + "…", marked[:_SOURCE_WIDTH]
    yield (f"{span.line:>6} | ", "dim"), (shown, "")
    yield (f"{'':>6} | ", "dim"), (" " * display_width(before) + "^" * max(1, display_width(marked)), colour)
