"""HotSpot's own compilers: a compilation log from any JDK, graphs from a debug build."""

import shutil
from contextlib import suppress
from pathlib import Path

from irlsp.formats.hotspot_log.files import present_thread_files, read_log
from irlsp.formats.hotspot_log.scan import Log, read_head
from irlsp.ir.dump import DumpError
from irlsp.launch import patterns
from irlsp.launch.model import Request

WAIT_FOR_COMPILATIONS = "-XX:-BackgroundCompilation"
TRUST_YOUNG_PROFILES = "-XX:ProfileMaturityPercentage=2"
"""While a program waits, its profiles don't fill. The compiler would ignore them, and inline less."""
NO_PHASES = "--phases needs graphs, which only Graal and debug builds of the JDK write"

_TAIL_BYTES = 256
_JDK = ("java.*::*", "jdk.*::*", "sun.*::*")
_LEVELS = {None: 2, "regalloc": 4, "escape": 5, "all": 5}


def log_flags(request: Request) -> list[str]:
    """No flag limits a log to some methods, so `--only` is applied when it is read."""
    return [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+LogCompilation",
        f"-XX:LogFile={request.folder / 'hotspot-%p.log'}",
    ]


def logs(folder: Path) -> list[Path]:
    """Those that `log_flags` asked for."""
    return sorted(folder.glob("hotspot-*.log"))


def limit_of_logs(folder: Path) -> str:
    """The flag that held back the compiler of one of a run's VMs, whoever added it."""
    for path in logs(folder):
        with suppress(OSError, DumpError):
            if limit := read_head(path).limit:
                return limit
    return ""


def keep_thread_files(folder: Path) -> None:
    """A killed VM leaves its compilations in temporary files, which the system may soon delete."""
    for path in logs(folder):
        with suppress(OSError, DumpError):
            with path.open("rb") as file:
                file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
                if b"</hotspot_log>" in file.read():
                    continue
            read_log(path, log := Log())
            for name in present_thread_files(path, log):
                shutil.copy(name, folder)


def graph_flags(request: Request, jdk: int) -> list[str]:
    level = min(_LEVELS[request.phases], 5 if jdk >= 21 else 4)
    chosen = [f"IGVPrintLevel,{patterns.hotspot_method(pattern)},{level}" for pattern in request.only]
    return [
        f"-XX:PrintIdealGraphFile={request.folder / 'graphs.xml'}",
        *([] if chosen else [f"-XX:PrintIdealGraphLevel={level}"]),
        *compile_commands(chosen or [f"IGVPrintLevel,{methods},0" for methods in _JDK]),
    ]


def wait_flags_for_jar_graal() -> list[str]:
    """Graal in a jar gets compiled too. To wait for that, or to queue behind it, takes minutes."""
    feedback = ("Tier3DelayOn", "Tier3LoadFeedback", "Tier4LoadFeedback")
    return [
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+EagerJVMCI",
        WAIT_FOR_COMPILATIONS,
        *(f"-XX:{name}=1000000" for name in feedback),
        *compile_commands([f"BackgroundCompilation,{methods},true" for methods in _JDK]),
    ]


def compile_commands(commands: list[str]) -> list[str]:
    # Without `quiet` the VM repeats each command on the program's standard output.
    return [f"-XX:CompileCommand={command}" for command in ["quiet", *commands]]
