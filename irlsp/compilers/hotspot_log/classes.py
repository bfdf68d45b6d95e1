"""The bytecode and object sizes of the classes that a dump names, and what to say where they are missing."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from math import inf

from irlsp.compilers.hotspot_log.body import Body
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.bytecode import INVOKEDYNAMIC
from irlsp.formats.classfile import ClassFile, ClassFormatError, Member
from irlsp.ir.frames import HostFrame, Method, in_jdk, type_name
from irlsp.ir.hidden_classes import is_hidden, lasting_name
from irlsp.ir.layout import object_size
from irlsp.ir.limits import MAX_NESTING

_GENERATED = re.compile(r"\$\$|\$Proxy\d|\$(HibernateProxy|MockitoMock|ByteBuddy)\$")
_NAMED_IN_MESSAGE = 3


class Classes:
    def __init__(self, search: ClassSearch, started: float = inf) -> None:
        """`started` is when the VM did."""
        self.search = search
        self._started = started
        self._rebuilt: dict[str, bool] = {}
        self.missing: set[str] = set()
        self.mismatched: set[str] = set()
        self._files: dict[str, list[ClassFile]] = {}
        self._lambdas: dict[str, list[tuple[Member, HostFrame]]] = {}
        self._bodies: dict[tuple[Method, int], Body | None] = {}

    def body(self, method: Method, length: int) -> Body | None:
        """The method's bytecode, from the first build of its class in which it has this length."""
        key = method, length
        if key not in self._bodies:
            self._bodies[key] = next(self._matching(method, length), None)
            if self._bodies[key] is None and self.files(method.holder):
                self.mismatched.add(method.holder)
            elif self._bodies[key] is None and not self._is_generated(method.holder):
                self.missing.add(method.holder)
        return self._bodies[key]

    def frame(self, method: Method, length: int, bci: int) -> HostFrame:
        body = self.body(method, length)
        return body.frame(bci) if body else bare_frame(method, bci)

    def lambdas(self, host: str) -> list[tuple[Member, HostFrame]]:
        """Each lambda and method reference of a class: the method that it calls, and where it is written."""
        if host not in self._lambdas:
            with suppress(ClassFormatError):
                self._lambdas[host] = []
                self._lambdas[host] = [each for file in self.files(host)[:1] for each in _lambdas(file)]
        return self._lambdas[host]

    def size(self, name: str) -> int | None:
        """Of an instance. None where a class of its ancestry is missing."""
        fields: list[str] = []
        for _ in range(MAX_NESTING):
            if name in ("java.lang.Object", "java.lang.Record", "java.lang.Number"):
                return object_size(map(type_name, fields))
            files = self.files(name)
            if not files:
                break
            fields += files[0].instance_fields
            name = files[0].parent or ""
        return None

    def files(self, name: str) -> list[ClassFile]:
        if name not in self._files:
            self._files[name] = found = []
            for data in () if is_hidden(name) else self.search.candidates(name):
                with suppress(ClassFormatError):
                    if (file := ClassFile(data)).name == name:
                        found.append(file)
                        if in_jdk(name):
                            break
        return self._files[name]

    def lacks(self, name: str) -> bool:
        return name in self.missing or name in self.mismatched

    def was_rebuilt(self, name: str) -> bool:
        """Whether it differs because of a later build, and not of an agent that changed it as it loaded."""
        if name not in self.mismatched or in_jdk(name):
            return False
        if name not in self._rebuilt:
            self._rebuilt[name] = self.search.changed_since(self._started)
        return self._rebuilt[name]

    def messages(self) -> list[str]:
        messages = []
        if self.missing:
            own = {name for name in self.missing if not in_jdk(name)}
            lacking = [_listed(own)] * bool(own) + ["the JDK"] * (own != self.missing)
            messages.append(
                f"no class files for {' or '.join(lacking)}, so their lines and some of their allocations "
                "are missing: add their folder, jar or JDK home to the classPath setting"
            )
        if self.mismatched:
            messages.append(
                f"the class files of {_listed(self.mismatched)} are not the ones that ran (rebuilt since, or "
                "changed by an agent), so the methods that differ have no lines: run the program again, or "
                "put the right ones in the classPath setting"
            )
        return messages

    def _matching(self, method: Method, length: int) -> Iterator[Body]:
        for file in self.files(method.holder):
            with suppress(ClassFormatError):
                code = file.code(method.name, method.descriptor)
                if code and len(code.bytecode) == length:
                    yield Body(method, file, code)

    def _is_generated(self, name: str) -> bool:
        return (
            is_hidden(name)
            or bool(_GENERATED.search(name))
            or (in_jdk(name) and self.search.has_jdk_for(name))
        )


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
