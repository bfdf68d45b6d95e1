"""Results on disk, one file each. A cache that can't be read or written only costs time."""

import os
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import DecodeError, msgpack

import irlsp
from irlsp.index.entry import Entry
from irlsp.index.stamps import stamp_of
from irlsp.ir.sites import Summary

MAX_BYTES = 512 * 2**20
BLOCK_BYTES = 4096
"""What the smallest file takes on disk, which bounds their number too."""

_SUFFIX = ".irlsp-summary"
_PART = struct.Struct("<QI")
"""Before each part of a file: its length and checksum."""
_NOT_CACHED = ("cli", "launch", "server", "view", "__pycache__")
"""The packages that make nothing of what is cached."""


class Cache:
    """Files are replaced whole and carry checksums, so any number of processes can share the folder.

    Only declared records are built from them, so loading runs no code.
    """

    def __init__(self) -> None:
        self.folder = _base_folder() / "summaries"
        self._code = _code_checksum()

    def entry(self, dump: str) -> Entry | None:
        """The last one stored for this path, whether or not the dump has changed since."""
        return _entry(dump, self.load(dump, 1))

    def summary(self, dump: str) -> tuple[Entry, Summary] | None:
        parts = self.load(dump, 2)
        if entry := _entry(dump, parts):
            with suppress(DecodeError, UnicodeDecodeError):
                return entry, msgpack.decode(parts[1], type=Summary)
        return None

    def load(self, name: str, count: int) -> list[bytes]:
        """The first so many parts, or none if any is missing or damaged."""
        file, parts = self._file(name), []
        try:
            with file.open("rb") as stream:
                for _ in range(count):
                    length, checksum = _PART.unpack(stream.read(_PART.size))
                    parts.append(stream.read(min(length, MAX_BYTES)))
                    if zlib.crc32(parts[-1]) != checksum:
                        return []
        except (OSError, struct.error):
            return []
        with suppress(OSError):
            os.utime(file)
        return parts

    def store(self, name: str, parts: Sequence[bytes]) -> None:
        file = self._file(name)
        draft = file.with_stem(f"{file.stem}-{os.getpid()}")
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with draft.open("wb") as stream:
                for part in parts:
                    stream.writelines((_PART.pack(len(part), zlib.crc32(part)), part))
            draft.replace(file)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def is_writable(self) -> bool:
        nearest = next(folder for folder in (self.folder, *self.folder.parents) if os.path.lexists(folder))
        return nearest.is_dir() and os.access(nearest, os.W_OK)

    def prune(self) -> None:
        """Deletes the files that were used longest ago, down to the bound."""
        with suppress(OSError):
            paths = [item.path for item in os.scandir(self.folder) if item.name.endswith(_SUFFIX)]
            stamps = {path: stamp_of(path) for path in paths}
            total = 0
            for path in sorted(paths, key=lambda path: -stamps[path].modified_ns):
                total += max(stamps[path].size, BLOCK_BYTES)
                if total > MAX_BYTES:
                    Path(path).unlink(missing_ok=True)

    def _file(self, name: str) -> Path:
        # Two names with one file would only evict each other, since the first part says whose it is.
        path = os.fsencode(name)
        return self.folder / f"{self._code:08x}-{zlib.crc32(path):08x}{zlib.adler32(path):08x}{_SUFFIX}"


def _entry(dump: str, parts: Sequence[bytes]) -> Entry | None:
    with suppress(DecodeError, UnicodeDecodeError):
        entry = msgpack.decode(parts[0], type=Entry) if parts else None
        return entry if entry and entry.files and entry.path == dump else None
    return None


def _base_folder() -> Path:
    if chosen := os.environ.get("IRLSP_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("irlsp", appauthor=False)


@cache
def _code_checksum() -> int:
    """Changes with any module that makes results, so that neither a release nor an edit meets old ones."""
    modules = []
    for folder, children, names in os.walk(Path(irlsp.__file__).parent):
        children[:] = [name for name in children if name not in _NOT_CACHED]
        paths = [f"{folder}/{name}" for name in names if name.endswith((".py", ".so", ".pyd", ".toml"))]
        modules += [(path, stamp_of(path)) for path in paths]
    return zlib.crc32(ascii(sorted(modules)).encode())
