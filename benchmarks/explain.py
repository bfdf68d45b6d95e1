"""The time of explaining one line, against that of reading its dump.

    python -m benchmarks.explain [--rounds N] [--folder DIR]

Graal compiles a generated method of about 2,000 nodes, and dumps every phase. Reading is what the index does
with a new file: it skims every byte, and judges one graph. Explaining starts from the closed file too.
Both are CPU times of this process.
"""

import argparse
import asyncio
import gc
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import verdict
from benchmarks.viewer import PROGRAM, STEPS
from irlsp.cli import workspace
from irlsp.compilers import open_dump
from irlsp.view.editions import dump_of
from irlsp.view.explain.explainer import Explainer
from irlsp.view.explain.expression import Spot
from irlsp.view.explain.tracked import tracked
from tests import tools
from tests.programs import javac

TARGET = 2
LINES = {"one inlined call": "x = step(x, 40)", "an allocation in all 80 copies": "new int[] {x, value}"}
FLAGS = [
    "-Xbatch",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,Big::main",
    "-Dgraal.MaximumDesiredSize=1000000",
    "-Dgraal.MaximumInliningSize=1000000",
    "-Dgraal.Dump=:3",
    "-Dgraal.TrackNodeSourcePosition=true",
    "-Dgraal.MethodFilter=Big.medium",
    "-Dgraal.DumpPath=graal_dumps",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", type=Path, help="keeps the dump for the next time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.folder or Path(scratch)).resolve()
        if not (root / "graal_dumps").exists():
            _compile(root)
        dump = max(root.glob("graal_dumps/*.bgv"), key=lambda path: path.stat().st_size)
        unit = open_dump(dump).units[0]
        judged = next(each for each in unit.phases if each.index == unit.judged)
        print(f"{judged.node_count:,} nodes, {len(unit.phases):,} graphs, {dump.stat().st_size / 1e6:.0f} MB")
        loaded = workspace.load([dump], root)
        explainer = Explainer(loaded.results, loaded.entries, loaded.classes)
        lines = (root / "Big.java").read_text().splitlines()
        for name, text in LINES.items():
            spot = Spot(root / "Big.java", next(at for at, line in enumerate(lines, 1) if text in line))
            rounds = [
                (_seconds(lambda: open_dump(dump).summarize()), _seconds(partial(_explain, explainer, spot)))
                for _ in range(arguments.rounds)
            ]
            reading, explaining = map(statistics.median, zip(*rounds, strict=True))
            ratios = sorted(two / one for one, two in rounds)
            ratio = statistics.median(ratios)
            print(
                f"{name:32} {explaining:.2f} s, reading {reading:.2f} s: {ratio:.2f} times "
                f"({ratios[0]:.2f} to {ratios[-1]:.2f})  {verdict(ratio, TARGET)}"
            )


def _explain(explainer: Explainer, spot: Spot) -> None:
    asyncio.run(explainer.explain(spot))


def _seconds(work: Callable[[], object]) -> float:
    tracked.cache_clear()
    dump_of.cache_clear()
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def _compile(root: Path) -> None:
    steps = "".join(f"        x = step(x, {number});\n" for number in range(STEPS["medium"]))
    methods = f"    static int medium(int x) {{\n{steps}        return x;\n    }}\n"
    root.mkdir(parents=True, exist_ok=True)
    (root / "Big.java").write_text((PROGRAM % methods).replace(" + huge(i)", ""))
    javac(tools.graal23_java(), root, ["Big.java"])
    command = [tools.graal23_java(), *FLAGS, "-cp", "classes", "Big"]
    subprocess.run(command, cwd=root, check=True, capture_output=True)


if __name__ == "__main__":
    main()
