"""Fuzzes the readers of Truffle's trace and Graal's inlining log: `python -m tests.fuzz.runner text_log`."""

import gzip

from tests.hotspot.support import CLASSES, read_dump, saved
from tests.paths import DATA


def seeds():
    trace, log = (
        gzip.decompress(next(DATA.rglob(name)).read_bytes()) for name in ("*.trace.gz", "*.inlining.gz")
    )
    return [trace[:8000], log[log.index(b"compilation of Calls.calls") :][:4000]]


def exercise(data):
    for name in ("truffle.trace", "graal.inlining"):
        with saved(name, data) as path:
            read_dump(path, CLASSES)
