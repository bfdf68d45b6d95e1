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
_GUEST_SCRIPT = re.compile(r"#!.*(python|ruby|graalpy)")
_LAUNCHER = re.compile(r"\b(graalpy|truffleruby)(\.exe)?[\"']?\s")
_TRUFFLE = re.compile(r"truffle|polyglot|graaljs|js-language", re.IGNORECASE)
_FLAG = re.compile(r"""(?<![\w-])-[XD][^\s"'<]+""")
_GRAAL = re.compile(r"\+EnableJVMCI|\+UseJVMCICompiler")
# A later flag wins, so with these a build tool's own JVM neither dumps nor waits for its compilations.
_SPARED = (
    "-XX:+UnlockDiagnosticVMOptions -XX:-LogCompilation -XX:+BackgroundCompilation "
    f"-D{graal.PREFIX}.Dump=none -D{graal.OLD_PREFIX}.Dump=none"
)
_NOT_FORKED = (
    "Code that runs inside the build tool's own JVM is left out. Have it forked: "
    "exec:exec in place of Maven's exec:java, `fork := true` in sbt."
)


def plan(request: Request) -> Plan:
    planned = Plan(list(request.command))
    if "jmh" in " ".join(request.command).lower():
        planned.benchmarks = {}
    if _BUILD_TOOLS.fullmatch(request.program.stem):
        planned.obstacles.append(_NOT_FORKED)
        clues = _clues(request, [Path(name) for name in _BUILD_FILES])
        guest = _compiles_truffle(request, clues)
    else:
        clues = _clues(request, [request.program])
        reached = _reach_launchers(request, planned)
        guest = (reached and bool(_GUEST_SCRIPT.match(clues))) or _compiles_truffle(request, clues)

    theirs = flags.inherited(request.environment)
    options = graal.options(request, java=not guest, guest=True)
    # The JVM is not known, so Graal's flags come in both spellings. Any JVM accepts them.
    ours = [f"-D{prefix}.{option}" for prefix in (graal.PREFIX, graal.OLD_PREFIX) for option in options]
    if guest:
        engine = truffle.options(request, None, theirs, planned)
        ours += truffle.as_properties([*engine, *launchers.SKIP_START_UP])
    else:
        ours += hotspot.log_flags(request)
        if request.wait and planned.benchmarks is None and not _GRAAL.search(clues):
            ours.append(hotspot.WAIT_FOR_COMPILATIONS)
    planned.waits = planned.waits or flags.waits([*ours, *theirs, *_FLAG.findall(clues)], guest=guest)
    added = flags.join_options(flags.merge(ours, theirs, planned))
    flags.prepend(planned, request.environment, flags.TOOL_OPTIONS, added)
    flags.prepend(planned, request.environment, "MAVEN_OPTS", _SPARED)
    # A daemon would keep the flags after the run, and write to its folder for ever.
    flags.prepend(planned, request.environment, "GRADLE_OPTS", f"{_SPARED} -Dorg.gradle.daemon=false")
    return planned


def _clues(request: Request, files: list[Path]) -> str:
    """The texts that say how the JVM will be started."""
    texts = []
    for file in files:
        with suppress(OSError), file.open("rb") as stream:
            texts.append(stream.read(_SCRIPT_BYTES).decode(errors="replace"))
    return "\n".join([*texts, *request.command, *flags.inherited(request.environment, "JAVA_OPTS")])


def _compiles_truffle(request: Request, clues: str) -> bool:
    if _LAUNCHER.search(clues):
        return True
    if not _TRUFFLE.search(clues):
        return False
    if _GRAAL.search(clues):
        return True
    home = request.environment.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else request.environment.get("PATH"))
    jdk = versions.of_jdk(Path(java), request.environment) if java else None
    return jdk is not None and jdk.graal is not None


def _reach_launchers(request: Request, planned: Plan) -> bool:
    """Under `pytest` or `bundle exec`, say. A native launcher is no JVM, and reads only its own variable."""
    path = os.pathsep.join([str(request.program.parent), request.environment.get("PATH", "")])
    reached = False
    for name, variable in launchers.VARIABLES.items():
        found = shutil.which(name, path=path)
        if found and (release := versions.of_launcher(Path(found), request.environment)):
            reached = True
            if re.search(r"""[\s"']""", str(request.folder)):
                planned.obstacles.append(
                    f"{variable} can't carry this folder's path: put `irlsp run --` right before {name}."
                )
                continue
            theirs = flags.inherited(request.environment, variable)
            ours = launchers.launcher_flags(request, release, theirs, planned)
            flags.prepend(planned, request.environment, variable, " ".join(ours))
    return reached
