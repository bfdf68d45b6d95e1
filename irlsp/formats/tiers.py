"""The flags that keep a JVM's optimizing compiler from running."""

import re
from collections.abc import Iterable

_SETTINGS = (
    # Each with all its values, since the last one given counts, and then those that hold the compiler back.
    (r"-X(int|mixed|comp)", r"-Xint"),
    (r"-XX:[+-]UseCompiler", r"-XX:-UseCompiler"),
    (r"-XX:TieredStopAtLevel=.*", r".*=[0-3]"),
    (r"-XX:[+-](NeverActAsServerClassMachine|TieredCompilation)", r"-XX:\+Never.*"),
    (r"-XX:CompilationMode=.*", r".*=quick-only"),
)
_SPRING_BOOT = (
    " Spring Boot adds it by itself: give Maven -Dspring-boot.run.optimizedLaunch=false, "
    "or set optimizedLaunch = false in Gradle's bootRun."
)


def limiting_flag(arguments: Iterable[str]) -> str:
    """Empty where nothing holds the compiler back."""
    words = list(arguments)
    for setting, limiting in _SETTINGS:
        given = [word for word in words if re.fullmatch(setting, word)]
        if given and re.fullmatch(limiting, given[-1]):
            return given[-1]
    return ""


def explained(flag: str) -> str:
    origin = _SPRING_BOOT * (flag == "-XX:TieredStopAtLevel=1")
    return f"The VM ran with {flag}, which turns the optimizing compiler off. Leave that flag out.{origin}"
