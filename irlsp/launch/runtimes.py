"""Tells which runtime a command starts."""

import re

from irlsp.launch import indirect, java, launchers, versions
from irlsp.launch.model import Plan, Request

BY_HAND = """\
To dump by hand, give the program's JVM one of these, then run `irlsp report`:
  any JDK:  -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation
  Graal:    -Djdk.graal.Dump=:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
  Truffle:  -Djdk.graal.Dump=Truffle:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
Up to GraalVM 23.1 the prefix is -Dgraal. A language's launcher takes --vm.D in place of -D."""

_JAVA = re.compile(r"javaw?(\.exe)?", re.IGNORECASE)
# In a virtual environment, or under a version manager, a launcher goes by the usual name.
_LAUNCHER = re.compile(
    r"(graalpy(thon)?|python|js|graaljs|truffleruby|ruby)[\d.]*(\.exe|\.cmd)?", re.IGNORECASE
)


def plan(request: Request) -> Plan:
    if _JAVA.fullmatch(request.program.name):
        if jdk := versions.parse_jdk(versions.ask(request.program, "-version", request.environment)):
            return java.plan(request, jdk)
    elif _LAUNCHER.fullmatch(request.program.name) and (
        release := versions.parse_launcher(versions.ask(request.program, "--version", request.environment))
    ):
        return launchers.plan(request, release)
    return indirect.plan(request)
