"""Prints for people, and keeps text from dumps and sources from acting on the terminal."""

import os
import sys
from collections.abc import Iterable, Sequence

Line = Sequence[tuple[str, str]]
"""Pieces of text, each with its style on a terminal."""

_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0)]
_TEXT_DIRECTIONS = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_REPLACED = dict.fromkeys(_CONTROLS + _TEXT_DIRECTIONS, "\ufffd")


def inert(text: str) -> str:
    """Of the same length, so that columns still hold. Tabs and line feeds stay."""
    return text.translate(_REPLACED)


def complain(message: str) -> None:
    print(f"irlsp: {inert(message)}", file=sys.stderr)


def print_lines(lines: Iterable[Line]) -> None:
    safe = ([(inert(text).replace("\n", " "), style) for text, style in line] for line in lines)
    if not sys.stdout.isatty():
        print("\n".join("".join(text for text, _ in line) for line in safe))
        return
    from rich.console import Console
    from rich.text import Text

    Console().print(Text("\n").join(Text.assemble(*line) for line in safe), soft_wrap=True)


def discard_output() -> None:
    """After a broken pipe, which Python would otherwise meet again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
