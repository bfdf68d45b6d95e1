"""Makes real dumps, once, and runs each benchmark."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests import tools
from tests.paths import DATA, ROOT

WORKLOAD = ROOT / "build" / "workload"


def workload_dumps() -> Path:
    dumps, partial = WORKLOAD / "dumps", WORKLOAD / "partial"
    if not dumps.exists():
        print(f"Running GraalPy with dumping on, for a minute or two, in {WORKLOAD}", flush=True)
        shutil.rmtree(WORKLOAD, ignore_errors=True)
        shutil.copytree(DATA / "workload", WORKLOAD)
        flags = ["--experimental-options", "--engine.NodeSourcePositions", "--vm.Dgraal.Dump=Truffle:1"]
        command = [tools.graalpy(), *flags, f"--vm.Dgraal.DumpPath={partial}", "mix.py"]
        subprocess.run(command, cwd=WORKLOAD, capture_output=True, check=True)
        partial.rename(dumps)
    return dumps


def main() -> None:
    dumps = workload_dumps()
    for name, *arguments in (
        ["report", dumps],
        ["editor", dumps],
        ["viewer"],
        ["explain"],
        ["hotspot"],
        ["jfr"],
        ["large"],
        ["soak"],
    ):
        print(f"\n== {name}", flush=True)
        subprocess.run(
            [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)], cwd=ROOT, check=True
        )


if __name__ == "__main__":
    main()
