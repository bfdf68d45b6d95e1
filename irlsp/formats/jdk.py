"""A JDK's own classes: in its runtime image, or up to JDK 8 in `rt.jar`."""

import os
import weakref
import zipfile
import zlib
from pathlib import Path

from irlsp.formats.classfile import ClassFormatError
from irlsp.formats.jimage import RuntimeImage
from irlsp.ir.limits import MAX_STRING_BYTES

_FILES = ("lib/modules", "lib/rt.jar", "jre/lib/rt.jar")


class RuntimeJar:
    def __init__(self, path: Path) -> None:
        self._jar = zipfile.ZipFile(path)
        weakref.finalize(self, self._jar.close)

    def read_class(self, name: str) -> bytes | None:
        member = self._jar.NameToInfo.get(f"{name.replace('.', '/')}.class")
        try:
            return self._jar.read(member) if member and member.file_size <= MAX_STRING_BYTES else None
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise ClassFormatError(f"damaged rt.jar: {error}") from None


JdkClasses = RuntimeImage | RuntimeJar


def classes_file(home: Path) -> Path | None:
    return next(filter(os.path.isfile, (home / name for name in _FILES)), None)


def open_jdk(file: Path) -> JdkClasses:
    return RuntimeJar(file) if file.suffix == ".jar" else RuntimeImage(file)
