import shutil
import subprocess
import sys

import msgspec
import pytest

from irlsp.compilers import ClassPath, named_classes, open_dump
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.classfile import ClassFile
from irlsp.formats.jfr import scanner
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.samples import FrameType, Profile, Stack
from irlsp.ir.sites import Run, Summary, Why
from irlsp.profiles.class_files import with_class_files
from irlsp.profiles.weights import MAX_SLICES
from tests.command import irlsp
from tests.hotspot.support import read
from tests.jfr.recordings import RECORDED
from tests.jfr.support import (
    NAMES,
    TLAB_EVENTS,
    chunk_starts,
    content,
    line_of,
    ours,
    profile,
    recorded_reference,
    theirs,
    total,
)
from tests.paths import DATA, ROOT


@pytest.mark.parametrize("name", ["jdk-11", "jdk-17", "jdk-25", "async-profiler", "short"])
def test_every_stack_weighs_what_the_jdks_reader_says(name):
    read, reference = profile(name), recorded_reference(name)
    assert read.allocations
    assert ours(read, read.allocations) == theirs(reference, *TLAB_EVENTS)
    assert ours(read, read.executions) == theirs(reference, "jdk.ExecutionSample")
    assert not read.biased


def test_throttled_samples_serve_where_there_are_no_others_without_each_threads_first():
    read, reference = profile("throttled"), recorded_reference("throttled")
    _, counts = ours(read, read.allocations)
    _, all_counts = theirs(reference, "jdk.ObjectAllocationSample")
    assert read.biased
    assert not counts - all_counts
    assert (all_counts - counts).total() <= 2  # those of `main`, and of the thread that ends the VM
    assert read.executions
    assert ours(read, read.executions) == theirs(reference, "jdk.CPUTimeSample")


@pytest.mark.parametrize("name", NAMES)
def test_a_profile_holds_each_thing_once_and_survives_the_cache(name):
    read = profile(name)
    assert len(set(read.frames)) == len(read.frames)
    assert len(set(read.stacks)) == len(read.stacks)
    assert len({(each.stack, each.subject, each.time) for each in read.allocations}) == len(read.allocations)
    times = [sample.time for sample in read.allocations]
    assert times == sorted(times)
    assert 0 <= times[0] < times[-1] <= read.ended - read.started
    assert 50 < len(set(times)) <= MAX_SLICES
    summary = Summary(name, profile=read)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(summary), type=Summary) == summary


@pytest.mark.parametrize("name", ["jdk-11", "jdk-17", "jdk-25"])
def test_it_names_its_vm(name):
    read = profile(name)
    assert len(chunk_starts(content(name))) > 1
    assert read.run.command == "shop.Till 1200"
    assert read.run.id == f"{int(read.run.process)}@{read.vm_started}"
    assert 0 < read.started - read.vm_started < 60


def test_without_the_vms_event_the_pid_comes_from_the_name(tmp_path):
    assert read(tmp_path / "samples-pid4711.jfr", content("throttled")).profile.run.process == "4711"


@pytest.mark.parametrize("name", ["jdk-11", "jdk-17", "jdk-25", "async-profiler"])
def test_types_are_spelled_as_in_java_and_have_their_sizes(name):
    sizes = {sample.subject: sample.size for sample in profile(name).allocations}
    assert {"shop.Till$Price": 24, "shop.Till$$Lambda": 16, "int[]": 80}.items() <= sizes.items()


def test_cut_stacks_are_marked_and_count():
    read = profile("jdk-17")
    deep = [read.stacks[sample.stack] for sample in read.allocations if sample.subject == "double[]"]
    assert deep
    assert all(stack.cut and len(stack.frames) == 64 for stack in deep)


def test_only_async_profiler_tells_of_the_first_tier_and_of_code_that_is_not_java():
    read = profile("async-profiler")
    assert {FrameType.FIRST_TIER, FrameType.NATIVE} <= {
        type_ for stack in read.stacks for type_ in stack.types
    }
    assert Method("", "start_thread") in {frame.method for frame in read.frames}


def test_a_stack_holds_any_index():
    assert list(Stack.of([1, 70_000], [0, 2]).frames) == [1, 70_000]


def test_slices_lengthen_with_the_recording_and_lose_nothing(tmp_path):
    data, once = content("async-profiler"), profile("async-profiler")
    start = int.from_bytes(data[32:40])
    copies = (data[:32] + (start + hours * 3600 * 10**9).to_bytes(8) + data[40:] for hours in (1, 2, 0, 5))
    long = read(tmp_path / "long.jfr", b"".join(copies)).profile
    assert (long.started, long.stacks) == (once.started, once.stacks)
    assert MAX_SLICES / 3 < (long.ended - long.started) / long.slice_seconds < MAX_SLICES
    for hours in (0, 1, 2, 5):
        near = [each for each in long.allocations if abs(each.time - hours * 3600) <= long.slice_seconds]
        assert total(near) == total(once.allocations)


def test_the_vms_events_tell_what_the_last_tier_did():
    read = profile("jdk-17")
    deep = next(each for each in read.optimized if each.method == Method("shop.Till", "deep", "(I)V"))
    assert 0 < deep.time < read.ended - read.started
    reasons = {(each.caller.name, each.callee.qualified_name): each.reason for each in read.not_inlined}
    assert reasons["deep", "shop.Till.deep"] == "recursive inlining is too deep"
    assert "callee is too large" not in reasons.values()  # C1's words


@pytest.mark.parametrize(
    ("text", "why", "detail"),
    [
        ("new Price()", Why.STORED_IN_FIELD, "shop.Till.kept"),
        ("new int[16]", Why.STORED_IN_ARRAY, ""),
        ("new long[8]", Why.RETURNED, ""),
        ("new char[32]", Why.PASSED_TO_CALL, "shop.Till.keep"),
        ("new float[16]", Why.HELD_BY_OBJECT, "shop.Till$Holder"),
        ("1000L + i", Why.STORED_IN_FIELD, "shop.Till.kept"),
        ("() -> i", Why.STORED_IN_FIELD, "shop.Till.kept"),
        (".split(", None, None),
    ],
)
def test_the_bytecode_gives_causes(text, why, detail):
    read = profile("jdk-25")
    causes = [cause for index, cause in read.causes.items() if read.frames[index].line == line_of(text)]
    assert [(cause.why, cause.detail, cause.inferred) for cause in causes] == [(why, detail, True)] * bool(
        why
    )


def test_class_files_give_files_and_callees():
    read = profile("jdk-25")
    own = [frame for frame in read.frames if frame.method.holder == "shop.Till"]
    assert {frame.file for frame in own} == {"Till.java"}
    assert "größe" in {frame.method.name for frame in own}
    callees = {read.frames[index].line: callee.qualified_name for index, callee in read.callees.items()}
    assert callees[line_of("step.applyAsInt")] == "java.util.function.IntUnaryOperator.applyAsInt"
    assert callees[line_of(".split(")] == "java.lang.String.split"


def test_missing_classes_are_no_problem_and_are_watched(tmp_path):
    summary = read(tmp_path / "till.jfr", content("jdk-25"), ClassPath((str(tmp_path),)))
    assert (summary.problems, summary.profile.causes, summary.profile.callees) == ((), {}, {})
    assert str(tmp_path / "shop") in summary.companions


@pytest.mark.parametrize("name", NAMES)
def test_it_names_the_classes_that_a_run_must_keep(name):
    assert {"shop.Till", "shop.Till$Price"} <= named_classes(RECORDED / f"{name}.jfr.gz").names


def annotated(folder, *frames):
    classes = Classes(ClassSearch([str(folder)], {}, folder))
    return with_class_files(Profile(Run(""), frames=frames), classes)


def test_another_build_of_a_method_tells_nothing():
    read = profile("jdk-25")
    call = next(read.frames[index] for index in read.callees)
    moved = HostFrame(call.method, call.bci, None, call.line + 1)
    assert annotated(RECORDED / "classes", call).callees
    other = annotated(RECORDED / "classes", moved)
    assert (other.callees, other.frames[0].line) == ({}, moved.line)


def test_a_line_of_a_kotlin_inline_function_is_that_of_its_call():
    data = (DATA / "kotlin/InlineKt.class").read_bytes()
    mapped, raw = ClassFile(data), ClassFile(data.replace(b"KotlinDebug", b"KotlinOther"))
    lines = {
        HostFrame(Method("InlineKt", *method), bci, None, line): mapped.code(*method).line(bci)
        for method in raw.methods
        for bci, line in raw.code(*method).lines
    }
    assert any(frame.line != line for frame, line in lines.items())
    assert [frame.line for frame in annotated(DATA / "kotlin", *lines).frames] == list(lines.values())


@pytest.mark.parametrize("command", [["list"], ["nodes"], ["graph", "-o", "out.svg"]])
def test_commands_for_graphs_say_that_it_has_none(tmp_path, command):
    done = irlsp(tmp_path, *command, RECORDED / "jdk-17.jfr.gz")
    assert done.returncode == 2
    assert "a recording has samples and no graphs" in done.stderr


DIGEST = """
import pathlib, sys
from irlsp.compilers import open_dump
from irlsp.formats.jfr import scanner

assert scanner.__file__.endswith(".py")
for path in sys.argv[1:]:
    print(ascii(open_dump(pathlib.Path(path)).summarize()))
"""


def test_the_compiled_reader_and_its_source_agree(tmp_path):
    if scanner.__file__.endswith(".py"):
        pytest.skip("lacks the compiled readers, which need a C compiler at install time")
    data = content("async-profiler")
    paths = [RECORDED / f"{name}.jfr.gz" for name in NAMES]
    for at in range(48, len(data), len(data) // 12):
        paths.append(tmp_path / f"{at}.jfr")
        paths[-1].write_bytes(data[:at] + b"\xff" * 8 + data[at + 8 :])
    shutil.copytree(ROOT / "irlsp", tmp_path / "irlsp", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    pure = subprocess.check_output([sys.executable, "-c", DIGEST, *paths], cwd=tmp_path, text=True)
    assert pure.splitlines() == [ascii(open_dump(path).summarize()) for path in paths]
