"""Fuzzes the BGV reader and all that is built on it: `python -m tests.fuzz.bgv SEED_FOLDER`."""

import contextlib
import sys
import tempfile
from pathlib import Path


def read_everything(content, folder):
    """Raises nothing, whatever the content."""
    from irlsp.compilers import open_dump
    from irlsp.ir.dump import DumpError

    path = folder / "fuzzed.bgv"
    path.write_bytes(content)
    with contextlib.suppress(DumpError):
        dump = open_dump(path)
        dump.summarize()
        for unit in dump.units:
            for phase in unit.phases:
                if phase.tree or phase.index == unit.judged:
                    dump.counts(phase.index)
                    dump.graph(phase.index)


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["irlsp"]):
        import irlsp.compilers.graal.dump
        import irlsp.compilers.graal.neutral  # noqa: F401

    with tempfile.TemporaryDirectory() as scratch:
        atheris.Setup(sys.argv, lambda content: read_everything(content, Path(scratch)))
        atheris.Fuzz()
