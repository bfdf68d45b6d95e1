"""A jar's files, with those of the jars that an executable jar or a war holds."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from irlsp.ir.limits import MAX_STRING_BYTES

_INNER_JAR = re.compile(r"(BOOT-INF/lib|WEB-INF/lib(-provided)?)/[^/]+\.jar")
_MAX_INNER_BYTES = 2**29
"""All of them together, since they are held in memory."""


class JarFile(NamedTuple):
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    def read(self) -> bytes:
        return self.archive.read(self.info)


class Jar:
    def __init__(self, file: Path | io.BytesIO, folders: Sequence[str]) -> None:
        """`folders` are those in it that may hold classes, in order of search."""
        self._outer = zipfile.ZipFile(file)
        self._folders = folders

    def find(self, name: str) -> list[JarFile]:
        """From the first archive that has it, as a class loader would take it."""
        for archive in self._archives():
            infos = (archive.NameToInfo.get(folder + name) for folder in self._folders)
            if found := [
                JarFile(archive, each) for each in infos if each and each.file_size <= MAX_STRING_BYTES
            ]:
                return found
        return []

    def close(self) -> None:
        self._outer.close()

    def _archives(self) -> Iterator[zipfile.ZipFile]:
        yield self._outer
        yield from self._inner

    @cached_property
    def _inner(self) -> list[zipfile.ZipFile]:
        archives, size = [], 0
        for info in self._outer.infolist():
            if _INNER_JAR.fullmatch(info.filename) and size + info.file_size <= _MAX_INNER_BYTES:
                size += info.file_size
                with suppress(zipfile.BadZipFile, zlib.error, EOFError):
                    archives.append(zipfile.ZipFile(io.BytesIO(self._outer.read(info))))
        return archives
