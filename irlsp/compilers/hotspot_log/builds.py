"""The builds of each class that the search finds, and checksums that tell whether it still finds those."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, tee

from irlsp.compilers.hotspot_log.body import Body
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.classfile import ClassFile, ClassFormatError, Code
from irlsp.ir.frames import Method, in_jdk, only_in_jdk
from irlsp.ir.hidden_classes import is_hidden

_NO_MORE = -1

_Found = tuple[int, bytes, bool]
"""A checksum, the bytes, and whether they are the JDK's."""


class Build:
    """One class file. The constructor and both methods raise `ClassFormatError` on damage."""

    def __init__(self, data: bytes, of_jdk: bool) -> None:
        self.file = ClassFile(data)
        self.of_jdk = of_jdk
        self._codes: dict[Method, Code | None] = {}
        self._bodies: dict[Method, Body | None] = {}

    def code(self, method: Method) -> Code | None:
        if method not in self._codes:
            self._codes[method] = self.file.code(method.name, method.descriptor)
        return self._codes[method]

    def body(self, method: Method) -> Body | None:
        if method not in self._bodies:
            code = self.code(method)
            self._bodies[method] = Body(method, self.file, code) if code else None
        return self._bodies[method]


Parsed = dict[tuple[str, int], Build | None]
"""By name and checksum, so it stays right whatever is rebuilt or moved."""


class Builds:
    def __init__(self, search: ClassSearch, parsed: Parsed) -> None:
        self._search = search
        self._parsed = parsed
        self._found: dict[str, Iterator[_Found]] = {}
        self.checksums: dict[str, list[int]] = {}
        """Of each class's builds, as far as they were asked for. Those behind them decided nothing."""

    def of(self, name: str) -> Iterator[Build]:
        """In order of preference. Each is read and parsed once, when it is reached."""
        for checksum, data, of_jdk in self._find(name):
            if (name, checksum) not in self._parsed:
                self._parsed[name, checksum] = None
                with suppress(ClassFormatError):
                    self._parsed[name, checksum] = Build(data, of_jdk)
            if (build := self._parsed[name, checksum]) and build.file.name == name:
                yield build

    def are_still(self, checksums: Mapping[str, list[int]]) -> bool:
        """Whether the search gives the same bytes as it did then, wherever they are now."""
        for name, then in checksums.items():
            list(islice(self._find(name), len(then)))
            if self.checksums[name][: len(then)] != then:
                return False
        return True

    def _find(self, name: str) -> Iterator[_Found]:
        if name not in self._found:
            self._found[name] = _distinct(self._search, name, self.checksums.setdefault(name, []))
        self._found[name], from_the_start = tee(self._found[name])
        return from_the_start


def _distinct(search: ClassSearch, name: str, checksums: list[int]) -> Iterator[_Found]:
    """A copy of a build is that build. `checksums` follows how far the search has come."""
    for data, of_jdk in _with_owners(search, name):
        checksum = zlib.crc32(data, of_jdk)
        if checksum not in checksums:
            checksums.append(checksum)
            yield checksum, data, of_jdk
    checksums.append(_NO_MORE)


def _with_owners(search: ClassSearch, name: str) -> Iterator[tuple[bytes, bool]]:
    """Where the program has its own build of one of the JDK's classes, as javac has, that comes first."""
    if is_hidden(name):
        return
    if kept := search.from_copy(name):
        yield from kept
        return
    if only_in_jdk(name) or not in_jdk(name) or search.jdk is None:
        yield from ((data, in_jdk(name)) for data in search.candidates(name))
        return
    found, jdks = list(search.candidates(name)), None
    with suppress(ClassFormatError):
        jdks = search.jdk.read_class(name)
    if jdks in found:
        found.remove(jdks)
        yield from (*((data, False) for data in found), (jdks, True))
    else:
        yield from ((data, False) for data in found)
