"""The user's JVM flags with which JFR would stop or disturb their program."""

import re
from collections.abc import Sequence

from irlsp.launch import flags

# The object that does not fit its TLAB is sampled. If the room in a TLAB is a multiple of what a small loop
# allocates in a turn, its objects are sampled in rotation. Otherwise it may be the same one for ever.
TLAB_ROOM = 8 * 5040

_MIB = 2**20
# JFR takes some megabytes of each, which a program with so little may not have to spare.
_LEAST = {
    "vm.MaxHeapSize": 30 * _MIB,
    "vm.MaxRAM": 60 * _MIB,
    "vm.MaxMetaspaceSize": 30 * _MIB,
    "vm.CompressedClassSpaceSize": 4 * _MIB,
    "vm.ReservedCodeCacheSize": 8 * _MIB,
}
_SIZE = re.compile(r"(\d+)([kmgt]?)", re.IGNORECASE)
# A VM that archives its classes refuses JFR's flag. If asked later, it would archive JFR's classes too.
_FORBIDS = re.compile(
    r"-XX:(-FlightRecorder|-UseTLAB|\+AutoCreateSharedArchive"
    r"|(ArchiveClassesAtExit|AOTCacheOutput|DumpLoadedClassList)=.*|AOTMode=(record|create))|-Xshare:dump"
)
# The flag adds JFR's module, and an archive fits only the modules that it was made with.
_USES_ARCHIVE = re.compile(r"-XX:(SharedArchiveFile|AOTCache)=")
_LOGS_ALL = re.compile(r"-Xlog:(disable|([^:]*,)?(all|\*)([=,:]|$))")


def to_recording(theirs: Sequence[str]) -> str | None:
    """A flag with which nothing may be recorded. Of two that set the same, the later one counts."""
    last: dict[str, tuple[str, str]] = {}
    for flag in theirs:
        name, value = flags.setting(re.sub("^-X?mx", "-XX:MaxHeapSize=", flag)) or (flag, "")
        last[name] = value, flag
    return next((flag for name, (value, flag) in last.items() if _forbids(name, value, flag)), None)


def to_starting(theirs: Sequence[str]) -> bool:
    """Whether JFR must be started once the VM runs, and not by its flag."""
    return any(_USES_ARCHIVE.match(flag) or logs_all(flag) for flag in theirs)


def logs_all(flag: str) -> bool:
    """An -Xlog for all tags undoes ours, and what those keep quiet then goes to the program's output."""
    return _LOGS_ALL.match(flag) is not None


def _forbids(name: str, value: str, flag: str) -> bool:
    if size := _SIZE.fullmatch(value):
        count: int = int(size[1]) * 1024 ** " kmgt".index(size[2].lower() or " ")
        return count > TLAB_ROOM if name == "vm.MinTLABSize" else 0 < count < _LEAST.get(name, 0)
    return _FORBIDS.fullmatch(flag) is not None
