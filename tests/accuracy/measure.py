"""Runs a program on a real compiler, and sets what it measured beside what irlsp reports.

`python -m tests.accuracy.measure [FOLDER]` prints the figures in docs/accuracy.md. A folder is kept, and
runs that it already holds are not made again.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from tests import tools
from tests.programs import javac

PROGRAM = Path(__file__).parent / "program"
HELD_OUT = Path(__file__).parent / "held_out"


def _names(folder):
    return re.findall(r"public static int (\w+)\(", (folder / "src/measured/Cases.java").read_text())


def _graal(prefix):
    options = ["Dump=:1", "TrackNodeSourcePosition=true", "MethodFilter=measured.Cases.*", "DumpPath=dumps"]
    return [f"-D{prefix}.{option}" for option in options]


_LOG = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=dumps/hotspot.log"]
COMPILERS = {
    "graal-23": lambda: [tools.graal23_java(), *_graal("graal")],
    "graal-25": lambda: [*tools.graal25_java(), *_graal("jdk.graal")],
    "jdk-17": lambda: [tools.jdk(17), *_LOG],
    "jdk-25": lambda: [tools.jdk(25), *_LOG],
}


@dataclass
class Case:
    name: str
    measured: float
    findings: list
    """All of its findings, of any rule."""

    @property
    def allocates(self):
        return self.measured >= 0.5

    @property
    def warnings(self):
        heap = [finding for finding in self.findings if finding["rule"] in ("allocation", "boxing")]
        return [finding for finding in heap if finding["severity"] == "warning"]

    @property
    def estimated(self):
        return sum(finding["bytes_per_call"] or 0 for finding in self.warnings)

    @property
    def close(self):
        return abs(self.estimated - self.measured) <= self.measured / 4


def run(compiler, folder, program=PROGRAM):
    """Each case stays a compilation of its own; whatever it calls may be inlined."""
    shutil.copytree(program, folder / "src", dirs_exist_ok=True)
    shutil.copy(PROGRAM / "measured" / "Main.java", folder / "src" / "measured")
    (folder / "dumps").mkdir(exist_ok=True)
    javac(tools.jdk(17), folder, sorted(folder.rglob("*.java")))
    apart = [f"-XX:CompileCommand=dontinline,measured.Cases::{name}" for name in _names(folder)]
    flags = ["-Xbatch", "-Xmx1g", "-XX:CompileCommand=quiet", *apart, "-cp", "classes"]
    command = [*COMPILERS[compiler](), *flags, "measured.Main", *_names(folder)]
    (folder / "measured.txt").write_text(subprocess.check_output(command, cwd=folder, text=True, timeout=800))


def compare(folder):
    measured = dict(
        re.findall(r"^measured (\w+) (\S+)$", (folder / "measured.txt").read_text(), re.MULTILINE)
    )
    command = [sys.executable, "-m", "irlsp", "report", "dumps", "--format", "json"]
    findings = json.loads(subprocess.check_output(command, cwd=folder))["findings"]
    return [
        Case(
            name,
            float(measured[name]),
            [f for f in findings if f["function"] == f"measured.Cases.{name}(int)"],
        )
        for name in _names(folder)
    ]


def _print_figures(compiler, cases):
    allocating = [case for case in cases if case.allocates]
    clean = [case for case in cases if not case.allocates]
    warnings = [warning for case in cases for warning in case.warnings]
    errors = [abs(case.estimated / case.measured - 1) for case in allocating]
    shares = {
        "allocate, and have a warning": [bool(case.warnings) for case in allocating],
        "don't allocate, and have none": [not case.warnings for case in clean],
        "estimate within 25%": [case.close for case in allocating],
        "warnings on their expression": [warning["precision"] == "expression" for warning in warnings],
    }
    print(f"{compiler}: median error of the estimates {statistics.median(errors):.0%}")
    for name, holds in shares.items():
        print(f"  {name}: {sum(holds)} of {len(holds)}")
    for case in cases:
        if case.allocates != bool(case.warnings) or (case.allocates and not case.close):
            estimate = f"estimated {case.estimated:.0f}" if case.warnings else "no warning"
            print(f"    {case.name}: measured {case.measured:.0f}, {estimate}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for program, compiler in product((PROGRAM, HELD_OUT), COMPILERS):
            folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch, program.name, compiler).absolute()
            if not (folder / "measured.txt").exists():
                run(compiler, folder, program)
            _print_figures(f"{program.name}, {compiler}", compare(folder))


if __name__ == "__main__":
    main()
