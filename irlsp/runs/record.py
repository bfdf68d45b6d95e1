"""`run.json`: what `irlsp run` notes of a run."""

from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
from msgspec import Struct

from irlsp.runs import jmh

RUN_FILE = "run.json"
GRAAL_CODE = "hotspot-code-%p.txt"
"""The VM's log with Graal's machine code. Its ending keeps it from being read as a dump."""


class RunRecord(Struct, frozen=True):
    """What `irlsp run` leaves in its folder."""

    irlsp: int
    """The version of this record, and the mark of a folder that irlsp made."""
    started: float
    process: int
    """Of the `irlsp run` that made it."""
    forks: tuple[jmh.Fork, ...] = ()
    only: tuple[str, ...] = ()
    """Globs of a class and a method. They limit HotSpot's compilations, as a log holds them all."""
    command_key: str = ""
    """Equal for runs of the same command. It is a digest, since arguments can hold secrets."""
    title: str = ""
    """A short name for the command, as `java demo.Main` or `mvn test`."""
    ended: bool = True
    """False until the program has ended and its sources and classes are kept."""
    status: int | None = None
    """The program's exit status."""
    waited: bool | None = None
    """Whether the program was made to wait for its compilations."""
    optimized: bool | None = None
    """Whether any of the user's code was."""
    marks: tuple[str, ...] = ()
    """Digests of where it was made, by which a run that was copied in can be told."""
    limit: str = ""
    """The flag that held back the optimizing compiler of a JVM that was attached to."""

    def is_going(self) -> bool:
        """Not ended, and the `irlsp run` that makes it is still there."""
        if self.ended:
            return False
        import psutil  # slow to load

        try:
            return psutil.Process(self.process).create_time() <= self.started + 1
        except (psutil.Error, ValueError, OverflowError):
            return False

    def wants(self, name: str) -> bool:
        method = name.partition("(")[0].replace("$", ".")
        globs = (glob.replace("$", ".") for glob in self.only)
        return not self.only or any(fnmatchcase(f".{method}", f"*.{glob}") for glob in globs)


def read_record(folder: Path) -> RunRecord | None:
    try:
        return msgspec.json.decode((folder / RUN_FILE).read_bytes(), type=RunRecord)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
