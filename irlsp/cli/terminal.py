"""Keeps text from dumps and sources from acting on the terminal."""

import sys

_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F)]
_REPLACED = dict.fromkeys(_CONTROLS, "\ufffd")


def inert(text: str) -> str:
    """Of the same length, so that columns still hold. Tabs and line feeds stay."""
    return text.translate(_REPLACED)


def complain(message: str) -> None:
    print(f"irlsp: {inert(message)}", file=sys.stderr)
