"""JFR's allocation and execution samples: the flags that start them, and the files that they leave."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from irlsp.formats.jfr import scrub
from irlsp.ir.dump import DumpError
from irlsp.launch import hotspot, jcmd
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
)

# The object that does not fit its TLAB is sampled. If the room in a TLAB is a multiple of what a small loop
# allocates in a turn, its objects are sampled in rotation. Otherwise it may be the same one for ever.
_TLAB_ROOM = 8 * 5040
_MAX_SIZE = "64m"
_PATIENCE_SECONDS = 5
# JFR starts by generating classes. To compile and log that code would take longer than to interpret it.
_START_UP = ("jdk.jfr.internal.*", "jdk.internal.org.objectweb.*", "jdk.internal.classfile.*")
_IN_THE_WAY = re.compile(r"-XX:-FlightRecorder|-XX:-UseTLAB|-Xmx(?:[12]?\d[mM]|\d{1,4}[kK])")
_LOGS_ALL = re.compile(r"-Xlog:(disable|([^:]*,)?(all|\*)([=,:]|$))")
_MISREAD = re.compile(r'%[pt%]|"')
_DUMPED = re.compile(r"hotspot-pid-(\d+)-id-.*\.jfr")
_REPOSITORY = re.compile(r"(?:\d+_){6}(\d+)")


def file_name(process: int | str) -> str:
    return f"samples-pid{process}.jfr"


def options(name: str, destination: Path, events: Iterable[str] = SAMPLES) -> list[str]:
    """For the flag and for `JFR.start`. JFR drops the oldest samples to keep within its size."""
    limits = [f"name={name}", f'filename="{destination}"', f"maxsize={_MAX_SIZE}"]
    return [*limits, "settings=none", *(f"+jdk.{setting}" for setting in events)]


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path | None]:
    """A folder for JFR to write to, if one can be had. An editor must not see a recording half written."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="irlsp-", dir=parent))
    except OSError:
        yield None
        return
    try:
        yield folder
    finally:
        # A JVM that outlives its command would be brought down by the loss of its repository.
        if not _still_recording(folder):
            shutil.rmtree(folder, ignore_errors=True)


def destination(request: Request, theirs: Sequence[str], plan: Plan) -> Path | None:
    """None if the run is not to be measured."""
    if request.scratch is None:
        return None
    if obstacle := next(filter(_IN_THE_WAY.fullmatch, theirs), None):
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
        f"-XX:TLABSize={_TLAB_ROOM + recorder.tlab_reserve}",
        *hotspot.compile_commands(later),
    ]


def starts_quietly(theirs: Sequence[str]) -> bool:
    """An -Xlog for all tags undoes ours, and JFR's flag then writes to the program's output."""
    return not any(map(_LOGS_ALL.match, theirs))


def start_flags(folder: Path, theirs: Sequence[str]) -> list[str]:
    """A JVM that lacks JFR refuses to start with these. Recordings add up, so the user's is no conflict."""
    shared = any(
        flag.startswith(("-XX:FlightRecorderOptions", "-XX:StartFlightRecording")) for flag in theirs
    )
    return [
        "-Xlog:jfr+startup=off",
        f"-XX:StartFlightRecording={','.join(options('irlsp', folder))}",
        *([] if shared else [f'-XX:FlightRecorderOptions=repository="{folder}"']),
    ]


def collect(scratch: Path, folder: Path, *, logged_only: bool = False) -> None:
    """Puts one recording of each VM into the run's folder."""
    # After Ctrl-C, a script ends before its JVM has written.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _still_recording(scratch) and time.monotonic() < deadline:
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


def _still_recording(scratch: Path) -> bool:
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
