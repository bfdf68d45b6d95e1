"""What each compiler's nodes mean: from a file's records to sites and graphs."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from irlsp.ir.dump import Dump, DumpError


class ClassPath(Struct, frozen=True):
    """Where to look for class files, before the places that a log itself names."""

    entries: tuple[str, ...] = ()
    """Absolute folders and jars."""
    kept: bool = False
    """The dump's run has a copy of its classes. Readers find it themselves: this voids earlier summaries."""


class NamedClasses(Struct, frozen=True):
    """What a dump tells, before it is read, of the class files that reading it will need."""

    names: frozenset[str] = frozenset()
    """Binary names. Their superclasses are implied, and hidden classes do no harm."""
    properties: Mapping[str, str] = {}
    """The VM's system properties, which name its class path and its JDK."""
    started: float = 0
    """When the VM did, in seconds since the epoch; 0 where the dump doesn't tell."""
    process: str = ""
    """The VM's id, by which another of its dumps can tell what this one doesn't."""


Opener = Callable[[Path, ClassPath], Dump]

# A file's ending, and the module whose `open_dump` reads it. Imported on use, to keep start-up short.
_READERS: Sequence[tuple[str, str]] = (
    (".bgv", "irlsp.compilers.graal.dump"),
    (".xml", "irlsp.compilers.c2.dump"),
    (".log", "irlsp.compilers.hotspot_log.dump"),
    (".trace", "irlsp.compilers.truffle_trace"),
    (".samples", "irlsp.compilers.truffle_samples"),
    (".inlining", "irlsp.compilers.graal.inlining_log"),
    (".jfr", "irlsp.profiles.dump"),
)
# The same for the dumps that need class files, and the module whose `named_classes` says which.
_NAMERS: Sequence[tuple[str, str]] = (
    (".xml", "irlsp.compilers.c2.names"),
    (".log", "irlsp.compilers.hotspot_log.names"),
    (".jfr", "irlsp.profiles.names"),
)


class NotADumpError(DumpError):
    """A file with an ending that other programs use too. In a folder it is passed over in silence."""


def _reader(name: str, modules: Sequence[tuple[str, str]] = _READERS) -> str | None:
    plain = name.lower().removesuffix(".gz")
    return next((module for ending, module in modules if plain.endswith(ending)), None)


def may_be_dump(name: str) -> bool:
    return _reader(name) is not None


def needs_classes(name: str) -> bool:
    return _reader(name, _NAMERS) is not None


def named_classes(path: Path) -> NamedClasses | None:
    """None for a dump that needs no class files. Raises as `open_dump` does."""
    module = _reader(path.name, _NAMERS)
    return import_module(module).named_classes(path) if module else None


def open_dump(path: Path, classes: ClassPath = ClassPath()) -> Dump:  # noqa: B008
    """Raises `DumpError` or `OSError` where nothing of the file can be read."""
    module = _reader(path.name)
    if module is None:
        endings = ", ".join(ending for ending, _ in _READERS)
        raise NotADumpError(f"not a dump: expected a name that ends in one of {endings}, or that and .gz")
    opener: Opener = import_module(module).open_dump
    return opener(path, classes)
