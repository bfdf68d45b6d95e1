"""Has C2 print its code into the log. Only a file of directives can ask C2 alone.

It names all methods, since any of the JDK's may inline the user's, and those add only a tenth. It is part of
the package, since a JVM that starts after its run's folder has gone would refuse to run without it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from irlsp.formats.hotspot_log.messages import vm_messages
from irlsp.ir.dump import DumpError
from irlsp.launch import hotspot, obstacles
from irlsp.launch.flags import can_name
from irlsp.launch.model import Plan, Request
from irlsp.runs.record import GRAAL_CODE

FIRST_JDK = 17
UNDONE = "-XX:+IgnoreUnrecognizedVMOptions -XX:+DisplayVMOutput -XX:CompilerDirectivesFile="
"""For a build tool's own JVM, which may turn out to be a JDK 8."""

_DIRECTIVES = Path(__file__).with_name("print_code.json")
_GRAAL_DIRECTIVES = _DIRECTIVES.with_name("print_graal_code.json")
"""The VM gives Graal the directives of C1, so that code comes too, and the platform's is left out."""
_PRINTS = re.compile(r"(?im)^\s*(option\b.*?\W)?(print|trace|help)")
_OF_RECORDING = re.compile(r"Started recording 1\.$|Use jcmd \d+ JFR\.dump name=irlsp ")
"""What JDK 11 says of ours."""
# The code and all else that the VM prints go to the same places: the log, and the output unless it is hidden.
_IN_THE_WAY = re.compile(
    r"-XX:(\+(Print(?!GC|Warnings)|Trace|CITime|CIPrint|CompilerDirectivesPrint|DisplayVMOutput)\w*"
    r"|-LogCompilation|-PrintAssembly|(LogFile|CompilerDirectivesFile)=.*)|-Xcheck:jni"
)


def graal_flags(request: Request, theirs: Sequence[str], plan: Plan) -> list[str]:
    """Graal's code is only for showing, so nothing is said where it can't be had."""
    if any(_is_in_the_way(flag) or flag.endswith(("LogCompilation", "LogVMOutput")) for flag in theirs):
        return []
    printing = flags(request, theirs, plan, _GRAAL_DIRECTIVES)
    log = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogVMOutput", f"-XX:LogFile={request.folder / GRAAL_CODE}"]
    return [*log, *printing] if printing else []


def flags(request: Request, theirs: Sequence[str], plan: Plan, directives: Path = _DIRECTIVES) -> list[str]:
    """JDK 8 refuses to start with these, and those before `FIRST_JDK` print no code."""
    if not can_name(directives):
        return []
    if plan.benchmarks is not None and re.search(r"-prof[ =]\w*asm", " ".join(request.command)):
        return []  # that profiler has the code printed for itself
    if obstacle := next(filter(_is_in_the_way, theirs), None):
        plan.notes.append(f"your {obstacle} is kept, so what survived is inferred without the machine code")
        return []
    plan.hides_vm_output = True
    return [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DebugNonSafepoints",  # or the VM turns it on with a warning
        "-XX:-DisplayVMOutput",
        "-Xlog:os=error",  # it would warn that it has no disassembler
        f"-XX:CompilerDirectivesFile={directives}",
    ]


def hidden_messages(folder: Path) -> Iterator[str]:
    """What the VMs would have printed: why one could not start, or a thread dump."""
    for log in sorted([*hotspot.logs(folder), *folder.glob(GRAAL_CODE.replace("%p", "*"))]):
        with suppress(OSError, DumpError):
            yield from filterfalse(_OF_RECORDING.match, vm_messages(log))


def _is_in_the_way(flag: str) -> bool:
    name, _, value = flag.partition("=")
    if name == "-XX:CompileCommandFile":
        with suppress(OSError):
            value = Path(value).read_text(errors="replace") if Path(value).is_file() else ""
    if name in ("-XX:CompileCommand", "-XX:CompileCommandFile"):
        return _PRINTS.search(value) is not None
    return _IN_THE_WAY.fullmatch(flag) is not None or obstacles.logs_all(flag)
