"""`irlsp report`, installed from the wheel, against `md5sum`: `python -m benchmarks.report DUMPS`."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import peak_megabytes, seconds, verdict
from scripts.package import build_distributions

TIMES = 10
MEMORY_TARGET = 500


def install(scratch: Path) -> Path:
    build_distributions(scratch / "dist")
    wheel = next(path for path in (scratch / "dist").glob("*.whl") if "none-any" not in path.name)
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    subprocess.run([scratch / "venv/bin/pip", "install", "--quiet", wheel], check=True)
    return scratch / "venv/bin/irlsp"


def tenfold_folder(dumps: Path, folder: Path) -> Path:
    for copy in range(TIMES):
        shutil.copytree(dumps, folder / str(copy))
    return folder


def repeated_file(dump: Path, times: int, folder: Path) -> Path:
    """BGV files can be joined end to end."""
    folder.mkdir()
    (folder / "joined.bgv").write_bytes(dump.read_bytes() * times)
    return folder


def measure(irlsp: Path, dumps: Path, root: Path, cache: Path, rounds: int) -> dict[str, float]:
    """Medians. The three commands take turns, so that a busy moment hits them alike."""
    files = sorted(dumps.rglob("*.bgv"))
    report = [irlsp, "report", dumps, "--root", root]
    env = os.environ | {"IRLSP_CACHE_DIR": str(cache)}
    samples = []
    for _ in range(rounds):
        shutil.rmtree(cache, ignore_errors=True)
        samples.append((seconds(["md5sum", *files]), seconds(report, env), seconds(report, env)))
    shutil.rmtree(cache)
    md5sum, cold, warm = map(statistics.median, zip(*samples, strict=True))
    figures = {"md5sum": md5sum, "cold": cold, "warm": warm, "memory": peak_megabytes(report, env)}
    size = sum(file.stat().st_size for file in files) / 1e6
    print(
        f"{len(files)} files, {size:.0f} MB: md5sum {md5sum:.2f} s, "
        f"empty cache {cold:.2f} s, warm cache {warm:.2f} s; "
        f"{figures['memory']:.0f} MB of memory, {verdict(figures['memory'], MEMORY_TARGET)}"
    )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, help="a folder of .bgv files, with their program beside it")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--irlsp", type=Path, help="measure this command instead of a fresh wheel's")
    arguments = parser.parse_args()
    dumps = arguments.dumps.resolve()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        irlsp = arguments.irlsp or install(scratch)
        subprocess.run([irlsp, "--version"], check=True)

        def figures(folder: Path, rounds: int = arguments.rounds) -> dict[str, float]:
            return measure(irlsp, folder, dumps.parent, scratch / "cache", rounds)

        once = figures(dumps)
        for cache, target in (("cold", 3), ("warm", 1)):
            ratio = once[cache] / once["md5sum"]
            print(f"  {cache}: {ratio:.2f} times md5sum, {verdict(ratio, target)}")

        growth = figures(tenfold_folder(dumps, scratch / "tenfold"), rounds=3)["cold"] / once["cold"]
        print(f"  {TIMES} times the folder: {growth:.1f} times as long, {verdict(growth, TIMES)}")

        # Where the writer failed, Graal leaves a .cfg file, and the reading stops early.
        whole = (path for path in dumps.glob("*.bgv") if not path.with_suffix(".cfg").exists())
        largest = max(whole, key=lambda path: path.stat().st_size)
        single = figures(repeated_file(largest, 1, scratch / "single"))
        growth = figures(repeated_file(largest, TIMES, scratch / "joined"))["cold"] / single["cold"]
        print(f"  {TIMES} times the largest file: {growth:.1f} times as long, {verdict(growth, TIMES)}")


if __name__ == "__main__":
    main()
