"""Inlining chains. A node names only simple classes: the rest is in the group's tree of methods."""

import re
from collections.abc import Iterator
from functools import cached_property

from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.formats.classfile import ClassFile, ClassFormatError, Member
from irlsp.formats.igv.graph import Properties
from irlsp.formats.igv.methods import ListedMethod
from irlsp.ir.frames import NOWHERE, PRIMITIVES, HostFrame, Method, Position
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.limits import MAX_NESTING

_NAME = re.compile(r"(?:\w+ )*?(\w+) (\S+)\.([^\s.(]+)\(([^()]*)\)")
_FRAME = re.compile(r"(?<!\S)([^\s:]+)::(\S+) @ bci:(-?\d{1,9})(?: \(line (-?\d{1,9})\))?")
_CODES = {f"j{name}": code for code, name in PRIMITIVES.items()} | {"void": "V"}
_REFERENCE_TYPE = "L?;"
_REFERENCE = re.compile(r"\[*L[^;]*;|\[+.")
_LONGEST_LAST_INSTRUCTION = 5


def erased_method(name: str) -> Method | None:
    """From `static jint demo.Cases.area(jobject)`, which gives no reference's class: that becomes `?`."""
    found = _NAME.fullmatch(name[:2000])
    if found is None:
        return None
    result, holder, member, parameters = found.groups()
    codes = "".join(_CODES.get(type_, _REFERENCE_TYPE) for type_ in parameters.replace(",", " ").split())
    return Method(lasting_name(holder), member, f"({codes}){_CODES.get(result, _REFERENCE_TYPE)}")


class Inlined:
    """One copy of a method in the tree."""

    def __init__(
        self, listed: ListedMethod, erased: Method, called_as: Member | None, classes: Classes
    ) -> None:
        self.listed = listed
        self._classes = classes
        self._file = next(iter(classes.files(erased.holder)), None)
        self._erased = erased
        descriptor = "" if _REFERENCE_TYPE in erased.descriptor else erased.descriptor
        if called_as and called_as.name == erased.name and _erase(called_as.descriptor) == erased.descriptor:
            descriptor = called_as.descriptor
        elif self._file:
            descriptor = self._only_overload(self._file, erased) or descriptor
        self.method = Method(erased.holder, erased.name, descriptor)

    def __str__(self) -> str:
        return str(self.method if self.method.descriptor else self._erased)

    @cached_property
    def calls(self) -> dict[int, Member]:
        return self.listed.calls()

    @cached_property
    def callees(self) -> list["Inlined"]:
        return [
            Inlined(listed, erased, self.calls.get(listed.bci), self._classes)
            for listed in self.listed.inlined
            if (erased := erased_method(listed.name))
        ]

    def frame(self, bci: int, line: int | None) -> HostFrame:
        return HostFrame(self.method, bci, self._file.source_file if self._file else None, line)

    def callee(self, bci: int, holder: str, name: str) -> "Inlined | None":
        """Empty names match any. What was inlined late is not in the tree, but its call is in the listing."""
        for callee in self.callees:
            if callee.listed.bci == bci and _is_named(callee.method.holder, callee.method.name, holder, name):
                return callee
        call = self.calls.get(bci)
        if call and _is_named(call.holder, call.name, holder, name):
            return Inlined(ListedMethod(""), Method(*call), None, self._classes)
        return None

    def descendants(self) -> Iterator["Inlined"]:
        for callee in self.callees:
            yield callee
            yield from callee.descendants()

    def _only_overload(self, file: ClassFile, erased: Method) -> str | None:
        overloads = [
            each for name, each in file.methods if (name, _erase(each)) == (erased.name, erased.descriptor)
        ]
        if len(overloads) > 1 and (last := self.listed.last_bci()) is not None:
            overloads = [
                each
                for each in overloads
                if 0 < _length(file, erased.name, each) - last <= _LONGEST_LAST_INSTRUCTION
            ]
        return overloads[0] if len(overloads) == 1 else None


class PositionParser:
    def __init__(self, root: Inlined | None) -> None:
        self.root = root
        self._known: dict[str, tuple[Position, Inlined | None]] = {}

    def of(self, node: Properties) -> Position:
        return self.locate(node)[0]

    def locate(self, node: Properties) -> tuple[Position, Inlined | None]:
        """With the innermost method. A safepoint's own state is surer than the notes that nodes inherit."""
        spec = node.get("dump_spec", "")
        own_state = " @ bci:" in spec and node.get("category") in ("mixed", "control")
        text = spec if own_state else node.get("jvms") or _from_numbers(node)
        if text not in self._known:
            self._known[text] = self._resolve(text)
        return self._known[text]

    def _resolve(self, text: str) -> tuple[Position, Inlined | None]:
        """Inner frames that the tree can't name are left out, so the chain ends at their call."""
        frames: list[HostFrame] = []
        method = None
        for holder, name, bci, line in _FRAME.findall(text)[: -MAX_NESTING - 1 : -1]:
            unnamed = holder == "?"
            inner = (
                method.callee(frames[-1].bci, *(("", "") if unnamed else (holder, name)))
                if method
                else self.root
            )
            if inner is None:
                break
            method = inner
            frames.append(method.frame(int(bci), int(line) if line and int(line) > 0 else None))
        return Position(tuple(reversed(frames))) if frames else NOWHERE, method


def _from_numbers(node: Properties) -> str:
    """Older releases give most nodes no `jvms`, only lists of indexes and lines."""
    places = zip(node.get("bci", "").split(), node.get("line", "").split(), strict=False)
    return " ".join(f"?::? @ bci:{bci} (line {line})" for bci, line in places)


def _is_named(holder: str, name: str, simple_holder: str, simple_name: str) -> bool:
    if not simple_name:
        return True
    # A hidden class's short name is only its address.
    same_class = holder.rpartition(".")[2] == lasting_name(simple_holder) or simple_holder.startswith("0x")
    return name == simple_name and same_class


def _erase(descriptor: str) -> str:
    return _REFERENCE.sub(_REFERENCE_TYPE, descriptor)


def _length(file: ClassFile, name: str, descriptor: str) -> int:
    try:
        code = file.code(name, descriptor)
    except ClassFormatError:
        return 0
    return len(code.bytecode) if code else 0
