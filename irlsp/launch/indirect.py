"""Any other command, such as a script, Maven or Gradle. Its VMs get their flags from the environment."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from irlsp.launch import flags, graal, hotspot, launchers, truffle, versions
from irlsp.launch.model import Plan, Request

_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt")
_BUILD_TOOLS = re.compile(r"mvn[wd]?|gradlew?|sbt")
_SCRIPT_BYTES = 2**18
_TRUFFLE = re.compile(r"truffle|polyglot|graalpy|graaljs|js-language", re.IGNORECASE)
_GRAAL = re.compile(r"\+EnableJVMCI|\+UseJVMCICompiler|\bgraalpy\b|\btruffleruby\b")
# A later flag wins, so that the tools' own JVMs neither dump nor wait for their compilations.
_TOOL_FLAGS = (
    "-XX:-LogCompilation",
    "-XX:+BackgroundCompilation",
    "-Dgraal.Dump=none:0",
    "-Djdk.graal.Dump=none:0",
)


def plan(request: Request) -> Plan:
    """What will run is not known, so the flags are those that any JVM accepts, in every spelling."""
    planned = Plan(list(request.command))
    builds = _BUILD_TOOLS.fullmatch(request.program.stem) is not None
    if re.search("jmh", " ".join(request.command), re.IGNORECASE):
        planned.benchmarks = {}
    theirs = flags.inherited(request.environment)
    clues = _clues(request, [Path(name) for name in _BUILD_FILES] if builds else [request.program])
    guest = _TRUFFLE.search(clues) is not None and (_GRAAL.search(clues) is not None or _on_graalvm(request))

    options = graal.options(request, java=not guest, guest=True)
    ours = [f"-D{prefix}.{option}" for prefix in (graal.PREFIX, graal.OLD_PREFIX) for option in options]
    if guest:
        ours += truffle.as_properties(
            [*truffle.options(request, None, theirs, planned), *launchers.SKIP_START_UP]
        )
    else:
        ours += hotspot.log_flags(request)
        if planned.benchmarks is None and not _GRAAL.search(clues):
            ours.append(hotspot.WAIT_FOR_COMPILATIONS)
    added = flags.join_options(flags.merge(ours, theirs, planned))
    flags.prepend(planned, request.environment, flags.TOOL_OPTIONS, added)
    _spare_build_tools(request, planned)
    if builds:
        planned.obstacles.append(
            "Code that runs inside the build tool's own JVM is left out. Have it forked: "
            "exec:exec in place of Maven's exec:java, `fork := true` in sbt."
        )
    else:
        _reach_native_launchers(request, planned)
    return planned


def _clues(request: Request, files: list[Path]) -> str:
    """The texts that say how the JVM will be started."""
    texts = [*request.command, *flags.inherited(request.environment, "JAVA_OPTS")]
    for file in files:
        with suppress(OSError), file.open("rb") as stream:
            texts.append(stream.read(_SCRIPT_BYTES).decode(errors="replace"))
    return "\n".join(texts)


def _on_graalvm(request: Request) -> bool:
    home = request.environment.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else request.environment.get("PATH"))
    jdk = versions.parse_jdk(versions.ask(Path(java), "-version", request.environment)) if java else None
    return jdk is not None and jdk.graal is not None


def _spare_build_tools(request: Request, planned: Plan) -> None:
    spared = " ".join(["-XX:+UnlockDiagnosticVMOptions", *_TOOL_FLAGS])
    flags.prepend(planned, request.environment, "MAVEN_OPTS", spared)
    # A daemon would keep these flags after the run, and write to its folder for ever.
    flags.prepend(planned, request.environment, "GRADLE_OPTS", f"{spared} -Dorg.gradle.daemon=false")


def _reach_native_launchers(request: Request, planned: Plan) -> None:
    """They are no JVMs, and so read only a variable of their own: under `pytest` or `bundle exec`, say."""
    path = os.pathsep.join([str(request.program.parent), request.environment.get("PATH", "")])
    for name, variable in launchers.VARIABLES.items():
        found = shutil.which(name, path=path)
        if release := found and versions.parse_launcher(
            versions.ask(Path(found), "--version", request.environment)
        ):
            theirs = flags.inherited(request.environment, variable)
            ours = launchers.launcher_flags(request, release, theirs, planned)
            escaped = " ".join(re.sub(r"""[\s"'\\]""", r"\\\g<0>", flag) for flag in ours)
            flags.prepend(planned, request.environment, variable, escaped)
