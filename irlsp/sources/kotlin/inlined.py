"""Kotlin numbers the lines of an inline function past the end of the file, and Graal's dumps repeat those."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from irlsp.formats.classfile import ClassFile, ClassFormatError
from irlsp.ir.frames import Method
from irlsp.sources.instructions import Instructions


def with_inlined_lines(
    code: Instructions, last_line: int, builds: Callable[[str], Iterable[bytes]]
) -> Instructions:
    """Adds the source maps of the classes that have such lines. `builds` gives a class's files."""
    past: dict[str, list[tuple[Method, int, int]]] = {}
    for method in code.methods():
        for line, work in code.lines(method).items():
            if line > last_line:
                past.setdefault(method.holder, []).extend((method, bci, line) for bci in work if bci >= 0)
    maps = {}
    for holder, frames in past.items():
        with suppress(ClassFormatError):
            files = map(ClassFile, builds(holder))
            if file := next((each for each in files if all(_has(each, *frame) for frame in frames)), None):
                maps[holder] = [(lines.start, lines.stop, call) for lines, call in file.inlined_lines]
    return replace(code, inlined=maps)


def _has(file: ClassFile, method: Method, bci: int, line: int) -> bool:
    """Whether this may be the build that ran."""
    code = file.code(method.name, method.descriptor)
    return code is not None and bci < len(code.bytecode) and code.line(bci) == file.written_line(line)
