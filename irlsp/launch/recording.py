"""JFR's allocation and execution samples: the flags that start them, and the files that they leave."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from irlsp.launch import flags, hotspot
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
_TLAB_ROOM = 8 * 10080
_MAX_SIZE = "64m"
# JFR starts by generating classes. To compile and log that code would take longer than to interpret it.
_START_UP = ("jdk.jfr.internal.*", "jdk.internal.org.objectweb.*", "jdk.internal.classfile.*")
_IN_THE_WAY = re.compile(r"-XX:-FlightRecorder|-XX:-UseTLAB|-Xmx(?:[12]?\d[mM]|\d{1,4}[kK])")
_MISREAD = re.compile(r'%[pt%]|"')
_DUMPED = re.compile(r"hotspot-pid-(\d+)-id-.*\.jfr")
_REPOSITORY = re.compile(r"(?:\d+_){6}(\d+)")


def file_name(process: int | str) -> str:
    return f"samples-pid{process}.jfr"


def options(events: Iterable[str]) -> list[str]:
    """For the flag and for `JFR.start`. JFR drops the oldest samples to keep within its size."""
    return ["settings=none", f"maxsize={_MAX_SIZE}", *(f"+jdk.{setting}" for setting in events)]


def scratch(folder: Path) -> Path:
    """Where JFR writes. An editor must not see a run's recording before it is whole."""
    return Path(tempfile.gettempdir(), f"irlsp-{folder.name}")


def is_wanted(request: Request, theirs: Sequence[str], plan: Plan) -> bool:
    if not request.profile:
        return False
    if obstacle := next(filter(_IN_THE_WAY.fullmatch, theirs), None):
        plan.notes.append(f"your {obstacle} is kept, so nothing is measured")
    return obstacle is None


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


def start_flags(request: Request, theirs: Sequence[str], plan: Plan) -> list[str]:
    """A JVM that lacks JFR refuses to start with these."""
    place = scratch(request.folder)
    if _MISREAD.search(str(place)):
        plan.notes.append(f"JFR can't write to {place}, so nothing is measured")
        return []
    plan.records = True
    own_repository = any(flag.startswith("-XX:FlightRecorderOptions") for flag in theirs)
    start = ",".join(["name=irlsp", *options(SAMPLES), f'filename="{place}"'])
    return [
        "-Xlog:jfr+startup=off",
        f"-XX:StartFlightRecording={start}",
        *([] if own_repository else [f'-XX:FlightRecorderOptions=repository="{place}"']),
    ]


def flags_from_the_start(
    request: Request, recorder: Recorder, theirs: Sequence[str], plan: Plan
) -> list[str]:
    # Recordings add up, so the user's own is no conflict.
    return [*flags.merge(sampling_flags(recorder), theirs, plan), *start_flags(request, theirs, plan)]


def collect(folder: Path, *, logged_only: bool = False) -> None:
    """Moves one recording of each VM into the run's folder."""
    place = scratch(folder)
    for process, parts in dict(_left_in(place)).items():
        if logged_only and not (folder / f"hotspot-pid{process}.log").exists():
            continue
        draft = folder / f"{process}.new"
        with suppress(OSError):
            with draft.open("wb") as joined:
                for part in parts:
                    with part.open("rb") as stream:
                        shutil.copyfileobj(stream, joined)
            draft.replace(folder / file_name(process))
    shutil.rmtree(place, ignore_errors=True)


def _left_in(place: Path) -> Iterator[tuple[str, list[Path]]]:
    """The best comes last. A VM that was halted or killed leaves only its repository's chunks."""
    entries = sorted(place.glob("*"))
    for entry in entries:
        if (match := _REPOSITORY.fullmatch(entry.name)) and (chunks := sorted(entry.glob("*.jfr"))):
            yield match[1], chunks
    for entry in entries:
        if (match := _DUMPED.fullmatch(entry.name)) and entry.stat().st_size:
            yield match[1], [entry]
