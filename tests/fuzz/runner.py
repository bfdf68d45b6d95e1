"""What the harnesses of HotSpot's formats share. Arguments are libFuzzer's: `-max_total_time=60`."""

import contextlib
import sys
import tempfile
from pathlib import Path

from irlsp.compilers import open_dump
from irlsp.ir.dump import DumpError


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


def fuzz(exercise, seeds):
    import atheris

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            exercise(seed)  # imports what it needs, so that all is instrumented
            Path(corpus, str(number)).write_bytes(seed)
        atheris.instrument_all()
        atheris.Setup([*sys.argv, corpus], exercise)
        atheris.Fuzz()
