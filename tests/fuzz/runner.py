"""Runs a harness that has `seeds` and `exercise`: `python -m tests.fuzz.runner igv -max_total_time=60`."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path


def main():
    import atheris

    with tempfile.TemporaryDirectory() as corpus:
        with atheris.instrument_imports(include=["irlsp"]):
            harness = import_module(f"tests.fuzz.{sys.argv[1]}")
            for number, seed in enumerate(harness.seeds()):
                harness.exercise(seed)  # readers are imported on use
                Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], *sys.argv[2:], corpus], harness.exercise)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
