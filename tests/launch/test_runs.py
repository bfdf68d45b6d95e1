"""Which VMs of a run are reported, and under which name."""

import gzip
import time as clock

import pytest
from msgspec.structs import replace

from irlsp.findings.analysis import analyse
from irlsp.ir.frames import HostFrame, Method, Position
from irlsp.ir.samples import Profile
from irlsp.ir.sites import Compilation, Compiler, Kind, Run, Site, Summary
from irlsp.launch import benchmarks, jmh
from irlsp.launch.folders import RunFolder
from irlsp.results.current import Results
from irlsp.results.newest import Newest
from irlsp.runs.contents import runs_in
from irlsp.runs.jmh import FORK_MAIN, Fork
from irlsp.runs.vms import regroup
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources
from tests.paths import DATA

LIST = "META-INF/BenchmarkList"


@pytest.fixture
def folder(tmp_path):
    made = RunFolder(tmp_path)
    made.create()
    return made


def vm(path, process, command, *methods, time=0.5):
    run = Run(f"vm {process}", process=str(process), command=command)
    compilations = []
    for name in methods:
        function = HostFrame(Method(*name.rsplit(".", 1), "()V"))
        sites = (Site(Kind.ALLOCATION, Position((function,)), "int[]", 8.0),)
        compilations.append(Compilation(0, Compiler.C2, 1, run, time, f"{name}()", function, sites=sites))
    return Summary(str(path / f"{process}.log"), tuple(compilations))


def stub(name):
    return f"a.jmh_generated.Bench_{name}_jmhTest.{name}_avgt_jmhStub"


def kept(summaries):
    return [each for summary in regroup(summaries) for each in summary.compilations]


@pytest.mark.parametrize(
    ("command", "stays"),
    [
        ("org.codehaus.plexus.classworlds.launcher.Launcher test", False),
        ("org.gradle.launcher.daemon.bootstrap.GradleDaemon 8.5", False),
        ("/my apps/gradle/wrapper/gradle-wrapper.jar run", False),
        ("jdk.compiler/com.sun.tools.javac.Main A.java", False),
        ("jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher A.java", True),
        ("worker.org.gradle.process.internal.worker.GradleWorkerMain 'Gradle Test Executor 1'", True),
        ("worker.org.gradle.process.internal.worker.GradleWorkerMain 'Gradle Worker Daemon 1'", False),
        ("JavaProbe", False),
        ("/app/target/surefire/surefirebooter.jar /app/target", True),
        ("unzip.jar gradle-wrapper.jar", True),
    ],
)
def test_build_tools_are_left_out(folder, command, stays):
    found = kept([vm(folder.path, 1, command, "a.A.f"), vm(folder.path, 2, "a.Main", "a.A.g")])
    assert [each.run.process for each in found] == ["1", "2"][not stays :]
    assert {each.run.id for each in found} == {str(folder.path)}


@pytest.mark.parametrize(
    ("only", "wanted"),
    [
        ("f", "a.Cart.f a.b.MyCart.f"),
        ("Cart", "a.Cart.f a.Cart.g"),
        ("a.b.*", "a.b.MyCart.f"),
        ("a.Cart.g*", "a.Cart.g"),
    ],
)
def test_only_limits_a_log(tmp_path, only, wanted):
    folder = RunFolder(tmp_path, [only])
    folder.create()
    found = kept([vm(folder.path, 1, "a.Main", "a.Cart.f", "a.Cart.g", "a.b.MyCart.f")])
    assert [each.name.removesuffix("()") for each in found] == wanted.split()


def test_a_build_tools_log_is_deleted_unread(folder):
    real = gzip.decompress((DATA / "java/log-17/hotspot.log.gz").read_bytes())
    (folder.path / "hotspot-pid1.log").write_bytes(real.replace(b"demo.Main", b"org.gradle.Daemon"))
    (folder.path / "hotspot-pid2.log").write_bytes(real)
    folder.drop_build_tools_logs()
    assert [log.name for log in folder.path.glob("*.log")] == ["hotspot-pid2.log"]


@pytest.mark.parametrize("record", [None, "{", '{"started": 1}'])
def test_other_folders_stay_as_they_are(tmp_path, record):
    if record:
        (tmp_path / "run.json").write_text(record)
    summaries = [vm(tmp_path, 1, "org.gradle.Main", "a.A.f")]
    assert regroup(summaries) == summaries


def test_forks_are_labelled_and_per_operation(folder):
    folder.record([Fork(10.7, "Bench.f (n = 1)"), Fork(12.8, "Bench.f (n = 2)"), Fork(15.6, "Bench.g", 4)])
    found = kept(
        [
            vm(folder.path, 1, "benchmarks.jar", "a.Lib.h"),
            vm(folder.path, 2, FORK_MAIN, "a.Bench.f", stub("f"), "org.openjdk.jmh.Runner.run", time=11.0),
            vm(folder.path, 3, FORK_MAIN, "a.Bench.f", time=13.25),
            vm(folder.path, 4, FORK_MAIN, "a.Bench.g", "a.Lib.h", time=15.0),  # a second that two forks share
        ]
    )
    assert [(each.name, each.run.label, each.sites[0].frequency) for each in found] == [
        ("a.Bench.f()", "Bench.f (n = 1)", 8),
        ("a.Bench.f()", "Bench.f (n = 2)", 8),
        ("a.Bench.g()", "Bench.g", 2),
        ("a.Lib.h()", "Bench.g", 8),
    ]


def per_operation(summaries):
    found = kept(summaries)
    assert [each.sites[0].frequency for each in found] == [2 if each.benchmark else 8 for each in found]
    return [each.name.removesuffix("()") for each in found if each.benchmark]


@pytest.mark.parametrize(
    ("fork", "expected"),
    [
        (Fork(0, "CartBench.add", 4), "a.CartBench.add"),
        (Fork(0, "Inner.add (s = x.y)", 4), "a.Outer$Inner.add"),
        (Fork(0, "Child.add", 4, holder="a.Parent"), "a.Parent.add"),
    ],
)
def test_only_the_benchmarks_own_method_is_per_operation(folder, fork, expected):
    folder.record([fork])
    holders = ("a.Cart", "a.CartBench", "a.OldCartBench", "a.Outer$Inner", "a.Parent")
    assert per_operation([vm(folder.path, 1, FORK_MAIN, *(f"{each}.add" for each in holders))]) == [expected]


def test_an_overload_that_jmh_could_not_call_is_no_benchmark(folder):
    folder.record([Fork(0, "Bench.f", 4)])
    summary = vm(folder.path, 1, FORK_MAIN, "a.Bench.f")
    overload = replace(summary.compilations[0], function=HostFrame(Method("a.Bench", "f", "(I)V")))
    assert per_operation([replace(summary, compilations=(overload,))]) == []


@pytest.mark.parametrize("kind", [Kind.INLINED_CALL, Kind.DIRECT_CALL])
def test_a_stub_shows_whose_benchmark_is_inherited(folder, kind):
    folder.record([Fork(0, "Bench.f", 4)])
    summary = vm(folder.path, 1, FORK_MAIN, stub("f"), "a.Parent.f", "a.Cart.f")
    harness, parent, cart = summary.compilations
    calls = (
        Site(kind, Position((harness.function,)), "a.Parent.f"),
        Site(kind, Position((parent.function, harness.function)), "a.Cart.f"),
    )
    summary = replace(summary, compilations=(replace(harness, sites=calls), parent, cart))
    assert per_operation([summary]) == ["a.Parent.f"]


@pytest.mark.parametrize("hours", [-6, 0, 5.5, 8])
@pytest.mark.parametrize("build_minutes", [0, 40])
def test_forks_are_told_apart_in_any_time_zone(folder, hours, build_minutes):
    """The run takes hours, its first fork leaves no dump, and the zone that it is read in plays no part."""
    first = int(clock.time()) + 60 * build_minutes
    forks = [Fork(first + 700 * n + 0.5, f"Bench.{'fg'[n // 6]} (n = {n})") for n in range(12)]
    folder.record(forks)

    def dumped(n, fork):
        local = int(fork.time) + 1 + hours * 3600
        summary = vm(folder.path, n, FORK_MAIN, f"a.Bench.{fork.method_name}", time=local)
        return replace(summary, compilations=(replace(summary.compilations[0], unknown_zone="CST"),))

    found = kept([dumped(n, fork) for n, fork in enumerate(forks)][1:])
    assert [(each.run.label, each.time) for each in found] == [(f.label, f.time + 0.5) for f in forks[1:]]


def test_a_run_without_forks_is_dated_by_its_start(folder):
    compiled = int(clock.time()) + 3
    summary = vm(folder.path, 1, "a.Main", "a.A.f", time=compiled + 5.5 * 3600)
    summary = replace(summary, compilations=(replace(summary.compilations[0], unknown_zone="IST"),))
    assert [each.time for each in kept([summary])] == [compiled]


@pytest.mark.parametrize("also_called", [False, True])
def test_the_benchmark_speaks_for_what_it_always_inlines(folder, also_called):
    folder.record([Fork(0, "Bench.f")])
    summary = vm(folder.path, 1, FORK_MAIN, "a.Bench.f", "a.Lib.h")
    benchmark, helper = summary.compilations
    calls = (Site(Kind.DIRECT_CALL, Position(), "a.Lib.h", 1.0),) * also_called
    benchmark = replace(benchmark, inlined=(helper.function,), sites=calls)
    found = kept([replace(summary, compilations=(benchmark, helper))])
    assert [each.name for each in found] == ["a.Bench.f()", "a.Lib.h()"][: 1 + also_called]


def test_forks_that_were_not_announced_are_named_after_their_stubs(tmp_path):
    forks = [vm(tmp_path, n, f"{FORK_MAIN} host {n // 2}", "a.Bench.f", stub("f"), time=n) for n in range(3)]
    assert [each.run.label for each in kept(forks)] == ["Bench.f", "Bench.f", "Bench.f (variant 2)"]


def test_jmhs_output_names_its_forks():
    listed = "JMH S 7 a.Bench S 9 a.Bench_g S 1 g S 11 AverageTime E I 1 1 E E U 11 NANOSECONDS I 1 4 E \n"
    announcements = jmh.Announcements(benchmarks.listed({LIST: listed.encode()}.get), ["java"])
    output = """\
        # Measurement: 2 iterations, 200 ms each, 10 calls per op
        # Benchmark: a.Bench.f
        # Parameters: (n = 1, s = x y)
        # Warmup Fork: 1 of 1
        # Fork: 1 of 1\r
        [info] # Measurement: 2 iterations, 200 ms each
        [info] # Benchmark: a.Bench.g\x1b[0m
        [info] # Fork: 1 of 1"""
    for line in output.split("\n"):
        announcements.read(line)
    assert [(fork.label, fork.operations) for fork in announcements.forks] == [
        *[("Bench.f (n = 1, s = x y)", 0.1)] * 2,
        ("Bench.g", 4),
    ]


def test_what_starting_jfr_compiled_is_left_out(folder):
    early = vm(folder.path, 1, "a.Main", "java.lang.String.charAt", time=1).compilations
    log = vm(folder.path, 1, "a.Main", "jdk.jfr.internal.Utils.f", "java.util.HashMap.put", "a.A.f", time=3)
    recording = Summary(str(folder.path / "a.jfr"), profile=Profile(Run("jfr", process="1"), started=2))
    found = kept([replace(log, compilations=early + log.compilations), recording])
    assert [each.name for each in found] == ["java.util.HashMap.put()", "a.A.f()"]


def test_jmhs_scores_are_noted_but_not_those_of_the_warm_up():
    announcements = jmh.Announcements({}, ["java"])
    output = """\
        Iteration   1: 1.0 ns/op
        # Benchmark: a.Bench.f
        # Warmup Fork: 1 of 1
        Iteration   1: 99.0 ns/op
        # Fork: 1 of 1
        # Warmup Iteration   1: 98.0 ns/op
        Iteration   1: 4,854 ns/op
                         gc.alloc.rate:      512,0 MB/sec
                         gc.alloc.rate.norm: 24,001 B/op
        Iteration   2: 4.5 ±(99.9%) 0.2 ns/op
                         ·gc.alloc.rate.norm: ≈ 10⁻⁴ B/op
        Bench.f:gc.alloc.rate.norm  avgt    2  12.000   B/op"""
    for line in output.split("\n"):
        announcements.read(line)
    assert [(fork.scores, fork.unit, fork.allocated) for fork in announcements.forks] == [
        ((), "", ()),
        ((4.854, 4.5), "ns/op", (24.001, 0)),
    ]
    assert [fork.warm >= fork.time for fork in announcements.forks] == [False, True]


def test_silence_is_not_explained_while_the_program_runs(folder, tmp_path, monkeypatch):
    def notices():
        settings = Settings()
        sources = Sources(tmp_path, settings)
        (run,) = runs_in([vm(folder.path, 1, "a.Main", "java.util.HashMap.put")])
        return Results(Newest([analyse(run, sources, settings)], sources), sources, settings).notices

    assert "Only library code" in notices()[0]  # to the process that made the run
    monkeypatch.setattr("os.getpid", lambda: 1)
    assert notices() == []
    folder.end(0, optimized=False)
    assert "Only library code" in notices()[0]
