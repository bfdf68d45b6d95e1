"""Logs of real VMs, against the bytes that the same run measured."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from irlsp.compilers import open_dump
from irlsp.compilers.hotspot_log.body import Body
from irlsp.formats import bytecode
from irlsp.formats.classfile import ClassFile
from irlsp.formats.jdk import classes_file, open_jdk
from irlsp.ir.frames import Method
from irlsp.ir.sites import Kind, Why
from tests import tools
from tests.hotspot.support import LOGGING, PROGRAMS, findings, newest, sites

pytestmark = pytest.mark.live

HOT = 0.01
FLAGS = (
    "-cp",
    "classes",
    "-Xbatch",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,Kinds::case*",
)
SOURCE = (PROGRAMS / "Kinds.java").read_text().splitlines()
# Sizes that only the running program knows, and counts that the log lacks or shares among callers.
INEXACT = {
    "caseConcat",
    "caseBuilder",
    "caseCopy",
    "caseClone",
    "caseUnknownLength",
    "caseSwitchEven",
    "caseBoxLarge",
}


@pytest.fixture(scope="module", params=tools.JDKS)
def java(request):
    return tools.jdk(request.param)


@pytest.fixture(scope="module")
def folder(java, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    (folder / "classes").mkdir()
    subprocess.run([java.with_name("javac"), "-d", folder / "classes", PROGRAMS / "Kinds.java"], check=True)
    return folder


@pytest.fixture(scope="module")
def measured(java, folder):
    output = subprocess.check_output([java, *FLAGS, *LOGGING, "Kinds"], cwd=folder, text=True)
    sizes = {name: float(size) for name, size in map(str.split, output.splitlines())}
    settled = {
        each.name for each in open_dump(folder / "hotspot.log").summarize().compilations if each.settled
    }
    left = {case for case in sizes if f"Kinds.{case}(int)" in settled}
    # JDK 8 takes a method with no call and no branch for trivial, and leaves it to C1.
    assert left == ({"caseGrid", "caseLockedMethod"} if java == tools.jdk(8) else set())
    return {case: size for case, size in sizes.items() if case not in left}


@pytest.fixture(scope="module")
def summary(folder, measured):
    return open_dump(folder / "hotspot.log").summarize()


def hot(summary, case, *kinds):
    return [site for site in sites(summary, case, *kinds) if site.frequency >= HOT and not site.doubtful]


def test_the_log_alone_locates_all_classes(summary):
    assert summary.problems == ()


def test_exactly_the_cases_that_allocate_have_hot_allocations(summary, measured):
    flagged = {case for case in measured if hot(summary, case, Kind.ALLOCATION, Kind.BOX)}
    assert flagged == {case for case, size in measured.items() if size >= 1} - {"caseBoxLarge"}


@pytest.mark.parametrize("case", ["caseBoxLarge", "caseBoxSmallUnseen"])
def test_a_box_of_an_unknown_value_awaits_samples_where_many_are_cached(summary, case):
    (box,) = sites(summary, case, Kind.BOX)
    assert box.doubtful
    assert box.frequency >= HOT


def test_estimates_are_within_a_tenth_of_the_measured_bytes(summary, measured):
    exact = {case: size for case, size in measured.items() if case not in INEXACT}
    found = {case: hot(summary, case, Kind.ALLOCATION, Kind.BOX) for case in exact}
    estimates = {case: sum(site.frequency * site.size for site in found[case]) for case in exact}
    assert estimates == pytest.approx(exact, rel=0.1, abs=0.5)


def test_only_a_call_that_really_dispatches_is_hot(summary, measured):
    assert [case for case in measured if hot(summary, case, Kind.INDIRECT_CALL)] == ["caseManyReceivers"]
    (rare,) = sites(summary, "caseRareReceiver")
    assert rare.frequency == pytest.approx(1 / 500, rel=0.3)


@pytest.mark.parametrize(
    ("case", "subjects"),
    [
        ("caseLambdaEscapes", ["Kinds$$Lambda"]),
        ("caseLambdaBody", ["Kinds$Pair"]),
        ("caseConcat", ["byte[]", "java.lang.String"]),
        ("caseBuilder", ["java.lang.String"]),
        ("caseReference", ["long"]),
    ],
)
def test_generated_code_maps_to_its_source(java, summary, case, subjects):
    if case == "caseConcat" and java == tools.jdk(8):
        subjects = ["java.lang.String"]  # its javac writes a StringBuilder
    found = sites(summary, case)
    lines = {next(frame.line for frame in site.position.host if frame.line) for site in found}
    assert sorted(site.subject for site in found) == subjects
    assert [re.search(r"case\w+", SOURCE[line - 1])[0] for line in lines] == [case]


@pytest.mark.parametrize(
    ("case", "why", "detail"),
    [
        ("caseOneOfTwo", Why.STORED_IN_FIELD, "Kinds.sink"),
        ("caseHeld", Why.HELD_BY_OBJECT, "Kinds$Holder"),
        ("casePassed", Why.PASSED_TO_CALL, "Kinds.caseCallee"),
        ("caseUnknownLength", Why.NOT_REPLACEABLE, "its length is not a constant"),
    ],
)
def test_inferred_causes(summary, case, why, detail):
    cause = sites(summary, case)[-1].cause
    assert (cause.why, cause.detail, cause.inferred) == (why, detail, True)


def test_locks(summary, measured):
    locked = {case for case in measured if sites(summary, case, Kind.LOCK)}
    assert locked == {"caseLock", "caseLockedMethod"} & measured.keys()
    assert len(sites(summary, "caseLockRemoved", Kind.REMOVED_LOCK)) == 1


def test_a_trap_that_was_hit(summary):
    assert [(site.subject, site.count) for site in sites(summary, "caseTrap", Kind.DEOPT)] == [
        ("unstable_if", 1)
    ]


def test_a_running_vm_and_then_a_killed_one(java, folder):
    log = folder / "waiting.log"
    command = [java, *FLAGS, *LOGGING, f"-XX:LogFile={log.name}", "Kinds", "wait"]
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as vm:
        try:
            next(line for line in vm.stdout if line.startswith("caseLambdaEscapes"))
            live = open_dump(log).summarize()
            next(line for line in vm.stdout if line.startswith("caseTrap"))
        finally:
            vm.kill()
    killed = open_dump(log).summarize(live)
    try:
        assert newest(live, "caseLambdaEscapes").sites
        assert newest(killed, "caseLock").sites
        assert findings(killed) == findings(open_dump(log).summarize())
    finally:
        for file in list(filter(Path.exists, map(Path, killed.companions))):
            if re.fullmatch(rf"hs_c\d+_pid{vm.pid}\.log", file.name):
                shutil.move(file, folder)
    beside = open_dump(log).summarize()
    assert (beside.compilations, beside.problems) == (killed.compilations, ())


@pytest.mark.parametrize("name", ["java.math.BigDecimal", "java.util.regex.Pattern", "java.sql.Timestamp"])
def test_values_are_followed_through_all_of_the_jdks_bytecode(java, name):
    """A wrong stack effect would leave operands on the stack, or find too few there."""
    file = ClassFile(open_jdk(classes_file(java.resolve().parents[1])).read_class(name))
    bodies = [Body(Method(name, *method), file, file.code(*method)) for method in file.methods]
    branching = [
        body for body in bodies if any(i.opcode in bytecode.CONDITIONALS for i in body.instructions.values())
    ]
    assert len(branching) > 5
    assert all(body.values.operands for body in branching)
