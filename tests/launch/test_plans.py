"""The flags that each command gets. A runtime is only asked for its version here, so that is all we fake."""

import os
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.launch import flags, instrument, patterns, process, recording, runtimes, versions
from irlsp.launch.model import Request

TEMURIN = (
    'openjdk version "25.0.3" 2026-04-21 LTS\nOpenJDK 64-Bit Server VM Temurin-25.0.3+9 (build 25.0.3+9-LTS)'
)
DEBUG_17 = (
    'openjdk version "17-internal"\nOpenJDK 64-Bit Server VM (fastdebug build 17-internal+0, mixed mode)'
)
DEBUG_26 = DEBUG_17.replace("17", "26")
GRAALVM_23 = (
    'openjdk version "17.0.7"\nOpenJDK 64-Bit Server VM GraalVM CE 17.0.7+4.1 (build 17.0.7+4-jvmci-23.0-b10)'
)
GRAALVM_23_1 = (
    'java version "21.0.2"\nJava HotSpot(TM) VM Oracle GraalVM 21.0.2+13.1 (build 21.0.2+13-jvmci-23.1-b30)'
)
GRAALVM_25 = (
    'openjdk version "25"\nOpenJDK 64-Bit Server VM GraalVM CE 25+37.1 (build 25+37-jvmci-b01, mixed mode)'
)
WITH_JFR = """\
     intx AllocateInstancePrefetchLines            = 1         {product} {default}
     intx AllocatePrefetchDistance                 = 192       {product} {default}
     intx AllocatePrefetchLines                    = 3         {product} {default}
     intx AllocatePrefetchStepSize                 = 64        {product} {default}
    ccstr StartFlightRecording                     =           {product} {default}
java.base@25.0.3
java.instrument@25.0.3
jdk.jfr@25.0.3
"""
NATIVE_JS = "GraalVM JavaScript (Oracle GraalVM Native 25.0.1)"
POLYGLOT = "org/graalvm/polyglot/Engine.class"
RUNTIME = "com/oracle/truffle/runtime/OptimizedCallTarget.class"
FOLDER = Path("run")
SCRATCH = Path("a scratch, 100% ours")


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def plan(version, command, environment=None, folder=FOLDER, unknown=(), **wishes):
        def ask(program, options, environment):
            if "--list-modules" not in options:
                return version
            return "" if "jlinked" in program.parts else WITH_JFR

        def refusal(program, options, environment):
            refused = (option for option in options if any(name in option for name in unknown))
            return next(
                (f"Unrecognized argument: '{option}'. Try --engine.MultiTier" for option in refused), None
            )

        monkeypatch.setattr(versions, "ask", ask)
        monkeypatch.setattr(versions, "refusal", refusal)
        words = tuple(command.split())
        wishes.setdefault("scratch", SCRATCH)
        return runtimes.plan(Request(words, Path(words[0]), environment or {}, folder, **wishes))

    return plan


def jar(name, *members, manifest="", content=""):
    Path(name).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", manifest)
        for member in members:
            archive.writestr(member, content)


def tool_options(planned):
    return flags.split_options(planned.variables["JAVA_TOOL_OPTIONS"])


def launcher_options(planned):
    return flags.split_options(planned.variables["JDK_JAVA_OPTIONS"])


def test_a_stock_jdk_logs_and_the_users_words_come_last(plan):
    planned = plan(TEMURIN, "java -cp classes Main -XX:LogFile=an-argument")
    assert planned.command[-4:] == ["-cp", "classes", "Main", "-XX:LogFile=an-argument"]
    assert {"-XX:+LogCompilation", f"-XX:LogFile={FOLDER / 'hotspot-%p.log'}"} <= set(planned.command)
    assert (planned.variables, planned.notes) == ({}, [])


def test_the_code_is_asked_for_with_a_file_that_outlives_the_run(plan):
    planned = plan(TEMURIN, "java -XX:CompileCommand=dontinline,Main::print Main")
    directives = Path(flags.settings(planned.command)["vm.CompilerDirectivesFile"])
    assert "PrintAssembly" in directives.read_text()
    assert "-XX:-DisplayVMOutput" in planned.command
    assert "-XX:-DisplayVMOutput" not in plan(TEMURIN.replace("25", "11"), "java Main").command


@pytest.mark.parametrize(
    "theirs",
    ["-XX:+PrintCompilation", "-XX:CompileCommand=print,Main::run", "-XX:CompilerDirectivesFile=own.json"],
)
def test_what_the_user_has_the_vm_print_is_not_hidden(plan, theirs):
    planned = plan(TEMURIN, f"java {theirs} Main")
    assert "-XX:-DisplayVMOutput" not in planned.command
    assert [note for note in planned.notes if theirs in note]


@pytest.mark.parametrize(
    ("version", "phases", "level"),
    [(DEBUG_26, None, 2), (DEBUG_26, "regalloc", 4), (DEBUG_26, "escape", 5), (DEBUG_17, "all", 4)],
)
def test_a_debug_jdk_writes_graphs(plan, version, phases, level):
    assert f"-XX:PrintIdealGraphLevel={level}" in plan(version, "java Main", phases=phases).command
    command = plan(version, "java Main", phases=phases, only=("Cases.spills",)).command
    assert f"-XX:CompileCommand=IGVPrintLevel,*Cases::spills,{level}" in command
    assert not any("PrintIdealGraphLevel" in word or "LogCompilation" in word for word in command)


def test_phases_on_a_stock_jdk_are_explained(plan):
    assert "debug builds" in plan(TEMURIN, "java Main", phases="escape").notes[0]


@pytest.mark.parametrize(
    ("version", "options", "flag"),
    [
        (GRAALVM_23, "", "-Dgraal.Dump=:1"),
        (GRAALVM_23_1, "", "-Dgraal.Dump=:1"),
        (GRAALVM_25, "", "-Djdk.graal.Dump=:1"),
        (GRAALVM_25, "-XX:-UseJVMCICompiler", "-XX:+LogCompilation"),
        (
            TEMURIN,
            "-XX:+UseJVMCICompiler --upgrade-module-path lib/compiler-25.0.3.jar",
            "-Djdk.graal.Dump=:1",
        ),
        (TEMURIN, "-XX:+UseJVMCICompiler --upgrade-module-path=compiler-23.1.2.jar", "-Dgraal.Dump=:1"),
        (TEMURIN, "-XX:+EnableJVMCI --upgrade-module-path=compiler-25.0.3.jar", "-XX:+LogCompilation"),
    ],
)
def test_java_is_dumped_by_whichever_compiles_it(plan, version, options, flag):
    assert flag in plan(version, f"java {options} Main").command


@pytest.mark.parametrize(
    "way",
    ["-cp lib/* Main", "-p lib -m app/Main", "-jar app.jar", "@options Main", "--class-path=lib/* Main"],
)
def test_an_embedded_language_is_found(plan, way):
    jar("lib/a b.jar", POLYGLOT)
    jar("lib/b.jar", RUNTIME)
    jar("app.jar", manifest="Class-Path: lib/a%20b.jar li\r\n b/b.jar\r\n")
    Path("options").write_text(f'# the jars\n-cp "lib/a b.jar{os.pathsep}lib/b.jar"\n')
    command = plan(GRAALVM_25, f"java {way}").command
    assert flags.settings(command)["graal.Dump"].startswith("Truffle:1,~")
    assert "-Dirlsp.polyglot.compiler.NodeSourcePositions=true" in command


@pytest.mark.parametrize(
    ("java", "added"), [("java", True), ("jlinked/java", False), ("java --limit-modules java.se", False)]
)
def test_the_instrument_is_added_only_where_an_agent_can_load(plan, java, added):
    jar("app.jar", POLYGLOT, RUNTIME)
    assert (instrument.FLAG in plan(GRAALVM_25, f"{java} -jar app.jar").command) == added


@pytest.mark.parametrize("has_jvm", [True, False])
def test_only_a_launcher_with_a_jvm_gets_the_instrument(plan, has_jvm):
    Path("home/jvm/lib").mkdir(parents=True)
    if has_jvm:
        Path("home/jvm/lib/libinstrument.so").touch()
    planned = plan("GraalPy 3.12.8 (GraalVM CE JVM 25.0.1)", "home/bin/graalpy app.py")
    assert any("javaagent" in word for word in planned.command) == has_jvm


def test_truffle_is_built_into_older_graalvms(plan):
    Path("Embed.java").write_text("import org.graalvm.polyglot.Context;")
    assert "-Dirlsp.polyglot.engine.NodeSourcePositions=true" in plan(GRAALVM_23, "java Embed.java").command


@pytest.mark.parametrize(("version", "members"), [(TEMURIN, (POLYGLOT, RUNTIME)), (GRAALVM_25, (POLYGLOT,))])
def test_an_engine_with_no_compiler_gets_no_option_that_would_stop_it(plan, version, members):
    jar("app.jar", *members)
    planned = plan(version, "java -jar app.jar")
    assert not any("polyglot" in word for word in planned.command)
    assert "can't compile Truffle" in planned.notes[0]


@pytest.mark.parametrize(
    ("name", "version", "prefix", "group"),
    [
        ("graalpy", "GraalPy 3.10.8 (GraalVM CE JVM 23.0.0)", "graal", "engine"),
        ("python3", "GraalPy 3.12.8 (Oracle GraalVM Native 25.0.1)", "jdk.graal", "compiler"),
        ("js", "GraalVM JavaScript (GraalVM CE Native 22.0.0.2)", "graal", "engine"),
        (
            "truffleruby",
            "truffleruby 23.1.2, like ruby 3.2.2, GraalVM CE Native [x86_64-linux]",
            "graal",
            "compiler",
        ),
        (
            "ruby",
            "truffleruby 24.0.0, like ruby 3.2.2, Oracle GraalVM JVM [aarch64-darwin]",
            "jdk.graal",
            "compiler",
        ),
    ],
)
def test_launchers_get_their_releases_spelling(plan, name, version, prefix, group):
    command = plan(version, f"{name} program", phases="escape").command
    assert {f"--vm.D{prefix}.Dump=Truffle:2", f"--{group}.NodeSourcePositions=true"} <= set(command)
    assert command[-1] == "program"


def test_another_python_is_just_a_command(plan):
    planned = plan("Python 3.11.7", "python build.py", {"JAVA_TOOL_OPTIONS": "-Xmx1g"})
    assert planned.command == ["python", "build.py"]
    assert {"-XX:+LogCompilation", "-Dgraal.Dump=:1", "-Djdk.graal.Dump=:1"} <= set(tool_options(planned))
    assert tool_options(planned)[-1] == "-Xmx1g"


@pytest.mark.parametrize(
    ("script", "traced"),
    [
        ("exec java -XX:+EnableJVMCI -p truffle-api.jar Main", True),
        ('"$JAVACMD" -XX:+EnableJVMCI -p truffle-api.jar Main', True),
        ("/jlinked/bin/java -XX:+EnableJVMCI -p truffle-api.jar Main", False),
        ("exec java -p truffle-api.jar Main", False),
    ],
)
def test_a_languages_script_gets_engine_options_only_through_the_agent(plan, monkeypatch, script, traced):
    monkeypatch.setattr(shutil, "which", lambda name, path: name if name.endswith("java") else None)
    Path("sl").write_text(f"#!/bin/sh\n{script}")
    options = tool_options(plan(TEMURIN, "sl a.sl"))
    assert ("-Dirlsp.polyglot.engine.TraceAssumptions=true" in options) == traced
    assert any(option.startswith("-javaagent") for option in options) == traced
    assert not any(option.startswith("-Dpolyglot") for option in options)


@pytest.mark.parametrize(
    ("release", "folder", "theirs", "variable", "flag"),
    [
        ("23.0.0", "run", "", "GRAAL_PYTHON_ARGS", " --vm.Dgraal.DumpPath=run "),
        ("24.2.1", "my run", "-B", "GRAAL_PYTHON_ARGS", ' "--vm.Djdk.graal.DumpPath=my run" '),
        ("25.0.3", "run", "", "GRAAL_PYTHON_VM_ARGS", " --vm.Djdk.graal.DumpPath=run "),
        ("25.0.3", "my run", "\v-B", "GRAAL_PYTHON_VM_ARGS", "\v--vm.Djdk.graal.DumpPath=my run\v"),
        ("25.0.3", "$$", "", None, None),
    ],
)
def test_a_launcher_behind_a_script_is_reached(plan, monkeypatch, release, folder, theirs, variable, flag):
    monkeypatch.setattr(shutil, "which", lambda name, path: name if name == "graalpy" else None)
    Path("pytest").write_text("#!/venv/bin/python")
    version = f"GraalPy 3.10.8 (GraalVM CE JVM {release})"
    planned = plan(version, "pytest", {variable: theirs} if theirs else {}, folder=Path(folder))
    assert [name for name in planned.variables if "PYTHON" in name] == ([variable] if variable else [])
    assert not any("polyglot" in option for option in tool_options(planned))
    assert bool(planned.obstacles) == (variable is None)
    if variable:
        assert flag in planned.variables[variable]
        assert planned.variables[variable].endswith(theirs)


def test_a_native_launcher_gets_only_what_it_starts_with(plan):
    planned = plan(NATIVE_JS, "js a.js", unknown=["LogFile", "DumpPath", "NodeSourcePositions"])
    given = flags.settings(planned.command)
    assert {"graal.Dump", "graal.TrackNodeSourcePosition", "engine.MultiTier", "log.file"} <= set(given)
    assert not {"graal.DumpPath", "engine.NodeSourcePositions", "engine.TraceTransferToInterpreter"} & set(
        given
    )
    assert "JVM build gives expressions" in planned.notes[0]
    assert planned.notes[1].endswith("left out: DumpPath, compiler.NodeSourcePositions")


def test_a_launcher_that_only_interprets_gets_no_engine_option(plan):
    planned = plan(NATIVE_JS, "js a.js", unknown=["--engine.", "--compiler."])
    assert all(word.startswith("--vm.D") for word in planned.command[1:-1])
    assert not planned.waits
    assert plan(NATIVE_JS, "js a.js", unknown=["--"]).command == ["js", "a.js"]


@pytest.mark.parametrize(("folder", "dumps"), [("my run", True), ("R&D", False)])
def test_a_launcher_that_is_a_batch_file_is_never_refused(plan, monkeypatch, folder, dumps):
    monkeypatch.setattr(process, "os", SimpleNamespace(name="nt"))
    planned = plan(NATIVE_JS.replace("Native", "JVM"), "js.cmd a.js", folder=Path(folder), only=("fib",))
    assert not process.is_refused(Path("js.cmd"), planned.command)
    assert ("graal.Dump" in flags.settings(planned.command)) == dumps


def test_the_users_flags_are_kept_and_conflicts_named(plan):
    planned = plan(GRAALVM_25, "java -Dgraal.Dump=:3 Main", {"JDK_JAVA_OPTIONS": "-Djdk.graal.DumpPath=mine"})
    assert [word for word in planned.command if "graal.Dump" in word] == ["-Dgraal.Dump=:3"]
    assert planned.elsewhere == ["mine"]
    assert planned.notes[0] == "your -Dgraal.Dump=:3 is kept in place of -Djdk.graal.Dump=:1"


def test_a_trace_that_the_user_asked_for_stays_on_the_console(plan):
    planned = plan("GraalPy 3.10.8 (GraalVM CE JVM 23.0.0)", "graalpy --engine.TraceCompilation a.py")
    assert not any(word.startswith("--log.file") for word in planned.command)
    assert "log options are kept" in planned.notes[0]


@pytest.mark.parametrize(
    ("pattern", "graal", "hotspot"),
    [
        ("escapes", "*.escapes", "*::escapes"),
        ("Cases", "Cases.*", "*Cases::*"),
        ("demo.Cases", "demo.Cases.*", "demo.Cases::*"),
        ("demo.Cases::box*", "demo.Cases.box*", "demo.Cases::box*"),
        ("demo.*", "demo.*.*", "demo.*::*"),
        ("demo.*.area", "demo.*.area", "demo.*::area"),
        ("Cases.a*b", "Cases.a*b", "*Cases::a*"),
    ],
)
def test_only_is_said_in_each_compilers_words(pattern, graal, hotspot):
    (parsed,) = patterns.parse(pattern)
    assert (patterns.graal_method(parsed), patterns.hotspot_method(parsed)) == (graal, hotspot)


@given(st.lists(st.text(min_size=1)))
def test_any_flags_survive_the_environment(words):
    assert flags.split_options(flags.join_options(words)) == words


def starts_jfr(words):
    return any(word.startswith("-XX:StartFlightRecording=name=irlsp") for word in words)


@pytest.mark.parametrize("version", [TEMURIN, GRAALVM_23, DEBUG_26])
def test_java_records_with_a_tlab_whose_room_suits_small_loops(plan, version):
    command = plan(version, "java Main").command
    assert starts_jfr(command)
    (size,) = (int(word.partition("=")[2]) for word in command if word.startswith("-XX:TLABSize="))
    assert all((size - 192 - 5 * 64) % turn == 0 for turn in (32, 40, 48, 56, 64, 72, 80, 96))


@pytest.mark.parametrize(
    ("command", "wishes", "note"),
    [
        ("java Main", {"scratch": None}, ""),
        ("jlinked/java Main", {}, "has no JFR"),
        ("java -XX:-FlightRecorder Main", {}, "your -XX:-FlightRecorder is kept"),
        ("java -XX:-UseTLAB Main", {}, "your -XX:-UseTLAB is kept"),
        ("java -XX:LogFile=mine.log Main", {}, "whose dumps are in its folder"),
        ("java -Xmx8m Main", {}, "your -Xmx8m is kept"),
        ("java -Xmx1g -XX:MaxHeapSize=6291456 Main", {}, "your -XX:MaxHeapSize=6291456 is kept"),
        ("java -XX:+AutoCreateSharedArchive Main", {}, "your -XX:+AutoCreateSharedArchive is kept"),
        ("java -XX:MaxRAM=16M Main", {}, "your -XX:MaxRAM=16M is kept"),
        ("java -XX:AOTCacheOutput=a.aot Main", {}, "your -XX:AOTCacheOutput=a.aot is kept"),
        ("java Main", {"scratch": Path("100%pure")}, "would misread"),
    ],
)
def test_what_cannot_be_measured_runs_as_it_would_unmeasured(plan, command, wishes, note):
    planned = plan(TEMURIN, command, **wishes)
    assert planned.command == plan(TEMURIN, command, scratch=None).command
    assert not starts_jfr(planned.command)
    assert note in "".join(planned.notes)


def test_the_users_tlab_and_repository_are_kept(plan):
    command = plan(TEMURIN, "java -XX:TLABSize=1m -XX:FlightRecorderOptions:stackdepth=9 Main").command
    assert starts_jfr(command)
    assert [word for word in command if "TLABSize" in word or "RecorderOptions" in word] == command[-3:-1]


@pytest.mark.parametrize(
    ("option", "later"),
    [
        ("-Xlog:disable", True),
        ("-Xlog:all=warning:stderr", True),
        ("-Xlog:gc*:file=all", False),
        ("-XX:AOTMode=on -XX:AOTCache=a.aot", True),
        ("-XX:SharedArchiveFile=a.jsa", True),
        ("-XX:VMOptionsFile=options", True),
        ("-Xshare:on", False),
        ("-Xmx8m -Xmx1g", False),
    ],
)
def test_jfr_is_started_later_where_its_flag_would_disturb(plan, option, later):
    Path("options").write_text("-Xmx1g\n-XX:AOTCache=a.aot\n")
    planned = plan(TEMURIN, f"java {option} Main")
    assert (planned.unseen, starts_jfr(planned.command)) == (later, not later)


@pytest.mark.parametrize("command", ["make", "mvn test"])
def test_jdk_8_gets_only_the_flags_for_its_log(plan, two_javas, command):
    names = flags.settings(tool_options(plan(TEMURIN, command, two_javas)))
    assert {name.removeprefix("vm.") for name in names if name.startswith("vm.")} == {
        "UnlockDiagnosticVMOptions",
        "LogCompilation",
        "LogFile",
        "BackgroundCompilation",
        "ProfileMaturityPercentage",
    }


def test_the_file_of_settings_asks_for_the_same_samples_as_the_options():
    events = ElementTree.parse(Path(recording.__file__).with_name("samples.jfc")).getroot()
    asked = [f"{event.get('name')}#{each.get('name')}={each.text}" for event in events for each in event]
    assert asked == [f"jdk.{setting}" for setting in recording.SAMPLES]


@pytest.mark.parametrize(
    ("command", "advice"), [("mvnw", "exec:exec"), ("ant", "fork="), ("mill", "runLocal")]
)
def test_each_build_tool_says_how_to_fork(plan, command, advice):
    (obstacle,) = plan(TEMURIN, command).obstacles
    assert advice in obstacle


def test_a_guest_language_is_not_recorded(plan):
    jar("app.jar", POLYGLOT, RUNTIME)
    assert not starts_jfr(plan(GRAALVM_25, "java -jar app.jar").command)


@pytest.fixture
def two_javas(tmp_path):
    for home in ("jdk", "jlinked"):
        java = tmp_path / home / "bin" / "java"
        java.parent.mkdir(parents=True)
        java.touch(mode=0o755)
    return {"PATH": str(tmp_path / "jdk" / "bin"), "JAVA_HOME": str(tmp_path / "jdk")}


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ('exec java -cp classes Main "$@"', True),
        ('set -e\ncd "$(dirname "$0")" # here\njavac A.java && A=1 "$JAVA_HOME/bin/java" \\\n A 2>&1', True),
        ("HERE/jdk/bin/java Main", True),
        ("HERE/jlinked/bin/java Main", False),
        ("java -version; ./other.sh", False),
        ('"$JAVACMD" Main', False),
        ("PATH=elsewhere java Main", False),
        ("cd elsewhere; jdk/bin/java Main", False),
        ("echo $(other) && java Main", False),
        ("java -jar jmh.jar -jvm other", False),
    ],
)
def test_a_script_gets_the_flag_only_if_all_its_jvms_have_jfr(plan, two_javas, text, seen):
    Path("start").write_text(f"#!/bin/sh\n{text.replace('HERE', str(Path.cwd()))}\n")
    for command in ("start", "bash start"):
        planned = plan(TEMURIN, command, two_javas)
        assert (starts_jfr(launcher_options(planned)), planned.unseen) == (seen, not seen)


@pytest.mark.parametrize(
    ("pom", "command", "seen"),
    [
        ("<project/>", "mvn test", True),
        ("<executable>java</executable>", "mvn exec:exec", True),
        ("<project/>", "mvn exec:exec -Dexec.executable=image/bin/app", False),
        ("<artifactId>maven-toolchains-plugin</artifactId>", "mvn test", True),
        ("<argLine>-XX:AOTCache=a.aot</argLine>", "mvn test", False),
        ("<jvm>${other}</jvm>", "mvn test", False),
    ],
)
def test_a_build_gets_the_flag_only_if_it_runs_whole_jdks(plan, two_javas, pom, command, seen):
    Path("pom.xml").write_text(pom)
    planned = plan(TEMURIN, command, two_javas)
    assert (starts_jfr(launcher_options(planned)), planned.unseen) == (seen, not seen)


@pytest.mark.parametrize(
    ("version", "command", "by_default", "with_no_wait"),
    [
        (TEMURIN, "java Main", True, False),
        (TEMURIN, "java -Xbatch Main", True, True),
        (TEMURIN, "java -XX:+BackgroundCompilation Main", False, False),
        (TEMURIN, "java -XX:+UseJVMCICompiler --upgrade-module-path=compiler.jar Main", True, False),
        (TEMURIN, "java -jar jmh.jar", False, False),
        (TEMURIN, "java -jar jmh.jar -jvmArgs -Xbatch", True, True),
        (TEMURIN, "mvn test", True, False),
        (TEMURIN, "mvn test -DargLine=-XX:+BackgroundCompilation", False, False),
        (GRAALVM_25, "java -jar guest.jar", True, False),
        ("GraalPy 3.10.8 (GraalVM CE JVM 23.0.0)", "graalpy a.py", True, False),
        (
            "GraalPy 3.10.8 (GraalVM CE JVM 23.0.0)",
            "graalpy --engine.BackgroundCompilation a.py",
            False,
            False,
        ),
    ],
)
def test_the_plan_tells_whether_the_program_waits(plan, version, command, by_default, with_no_wait):
    jar("guest.jar", POLYGLOT, RUNTIME)
    jar("jmh.jar", "META-INF/BenchmarkList", content="JMH")
    assert plan(version, command).waits == by_default
    hurried = plan(version, command, wait=False)
    assert hurried.waits == with_no_wait
    ours = [*hurried.command, hurried.variables.get("JAVA_TOOL_OPTIONS", "")]
    assert not any("BackgroundCompilation" in word for word in ours if word not in command.split())
