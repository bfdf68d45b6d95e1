"""What a worker keeps of a dump. These records are cached, so they depend on no source or setting."""

from enum import StrEnum

from msgspec import Struct

from irlsp.ir import samples
from irlsp.ir.frames import NOWHERE, Frame, GuestFrame, HostFrame, Position, SourceText
from irlsp.ir.layout import BOXED, Layout
from irlsp.ir.method_sizes import Size

INTERNAL = "internal"
"""The `Site.guest_name` of what a guest program has no word for."""


class Kind(StrEnum):
    """What a site does. `Site.subject` is named after each."""

    ALLOCATION = "allocation"  # the type, as Java spells it: `demo.geo.Point`, `int[]`
    BOX = "box"  # the primitive: `long`
    UNBOX = "unbox"  # the primitive
    INDIRECT_CALL = "indirect-call"  # `demo.geo.Shape.area`; empty for a guest call
    DIRECT_CALL = "direct-call"  # the same, or the guest function's name
    LOCK = "lock"  # the locked type, if known
    FRAME = "frame"  # a materialized Truffle frame
    DEOPT = "deopt"  # an unconditional deoptimization, or a trap hit at run time; the reason
    SPILL = "spill"  # one site a loop; `Site.count` is its number of stack moves

    REMOVED_ALLOCATION = "removed-allocation"
    REMOVED_BOX = "removed-box"
    REMOVED_LOCK = "removed-lock"
    INLINED_CALL = "inlined-call"
    FOLDED = "folded"  # the constant


CALL_KINDS = (Kind.DIRECT_CALL, Kind.INDIRECT_CALL)
"""The calls that were not inlined."""


class Why(StrEnum):
    """Why work survived. `Cause.detail` is named after each."""

    STORED_IN_FIELD = "stored-in-field"  # the field
    STORED_IN_ARRAY = "stored-in-array"
    PASSED_TO_CALL = "passed-to-call"  # the method
    RETURNED = "returned"
    THROWN = "thrown"
    MERGED = "merged"  # the method, where a call's results for several classes of receiver are merged
    HOLDS_ITSELF = "holds-itself"  # the type of the object through which it does, if there is one
    HELD_BY_OBJECT = "held-by-object"  # the type of the object that holds it and escapes
    NOT_REPLACEABLE = "not-replaceable"  # it does not escape; what keeps it whole, in words
    BOXED_VECTOR = "boxed-vector"  # of the Vector API; how it leaves its register, in words, if known
    GUEST_ARGUMENT = "guest-argument"  # Truffle's calling convention; the callee, if known
    GUEST_RESULT = "guest-result"  # the same, for the value that the function returns
    BOUNDARY = "boundary"  # the callee is a Truffle boundary
    INLINING_REFUSED = "inlining-refused"  # the compiler's reason
    TRAP_HIT = "trap-hit"  # seen at run time, `Site.count` times; the action


class Refusal(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a JVM method that was not inlined."""

    callee: str
    """As `Site.subject` names it."""
    reason: str
    """In the compiler's words."""
    size: Size | None = None
    unloaded: tuple[str, ...] = ()
    """The classes of its signature that were not loaded."""


class Cause(Struct, frozen=True, array_like=True, gc=False):
    why: Why
    detail: str = ""
    position: Position = NOWHERE
    inferred: bool = False
    """Worked out from bytecode, not stated by the compiler."""
    in_handler: bool = False
    """It is in an exception handler that was compiled, though nothing shows it to run."""
    refusal: Refusal | None = None
    """Why the call that it names was not inlined."""

    @property
    def is_box_cache(self) -> bool:
        """The merge is the one in a box's `valueOf`, of a new box and a cached one."""
        holder, _, name = self.detail.rpartition(".")
        return self.why is Why.MERGED and name == "valueOf" and holder in BOXED


class Site(Struct, frozen=True, array_like=True, gc=False):
    """One piece of work in compiled code, or one that the compiler removed."""

    kind: Kind
    position: Position
    subject: str = ""
    frequency: float | None = None
    """Executions per call: 0 on a pruned or exception path, None where the dump doesn't tell."""
    estimated: bool = False
    """A branch on the way had no profile."""
    loop_depth: int = 0
    size: int | None = None
    """Bytes per execution."""
    cause: Cause | None = None
    nodes: tuple[int, ...] = ()
    """Ids in the judged graph, or in that of `later_phase`."""
    receivers: tuple[tuple[str, float], ...] = ()
    """Types seen at a call, with their shares."""
    count: int = 1
    part_of: int | None = None
    """The index of the site that this one only serves: a call's argument array, an object's storage."""
    notes: tuple[str, ...] = ()
    """Further facts for the hover, as sentences."""
    doubtful: bool = False
    """It may never run for this caller: the counts behind `frequency` are others' too. A note says why."""
    outdated: bool = False
    """A method of its chain has been built again since, with other bytecode."""
    size_range: tuple[int, int | None] | None = None
    """Where the bytes of one execution may not be `size`: the least, and the most if there is one."""
    recorded_at: tuple[HostFrame, ...] = ()
    """The frames that a sample of this allocation has, where they are not those of `position`."""
    guest_name: str = ""
    """`subject` in a guest's words: `tuple`, or for a call into the interpreter `hash table`."""
    guest_owner: str = ""
    """For internal storage, the guest's type that it is for, if that is known."""
    later_phase: int | None = None
    """For work that the judged graph does not have yet, such as spills: the phase that shows it."""
    moved: bool = False
    """The compiler may have moved it onto a rarer path, so that slower code makes far more of it."""

    @property
    def is_interpreters_call(self) -> bool:
        """Of a guest's site: it calls a method of the interpreter, and no guest function."""
        is_boundary = self.cause is not None and self.cause.why is Why.BOUNDARY
        return is_boundary or (self.kind is Kind.INDIRECT_CALL and bool(self.subject))

    @property
    def least_size(self) -> int:
        return self.size_range[0] if self.size_range else self.size or 0

    @property
    def most_size(self) -> int | None:
        """Where this is None, any sum of bytes that has the site is only a lower bound."""
        return self.size_range[1] if self.size_range else self.size

    @property
    def likely_size(self) -> int | None:
        return max(self.size or 0, self.least_size) or self.size


class Tier(StrEnum):
    FIRST = "first"  # Truffle's first tier, or C1
    LAST = "last"
    UNKNOWN = "unknown"


class Compiler(StrEnum):
    GRAAL = "graal"
    TRUFFLE = "truffle"
    C1 = "c1"
    C2 = "c2"


class Run(Struct, frozen=True, array_like=True, gc=False):
    id: str
    """Equal for all compilations of one VM, or of one `irlsp run`."""
    label: str = ""
    """Tells apart VMs of one run that are judged apart: a JMH benchmark and its parameters."""
    process: str = ""
    """Tells apart all VMs of one run."""
    command: str = ""
    """The VM's main class and arguments."""
    limit: str = ""
    """The flag that held its optimizing compiler back."""


class GuestEntry(Struct, frozen=True, array_like=True, gc=False):
    """A guest function that Java calls, as it is inlined into the compilation of that call."""

    function: GuestFrame
    name: str
    counted: float
    """Its share of the calls that were made before there was compiled code."""
    frequency: float
    """How often the graph takes it to be entered, on the scale of `Site.frequency`."""
    inlined: tuple[Frame, ...] = ()


class Compilation(Struct, frozen=True, array_like=True, gc=False):
    unit: int
    """Its `Unit.index` in the dump."""
    compiler: Compiler
    id: int
    """Grows within a VM."""
    run: Run
    time: float
    """Seconds since the epoch, from the dump itself; 0 where it has none."""
    name: str
    """`demo.Cases.escapes(int)`, or a guest function's name without what changes from run to run."""
    function: Frame | None
    tier: Tier = Tier.LAST
    osr: bool = False
    target: str = ""
    """Tells the splits of a guest function apart, within a run."""
    phase: int | None = None
    """The `Phase.index` of the judged graph, or of a log's inlining tree."""
    judged: bool = True
    """False where the dump ends before there is anything to judge, so no sites does not mean clean."""
    failure: str | None = None
    """Set when the compiler gave up: the reason, or empty where it is not recorded."""
    sites: tuple[Site, ...] = ()
    inlined: tuple[Frame, ...] = ()
    """The functions that were inlined, each once."""
    texts: tuple[SourceText, ...] = ()
    advice: tuple[str, ...] = ()
    """What the dump lacks and the flag or setting that would add it, as sentences."""
    incomplete: bool = False
    """Some of its work can't be seen, so it is never called clean."""
    called_as: str = ""
    """Where it was compiled as part of a lambda's class, the name by which callers reach it: `apply`."""
    benchmark: bool = False
    """It is of the JMH method that its fork measures, so its frequencies are per operation."""
    unknown_zone: str = ""
    """Set while `time` is a local time, to a zone's name that doesn't tell the offset. `runs` finds that."""
    assumed_layout: Layout | None = None
    """What its sizes rest on, where the dump doesn't tell."""
    unrecognised: tuple[str, ...] = ()
    """The classes of nodes that may allocate, and that its reader doesn't know. It is then `incomplete`."""
    has_code: bool = False
    """Its dump holds its machine code."""
    ahead_of_time: bool = False
    """It was compiled before the program ran, hot or not, and as a rule with no profile."""
    settled: bool = False
    """It is of the first tier, and the VM means to leave it there, as it does with trivial methods."""
    size: Size | None = None
    """Of a JVM method."""
    entries: tuple[GuestEntry, ...] = ()
    """Where it is of a call from Java to a guest. `runs` makes a compilation of each."""
    hosted: bool = False
    """It was made so, and its graph is that of the whole call."""


class EventKind(StrEnum):
    FAILED = "failed"
    INVALIDATED = "invalidated"
    TRANSFERRED = "transferred"  # to the interpreter, from code that was kept; see `Event.site`
    NOT_INLINED = "not-inlined"  # the call at `Event.position`
    TOO_LARGE = "too-large"  # the JVM method at `Event.position` ran, and is too large to be compiled
    RAN_OPTIMIZED = "ran-optimized"  # samples of a guest function, with all that it inlines
    RAN_SLOWLY = "ran-slowly"  # the same, in the interpreter or the first tier


class Event(Struct, frozen=True, array_like=True, gc=False):
    """Something that a trace or log says happened to a function's compiled code."""

    kind: EventKind
    run: Run
    name: str
    """As `Compilation.name`."""
    reason: str = ""
    position: Position = NOWHERE
    function: GuestFrame | None = None
    """With only its first line and its file's name."""
    site: Site | None = None
    """Where a transfer happened, and how often."""
    lasting: bool = False
    """A failure after which the whole function is not compiled again."""
    time: float = 0
    """Of its run, or of its first sample."""
    samples: int = 0
    seconds: float = 0
    """Of CPU time, which the samples stand for."""
    size: Size | None = None


class Problem(Struct, frozen=True, array_like=True, gc=False):
    file: str
    message: str
    cut: bool = False
    """The file ends early, which is no problem while it is still being written."""


class Summary(Struct, frozen=True, array_like=True, gc=False):
    """All that is kept of one dump file."""

    path: str
    compilations: tuple[Compilation, ...] = ()
    events: tuple[Event, ...] = ()
    problems: tuple[Problem, ...] = ()
    companions: tuple[str, ...] = ()
    """Other files that were looked for, found or not. The summary is void when one changes."""
    resume: bytes = b""
    """The reader's own note of how far it came, so that it can read only what a growing file gains."""
    profile: "samples.Profile | None" = None
