"""Adds our Truffle instrument, which tells where in the source a bytecode interpreter's instructions are."""

from collections.abc import Collection, Sequence
from pathlib import Path

from irlsp.compilers.graal.tables import INSTRUMENT as JAR
from irlsp.launch import versions
from irlsp.launch.model import Request

FLAG = f"-javaagent:{JAR}"

_LIBRARIES = ("lib/libinstrument.so", "lib/libinstrument.dylib", "bin/instrument.dll")


def flags(request: Request, javas: Collection[Path], theirs: Sequence[str]) -> list[str]:
    """None unless each of these JVMs can load an agent: one that can't would refuse to start."""
    answers = (versions.ask(java, ["--list-modules"], request.environment) for java in javas)
    suited = _is_usable(theirs) and javas and all("java.instrument@" in answer for answer in answers)
    return [FLAG] if suited else []


def launcher_flags(launcher: Path, theirs: Sequence[str]) -> list[str]:
    """Only the JVM build of a language has a JVM beside its launcher."""
    jvm = launcher.resolve().parent.parent / "jvm"
    suited = "--native" not in theirs and any((jvm / library).is_file() for library in _LIBRARIES)
    return [f"--vm.{FLAG[1:]}"] if suited and _is_usable(theirs) else []


def _is_usable(theirs: Sequence[str]) -> bool:
    # The JVM ends the jar's name at an equals sign, and may not find one that is not in ASCII.
    named = "=" not in str(JAR) and str(JAR).isascii()
    return (
        named and JAR.is_file() and not any(JAR.name in flag or "--limit-modules" in flag for flag in theirs)
    )
