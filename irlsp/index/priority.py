"""Guesses, from its name alone, whether a dump is about a file that is open in the editor."""

import re
from contextlib import suppress
from pathlib import Path

MAX_SOURCE_BYTES = 2**20

_COMPILED_NAME = re.compile(r"Compilation-\d+\[([^(]*)")
_IDENTIFIER = re.compile(r"\w+")
_MAX_WORDS = 12
_ANONYMOUS = frozenset({"module", "genexpr", "listcomp", "dictcomp", "setcomp", "anonymous", "block"})
_CHANCE_LENGTH = 5
"""A function with no name may be any file's: it ranks above short words that match by chance."""


class Priority:
    def __init__(self, open_files: tuple[Path, ...] = ()) -> None:
        self.open_files = open_files
        self._stems: set[str] = set()
        self._identifiers: set[str] = set()
        for file in open_files:
            self._stems.add(file.stem)
            with suppress(OSError), file.open(encoding="utf-8", errors="replace") as text:
                self._identifiers.update(
                    name.strip("_") for name in _IDENTIFIER.findall(text.read(MAX_SOURCE_BYTES))
                )

    def of(self, dump: str) -> tuple[bool, int]:
        """Higher is sooner: whether it may be of an open class, then the longest name that they share."""
        compiled = _COMPILED_NAME.search(dump)
        if compiled is None:
            return True, 0  # a log or an XML file holds every method
        names = _IDENTIFIER.findall(compiled[1])
        # Graal writes underscores for spaces too, so a function's name is any run of the words.
        words = "_".join(names).split("_")[:_MAX_WORDS]
        runs = ("_".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
        shared = max((len(run) for run in runs if run in self._identifiers), default=0)
        if not _ANONYMOUS.isdisjoint(words):
            shared = max(shared, _CHANCE_LENGTH)
        return not self._stems.isdisjoint(names), shared
