"""What the user asks of a run, and how it is to be started."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from irlsp.ir.layout import Layout
from irlsp.launch.benchmarks import Benchmark

Phases = Literal["escape", "regalloc", "all"]


@dataclass(frozen=True)
class Request:
    command: tuple[str, ...]
    program: Path
    """The command's first word, as found on the PATH."""
    environment: Mapping[str, str]
    folder: Path
    only: tuple[str, ...] = ()
    phases: Phases | None = None
    scratch: Path | None = None
    """The folder where JFR is to write, if the run is to be measured."""
    wait: bool = True


@dataclass
class Plan:
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    """Those that differ from the user's environment."""
    notes: list[str] = field(default_factory=list)
    """To be said before the run."""
    obstacles: list[str] = field(default_factory=list)
    """Likely reasons, to be said if none of the user's code gets compiled."""
    cause: str = ""
    """Why none of it will be, where that is certain."""
    elsewhere: list[str] = field(default_factory=list)
    """Where the user's own flags send dumps. A name may hold HotSpot's `%p` and `%t`."""
    benchmarks: Mapping[str, Benchmark] | None = None
    """Set where the command runs JMH: the benchmarks, as far as they are known."""
    waits: bool = False
    """The program waits for its compilations, by our flags or by the user's."""
    unseen: bool = False
    """Its JVMs are to be asked for a recording once they run, as they may lack JFR."""
    hides_vm_output: bool = False
    """What its JVMs would print goes only to their logs, to be told afterwards."""
    layout: Layout | None = None
    """Of its VM's objects, where its dumps won't tell."""
    records_build_tools: bool = False
    """Of the JVMs that leave a recording, only those that leave a log run the user's code."""
