"""What the analysis of a run gives. These records are cached, and hold no sites."""

from collections.abc import Hashable

from msgspec import Struct

from irlsp.ir.frames import Frame
from irlsp.ir.method_sizes import Size
from irlsp.ir.sites import Kind, Why
from irlsp.runs.history import Compiled
from irlsp.settings import Severity
from irlsp.sources.as_run import RunFiles
from irlsp.sources.place import Place, Wanted

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "information", "hint")
"""Worst first."""
WARNINGS = SEVERITIES[:2]


class Evidence(Struct, frozen=True, array_like=True, gc=False):
    compiled: Compiled
    nodes: tuple[int, ...]
    """Ids in the graph of `phase`."""
    later_phase: int | None = None
    """As in `Site`."""

    @property
    def phase(self) -> int | None:
        return self.compiled.compilation.phase if self.later_phase is None else self.later_phase


class Related(Struct, frozen=True, array_like=True, gc=False):
    place: Place
    message: str


class Finding(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """One rule, range and compiled function. All texts are plain, never Markdown."""

    rule: str
    message: str
    """What happens and how often."""
    place: Place
    function: str
    written_in: str = ""
    """The JVM method whose code it is, which `function` may only inline."""
    owner: int = 0
    """The index of its function in the run."""
    subject: str = ""
    guest_type: str = ""
    """The main type in the guest's words: `Vec`, `tuple`."""
    why: str = ""
    advice: str = ""
    idiom: str = ""
    """The name of the one that the advice is from: `java/enum-values`."""
    notes: tuple[str, ...] = ()
    cause: Related | None = None
    """The place that `why` names."""
    cause_kind: Why | None = None
    cause_detail: str = ""
    """As in `Cause`."""
    in_callee: bool = False
    """The work is inside a library's method that is inlined here."""
    callers: tuple[Related, ...] = ()
    """The inlining chain, innermost first."""
    hot_callers: tuple[Related, ...] = ()
    """Those that account for most of its samples."""
    interpreter: tuple[Related, ...] = ()
    """For a finding on a guest program, the interpreter's frames."""
    receivers: tuple[tuple[str, float], ...] = ()
    """Types seen at a call, with their shares."""
    evidence: tuple[Evidence, ...] = ()
    """None where only samples show the work."""
    mirror: bool = False
    """A guest finding again, on the interpreter's line; sums leave it out."""
    repeat: bool = False
    """Another function of the same name has this finding too; lists leave it out."""

    # How much, by the compiler.
    frequency: float | None = None
    estimated: bool = False
    loop_depth: int = 0
    bytes_per_call: float | None = None
    size_unknown: bool = False
    """It allocates something that `bytes_per_call` leaves out."""
    cost: float = 0.0
    """Frequency times cost times the function's likely calls, for ranking only."""

    # How much, by the samples.
    bytes_share: float | None = None
    time_share: float | None = None
    """Its own parts of the run's. None where the run has no such samples."""
    by_bytes: bool = False
    """It is about objects, so its bytes rank it, and not its time."""
    importance: float = 0.0
    """The share that it ranks by: its whole expression's, of the bytes or of the time."""
    samples: int = 0
    """Behind `importance`."""
    size_measured: bool = False
    """`bytes_per_call` comes from samples."""
    sampled_only: bool = False
    """No dump shows this work as hot."""
    benchmarked: bool = False
    """It is compiled into a JMH method. Graal may record its samples in JMH's loop, where they are lost."""

    # What counts against a warning.
    minor: bool = False
    """Costs too little to count against a function: an unbox."""
    harmless: bool = False
    """It is how the JIT works, or nothing can be done about it."""
    first_tier: bool = False
    """The last tier has not had its say."""
    doubtful: bool = False
    """By the dump, the work may never happen; a note says why."""
    unprofiled: bool = False
    """A call whose site has no profile, so that nothing shows its receivers to vary."""
    only_uninlined: bool = False
    """By the dump, every caller inlines the function and removes the work."""
    confirmed: bool = False
    """Samples show that the work happens."""
    refuted: bool = False
    """As in `Measure`."""

    # What `steps/severity.py` makes of all that. An edit changes none of these.
    severity: Severity = "warning"
    compiled_severity: Severity | None = "warning"
    """By the dumps alone, so that a gate does not flicker with samples. None where they don't show it."""
    small: bool = False
    """It is a hint only because the samples give it too little of the run."""

    earlier_run: str = ""
    """Names its run, where that is not the newest."""

    @property
    def is_doubtful(self) -> bool:
        return (self.doubtful and not self.confirmed) or self.refuted


class Witnessed(Struct, frozen=True, array_like=True, gc=False):
    """Objects that many samples show a compiled method to make, though its dump has no such hot work."""

    kind: Kind
    subject: str
    place: Place
    cold: bool
    """The dump has them on a cold path, so the bounds allow for them."""


class Heap(Struct, frozen=True, array_like=True, gc=False):
    """What one compilation allocates in a call, hot or not."""

    bytes: int
    """The estimate, which lies between `least` and `most`."""
    cold_bytes: int
    least: int
    most: int | None
    witnessed: tuple[Witnessed, ...] = ()
    profiled: tuple[str, ...] = ()
    """Those of `loops` and `branches` whose counts the bounds rest on. The counts end at the compilation."""
    later: str = ""
    """Names a caller that inlined it afterwards, and whose counts have raised `most`."""
    calls: tuple[str, ...] = ()
    """Names its hot calls that were not inlined, the hottest first. The bounds leave them out."""

    @property
    def unexplained(self) -> bool:
        return any(not each.cold for each in self.witnessed)

    @property
    def unknown(self) -> bool:
        """There is more than `bytes`, and nothing says how much."""
        return self.most is None


class Function(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """A function as one run leaves it."""

    name: str
    short_name: str
    key: str
    """The same in every run. Guest functions may share one, and then `section` tells them apart."""
    section: tuple[int, int] = (0, 0)
    place: Place
    """Its name or first line."""
    chosen: tuple[Compiled, ...] = ()
    """As in `History`. There are none where only a trace or samples name the function."""
    history: tuple[Compiled, ...] = ()
    """All of its compilations, newest first. They don't repeat its name and frame."""
    only_recorded: bool = False
    """Its run is a recording alone, so that nothing tells whether it was compiled."""
    heap: tuple[Heap, ...] = ()
    """Of each that is chosen."""
    inlined_into: str = ""
    """Names the last-tier callers that inline it: the user's, if there are any."""
    warned_in: str = ""
    """Names the other functions that have a warning on its code."""
    inlines: tuple[int, ...] = ()
    """The user's functions in its chosen compilations, as indexes into `RunAnalysis.inlined`."""
    failed: bool = False
    """Its newest compilation did."""
    failed_late: bool = False
    size: Size | None = None
    warnings: dict[str, int] | None = None
    """By rule, to compare with another run's. None unless the last tier compiled it."""
    bytes_share: float | None = None
    time_share: float | None = None
    """Of the code that is written in it, wherever that was inlined."""

    # These depend on today's text and on the other runs, so `results` sets them.
    findings: tuple[Finding, ...] = ()
    edited: bool = False
    """Its code, or that of a finding that it inlines, is no longer what ran."""
    edited_callee: str = ""
    """Names what it inlines that is no longer what ran: `Cart.add`, `code from main.js`."""
    newer_source: str = ""
    """Names a file of its code, inlined or not, that is newer than the classes that ran."""
    summary: str = ""
    """For a lens: `2 allocations · ~56 B/call (estimate) · 1 allocation fewer`, `clean`."""


class Win(Struct, frozen=True, array_like=True, gc=False):
    """Work that the compiler removed. It is placed only when its file is opened."""

    kind: Kind
    frame: Frame
    wanted: Wanted
    subject: str
    notes: tuple[str, ...]
    owners: list[int]
    guest_name: str = ""
    """As in `Site`, but only in the guest view."""


class FileDetail(Struct, frozen=True, array_like=True, gc=False):
    """What only an open file needs."""

    wins: list[Win] = []
    inlined: list[tuple[Frame, list[int]]] = []
    """Its functions, each with the indexes of a few that inline it."""


class Totals(Struct, frozen=True, array_like=True, gc=False):
    """What the samples of a run add up to, in the window that counts."""

    bytes: int
    allocation_samples: int
    execution_samples: int
    seconds: float
    window: str
    """In words: `the second half of the run (2.1 to 4.3 s)`."""
    warm_up_share: float = 0.0
    """Of the bytes: work that the last tier removed."""
    elsewhere_share: float = 0.0
    """Of the bytes: those with none of the user's code on the stack."""
    biased: bool = False
    whole_bytes: int = 0
    """Of the whole recording, which does not depend on the window."""
    by_function: bool = False
    """The samples are a guest program's: they tell only the time of each function."""


class RunAnalysis(Struct, frozen=True, kw_only=True, array_like=True):
    id: str
    title: str
    time: float
    paths: list[str]
    command: str = ""
    """Its VM's main class and arguments, where it has no record that tells runs apart better."""
    limit: str = ""
    """As in `RunContents`."""
    small_program: bool = False
    totals: Totals | None = None
    functions: list[Function]
    inlined: list[Related] = []
    """The user's functions that any of those inlines, each with its name."""
    findings: bytes
    """A packed list of `Finding`, the most important first. A superseded run's are never decoded."""
    details: dict[str, bytes]
    """A packed `FileDetail` for each `Place.name`."""
    files: RunFiles


def range_key(place: Place) -> Hashable:
    return place.name, place.line, place.span
