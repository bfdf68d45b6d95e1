"""Reads large HotSpot dumps, against expat with empty handlers.

python -m benchmarks.hotspot [--megabytes N | --log FILE]
"""

import argparse
import gzip
import itertools
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.hotspot_rounds import measure_log
from benchmarks.measure import peak_megabytes, seconds, verdict
from tests import tools
from tests.hotspot.support import LOGGING, PROGRAMS, dump_path, javac

JACKSON = "com.fasterxml.jackson.core:jackson-databind:2.23.0"
TIME_TARGET = 2
MEMORY_TARGET = 300

EXPAT = """
import sys, pyexpat
parser = pyexpat.ParserCreate()
parser.StartElementHandler = lambda name, attributes: None
parser.EndElementHandler = parser.CharacterDataHandler = lambda text: None
parser.ParseFile(open(sys.argv[1], "rb"))
"""
READ = """
import gc, sys, pathlib, irlsp.compilers
gc.disable()  # as the index does
assert irlsp.compilers.open_dump(pathlib.Path(sys.argv[1])).summarize().compilations
"""


def run_jackson(folder: Path, release: int, *flags: str, arguments: tuple[str, ...] = ()) -> str:
    """Leaves `hotspot.log` in the folder, and returns what the program printed."""
    path = tools.search_path([folder / "classes", *tools.maven_jars(JACKSON)])
    javac(PROGRAMS / "JacksonLoad.java", folder / "classes", "-cp", path)
    command = [tools.jdk(release), "-cp", path, *LOGGING, *flags, "JacksonLoad", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True)


def tile(
    path: Path, real: bytes, span: tuple[bytes, bytes], size: int, vary: Callable[[bytes, int], bytes]
) -> None:
    """Repeats the part of a real dump from the first of one tag to the last of another."""
    start, end = real.index(span[0]), real.rindex(span[1]) + len(span[1])
    with path.open("wb") as file:
        file.write(real[:start])
        for copy in itertools.count(1):
            file.write(vary(real[start:end], copy))
            if file.tell() >= size:
                break
        file.write(real[end:])


def renumbered(part: bytes, copy: int) -> bytes:
    ids = rb"(<task compile_id='|'compilationId'>\s*)(\d+)"
    return re.sub(ids, lambda found: b"%s%d" % (found[1], copy * 10_000 + int(found[2])), part)


def renamed(part: bytes, copy: int) -> bytes:
    return re.sub(rb"(<task [^>]*method='\S+ )", rb"\1copy%d_" % copy, renumbered(part, copy))


def measure(title: str, path: Path) -> None:
    baseline = seconds([sys.executable, "-c", EXPAT, path])
    taken = seconds([sys.executable, "-c", READ, path])
    peak = peak_megabytes([sys.executable, "-c", READ, path])
    print(f"{title}, {path.stat().st_size / 1e6:.0f} MB")
    ratio = taken / baseline
    print(f"  {taken:.1f} s, expat {baseline:.1f} s: {ratio:.2f} times, {verdict(ratio, TIME_TARGET)}")
    print(f"  peak memory {peak:.0f} MB, {verdict(peak, MEMORY_TARGET)}", flush=True)
    path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--log", type=Path, help="a real program's finished log, to read whole and in rounds")
    arguments = parser.parse_args()
    if arguments.log:
        measure_log(arguments.log)
        return
    size = arguments.megabytes * 10**6
    with tempfile.TemporaryDirectory() as scratch:
        log, xml = Path(scratch, "hotspot.log"), Path(scratch, "graphs.xml")
        run_jackson(log.parent, 25)
        real, threads = log.read_bytes(), (b"<compilation_log ", b"</compilation_log>")
        tile(log, real, threads, size, renumbered)
        measure("Jackson's log, its methods compiled again and again", log)
        tile(log, real, threads, size, renamed)
        measure("Jackson's log, each copy's methods under new names", log)
        tile(
            xml, gzip.decompress(dump_path("c2-26").read_bytes()), (b"<group>", b"</group>"), size, renumbered
        )
        measure("Ideal graphs at level 2", xml)


if __name__ == "__main__":
    main()
