"""Checks the allocation warnings for Jackson under load against JFR's samples of the same run.

python -m benchmarks.hotspot_profile
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from benchmarks.hotspot import JACKSON, run_jackson
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.classfile import ClassFile
from tests import tools

# JFR takes a sample whenever an allocation buffer runs out, so small buffers give many.
SAMPLING = ("-XX:+UseSerialGC", "-XX:TLABSize=32k", "-XX:-ResizeTLAB")
TOP = 20
JACKSON_FRAME = r"com\.fasterxml\.\S+:\d+"

Line = tuple[str, int]


@cache
def source_path(name: str) -> str:
    jars = [str(jar) for jar in tools.maven_jars(JACKSON)]
    file = ClassFile(next(ClassSearch(jars, {}, Path()).candidates(name)))
    return "/".join([*name.split(".")[:-1], file.source_file or ""])


def stacks(printed: str) -> Counter[tuple[Line, ...]]:
    """Jackson's frames of each sample, innermost first."""
    found: Counter[tuple[Line, ...]] = Counter()
    for count, *frames in map(str.split, printed.splitlines()):
        places = (frame.split(":") for frame in frames if re.fullmatch(JACKSON_FRAME, frame))
        if stack := tuple((source_path(name), int(line)) for name, line in places):
            found[stack] += int(count)
    return found


def warnings(folder: Path) -> list[Line]:
    """Worst first. Jackson's sources are not there, so each is on Jackson's innermost frame."""
    command = [sys.executable, "-m", "irlsp", "report", "hotspot.log", "--format", "json"]
    lines = (
        (finding["path"], finding["line"])
        for finding in json.loads(subprocess.check_output(command, cwd=folder))["findings"]
        if finding["rule"] in ("allocation", "boxing") and finding["severity"] == "warning"
    )
    return [line for line in dict.fromkeys(lines) if line[0].startswith("com/fasterxml/")]


def main() -> None:
    for release in (17, 25):
        with tempfile.TemporaryDirectory() as scratch:
            samples = stacks(run_jackson(Path(scratch), release, *SAMPLING, arguments=("samples.jfr",)))
            warned = warnings(Path(scratch))
        innermost = {stack[0] for stack in samples}
        covered = sum(count for stack, count in samples.items() if stack[0] in warned) / samples.total()
        print(f"JDK {release}: {samples.total()} samples in Jackson, {covered:.0%} on a warned line")
        print(f"  of the top {TOP} warned lines, sampled: {len(innermost.intersection(warned[:TOP]))}")
        print(f"  of all {len(warned)}: {len(innermost.intersection(warned))}")
        for name, line in warned:
            if (name, line) not in innermost:
                print(f"    never sampled: {name}:{line}")


if __name__ == "__main__":
    main()
