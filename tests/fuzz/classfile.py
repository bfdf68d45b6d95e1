"""Fuzzes class files and their bytecode, under a real log: `python -m tests.fuzz.runner classfile`."""

from functools import cache

from irlsp.compilers import ClassPath
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.search import ClassSearch
from tests.fuzz import hotspot_log
from tests.hotspot.support import JAVA, read_dump, saved

_logs = cache(hotspot_log.seeds)


def seeds():
    return [(JAVA / "classes" / "demo" / "Cases.class").read_bytes()]


def exercise(data):
    with saved("demo/Cases.class", data) as path:
        log = path.parents[1] / "hotspot.log"
        log.write_bytes(_logs()[0])
        read_dump(log, ClassPath((str(log.parent),)))
        Classes(ClassSearch([str(log.parent)], {}, log)).lambdas("demo.Cases")
