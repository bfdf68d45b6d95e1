"""A JDK's runtime image, `lib/modules`. Every JDK has one; not every JDK has jmods."""

import mmap
import struct
import zlib
from pathlib import Path

from irlsp.formats.classfile import ClassFormatError
from irlsp.ir.limits import MAX_STRING_BYTES

_MAGIC = 0xCAFEDADA
_HEADER = struct.Struct("=7I")
_COMPRESSED_HEADER_BYTES = 29
_HASH_FACTOR = 0x01000193
_BASE, _OFFSET, _COMPRESSED_SIZE, _SIZE = 3, 5, 6, 7


class RuntimeImage:
    """The constructor and `read_class` raise `ClassFormatError` on damage."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            header = file.read(_HEADER.size).ljust(_HEADER.size)
            magic, _, _, _, self._slots, location_bytes, string_bytes = _HEADER.unpack(header)
            if magic != _MAGIC or not self._slots:
                raise ClassFormatError("not a runtime image")
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._locations = _HEADER.size + 8 * self._slots
        self._strings = self._locations + location_bytes
        self._resources = self._strings + string_bytes

    def read_class(self, name: str) -> bytes | None:
        """`name` is a binary name with dots."""
        package, _, simple = name.rpartition(".")
        try:
            modules = self._resource(f"/packages/{package}", package) or b""
            for _, module in struct.iter_unpack("=2I", modules):
                if data := self._resource(f"/{self._string(module)}/{name.replace('.', '/')}.class", simple):
                    return data
        except (struct.error, zlib.error, IndexError) as error:
            raise ClassFormatError(f"damaged runtime image: {error}") from None
        return None

    def _resource(self, path: str, base: str) -> bytes | None:
        """Looks the path up in the image's perfect hash table, which gives some slot for any path."""
        redirect = self._word(_hash(path, _HASH_FACTOR) % self._slots)
        slot = -1 - redirect if redirect < 0 else _hash(path, redirect) % self._slots
        location = self._location(self._locations + self._word(self._slots + slot))
        if not self._string(location.get(_BASE, 0)).endswith(base):
            return None
        start = self._resources + location.get(_OFFSET, 0)
        if packed := location.get(_COMPRESSED_SIZE):
            data = self._data[start + _COMPRESSED_HEADER_BYTES : start + packed]
            return zlib.decompressobj().decompress(data, MAX_STRING_BYTES)
        return self._data[start : start + min(location.get(_SIZE, 0), MAX_STRING_BYTES)]

    def _location(self, at: int) -> dict[int, int]:
        attributes = {}
        while kind := self._data[at] >> 3:
            end = at + 2 + (self._data[at] & 7)
            attributes[kind] = int.from_bytes(self._data[at + 1 : end])
            at = end
        return attributes

    def _word(self, index: int) -> int:
        return int(struct.unpack_from("=i", self._data, _HEADER.size + 4 * index)[0])

    def _string(self, offset: int) -> str:
        start = self._strings + offset
        return self._data[start : self._data.find(b"\0", start)].decode(errors="replace")


def _hash(path: str, seed: int) -> int:
    for byte in path.encode(errors="replace"):
        seed = (seed * _HASH_FACTOR ^ byte) & 0xFFFFFFFF
    return seed & 0x7FFFFFFF
