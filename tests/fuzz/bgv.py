"""Fuzzes the BGV reader and all that is built on it: `python -m tests.fuzz.runner bgv`."""

import contextlib
import gzip

from irlsp.compilers import open_dump
from irlsp.ir.dump import DumpError
from tests.hotspot.support import saved
from tests.paths import DATA, EXAMPLES


def seeds():
    """Real dumps of Java, GraalPy and the tests' own language."""
    return [
        gzip.decompress(next(folder.glob(pattern)).read_bytes())
        for folder, pattern in [
            (EXAMPLES / "java/graal_dumps", "*escapesSometimes*"),
            (EXAMPLES / "python/graal_dumps", "*6129*].bgv.gz"),
            (DATA / "tiny/dumps/positions", "*captures*"),
        ]
    ]


def exercise(data):
    """Raises nothing, whatever the content."""
    with saved("fuzzed.bgv", data) as path, contextlib.suppress(DumpError):
        dump = open_dump(path)
        dump.summarize()
        for unit in dump.units:
            for phase in unit.phases:
                if phase.tree or phase.index == unit.judged:
                    dump.counts(phase.index)
                    dump.graph(phase.index)
