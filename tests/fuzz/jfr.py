"""Fuzzes the reader of recordings and all that is built on it: `python -m tests.fuzz.runner jfr`."""

import msgspec

from irlsp.compilers import open_dump
from irlsp.ir.sites import Summary
from tests.hotspot.support import saved
from tests.jfr.support import CLASSES, NAMES, chunk_starts, content


def seeds():
    """The last chunk of each real recording. The fuzzer gets furthest with the short one."""
    return [content(name)[chunk_starts(content(name))[-1] :] for name in (*NAMES, "short")]


def exercise(data):
    """Raises nothing, whatever the content, and gives a summary that the cache can hold."""
    with saved("fuzzed.jfr", data) as path:
        summary = open_dump(path, CLASSES).summarize()
    return msgspec.msgpack.decode(msgspec.msgpack.encode(summary), type=Summary)
