"""The JMH benchmarks on a class path."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from irlsp.formats.classfile import ClassFile, ClassFormatError
from irlsp.ir.frames import Method
from irlsp.ir.limits import MAX_NESTING
from irlsp.runs.jmh import takes_only_state

Find = Callable[[str], bytes | None]
"""Gives the content of a file on the class path."""

_LIST = "META-INF/BenchmarkList"
# Each value is a tag, a length and a text, or E for none. The last two are the operations and the timeout.
_LISTED = re.compile(
    r"^JMH S \d+ (\S+) S \d+ \S+ S \d+ (\S+) .* (?:I \d+ (\d+)|E) (?:E|T \d+ \d+ \w+) *\r?$", re.MULTILINE
)


@dataclass(frozen=True)
class Benchmark:
    owner: str
    """As Java spells it: `a.Outer.Inner`."""
    name: str
    operations: int
    """Its `@OperationsPerInvocation`."""
    find: Find

    def holder(self) -> str:
        """The class that declares the method, which may be a parent of the owner. Empty if not found."""
        content = next(filter(None, map(self.find, _class_files(self.owner))), None)
        with suppress(ClassFormatError):
            for _ in range(MAX_NESTING):
                found = ClassFile(content or b"")
                methods = (Method(found.name, *each) for each in found.methods)
                if any(each.name == self.name and takes_only_state(each) for each in methods):
                    return found.name
                content = self.find(f"{found.parent.replace('.', '/')}.class") if found.parent else None
        return ""


def listed(find: Find) -> dict[str, Benchmark] | None:
    """By the names that JMH prints. None where the class path has no benchmarks."""
    content = find(_LIST)
    if not content:
        return None
    return {
        f"{owner}.{name}": Benchmark(owner, name, int(operations or 1), find)
        for owner, name, operations in _LISTED.findall(content.decode(errors="replace"))
    }


def _class_files(name: str) -> Iterator[str]:
    """The name doesn't tell where the package ends and the nesting starts."""
    parts = name.split(".")
    for at in reversed(range(len(parts))):
        yield "/".join([*parts[:at], "$".join(parts[at:])]) + ".class"
