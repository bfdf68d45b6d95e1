"""What the analysis gives the server and the commands."""

from msgspec import Struct

from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compilation, Kind
from irlsp.settings import Severity
from irlsp.sources.place import Place

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "information", "hint")
"""Worst first."""


class Compiled(Struct, frozen=True):
    """A compilation, and the dump that it is in."""

    dump: str
    compilation: Compilation

    @property
    def benchmark(self) -> bool:
        """Whether this is the JMH method that its fork is named after, so that a call is one operation."""
        function, label = self.compilation.function, self.compilation.run.label
        return isinstance(function, HostFrame) and label.partition(" ")[0].endswith(
            f".{function.method.name}"
        )


class Evidence(Struct, frozen=True):
    compiled: Compiled
    nodes: tuple[int, ...]
    """Ids in the judged graph."""


class Related(Struct, frozen=True):
    place: Place
    message: str


class Finding(Struct, frozen=True, kw_only=True):
    """One rule, range and compiled function. All texts are plain, never Markdown."""

    rule: str
    severity: Severity
    message: str
    """What happens and how often."""
    place: Place
    function: str
    minor: bool = False
    """Costs too little to count against a function: an unbox."""
    doubtful: bool = False
    """The work may never happen; a note says why."""
    subject: str = ""
    frequency: float | None = None
    estimated: bool = False
    loop_depth: int = 0
    bytes_per_call: float | None = None
    size_unknown: bool = False
    """It allocates something that `bytes_per_call` leaves out."""
    cost: float = 0.0
    """Frequency times cost, for ranking only."""
    why: str = ""
    advice: str = ""
    notes: tuple[str, ...] = ()
    cause: Related | None = None
    """The place that `why` speaks of."""
    callers: tuple[Related, ...] = ()
    """The inlining chain, innermost first."""
    interpreter: tuple[Related, ...] = ()
    """For a finding on a guest program, the interpreter's frames."""
    receivers: tuple[tuple[str, float], ...] = ()
    """Types seen at a call, with their shares."""
    evidence: tuple[Evidence, ...] = ()
    mirror: bool = False
    """A guest finding again, on the interpreter's line; sums leave it out."""


class Function(Struct, frozen=True, kw_only=True):
    """A compiled function, as its newest compilations leave it."""

    name: str
    place: Place
    """Its name or first line."""
    speaking: tuple[Compiled, ...]
    """The compilations that are judged: one, or one a split or fork. Failed or cut where none is better."""
    history: tuple[Compiled, ...]
    """All of its compilations, newest first."""
    findings: tuple[Finding, ...]
    summary: str
    """For a lens: `2 allocations · ~56 B/call · 1 allocation fewer`, `clean`, `compilation failed`."""
    failed_late: bool = False
    """After the graph that is judged, so that only a trace tells."""


class Hint(Struct, frozen=True):
    """Work that the compiler removed."""

    kind: Kind
    place: Place
    label: str
    tooltip: str


class Analysis(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    """Worst first. Those in libraries and those that are stale are included: see their place."""
    functions: tuple[Function, ...] = ()
    hints: tuple[Hint, ...] = ()
    notices: tuple[str, ...] = ()
    """Why there is less to see than there might be, and what to do about it."""
