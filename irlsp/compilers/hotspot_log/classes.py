"""The bytecode and object sizes of the classes that a dump names, and what to say where they are missing."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from math import inf

from msgspec import Struct

from irlsp.compilers.hotspot_log.body import Body
from irlsp.compilers.hotspot_log.builds import Build, Builds, Parsed
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.bytecode import INVOKEDYNAMIC
from irlsp.formats.classfile import ClassFile, ClassFormatError, Member
from irlsp.formats.hotspot_log.scan import Log
from irlsp.ir.frames import HostFrame, Method, in_jdk, only_in_jdk, type_name
from irlsp.ir.hidden_classes import host_class, is_hidden, lasting_name
from irlsp.ir.layout import ASSUMED, Layout
from irlsp.ir.limits import MAX_NESTING
from irlsp.ir.method_sizes import Size

_GENERATED = re.compile(r"\$\$|\$Proxy\d|\$(HibernateProxy|MockitoMock|ByteBuddy)\$")
_TEST_RUNNER = "org.apache.maven.surefire."
"""Its jar is gone once the tests have run, and its code is nothing to the user."""
_NAMED_IN_MESSAGE = 3
_ROOTS = ("java.lang.Object", "java.lang.Record", "java.lang.Number")
_CHANGED_BY_JFR = ("java.lang.Throwable", "java.lang.Error")
"""Up to JDK 21, JFR adds a call to their constructors."""


class Basis(Struct, array_like=True):
    """All that the answers so far rest on."""

    checksums: dict[str, list[int]] = {}
    missing: list[str] = []
    mismatched: list[str] = []
    rebuilt: bool = False


class Classes:
    def __init__(
        self,
        search: ClassSearch,
        started: float = inf,
        parsed: Parsed | None = None,
        layout: Layout = ASSUMED,
        log: Log | None = None,
    ) -> None:
        """`started` is when the VM did. `parsed` may be shared with later readers."""
        self._log = log or Log()
        self.search = search
        self.layout = layout
        self._started = started
        self._rebuilt: dict[str, bool] = {}
        self.missing: set[str] = set()
        self.mismatched: set[str] = set()
        self._builds = Builds(search, {} if parsed is None else parsed)
        self._in_jdk: dict[str, bool] = {}
        self._sizes: dict[str, int | None] = {}
        self._lambdas: dict[str, list[tuple[Member, HostFrame]]] = {}
        self._holders: dict[tuple[Method, int], Build | None] = {}

    def basis(self) -> Basis:
        rebuilt = self._any_rebuilt(self.mismatched)
        return Basis(self._builds.checksums, sorted(self.missing), sorted(self.mismatched), rebuilt)

    def go_on_from(self, basis: Basis) -> bool:
        """Takes over an earlier reader's basis, if its answers still hold."""
        if (
            not self._builds.are_still(basis.checksums)
            or self._any_rebuilt(basis.mismatched) != basis.rebuilt
        ):
            return False
        self.missing.update(basis.missing)
        self.mismatched.update(basis.mismatched)
        return True

    def in_jdk(self, name: str) -> bool:
        """By where its class file is. A lambda's class goes with its host."""
        if name not in self._in_jdk:
            self._in_jdk[name] = only_in_jdk(name) or (in_jdk(name) and self._is_jdks(host_class(name)))
        return self._in_jdk[name]

    def body(self, method: Method, length: int) -> Body | None:
        """The method's bytecode, from the first build of its class in which it has this length."""
        build = self._holder(method, length)
        try:
            return build.body(method) if build else None
        except ClassFormatError:
            self.mismatched.add(method.holder)
            return None

    def frame(self, method: Method, length: int, bci: int) -> HostFrame:
        if (build := self._holder(method, length)) and (code := build.code(method)):
            return HostFrame(method, bci, build.file.source_file, code.line(bci))
        return bare_frame(method, bci)

    def lambdas(self, host: str) -> list[tuple[Member, HostFrame]]:
        """Each lambda and method reference of a class: the method that it calls, and where it is written."""
        if host not in self._lambdas:
            with suppress(ClassFormatError):
                self._lambdas[host] = []
                self._lambdas[host] = [each for file in self._first(host) for each in _lambdas(file)]
        return self._lambdas[host]

    def size(self, name: str) -> int | None:
        """Of an instance. None where a class of its ancestry is missing."""
        if name not in self._sizes:
            self._sizes[name] = self._size(name)
        return self._sizes[name]

    def method_size(self, length: int, compilation: int | None = None) -> Size:
        return Size(length, self._log.limits, self._log.code_sizes.get(compilation or -1))

    def ancestry(self, name: str) -> list[ClassFile]:
        """The class and its parents, as far as they are found."""
        files: list[ClassFile] = []
        while name not in _ROOTS and len(files) < MAX_NESTING and (found := self._first(name)):
            files += found
            name = found[0].parent or ""
        return files

    def files(self, name: str) -> list[ClassFile]:
        return self._first(name) if self.in_jdk(name) else [build.file for build in self._builds.of(name)]

    def lacks(self, name: str) -> bool:
        return name in self.missing or name in self.mismatched

    def can_be_supplied(self, name: str) -> bool:
        """The JDK has second builds of some classes, as in lib/jrt-fs.jar. No setting would mend those."""
        return not (self.in_jdk(name) and self.search.has_same_jdk)

    def was_rebuilt(self, name: str) -> bool:
        """Whether it differs because of a later build, and not of an agent that changed it as it loaded."""
        if name not in self.mismatched or self.in_jdk(name):
            return False
        if name not in self._rebuilt:
            self._rebuilt[name] = self.search.changed_since(self._started)
        return self._rebuilt[name]

    def messages(self) -> list[str]:
        messages = []
        if self.missing:
            own = {name for name in self.missing if not self.in_jdk(name)}
            lacking = [_listed(own)] * bool(own) + ["the JDK"] * (own != self.missing)
            messages.append(
                f"no class files for {' or '.join(lacking)}, so their lines and some of their allocations "
                "are missing: add their folder, jar or JDK home to the classPath setting"
            )
        if mendable := list(filter(self.can_be_supplied, self.mismatched)):
            messages.append(
                f"the class files of {_listed(mendable)} are not the ones that ran (rebuilt since, or "
                "changed by an agent), so the methods that differ have no lines: run the program again, or "
                "put the right ones in the classPath setting"
            )
        return messages

    def _first(self, name: str) -> list[ClassFile]:
        return [build.file for build in islice(self._builds.of(name), 1)]

    def _is_jdks(self, name: str) -> bool:
        """A class that is nowhere is not the JDK's, if that is at hand and didn't generate it."""
        build = next(self._builds.of(name), None)
        return build.of_jdk if build else not self.search.has_jdk_for(name) or _is_generated(name)

    def _any_rebuilt(self, mismatched: Collection[str]) -> bool:
        return not all(map(self.in_jdk, mismatched)) and self.search.changed_since(self._started)

    def _size(self, name: str) -> int | None:
        files = self.ancestry(name)
        if (files[-1].parent if files else name) not in _ROOTS:
            return None
        return self.layout.inherited_size(map(type_name, file.instance_fields) for file in reversed(files))

    def _holder(self, method: Method, length: int) -> Build | None:
        key, name = (method, length), method.holder
        if key not in self._holders:
            self._holders[key] = found = next(self._matching(method, length), None)
            if not found and name in _CHANGED_BY_JFR and method.name == "<init>":
                return None
            if not found and self._first(name):
                self.mismatched.add(name)
            elif not found and not self._needs_no_file(name):
                self.missing.add(name)
        return self._holders[key]

    def _needs_no_file(self, name: str) -> bool:
        if name.startswith(_TEST_RUNNER):
            return True
        return _is_generated(name) or (self.in_jdk(name) and self.search.has_jdk_for(name))

    def _matching(self, method: Method, length: int) -> Iterator[Build]:
        for build in self._builds.of(method.holder):
            with suppress(ClassFormatError):
                if (code := build.code(method)) and len(code.bytecode) == length:
                    yield build


def _is_generated(name: str) -> bool:
    return is_hidden(name) or bool(_GENERATED.search(name))


def bare_frame(method: Method, bci: int) -> HostFrame:
    return HostFrame(Method(lasting_name(method.holder), method.name, method.descriptor), bci)


def _lambdas(file: ClassFile) -> Iterator[tuple[Member, HostFrame]]:
    for name, descriptor in file.methods:
        code = file.code(name, descriptor)
        if code and INVOKEDYNAMIC in code.bytecode:
            body = Body(Method(file.name, name, descriptor), file, code)
            for bci, opcode, operand, _, _ in body.instructions.values():
                if opcode == INVOKEDYNAMIC and (target := file.implementation(operand)):
                    yield target, body.frame(bci)


def _listed(names: Collection[str]) -> str:
    more = len(names) - _NAMED_IN_MESSAGE
    return ", ".join(sorted(names)[:_NAMED_IN_MESSAGE]) + (f" and {more} more" if more > 0 else "")
