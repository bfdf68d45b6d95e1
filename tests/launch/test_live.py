"""From a plain command to a finding, on real compilers."""

import json
import shlex
import shutil
from collections import Counter

import pytest

from tests import programs, tools
from tests.command import findings, irlsp, irlsp_json
from tests.launch.check import TINY_GUEST, TINY_HOST, runs, warnings
from tests.paths import DATA, EXAMPLES

pytestmark = pytest.mark.live

CASES = "src/demo/Cases.java"
JAVAS = {
    "jdk-17": lambda: [tools.jdk(17)],
    "jdk-25": lambda: [tools.jdk(25)],
    "graal-23": lambda: [tools.graal23_java()],
    "graal-25": tools.graal25_java,
}


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    folder.mkdir()
    return folder


def run(folder, *command, options=(), **more):
    done = irlsp(folder, "run", *options, "--", *command, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def script(path, *command):
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o755)
    return path


def recordings(folder):
    return list(runs(folder)[-1].glob("samples-pid*.jfr"))


def expressions(found, path):
    return {
        (each["rule"], each["expression"])
        for each in found
        if each["severity"] == "warning" and each["path"] == path
    }


def functions(found):
    return {each["function"] for each in found if each["severity"] == "warning" and each["resolved"]}


@pytest.mark.parametrize("runtime", JAVAS)
def test_java(project, runtime):
    done = run(project, *JAVAS[runtime](), *programs.java_example(project))
    assert done.stdout.startswith("escapes 24\nstaysLocal 0\n")
    assert f"{CASES}:12:19: warning:" in done.stdout
    assert done.stderr == ""
    assert len(recordings(project)) == 1
    found = findings(project)
    assert {("allocation", CASES, 12), ("indirect-call", CASES, 61)} <= warnings(found)
    assert "demo.Cases.staysLocal(int)" not in functions(found)
    refused = [each["why"] for each in found if "calls Cases.megamorphic without" in each["message"]]
    assert refused
    assert all("forbids inlining `Cases.megamorphic`" in why for why in refused)


@pytest.mark.parametrize("runtime", ["jdk-17", "graal-23"])
def test_only_limits_what_is_dumped(project, runtime):
    command = [*JAVAS[runtime](), *programs.java_example(project)]
    run(project, *command, options=["--only", "Cases.escapes,boxes"])
    assert functions(findings(project)) == {"demo.Cases.escapes(int)", "demo.Cases.boxes(int)"}


def test_phases_reach_escape_analysis(project):
    command = [tools.graal23_java(), *programs.java_example(project)]
    run(project, *command, options=["--only", "staysLocal", "--phases", "escape"])
    (dump,) = runs(project)[0].glob("*.bgv")
    assert "PartialEscape" in irlsp(project, "list", dump).stdout


def test_the_users_own_log_file_is_kept_and_read(project):
    own = ["-XX:+UnlockDiagnosticVMOptions", "-XX:LogFile=mine-%p.log"]
    done = run(project, tools.jdk(17), *own, *programs.java_example(project))
    assert "your -XX:LogFile=mine-%p.log is kept" in done.stderr
    assert f"{CASES}:12:19: warning:" in done.stdout
    assert [log.parent for log in project.rglob("*.log")] == [project]


def test_a_vm_that_cannot_start_still_says_why(project):
    done = irlsp(project, "run", "--", tools.jdk(17), "-Xmx1k", "Main")
    assert done.returncode == 1
    assert "Too small maximum heap" in done.stderr


def test_silence_is_explained(project):
    done = run(project, tools.jdk(17), "-XX:TieredStopAtLevel=1", *programs.java_example(project))
    assert "The VM ran with -XX:TieredStopAtLevel=1" in done.stderr
    assert "optimizedLaunch" in done.stdout


@pytest.mark.parametrize("runtime", ["jdk-25", "graal-23"])
def test_a_script_gets_the_flags_through_the_environment(project, runtime):
    start = script(project / "start", *JAVAS[runtime](), *programs.java_example(project))
    done = run(project, start)
    assert f"{CASES}:12:19: warning:" in done.stdout
    assert all("Picked up" in line for line in done.stderr.splitlines() if "irlsp" in line)
    assert len(recordings(project)) == 1


def test_mavens_own_jvm_is_left_out(project):
    arguments = " ".join(programs.java_example(project))
    (project / "pom.xml").write_text(tools.pom([]))
    goal = "org.codehaus.mojo:exec-maven-plugin:3.1.0:exec"
    run(
        project,
        tools.program("mvn"),
        "-B",
        "-q",
        goal,
        f"-Dexec.executable={tools.jdk(17)}",
        f"-Dexec.args={arguments}",
    )
    assert len(list(runs(project)[0].glob("*.log"))) == 1
    assert len(recordings(project)) == 1
    assert ("allocation", CASES, 12) in warnings(findings(project))


def test_graalpy(project):
    shutil.copytree(EXAMPLES / "python" / "src", project / "src")
    run(project, tools.graalpy(), "src/shapes.py", options=["--only", "escapes,stays_local,dispatch"])
    found = findings(project)
    assert {("allocation", "Vec(scaled, i + 1)"), ("indirect-call", "step(half)")} <= expressions(
        found, "src/shapes.py"
    )
    assert functions(found) == {"escapes", "dispatch"}


def test_graaljs(project):
    done = run(project, *tools.graal25_java(jit=False), *programs.javascript_example(project))
    assert done.stdout.startswith("escapes 944616\n")
    found = findings(project)
    assert {("allocation", "new Vec(i, i + 1)"), ("indirect-call", "force(i & 31)")} <= expressions(
        found, "src/particles.js"
    )
    assert ("boxing", "src/particles.js", 24) in warnings(found)
    assert not functions(found) & {"staysLocal", "clean"}


def test_a_language_implementer_sees_guest_and_interpreter(project):
    run(project, *tools.graal25_java(jit=False), *programs.tiny_language(project), "program.tiny")
    for view, wanted in [("guest", TINY_GUEST), ("host", TINY_HOST), ("both", TINY_GUEST | TINY_HOST)]:
        assert warnings(findings(project, "--view", view)) & (TINY_GUEST | TINY_HOST) == wanted


def test_a_languages_own_script_names_why_code_is_unstable(project):
    start = script(project / "tiny", *tools.graal25_java(jit=False), *programs.tiny_language(project))
    report = run(project, start, "unstable.tiny").stdout
    for words in (
        "[recompiled]",
        "the mode flipped",
        "FlipNode.java:30",
        "for the interpreter only",
        "BailNode.java:17",
    ):
        assert words in report


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = shutil.copytree(DATA / "jmh", tmp_path_factory.mktemp("jmh") / "shop")
    programs.maven(folder, "package")
    return folder


@pytest.mark.parametrize("runtime", ["jdk-25", "graal-23"])
def test_jmh_findings_add_up_to_what_the_gc_profiler_measures(shop, runtime):
    shutil.rmtree(shop / ".irlsp", ignore_errors=True)
    flags = "-Xmx256m -Xbatch -Duser.timezone=Asia/Kolkata"  # Graal writes IST, as in Dublin and Jerusalem
    options = ["-prof", "gc", "-rf", "json", "-wi", "5", "-jvmArgs", flags]
    done = run(shop, *JAVAS[runtime](), "-jar", "benchmarks/target/benchmarks.jar", *options)
    measured = {}
    for result in json.loads((shop / "jmh-result.json").read_text()):
        label = ".".join(result["benchmark"].split(".")[-2:])
        label += "".join(f" ({name} = {value})" for name, value in result.get("params", {}).items())
        measured[label] = result["secondaryMetrics"]["gc.alloc.rate.norm"]["score"]
    predicted = Counter(dict.fromkeys(measured, 0))
    for each in findings(shop):
        assert "jmh" not in each["function"]
        if each["resolved"] and each["function"].startswith("shop."):
            predicted[each["function"].rpartition(" [")[2].removesuffix("]")] += each["bytes_per_call"] or 0
    assert len(measured) == 5
    for label, size in measured.items():
        # Graal's own profile of a loop that it peeled is short by up to one turn, which is 24 bytes here.
        assert predicted[label] == pytest.approx(
            size, abs=24 if "graal" in runtime and "each" in label else 1
        )
    assert "library/src/main/java/shop/Price.java:5:16: warning:" in done.stdout
    assert "24 bytes per operation" in done.stdout
    noted = irlsp_json(shop, "report")[1]["run"]["benchmarks"]
    sizes = {each["name"]: each["bytes_per_operation"] for each in noted if each["scores"]}
    assert sizes == pytest.approx(measured, abs=1)
