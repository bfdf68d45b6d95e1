"""Reads a `java` command line: its options, and what is on its class path."""

import os
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from irlsp.formats import manifest
from irlsp.launch import flags

_CLASS_PATH = ("-cp", "-classpath", "--class-path")
_PATHS = (*_CLASS_PATH, "-p", "--module-path", "-jar")
_LAST = ("-jar", "-m", "--module")
_OPTIONS_FILE = "-XX:VMOptionsFile="
_WITH_VALUE = re.compile(
    r"-cp|-classpath|-p|-jar|-m|--(class-path|module(-path)?|upgrade-module-path|add-\w+|limit-modules"
    r"|patch-module|enable-native-access|source)"
)


class JavaLine:
    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.options = flags.inherited(environment)
        """An option that takes a value is one word here: `-cp=lib`."""
        self.main = ""
        words = _expanded(arguments)
        for word in words:
            if not word.startswith("-"):
                self.main = word
                break
            self.options.append(f"{word}={next(words, '')}" if _WITH_VALUE.fullmatch(word) else word)
            if word.partition("=")[0] in _LAST:
                break
        paths = self.values(*_PATHS)
        if not self.values(*_CLASS_PATH, "-jar"):
            paths.append(environment.get("CLASSPATH", "."))
        self._entries = [entry for path in paths for entry in entries(path)]
        self._entries += [entry for jar in self.values("-jar") for entry in _beside(Path(jar))]

    def values(self, *names: str) -> list[str]:
        pairs = (option.partition("=") for option in self.options)
        return [value for name, _, value in pairs if name in names]

    def find(self, resource: str) -> bytes | None:
        """The content of the first file of this name on the class path or the module path."""
        return next((found for entry in self._entries if (found := _read(entry, resource)) is not None), None)

    def main_mentions(self, package: str) -> bool:
        content = _read(Path(), self.main) or self.find(f"{self.main.replace('.', '/')}.class") or b""
        return package.encode() in content.replace(b"/", b".")


def entries(path: str) -> Iterator[Path]:
    """A folder counts with its jars, as in `lib/*` and on a module path."""
    for part in filter(None, path.split(os.pathsep)):
        entry = Path(part.removesuffix("*"))
        yield entry
        if part != ".":
            yield from entry.glob("*.jar")


def _expanded(arguments: Sequence[str]) -> Iterator[str]:
    for word in arguments:
        if word.startswith("@"):
            text = (_read(Path(), word[1:]) or b"").decode(errors="replace")
            yield from flags.split_options(
                re.sub(r"(?m)(^|\s)#.*|\\\r?\n\s*", "", text).replace("\\\\", "\\")
            )
        elif word.startswith(_OPTIONS_FILE):
            text = (_read(Path(), word.removeprefix(_OPTIONS_FILE)) or b"").decode(errors="replace")
            yield from (each for each in flags.split_options(text) if each.startswith("-"))
        else:
            yield word


def _beside(jar: Path) -> list[Path]:
    return list(map(Path, manifest.class_path(_read(jar, manifest.NAME) or b"", jar)))


def _read(entry: Path, resource: str) -> bytes | None:
    # What can't be read is for `java` to complain of. A pipe is left unread, as it can be read only once.
    with suppress(OSError, KeyError, zipfile.BadZipFile):
        if entry.is_file():
            with zipfile.ZipFile(entry) as jar:
                return jar.read(resource)
        if (entry / resource).is_file():
            return (entry / resource).read_bytes()
    return None
