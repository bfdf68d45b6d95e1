"""The classes that reading an ideal graph file will ask for, from one quick pass over it."""

import html
import re
from pathlib import Path

from irlsp.compilers import NamedClasses
from irlsp.formats.classfile import java_text
from irlsp.formats.stream import read_lines

_HOLDER = re.compile(rb"""<method name=['"](?:\w+ )*([^\s'"(]+)\.[^\s.('"]+\(""")


def named_classes(path: Path) -> NamedClasses:
    found = {name for lines in read_lines(path) for name in _HOLDER.findall(lines)}
    return NamedClasses(frozenset(html.unescape(java_text(name)) for name in found))
