"""Entries on disk, one file each. A cache that can't be read or written only costs time."""

import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import irlsp
from irlsp.index.entry import Entry, decode
from irlsp.index.stamps import stamp_of

MAX_BYTES = 512 * 2**20
BLOCK_BYTES = 4096
"""What the smallest file takes on disk, which bounds their number too."""

_SUFFIX = ".irlsp-summary"
_READING_CODE = ("ir", "formats", "compilers", "profiles", "index")


class Cache:
    """Files are replaced whole and carry a checksum, so any number of processes can share the folder."""

    def __init__(self) -> None:
        self.folder = _base_folder() / "summaries"
        self._code = _code_checksum()

    def load(self, dump: str) -> Entry | None:
        """The last entry stored for this path, whether or not the dump has changed since."""
        file = self._file(dump)
        try:
            entry = decode(file.read_bytes())
        except OSError:
            return None
        with suppress(OSError):
            os.utime(file)
        return entry if entry and entry.files[0].path == dump else None

    def store(self, dump: str, encoded: bytes) -> None:
        file = self._file(dump)
        draft = file.with_stem(f"{file.stem}-{os.getpid()}")
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            draft.write_bytes(encoded)
            draft.replace(file)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def is_writable(self) -> bool:
        nearest = next(folder for folder in (self.folder, *self.folder.parents) if os.path.lexists(folder))
        return nearest.is_dir() and os.access(nearest, os.W_OK)

    def prune(self) -> None:
        """Deletes the entries that were used longest ago, down to the bound."""
        with suppress(OSError):
            paths = [item.path for item in os.scandir(self.folder) if item.name.endswith(_SUFFIX)]
            stamps = {path: stamp_of(path) for path in paths}
            total = 0
            for path in sorted(paths, key=lambda path: -stamps[path].modified_ns):
                total += max(stamps[path].size, BLOCK_BYTES)
                if total > MAX_BYTES:
                    Path(path).unlink(missing_ok=True)

    def _file(self, dump: str) -> Path:
        # Two paths with one name would only evict each other, since an entry holds its own path.
        path = os.fsencode(dump)
        return self.folder / f"{self._code:08x}-{zlib.crc32(path):08x}{zlib.adler32(path):08x}{_SUFFIX}"


def _base_folder() -> Path:
    if chosen := os.environ.get("IRLSP_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("irlsp", appauthor=False)


@cache
def _code_checksum() -> int:
    """Changes with any module that makes entries, so that neither a release nor an edit meets old ones."""
    modules = []
    for part in _READING_CODE:
        for folder, _, names in os.walk(Path(irlsp.__file__).parent / part):
            paths = [f"{folder}/{name}" for name in names if name.endswith((".py", ".so", ".pyd"))]
            modules += [(path, stamp_of(path)) for path in paths]
    return zlib.crc32(ascii(sorted(modules)).encode())
