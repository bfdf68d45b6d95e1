"""Any other command, such as a script, Maven or Gradle. Its VMs get their flags from the environment."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

from irlsp.launch import (
    flags,
    graal,
    hotspot,
    launchers,
    machine_code,
    recording,
    scripts,
    truffle,
    unseen,
    versions,
)
from irlsp.launch.model import Plan, Request
from irlsp.runs import build_tools
from irlsp.runs.build_tools import BuildTool

_SCRIPT_BYTES = 2**18
_SHELL = re.compile(r"(ba|da|z)?sh")
_GUEST_SCRIPT = re.compile(r"#!.*(python|ruby|graalpy)")
_LAUNCHER = re.compile(r"\b(graalpy|truffleruby)(\.exe)?[\"']?\s")
_TRUFFLE = re.compile(r"truffle|polyglot|graaljs|js-language", re.IGNORECASE)
_FLAG = re.compile(r"""(?<![\w-])-X[^\s"'<]+|-Dpolyglot[^\s"'<]+""")
_GRAAL = re.compile(r"\+EnableJVMCI|\+UseJVMCICompiler")
# A later flag wins, so with these a build tool's own JVM neither dumps nor waits for its compilations.
_SPARED = (
    "-XX:+UnlockDiagnosticVMOptions -XX:-LogCompilation -XX:+BackgroundCompilation "
    f"-D{graal.PREFIX}.Dump=none -D{graal.OLD_PREFIX}.Dump=none"
)
_NOT_FORKED = "Code that runs inside the build tool's own JVM is left out. Have it forked"


def plan(request: Request) -> Plan:
    planned = Plan(list(request.command))
    if "jmh" in " ".join(request.command).lower():
        planned.benchmarks = {}
    tool = build_tools.named(request.program.stem)
    if tool:
        planned.obstacles.append(f"{_NOT_FORKED}: {tool.forking}.")
        clues = _clues(request, [Path(name) for name in tool.files])
        launches = bool(_LAUNCHER.search(clues))
    else:
        clues = _clues(request, [request.program]) + _script(request)
        reached = launchers.reach(request, clues, planned)
        launches = bool(_LAUNCHER.search(clues) or (reached and _GUEST_SCRIPT.match(clues)))
    guest = launches or _compiles_truffle(request, clues)

    theirs = flags.inherited(request.environment)
    options = graal.options(request, java=not guest, guest=True)
    # The JVM is not known, so Graal's flags come in both spellings. Any JVM accepts them.
    ours = [f"-D{prefix}.{option}" for prefix in (graal.PREFIX, graal.OLD_PREFIX) for option in options]
    if guest and not launches:
        javas = _javas(request, clues, tool) or scripts.likely_javas(clues, request.environment)
        ours += truffle.jvm_flags(request, None, javas, theirs, planned)
    elif not guest:
        ours += hotspot.log_flags(request)
        if request.wait and planned.benchmarks is None and not _GRAAL.search(clues):
            ours += [hotspot.WAIT_FOR_COMPILATIONS, hotspot.TRUST_YOUNG_PROFILES]
    named = [*theirs, *_FLAG.findall(clues)]
    planned.waits = planned.waits or flags.waits([*ours, *named], guest=guest)
    added = flags.merge(ours, theirs, planned)
    late = [] if guest else _measuring(request, clues, tool, named, planned)
    flags.prepend(planned, request.environment, flags.TOOL_OPTIONS, flags.join_options(added))
    if late:
        flags.prepend(planned, request.environment, flags.LAUNCHER_OPTIONS, flags.join_options(late))
    spared = f"{_SPARED} {machine_code.UNDONE}" if planned.hides_vm_output else _SPARED
    flags.prepend(planned, request.environment, "MAVEN_OPTS", spared)
    # A daemon would keep the flags after the run, and write to its folder for ever.
    flags.prepend(planned, request.environment, "GRADLE_OPTS", f"{spared} -Dorg.gradle.daemon=false")
    return planned


def _measuring(
    request: Request, clues: str, tool: BuildTool | None, named: list[str], planned: Plan
) -> list[str]:
    """The flags for machine code and samples.

    Nothing tells for certain which JDK will start: a toolchain can be chosen anywhere, and a program can
    start another. So these flags are for a variable that JDK 8 does not read, in a form that JDK 11 accepts.
    """
    recorder = _recorder(request, clues, tool)
    late = machine_code.flags(request, named, planned) if recorder and not _GRAAL.search(clues) else []
    if scratch := recording.destination(request, named, planned):
        theirs = flags.inherited(request.environment)
        late += flags.merge(recording.sampling_flags(recorder or versions.Recorder()), theirs, planned)
        tools_own = flags.inherited(request.environment, "MAVEN_OPTS", "GRADLE_OPTS") if tool else []
        planned.unseen = recorder is None or not recording.can_start_any([*named, *tools_own])
        late += unseen.FLAGS if planned.unseen else recording.start_flags(scratch, named, any_release=True)
        planned.records_build_tools = tool is not None
    return late


def _clues(request: Request, files: list[Path]) -> str:
    """The texts that say how the JVM will be started."""
    options = flags.inherited(request.environment, "JAVA_OPTS")
    return "\n".join([*map(_text, files), *request.command, *options])


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():  # a pipe can be read only once
            with file.open("rb") as stream:
                return stream.read(_SCRIPT_BYTES).decode(errors="replace")
    return ""


def _recorder(request: Request, clues: str, tool: BuildTool | None) -> versions.Recorder | None:
    """None unless the JVMs that the command names are recent and have JFR, and it runs no other image."""
    javas = _javas(request, clues, tool)
    recorders = [versions.recorder_of(java, request.environment) for java in javas]
    return recorders[0] if recorders and all(recorders) else None


def _javas(request: Request, clues: str, tool: BuildTool | None) -> set[Path]:
    if tool is None:
        return scripts.javas_of_script(_script(request), request.environment)
    modules = [path for name in tool.files for path in Path().glob(f"*/{name}")]
    text = _clues(request, modules) + clues
    return scripts.javas_of_build(text, request.environment)


def _script(request: Request) -> str:
    arguments = request.command[1:]
    if _SHELL.fullmatch(request.program.name) and arguments:
        return " ".join(arguments[1:2]) if arguments[0] == "-c" else _text(Path(arguments[0]))
    text = _text(request.program)
    return text if re.match(rf"#!.*\b{_SHELL.pattern}\b", text) else shlex.join(request.command)


def _compiles_truffle(request: Request, clues: str) -> bool:
    if not _TRUFFLE.search(clues):
        return False
    if _GRAAL.search(clues):
        return True
    java = scripts.usual_java(request.environment)
    jdk = versions.of_jdk(java, request.environment) if java else None
    return jdk is not None and jdk.graal is not None
