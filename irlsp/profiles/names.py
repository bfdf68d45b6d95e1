"""The classes that reading a recording will ask for, from its constants alone."""

from contextlib import suppress
from pathlib import Path

from irlsp.compilers import NamedClasses
from irlsp.formats.jfr.file import chunks
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import only_in_jdk
from irlsp.profiles.stacks import class_name
from irlsp.profiles.vm import Vm


def named_classes(path: Path) -> NamedClasses:
    stored: set[str] = set()
    with suppress(DumpError):  # the whole chunks are still read
        for chunk in chunks(path):
            stored.update(each.text("name") for each in chunk.constants(chunk.type("java.lang.Class")))
    names = (class_name(name) for name in stored if name and not name.startswith("["))
    own = frozenset(name for name in names if not only_in_jdk(name))
    return NamedClasses(own, process=Vm(path).run(0).process)
