"""The classes that reading a log will ask for, from one quick pass over it."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from irlsp.compilers import NamedClasses
from irlsp.formats.classfile import java_text
from irlsp.formats.hotspot_log.files import present_thread_files, read_log
from irlsp.formats.hotspot_log.scan import Log, read_head
from irlsp.formats.records import class_name, unescaped
from irlsp.formats.stream import read_lines
from irlsp.ir.frames import only_in_jdk

_THREAD = b"<start_compile_thread name='"
_IN_TASK = re.compile(rb"<klass id='\d+' name='([^'\[]+)'")
_IN_TRAP = re.compile(rb"<jvms bci='-?\d+' method='([^' ]+) ")
_END = b"</hotspot_log>"
_IMPLIED = {"java.lang.String"}  # made by a fused concatenation


def named_classes(path: Path) -> NamedClasses:
    head = read_head(path)
    judged, first_tier = set(_IMPLIED), set[str]()
    if not _collect(path, judged, first_tier):
        read_log(path, log := Log())
        for file in map(Path, present_thread_files(path, log)):
            _collect(file, judged, first_tier)
    # The viewer shows C1's inlining too, but needs no lines in the JDK.
    names = judged | {name for name in first_tier if not only_in_jdk(name)}
    return NamedClasses(frozenset(names), head.properties, head.started, head.process)


def _collect(path: Path, judged: set[str], first_tier: set[str]) -> bool:
    """Returns whether the file has its end. The running code's traps come first, then each thread's tasks."""
    found: dict[bool, set[bytes]] = {False: set(), True: set()}
    pattern, is_c1, lines = _IN_TRAP, False, b""
    for lines in read_lines(path):
        for start, end in _by_thread(lines):
            if lines.startswith(_THREAD, start):
                pattern, is_c1 = _IN_TASK, lines.startswith(b"C1", start + len(_THREAD))
            found[is_c1].update(pattern.findall(lines, start, end))
    for names, raw in ((judged, found[False]), (first_tier, found[True])):
        names.update(class_name(unescaped(html.unescape(java_text(name)))) for name in raw)
    return lines.rstrip().endswith(_END)


def _by_thread(lines: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while (end := lines.find(_THREAD, start + 1)) >= 0:
        yield start, end
        start = end
    yield start, len(lines)
