"""JFR's allocation and execution samples: the flags that start them, and the files that they leave."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from irlsp.formats.jfr import scrub
from irlsp.ir.dump import DumpError
from irlsp.launch import flags, hotspot, jcmd, obstacles
from irlsp.launch.model import Plan, Request
from irlsp.launch.versions import Recorder

# Given as options and not in a file, since a JVM in a container could not read ours.
SAMPLES = (
    "ObjectAllocationInNewTLAB#enabled=true",
    "ObjectAllocationInNewTLAB#stackTrace=true",
    "ObjectAllocationOutsideTLAB#enabled=true",
    "ObjectAllocationOutsideTLAB#stackTrace=true",
    "ExecutionSample#enabled=true",
    "ExecutionSample#period=10ms",
    "Compilation#enabled=true",  # Graal's dumps don't tell when one ended
)

_SAMPLES_FILE = Path(__file__).with_name("samples.jfc")
_MAX_SIZE = "64m"
_PATIENCE_SECONDS = 5
# JFR starts by generating classes. To compile and log that code would take longer than to interpret it.
_START_UP = ("jdk.jfr.internal.*", "jdk.internal.org.objectweb.*", "jdk.internal.classfile.*")
_MISREAD = re.compile(r'%[pt%]|"')
_DUMPED = re.compile(r"hotspot-pid-(\d+)-id-.*\.jfr")
_REPOSITORY = re.compile(r"(?:\d+_){6}(\d+)")


def file_name(process: int | str) -> str:
    return f"samples-pid{process}.jfr"


def options(name: str, destination: Path, events: Iterable[str] = SAMPLES) -> list[str]:
    """For the flag and for `JFR.start`, from JDK 17 on."""
    return [*_limits(name, destination), "settings=none", *(f"+jdk.{setting}" for setting in events)]


def _limits(name: str, destination: Path) -> list[str]:
    """JFR drops the oldest samples to keep within its size."""
    return [f"name={name}", f'filename="{destination}"', f"maxsize={_MAX_SIZE}"]


def destination(request: Request, theirs: Sequence[str], plan: Plan) -> Path | None:
    """None if the run is not to be measured."""
    if request.scratch is None:
        return None
    if obstacle := obstacles.to_recording(theirs):
        plan.notes.append(f"your {obstacle} is kept, so nothing is measured")
        return None
    if plan.elsewhere:
        plan.notes.append("only a run whose dumps are in its folder is measured")
        return None
    if _MISREAD.search(str(request.scratch)):
        plan.notes.append(f"JFR would misread the path {request.scratch}, so nothing is measured")
        return None
    return request.scratch


def sampling_flags(recorder: Recorder) -> list[str]:
    """Every JVM accepts these, with JFR or without."""
    later = [f"option,{classes}::*,double,CompileThresholdScaling,100.0" for classes in _START_UP]
    return [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+DebugNonSafepoints",
        "-XX:-ResizeTLAB",
        f"-XX:TLABSize={obstacles.TLAB_ROOM + recorder.tlab_reserve}",
        *hotspot.compile_commands(later),
    ]


def can_start_any(theirs: Sequence[str]) -> bool:
    """Whether `start_flags` will do for a JVM whose release is not known."""
    return flags.can_name(_SAMPLES_FILE) and not obstacles.to_starting(theirs)


def start_flags(folder: Path, theirs: Sequence[str], *, any_release: bool = False) -> list[str]:
    """A JVM that lacks JFR refuses to start with these. Recordings add up, so the user's is no conflict."""
    shared = any(
        flag.startswith(("-XX:FlightRecorderOptions", "-XX:StartFlightRecording")) for flag in theirs
    )
    chosen = options("irlsp", folder)
    if any_release:
        chosen = [*_limits("irlsp", folder), "dumponexit=true", f'settings="{_SAMPLES_FILE}"']
    return [
        "-Xlog:jfr*=error",  # JDK 11 lacks the tag `startup`, and with `off` JDK 17 prints the options
        f"-XX:StartFlightRecording={','.join(chosen)}",
        *([] if shared else [f'-XX:FlightRecorderOptions=repository="{folder}"']),
    ]


def collect(scratch: Path, folder: Path, *, logged_only: bool = False) -> None:
    """Puts one recording of each VM into the run's folder."""
    # After Ctrl-C, a script ends before its JVM has written.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while still_recording(scratch) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process, parts in dict(_left_in(scratch)).items():
        if not logged_only or (folder / f"hotspot-pid{process}.log").exists():
            keep(parts, folder / file_name(process))


def keep(parts: Iterable[Path], target: Path) -> bool:
    """Whether any of the parts held something."""
    draft = target.with_suffix(".new")
    with suppress(OSError):
        with draft.open("wb") as joined:
            for part in parts:
                with suppress(DumpError, FileNotFoundError):
                    scrub.copy(part, joined)
        if draft.stat().st_size:
            draft.replace(target)
            return True
    draft.unlink(missing_ok=True)
    return False


def _repositories(scratch: Path) -> dict[int, Path]:
    return {int(match[1]): entry for entry in scratch.glob("*") if (match := _REPOSITORY.match(entry.name))}


def still_recording(scratch: Path) -> bool:
    for process in _repositories(scratch):
        with suppress(psutil.Error):
            if jcmd.is_running(psutil.Process(process)):
                return True
    return False


def _left_in(scratch: Path) -> Iterator[tuple[int, list[Path]]]:
    """The best comes last. A VM that was halted or killed leaves only its repository's chunks."""
    for process, repository in _repositories(scratch).items():
        if chunks := sorted(repository.glob("*.jfr")):
            yield process, chunks
    # A fork of JMH has our flags twice, and so two recordings of the same.
    for file in sorted(scratch.glob("*.jfr")):
        if (match := _DUMPED.fullmatch(file.name)) and file.stat().st_size:
            yield int(match[1]), [file]
