"""Real dumps, and short ways to read them."""

import contextlib
import gzip
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from irlsp.compilers import ClassPath, open_dump
from irlsp.ir.dump import DumpError
from irlsp.ir.sites import Compiler, Kind
from tests import tools
from tests.paths import DATA

JAVA = DATA / "java"
CLASSES = ClassPath((str(JAVA / "classes"),))
PROGRAMS = Path(__file__).parent / "programs"
LOGGING = ("-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=hotspot.log")
WORK = (Kind.ALLOCATION, Kind.BOX, Kind.INDIRECT_CALL, Kind.LOCK)


def dump_path(name):
    return next((JAVA / name).glob("*.gz"))


@cache
def content(name):
    return gzip.decompress(dump_path(name).read_bytes())


@cache
def summary(name):
    return open_dump(dump_path(name), CLASSES).summarize()


def read(path, data, classes=CLASSES):
    path.write_bytes(data)
    return open_dump(path, classes).summarize()


def read_dump(path, classes):
    """Raises nothing, whatever the file holds."""
    with contextlib.suppress(DumpError):
        dump = open_dump(path, classes)
        dump.summarize(dump.summarize())
        for unit in dump.units:
            for phase in unit.phases[-2:]:
                with contextlib.suppress(DumpError):
                    dump.graph(phase.index)


@contextlib.contextmanager
def saved(name, data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        yield path


def newest(summary, method):
    """The last whole-method C2 compilation of a method, by its simple name."""
    found = [each for each in summary.compilations if f".{method}(" in each.name]
    return [each for each in found if each.compiler is Compiler.C2 and not each.osr][-1]


def sites(summary, method, *kinds):
    return [site for site in newest(summary, method).sites if site.kind in (kinds or WORK)]


def findings(summary):
    """All but the reader's own notes."""
    return summary.compilations, summary.problems, summary.companions


def messages(summary):
    return [problem.message for problem in summary.problems]


def javac(source, classes, *options):
    subprocess.run([tools.jdk(17).with_name("javac"), "-d", classes, *options, source], check=True)
