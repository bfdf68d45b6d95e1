"""Runs the programs of JavaScript's, Python's and Ruby's idioms, compiled by Graal: one JVM a language."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from irlsp.idioms import idioms_of
from tests import programs, tools
from tests.command import findings, irlsp

pytestmark = pytest.mark.live

GUESTS = Path(__file__).parent / "guests"
LANGUAGES = {
    "javascript": ("js", "js", tools.GRAALJS),
    "python": ("python", "py", tools.GRAALPY),
    "ruby": ("ruby", "rb", tools.TRUFFLERUBY),
}
# Only the programs are compiled, with what they inline. C2 would spend longer on the compiler than it saves.
QUICK = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Dpolyglot.engine.MultiTier=false",
    "-Dpolyglot.engine.OSR=false",
    "-Dpolyglot.engine.SingleTierCompilationThreshold=1000",
    "-Dpolyglot.engine.CompileOnly=before_,after_",
]


class Outcome(NamedTuple):
    bytes_per_call: int
    results: str
    idioms: set[str]


def outcomes(language, folder):
    """By the idiom's name and `before` or `after`."""
    identifier, ending, jars = LANGUAGES[language]
    text, functions, lines = (GUESTS / f"data.{ending}.txt").read_text(), {}, {}
    for number, idiom in enumerate(idioms_of(language)):
        for side in ("before", "after"):
            functions[f"{side}_{number}"] = idiom.name, side
            first = text.count("\n") + 1
            text += re.sub(r"\brun\(", f"{side}_{number}(", getattr(idiom, side))
            lines[idiom.name, side] = range(first, text.count("\n") + 1)
    (folder / f"main.{ending}").write_text(text)
    java = [*tools.graal25_java(jit=False), *QUICK, *programs.truffle_options(tools.maven_jars(*jars))]
    command = [*java, GUESTS / "Measure.java", identifier, f"main.{ending}", *functions]
    done = irlsp(folder, "run", "--only", "before_", "--", *command)
    assert done.returncode == 0, done.stderr
    found = findings(folder)
    return {
        functions[name]: Outcome(
            int(size), results, {each["idiom"] for each in found if each["line"] in lines[functions[name]]}
        )
        for name, size, results in re.findall(r"^measured\t(\w+)\t(\d+)\t(.*)", done.stdout, re.MULTILINE)
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_idiom_is_recognised_and_its_fix_gives_the_same_with_fewer_bytes(language, tmp_path):
    measured = outcomes(language, tmp_path)
    faults = []
    for idiom in idioms_of(language):
        before, after = measured[idiom.name, "before"], measured[idiom.name, "after"]
        print(f"{idiom.name}: {before.bytes_per_call} to {after.bytes_per_call} bytes per call")
        checks = {
            "gives other results": before.results == after.results,
            "saves nothing": after.bytes_per_call <= before.bytes_per_call - 16,
            "is not recognised": before.idioms - {None} == {idiom.name},
        }
        faults += [f"{idiom.name} {fault}" for fault, holds in checks.items() if not holds]
    assert faults == []
