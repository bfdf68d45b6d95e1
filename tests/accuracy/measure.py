"""Runs a program with `irlsp run`, and sets the bytes that it counted beside what irlsp reports.

`python -m tests.accuracy.measure` prints the figures in docs/accuracy.md.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from tests import tools
from tests.programs import javac

HERE = Path(__file__).parent
PROGRAMS = ("program", "held_out", "service")
COMPILERS = {
    "jdk-17": lambda: [tools.jdk(17)],
    "jdk-21": lambda: [tools.jdk(21)],
    "jdk-25": lambda: [tools.jdk(25)],
    "graal-23": lambda: [tools.graal23_java()],
    "graal-25": tools.graal25_java,
}
IRLSP = (sys.executable, "-m", "irlsp")


@dataclass
class Case:
    name: str
    measured: float
    findings: list
    """Of `allocation` and `boxing`."""

    @property
    def allocates(self):
        return self.measured >= 0.5

    @property
    def warnings(self):
        return [finding for finding in self.findings if finding["severity"] == "warning"]

    @property
    def dumps_warn(self):
        """Without the samples, as `irlsp diff` judges."""
        return any(
            finding.get("compiled_severity", finding["severity"]) == "warning" for finding in self.findings
        )

    @property
    def estimated(self):
        return sum(finding["bytes_per_call"] or 0 for finding in self.warnings)

    @property
    def close(self):
        return abs(self.estimated - self.measured) <= self.measured / 4


def _names(folder):
    return re.findall(r"public static int (\w+)\(", (folder / "src/measured/Cases.java").read_text())


def run(program, compiler, folder, irlsp=IRLSP):
    """Each case stays a compilation of its own; whatever it calls may be inlined."""
    shutil.copytree(HERE / program, folder / "src", dirs_exist_ok=True)
    shutil.copy(HERE / "program/measured/Main.java", folder / "src/measured")
    javac(tools.jdk(17), folder, sorted((folder / "src").rglob("*.java")))
    # Else the methods that allocate least would be hints, for their small share of this run.
    (folder / "irlsp.toml").write_text("shareThreshold = 0\n")
    apart = [f"-XX:CompileCommand=dontinline,measured.Cases::{name}" for name in _names(folder)]
    flags = ["-Xmx1g", "-XX:CompileCommand=quiet", *apart, "-cp", "classes"]
    only = ["--only", "measured.*"] if compiler.startswith("graal") else []
    java = [*COMPILERS[compiler](), *flags, "measured.Main", *_names(folder)]
    command = [*irlsp, "run", *only, "--", *java]
    output = subprocess.check_output(command, cwd=folder, text=True, timeout=800)
    (folder / "measured.txt").write_text(output)


def compare(folder, irlsp=IRLSP):
    output = (folder / "measured.txt").read_text()
    measured = dict(re.findall(r"^measured (\w+) (\S+)$", output, re.MULTILINE))
    report = subprocess.check_output([*irlsp, "report", "--format", "json"], cwd=folder)
    findings = [each for each in json.loads(report)["findings"] if each["rule"] in ("allocation", "boxing")]
    return [
        Case(
            name,
            float(measured[name]),
            [f for f in findings if f["function"] == f"measured.Cases.{name}(int)"],
        )
        for name in _names(folder)
    ]


def _print_figures(title, cases):
    allocating = [case for case in cases if case.allocates]
    warnings = [warning for case in cases for warning in case.warnings]
    shares = {
        "allocate, and have a warning": [bool(case.warnings) for case in allocating],
        "don't allocate, and have none": [not case.warnings for case in cases if not case.allocates],
        "allocate, and the dumps alone warn": [case.dumps_warn for case in allocating],
        "don't allocate, and the dumps alone don't warn": [
            not case.dumps_warn for case in cases if not case.allocates
        ],
        "bytes within 25%": [case.close for case in allocating],
        "warnings on their expression": [warning["precision"] == "expression" for warning in warnings],
    }
    print(title)
    for name, holds in shares.items():
        print(f"  {name}: {sum(holds)} of {len(holds)}")
    for case in cases:
        if case.allocates != bool(case.warnings) or (case.allocates and not case.close):
            estimate = f"reported {case.estimated:.0f}" if case.warnings else "no warning"
            print(f"    {case.name}: counted {case.measured:.0f}, {estimate}", flush=True)
        elif case.allocates != case.dumps_warn:
            print(
                f"    {case.name}: counted {case.measured:.0f}, which only the samples get right", flush=True
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="keep the runs here, and don't repeat those that it has")
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    parser.add_argument("--compilers", nargs="+", choices=COMPILERS, default=COMPILERS)
    parser.add_argument("--irlsp", nargs=1, default=IRLSP, help="another release's command")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for program, compiler in product(given.programs, given.compilers):
            folder = Path(given.folder or scratch, program, compiler).absolute()
            if not (folder / "measured.txt").exists():
                run(program, compiler, folder, given.irlsp)
            _print_figures(f"{program}, {compiler}", compare(folder, given.irlsp))


if __name__ == "__main__":
    main()
