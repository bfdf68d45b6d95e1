"""The last few dumps and graphs that were shown, and whether their files are still the same."""

from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from irlsp.compilers import ClassPath, open_dump
from irlsp.index.reading import collector_paused
from irlsp.index.stamps import checksum_of_ends
from irlsp.ir.dump import Dump
from irlsp.ir.graph import Graph
from irlsp.view.choose import ViewError

_SAMPLE_BYTES = 2**20


class Edition(Struct, frozen=True):
    """A dump file as it was when it was opened. One that has only grown since is still the same."""

    path: str
    size: int
    checksum: int
    classes: ClassPath


def current_edition(path: str, classes: ClassPath) -> Edition:
    size = Path(path).stat().st_size
    return Edition(path, size, checksum_of_ends(path, size, _SAMPLE_BYTES), classes)


def require_unchanged(edition: Edition) -> None:
    name = Path(edition.path).name
    try:
        if checksum_of_ends(edition.path, edition.size, _SAMPLE_BYTES) != edition.checksum:
            raise ViewError(f"{name} was rewritten after this picture was made.")
    except FileNotFoundError:
        raise ViewError(f"{name} was deleted.") from None


@lru_cache(maxsize=2)
def dump_of(edition: Edition) -> Dump:
    return open_dump(Path(edition.path), edition.classes)


@lru_cache(maxsize=4)
def graph_of(edition: Edition, phase: int) -> Graph:
    dump = dump_of(edition)
    if not any(each.index == phase for unit in dump.units for each in unit.phases):
        raise ViewError(f"{Path(edition.path).name} has no phase {phase}.")
    with collector_paused():
        return dump.graph(phase)
