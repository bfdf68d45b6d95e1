"""Reads a recording, against the JDK's `RecordingFile` adding up the same events and stacks.

python -m benchmarks.jfr [--megabytes N] [RECORDING]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Command, peak_megabytes, seconds, verdict
from tests import tools
from tests.jfr import recordings

JDK_READER = Path(__file__).with_name("ReadRecording.java")
READ = """
import gc, sys, pathlib, irlsp.compilers
gc.disable()  # as the index does
summary = irlsp.compilers.open_dump(pathlib.Path(sys.argv[1])).summarize()
assert summary.profile.allocations and not summary.problems
"""


def cpu_seconds(command: Command) -> float:
    before = os.times()
    wall = seconds(command)
    after = os.times()
    # Windows does not count the time of children.
    return after.children_user + after.children_system - before.children_user - before.children_system or wall


def record(folder: Path, megabytes: int) -> Path:
    """A small TLAB makes many events in little time, and the VM's own chunks hold them."""
    recordings.build(folder)
    recordings.with_jfr(folder, 17, recordings.TLAB, "-XX:TLABSize=2k", milliseconds=1000 * megabytes)
    return folder / "till.jfr"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", nargs="?", type=Path)
    parser.add_argument("--megabytes", type=int, default=30, help="roughly, of the recording that is made")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([tools.jdk(25).with_name("javac"), "-d", folder, JDK_READER], check=True)
        path = arguments.recording or record(folder, arguments.megabytes)
        ours: Command = [sys.executable, "-c", READ, path]
        theirs: Command = [tools.jdk(25), "-cp", folder, JDK_READER.stem, path]
        pairs = [(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(3)]
        ratios = [mine / other for mine, other in pairs]
        print(f"{path.stat().st_size / 1e6:.1f} MB, CPU time with start-up, three runs")
        for reader, times in zip(("irlsp", "RecordingFile"), zip(*pairs, strict=True), strict=True):
            print(f"{reader}: {min(times):.2f} to {max(times):.2f} s")
        print(f"ratio: {min(ratios):.2f} to {max(ratios):.2f} ({verdict(statistics.median(ratios), 1)})")
        print(f"memory: {peak_megabytes(ours):.0f} MB, against {peak_megabytes(theirs):.0f} MB")


if __name__ == "__main__":
    main()
