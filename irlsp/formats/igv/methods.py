"""A group's `<method>` tree: the compiled method and those inlined, each with a listing of its bytecode."""

import re
from dataclasses import dataclass, field

from irlsp.formats.classfile import Member, java_text
from irlsp.formats.records import attributes, unescaped
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING

_TOKEN = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<method\s[^<>]*>|</method>", re.DOTALL)
_INSTRUCTION = re.compile(r"^ {0,8}(\d{1,5}) [a-z]", re.MULTILINE)
_INVOKE = re.compile(r"^ {0,8}(\d{1,5}) \w*invoke\w+ \d+ <([^\s.]+)\.([^\s(]+)(\(\S*)>", re.MULTILINE)
_RECEIVER = r"'([^'\n]+)'\((\d{1,12}) [^)\n]*\)"


@dataclass(slots=True)
class ListedMethod:
    name: str
    """`static jint demo.Cases.escapes(jint)`."""
    bci: int = -1
    """Of the call that inlined it."""
    listing: str = ""
    inlined: list["ListedMethod"] = field(default_factory=list)

    def calls(self) -> dict[int, Member]:
        return {
            int(bci): Member(holder.replace("/", "."), name, descriptor)
            for bci, holder, name, descriptor in _INVOKE.findall(self.listing)
        }

    def last_bci(self) -> int | None:
        return max(map(int, _INSTRUCTION.findall(self.listing)), default=None)

    def receivers(self, bci: int) -> tuple[int, list[tuple[str, int]]]:
        """The calls on other types than those recorded, and each recorded type with its count."""
        data = rf"bci: {bci} +VirtualCall\w*Data[^\n]*?count\((\d{{1,12}})\)[^\n]*((?:\s+{_RECEIVER})*)"
        found = re.search(data, self.listing)
        if found is None:
            return 0, []
        types = [(name.replace("/", "."), int(count)) for name, count in re.findall(_RECEIVER, found[2])]
        return int(found[1]), types


def parse_methods(data: bytes) -> ListedMethod | None:
    """By pattern, since a string constant in a listing can make the XML ill-formed."""
    path = [ListedMethod("")]
    for token in _TOKEN.finditer(data):
        if token[1] is not None:
            path[-1].listing = unescaped(java_text(token[1]))
        elif token[0] == b"</method>":
            del path[max(len(path) - 1, 1) :]
        else:
            head = attributes(token[0])
            bci = head.get("bci", "")[:9]
            method = ListedMethod(unescaped(head.get("name", "")), int(bci) if bci.isdecimal() else -1)
            path[-1].inlined.append(method)
            if not token[0].endswith(b"/>"):
                path.append(method)
            if len(path) > MAX_NESTING:
                raise DumpError(f"inlining is nested past the limit of {MAX_NESTING}")
    return next(iter(path[0].inlined), None)
