"""The `java` command: on a stock or debug JDK, with Graal, or as the host of a Truffle language."""

import re

from irlsp.formats import layouts, tiers
from irlsp.ir.layout import Layout
from irlsp.launch import (
    benchmarks,
    flags,
    graal,
    hotspot,
    jmh,
    machine_code,
    obstacles,
    recording,
    truffle,
    unseen,
    versions,
)
from irlsp.launch.java_line import JavaLine, entries
from irlsp.launch.model import Plan, Request
from irlsp.launch.versions import Jdk

_NO_TRUFFLE_COMPILER = "-Dpolyglot.engine.Compilation=false"
_POLYGLOT = "org/graalvm/polyglot/Engine.class"
_TRUFFLE_RUNTIME = "com/oracle/truffle/runtime/OptimizedCallTarget.class"


def plan(request: Request, jdk: Jdk) -> Plan:
    line = JavaLine(request.command[1:], request.environment)
    planned = Plan(list(request.command), cause=_cause(line))
    planned.benchmarks = benchmarks.listed(line.find)
    if planned.benchmarks is not None:
        # These go to the forks, which are the VMs that count.
        line.options += jmh.fork_options(request.command)
    ours, guest = _flags(request, jdk, line, planned)
    planned.waits = flags.waits([*ours, *line.options], guest=guest)
    added = flags.merge(ours, line.options, planned)
    logs = "vm.LogCompilation" in flags.settings(ours)
    if jdk.feature >= machine_code.FIRST_JDK and not _forks_another(request, planned):
        if logs:
            added += machine_code.flags(request, line.options, planned)
        elif not guest and "graal.Dump" in flags.settings(ours) and not planned.elsewhere:
            added += machine_code.graal_flags(request, line.options, planned)
    if not guest:
        added += _recording_flags(request, line, planned)
    if planned.benchmarks is None:
        planned.command[1:1] = added
        planned.layout = _layout(request, jdk, line, logged="-XX:+LogCompilation" in ours)
    else:
        # A fork inherits the command line only if its benchmark has no `jvmArgs`.
        flags.prepend(planned, request.environment, flags.TOOL_OPTIONS, flags.join_options(added))
    return planned


def _layout(request: Request, jdk: Jdk, line: JavaLine, *, logged: bool) -> Layout | None:
    """A log has its VM's arguments, but not what the VM chose by the machine's memory. Graphs lack both."""
    layout = layouts.from_arguments(line.options, jdk.feature)
    if not layout.assumed:
        return None if logged else layout
    compressed = versions.compresses(request.program, layouts.deciding(line.options), request.environment)
    if compressed is None:
        return None
    chosen = f"-XX:{'+' if compressed else '-'}UseCompressedOops"
    return layouts.from_arguments([*line.options, chosen], jdk.feature)


def _recording_flags(request: Request, line: JavaLine, planned: Plan) -> list[str]:
    scratch = recording.destination(request, line.options, planned)
    if scratch is None:
        return []
    recorder = versions.recorder_of(request.program, request.environment)
    if recorder is None:
        planned.notes.append("this JVM is older than JDK 17 or has no JFR, so nothing is measured")
        return []
    ours = flags.merge(recording.sampling_flags(recorder), line.options, planned)
    planned.unseen = _forks_another(request, planned) or obstacles.to_starting(line.options)
    return [*ours, *(unseen.FLAGS if planned.unseen else recording.start_flags(scratch, line.options))]


def _forks_another(request: Request, planned: Plan) -> bool:
    return planned.benchmarks is not None and "-jvm" in (word.partition("=")[0] for word in request.command)


def _flags(request: Request, jdk: Jdk, line: JavaLine, planned: Plan) -> tuple[list[str], bool]:
    """Also whether they dump a Truffle language, and not Java."""
    given = flags.settings(line.options)
    jar = _jar_graal(line, jdk)
    release = jar or jdk.graal
    switch = given.get("vm.UseJVMCICompiler") or given.get("vm.UseGraalJIT")
    compiles_java = switch == "true" if switch else jdk.graal is not None
    enabled = compiles_java or jdk.graal is not None or given.get("vm.EnableJVMCI") == "true"

    built_in = jdk.graal is not None and jdk.graal < (23, 1)
    embeds = line.find(_POLYGLOT) is not None or (built_in and line.main_mentions("org.graalvm.polyglot"))
    if embeds and release and enabled and (release < (23, 1) or line.find(_TRUFFLE_RUNTIME) is not None):
        javas = [] if _forks_another(request, planned) else [request.program]
        engine = truffle.jvm_flags(request, release, javas, line.options, planned)
        # Where the program doesn't wait, a slower compiler would reach less of it.
        spared = graal.SPARE_C2 if jar and not compiles_java and flags.waits(engine, guest=True) else ()
        return [*_graal_flags(request, release, planned, java=False), *spared, *engine], True
    if embeds:
        planned.notes.append(f"{truffle.INTERPRETER_ONLY} Only Java is dumped.")

    waits = request.wait and planned.benchmarks is None
    waiting = [hotspot.WAIT_FOR_COMPILATIONS, hotspot.TRUST_YOUNG_PROFILES] if waits else []
    if release and compiles_java:
        if jar and waiting:
            waiting = hotspot.wait_flags_for_jar_graal()
        return [*_graal_flags(request, release, planned, java=True), *waiting], False
    # All of JMH's forks would write their graphs to one file.
    if jdk.debug and planned.benchmarks is None:
        return [*hotspot.graph_flags(request, jdk.feature), *waiting], False
    if request.phases:
        planned.notes.append(hotspot.NO_PHASES)
    return [*hotspot.log_flags(request), *waiting], False


def _graal_flags(request: Request, release: graal.Release, planned: Plan, *, java: bool) -> list[str]:
    if request.phases == "regalloc":
        planned.notes.append(graal.NO_REGISTERS)
    options = graal.options(request, java=java, guest=not java)
    return [f"-D{graal.prefix(release)}.{option}" for option in options]


def _jar_graal(line: JavaLine, jdk: Jdk) -> graal.Release | None:
    for path in line.values("--upgrade-module-path"):
        for entry in entries(path):
            if match := re.fullmatch(r"(?:graal-)?compiler(?:-(\d+)\.(\d+).*)?\.jar", entry.name):
                by_jdk = (24, 0) if jdk.feature >= 22 else (23, 1)
                return (int(match[1]), int(match[2])) if match[1] else by_jdk
    return None


def _cause(line: JavaLine) -> str:
    if _NO_TRUFFLE_COMPILER in line.options:
        return f"Leave out {_NO_TRUFFLE_COMPILER}, which turns the compiler off."
    limit = tiers.limiting_flag(line.options)
    return limit and tiers.explained(limit)
