"""What each compiler's nodes mean: from a file's records to sites and graphs."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from irlsp.ir.dump import Dump, DumpError


class ClassPath(Struct, frozen=True):
    """Where to look for class files, before the places that a log itself names."""

    entries: tuple[str, ...] = ()
    """Absolute folders and jars."""


Opener = Callable[[Path, ClassPath], Dump]

# A file's ending, and the module whose `open_dump` reads it. Imported on use, to keep start-up short.
_READERS: Sequence[tuple[str, str]] = (
    (".bgv", "irlsp.compilers.graal.dump"),
    (".xml", "irlsp.compilers.c2.dump"),
    (".log", "irlsp.compilers.hotspot_log.dump"),
    (".trace", "irlsp.compilers.truffle_trace"),
    (".inlining", "irlsp.compilers.graal.inlining_log"),
    (".jfr", "irlsp.profiles.dump"),
)


class NotADumpError(DumpError):
    """A file with an ending that other programs use too. In a folder it is passed over in silence."""


def _reader(name: str) -> str | None:
    plain = name.lower().removesuffix(".gz")
    return next((module for ending, module in _READERS if plain.endswith(ending)), None)


def may_be_dump(name: str) -> bool:
    return _reader(name) is not None


def open_dump(path: Path, classes: ClassPath = ClassPath()) -> Dump:  # noqa: B008
    """Raises `DumpError` or `OSError` where nothing of the file can be read."""
    module = _reader(path.name)
    if module is None:
        endings = ", ".join(ending for ending, _ in _READERS)
        raise NotADumpError(f"not a dump: expected a name that ends in one of {endings}, or that and .gz")
    opener: Opener = import_module(module).open_dump
    return opener(path, classes)
