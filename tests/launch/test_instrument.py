"""The Truffle instrument, in real JVMs."""

import re
import signal
import subprocess
import sys

import pytest

from irlsp.compilers.graal.tables import INSTRUMENT, read_table
from irlsp.launch import instrument
from scripts import build_instrument
from tests import programs, tools
from tests.command import IRLSP, findings
from tests.graal.test_bytecode import SIMPLE_LANGUAGE, expressions
from tests.paths import DATA

pytestmark = pytest.mark.live

QUICK = "-XX:TieredStopAtLevel=1"  # for the JVM's own code

NEWER_PYTHON = """\
def pairs(n):
    mark()
    first, second = (n, 1), (n, 2)
    return ["😀", (n, 3), f"😀 it's {n}"]

def produce(n):
    yield 0
    mark()
    yield [n, 4]

def comprehend(n):
    return [(mark(), k * 0.5) for k in range(n)]

pairs(1), list(produce(1)), comprehend(1)
"""


def test_the_jar_is_built_from_its_source():
    assert INSTRUMENT.read_bytes() == build_instrument.build(), "run python -m scripts.build_instrument"


@pytest.mark.skipif(sys.platform == "win32", reason="lacks POSIX signals")
def test_an_interrupted_run_on_a_module_path_has_its_expressions(tmp_path):
    arguments = programs.bytecode_program(tmp_path, "shapes.sl")
    at = arguments.index("-cp")
    jars = tools.search_path(tools.maven_jars(*tools.SIMPLE_LANGUAGE))
    arguments[at : at + 2] = ["-p", jars, "--add-modules=org.graalvm.polyglot", "-cp", "classes"]
    only = [f"--only={name}" for name in ("inlined", "several", "boxes")]
    command = [*IRLSP, "run", *only, "--", *tools.graal25_java(jit=False), *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as run:
        assert run.stdout.readline() == b"compiled\n"
        run.send_signal(signal.SIGINT)
        run.stdout.read()
    assert run.returncode == 128 + signal.SIGINT
    assert expressions(tmp_path, findings(tmp_path)) == SIMPLE_LANGUAGE


def test_it_changes_no_compilation_even_where_it_cannot_write(tmp_path):
    arguments = programs.bytecode_program(tmp_path, "shapes.sl")

    def trace(*flags):
        engine = ("AllowExperimentalOptions=true", "BackgroundCompilation=false", "TraceCompilation=true")
        options = [*(f"-Dpolyglot.engine.{each}" for each in engine), *flags]
        options.append("-Dpolyglot.compiler.NodeSourcePositions=true")
        command = [*tools.graal25_java(jit=False), QUICK, *options, *arguments]
        done = subprocess.run(command, cwd=tmp_path, input="\n", capture_output=True, text=True, check=True)
        assert done.stdout == "compiled\n"
        lines = [line.split("|") for line in done.stderr.splitlines()]
        steady = re.compile(r"\[engine\]|Tier|AST|Inlined|IR|Reason")
        return [[re.sub(r"id=\d+ *", "", each) for each in line if steady.match(each)] for line in lines]

    plain = trace()
    assert sum("opt done" in line[0] for line in plain if line) >= 3
    assert trace(instrument.FLAG, "-Djdk.graal.DumpPath=dumps") == plain
    assert list(tmp_path.glob("dumps/tables/*.jsonl"))
    (tmp_path / "tables").write_text("in the folder's way")
    assert trace(instrument.FLAG, "-Djdk.graal.DumpPath=.") == plain


def test_the_newest_truffle_has_the_private_members_that_it_uses():
    task = "com.oracle.truffle.runtime.AbstractCompilationTask"
    path = tools.search_path(tools.maven_jars(tools.NEWEST_TRUFFLE))
    command = [tools.jdk(25).with_name("javap"), "-p", "-cp", path, task, f"{task}$TruffleSourcePositionImpl"]
    members = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"EconomicMap<\S+Node, \S+> sourcePositionCache;", members)
    assert re.search(r"TruffleSourcePositionImpl\(\S+SourceSection, java.lang.Class<\?>, int\)", members)


def test_a_jvm_without_truffle_runs_as_ever():
    plain, added = (
        subprocess.run([tools.jdk(17), *flags, "--version"], capture_output=True, check=True)
        for flags in ([], [instrument.FLAG])
    )
    assert (added.stdout, added.stderr) == (plain.stdout, plain.stderr)


def test_the_tables_of_graalpy_25_2(tmp_path):
    jars = [INSTRUMENT, *tools.maven_jars(*tools.NEWER_GRAALPY)]
    programs.javac(tools.jdk(25), tmp_path, [DATA / "bytecode" / "WriteTables.java"], jars)
    (tmp_path / "newer.py").write_text(NEWER_PYTHON, encoding="utf-8")
    options = [QUICK, *programs.truffle_options([*jars, "classes"])]
    subprocess.run(
        [tools.jdk(25), *options, "irlsp.instrument.WriteTables", "newer.py"], cwd=tmp_path, check=True
    )

    instructions = [each for file in tmp_path.glob("tables/*") for each in read_table(file)]
    lines = NEWER_PYTHON.split("\n")

    def texts(handler):
        spans = [each.span for each in instructions if each.is_run_by(handler)]
        return {lines[span.line - 1][span.column - 1 : span.end_column - 1] for span in spans}

    assert texts("handleMakeTuple_") >= {"(n, 1)", "(n, 2)", "(n, 3)", "(mark(), k * 0.5)"}
    assert texts("handleMakeList_") >= {lines[3].removeprefix("    return "), "[n, 4]"}
    assert texts("handleFormat_") == {"{n}"}
    assert texts("handlePyNumberMultiply$II$Object$Object_") == {"k * 0.5"}
