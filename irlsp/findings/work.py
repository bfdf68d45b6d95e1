"""A piece of work: all that one function does of one kind at one range. Each step adds facts to it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from irlsp.findings.model import Evidence
from irlsp.findings.steps.anchor import Anchor
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Cause, Compilation, Compiler, Kind, Site, Why
from irlsp.sources.place import Place

HEAP_KINDS = (Kind.ALLOCATION, Kind.BOX, Kind.FRAME)
NEGLIGIBLE = 1e-3
"""Sites below this share of the hot threshold count for nothing."""
_ALIKE = 0.9
_NANOSECONDS_PER_BYTE = 0.25


@dataclass(frozen=True, slots=True)
class Inside:
    """What a call into a library allocates."""

    callee: Method
    maker: Method
    """The deepest method in which most of the bytes are made."""
    types: list[tuple[str, float]]
    """With their shares of those bytes, the largest first."""
    methods: list[Method]
    """Those through which a good part of the bytes go."""


@dataclass(slots=True)
class Measure:
    """What the samples say."""

    bytes_share: float = 0.0
    time_share: float = 0.0
    """Its own parts."""
    importance: float = 0.0
    """Its expression's share, in all functions: of the bytes for objects, and else of the time."""
    samples: int = 0
    """Behind `importance`."""
    confirmed: bool = False
    each: float | None = None
    """The bytes of one execution of the expression."""
    inside: Inside | None = None
    callers: list[tuple[HostFrame, Method, float]] = field(default_factory=list)
    """Each with the method that it calls, and its share of the expression's samples."""
    array_bytes: int | None = None
    """The usual size of the arrays that it makes."""
    function_share: float | None = None
    """Of the time, where samples tell only the function. `importance` is then an estimated part of it."""
    stacks: Callable[[], Counter[tuple[HostFrame, ...]]] = Counter
    """Gives the expression's bytes by the frames from its own outward."""
    refuted: bool = False
    """It is a box with no samples, where it would have many if its values missed the cache."""


@dataclass(slots=True, kw_only=True)
class Work:
    kind: Kind
    place: Place
    anchor: Anchor | None
    """None for work with no position."""
    owner: int
    """The index of its function."""
    compilation: Compilation | None = None
    """None where only samples show the work, and then there are no sites."""
    label: str = ""
    """Of its JMH fork."""
    sites: tuple[Site, ...] = ()
    """Heaviest first."""
    frames: frozenset[HostFrame] = frozenset()
    """The anchors of all its sites."""
    evidence: tuple[Evidence, ...] = ()
    """One for each split that has the work."""
    splits: int = 1
    on_interpreter: bool = False
    mirror: bool = False
    subjects: list[str] = field(default_factory=list)
    cause: Cause | None = None
    only_passed: bool = False
    """The cause is a call that takes the object, and nothing shows that it was not inlined."""
    frequency: float | None = None
    bytes_per_call: float | None = None
    size_unknown: bool = False
    size_measured: bool = False
    first_tier: bool = False
    doubtful: bool = False
    """It is hot only by sites that may never run for this caller."""
    removed_by: str = ""
    """Names its function's callers, where all of them inline it and remove this work."""
    notes: tuple[str, ...] = ()
    measure: Measure | None = None

    @property
    def subject(self) -> str:
        return self.sites[0].subject if self.sites else self.subjects[0]

    @property
    def compiler(self) -> Compiler | None:
        return self.compilation.compiler if self.compilation else None

    @property
    def ahead_of_time(self) -> bool:
        return self.compilation is not None and self.compilation.ahead_of_time

    @property
    def confirmed(self) -> bool:
        return self.measure is not None and self.measure.confirmed

    @property
    def estimated(self) -> bool:
        return any(site.estimated for site in self.sites)

    @property
    def loop_depth(self) -> int:
        return max((site.loop_depth for site in self.sites), default=0)

    @property
    def frequency_of_each(self) -> float | None:
        """Of the commonest subject: three objects that are made together are made once a call, not thrice."""
        if self.size_measured or not self.sites:
            return self.frequency
        return self.frequency and sum(max(_by_subject(sites)) for sites in self.alternatives)

    @property
    def alternatives(self) -> list[Sequence[Site]]:
        """Its sites, by the receiver's class where a call has several. Each time, just one of them runs."""
        # A guest's chains are cut short, so they don't start at one frame.
        chains = [site.position.host[::-1] for site in self.sites if self.compiler is not Compiler.TRUFFLE]
        for frames in zip(*chains, strict=False):
            if len(set(frames)) > 1:
                methods = [frame.method for frame in frames]
                if len({each.name for each in methods}) == 1:
                    pairs = grouped(zip(methods, self.sites, strict=True), lambda pair: pair[0].holder)
                    return [[site for _, site in same] for same in pairs]
                break
        return [self.sites]

    @property
    def makes_one_of_several(self) -> bool:
        types = [{site.subject for site in sites} for sites in self.alternatives]
        return all(len(each) == 1 for each in types) and set(self.subjects) == set().union(*types)

    @property
    def has_rarer_subjects(self) -> bool:
        each = (_by_subject(sites) or [0] for sites in self.alternatives)
        return not self.size_measured and any(min(rates) < _ALIKE * max(rates) for rates in each)

    def nanoseconds(self, each: float) -> float:
        """Roughly, in one call of its function, where one execution takes `each`."""
        executions = sum((site.frequency or 1) * site.count for site in self.sites)
        return executions * each + (self.bytes_per_call or 0) * _NANOSECONDS_PER_BYTE


def _by_subject(sites: Sequence[Site]) -> list[float]:
    return [sum(site.frequency or 0 for site in alike) for alike in grouped(sites, lambda site: site.subject)]


def is_observed(site: Site) -> bool:
    """Seen to happen while the program ran, whatever the profile had promised."""
    return site.cause is not None and site.cause.why is Why.TRAP_HIT
