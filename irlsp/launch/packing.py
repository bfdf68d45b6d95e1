"""Compresses a run's large graphs once its program has ended. They shrink about twentyfold."""

import gzip
import shutil
from contextlib import suppress
from pathlib import Path

_LARGE = 2 * 2**20
_FASTEST = 1


def pack_graphs(folder: Path) -> None:
    for dump in list(folder.glob("*.bgv")):
        draft = dump.with_name(f"{dump.name}.packing")
        with suppress(OSError):  # on a full disk, say: the dump then stays as it is
            try:
                _pack(dump, draft)
            finally:
                draft.unlink(missing_ok=True)


def _pack(dump: Path, draft: Path) -> None:
    size = dump.stat().st_size
    if size < _LARGE:
        return
    with dump.open("rb") as plain, gzip.open(draft, "wb", _FASTEST) as packed:
        shutil.copyfileobj(plain, packed, 2**20)
    if dump.stat().st_size == size:  # a process that the program left behind may still be writing
        shutil.copystat(dump, draft)
        draft.replace(dump.with_name(f"{dump.name}.gz"))
        dump.unlink()
