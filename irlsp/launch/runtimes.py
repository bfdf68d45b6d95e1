"""Tells which runtime a command starts."""

import re

from irlsp.launch import indirect, java, launchers, versions
from irlsp.launch.model import Plan, Request

_JAVA = re.compile(r"javaw?(\.exe)?", re.IGNORECASE)
# In a virtual environment, or under a version manager, a launcher goes by the usual name.
_LAUNCHER = re.compile(
    r"(graalpy(thon)?|python|js|graaljs|truffleruby|ruby)[\d.]*(\.exe|\.cmd)?", re.IGNORECASE
)


def plan(request: Request) -> Plan:
    program, environment = request.program, request.environment
    if _JAVA.fullmatch(program.name) and (jdk := versions.of_jdk(program, environment)):
        return java.plan(request, jdk)
    if _LAUNCHER.fullmatch(program.name) and (launcher := versions.of_launcher(program, environment)):
        return launchers.plan(request, launcher)
    return indirect.plan(request)
