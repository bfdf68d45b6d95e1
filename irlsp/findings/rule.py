"""What a rule is, and what it is given to explain."""

from collections.abc import Callable, Mapping
from enum import Enum, auto

from msgspec import Struct

from irlsp.findings import guest_words, wording
from irlsp.findings.code import Code
from irlsp.findings.fate import Fate
from irlsp.findings.model import Function
from irlsp.findings.work import HEAP_KINDS, Work
from irlsp.ir.frames import NOWHERE, Method, Position, only_in_jdk
from irlsp.ir.sites import INTERNAL, Cause, Kind
from irlsp.runs.history import History
from irlsp.settings import Severity
from irlsp.sources.place import Place

_SEVERAL = 1.5


class Reader(Enum):
    JAVA = auto()
    GUEST = auto()
    """Writes a program in a Truffle language, and can't change its interpreter."""
    IMPLEMENTER = auto()


class RunFacts(Struct, frozen=True):
    """What a rule needs to know of the run as a whole."""

    foreign_classes: frozenset[str]
    """Those that were compiled, and whose source is not the reader's."""
    tells_receivers: bool
    """Its dumps list the classes that calls have seen, so a call that has none had no profile."""
    keepers: Mapping[Place, Cause] = {}
    """For an expression whose objects some function stores, where it does."""
    fate_of: Callable[[Work], Fate] = lambda _: Fate()
    limit: str = ""
    """As in `RunContents`."""

    def is_foreign(self, member: str) -> bool:
        holder = member.partition("(")[0].rpartition(".")[0]
        return holder in self.foreign_classes or only_in_jdk(holder)


class Scene(Struct, frozen=True, kw_only=True):
    """A piece of hot work, with the words that a rule needs for it."""

    work: Work
    function: Function
    reader: Reader
    run: RunFacts
    code: Code
    cause: Cause | None = None
    where: str = ""
    """The cause's place as a phrase that starts with a space, ` on line 16`; empty if unknown."""
    quote: str = ""
    """The cause's expression in backticks, if known."""
    through: str = ""
    """The library method, inlined at the cause's place, that the cause is really in."""
    cause_in: Method | None = None
    """That method itself."""
    guest_types: dict[str, str] = {}
    """The subjects that the guest language has a word for."""

    def an_instance(self, subject: str) -> str:
        """`a Point`, `a double`, and to a guest's author `a tuple`."""
        if self.reader is Reader.GUEST and (subject in self.guest_types or subject.endswith("[]")):
            return guest_words.an_instance(self.guest_types.get(subject, INTERNAL), self.work)
        return wording.an_instance(subject)

    @property
    def fate(self) -> Fate:
        is_followed = self.reader is Reader.JAVA and self.work.kind is Kind.ALLOCATION
        return self.run.fate_of(self.work) if is_followed else Fate()

    @property
    def instances(self) -> list[str]:
        """What a guest program can see comes before its storage."""
        names = dict.fromkeys(map(self.an_instance, self.work.subjects))
        return sorted(names, key=lambda name: name == guest_words.an_instance(INTERNAL, self.work))

    @property
    def callees(self) -> list[str]:
        if self.reader is Reader.GUEST:
            return guest_words.callees(self.work)
        return [wording.member(subject) for subject in self.work.subjects]

    @property
    def inside(self) -> str:
        """The library method, called at the work's place, that the work is really in."""
        if self.work.measure and self.work.measure.inside:
            return wording.method_name(self.work.measure.inside.callee)
        callee = self.work.anchor.callee if self.work.anchor else None
        return wording.method_name(callee.method) if callee and callee.line else ""

    @property
    def unit(self) -> str:
        return "operation" if any(each.compilation.benchmark for each in self.function.chosen) else "call"

    def amount(self) -> str:
        """How often and how much, to end a message with: ` on every call (24 bytes per call)`."""
        work = self.work
        frequency = work.frequency_of_each
        often = "" if frequency is None else f" {wording.how_often(frequency, self.unit)}"
        if frequency and frequency >= _SEVERAL and work.has_rarer_subjects:
            often = f" up to{often.removeprefix(' about')}"
        if often and work.anchor and work.anchor.is_inlined and not work.on_interpreter:
            often += f" of {self.function.short_name}"
        loop = {0: "", 1: " in a loop"}.get(work.loop_depth, f" in a loop {work.loop_depth} deep")
        facts = [self._bytes(), "estimated" if work.estimated and often and not work.size_measured else ""]
        aside = ", ".join(filter(None, facts))
        return f"{often}{',' if often and loop else ''}{loop}{f' ({aside})' if aside else ''}"

    def _bytes(self) -> str:
        work = self.work
        least = "at least " if work.size_unknown else ""
        if work.bytes_per_call:
            verb = "" if work.kind in HEAP_KINDS else "allocating "
            return f"{verb}{least}{wording.size(work.bytes_per_call)} per {self.unit}"
        if work.measure and work.measure.each:
            return f"{wording.size(work.measure.each)} each time"
        if work.sites and work.sites[0].size:
            return f"{least}{wording.size(work.sites[0].size)} each"
        return "size not known" if work.size_unknown and not work.confirmed else ""


class Explanation(Struct, frozen=True):
    what: str
    """Starts with a verb in lower case, so that the expression can stand before it."""
    why: str = ""
    advice: str = ""
    link: str = ""
    """What to say at the cause's place: `escapes here`."""
    harmless: bool = False
    minor: bool = False
    unprofiled: bool = False
    first_tier: bool = False
    """These four are facts of the `Finding`."""
    position: Position = NOWHERE
    """The cause's, from a rule about a whole function."""
    passing: bool = False
    """It ends with the warm-up, so it ranks below all work."""


class Rule(Struct, frozen=True, kw_only=True):
    name: str
    severity: Severity
    meaning: str
    noun: tuple[str, str]
    """One and many, for counting findings on a lens."""


class WorkRule(Rule, frozen=True, kw_only=True):
    """Words each piece of hot work of some kinds."""

    costs: Mapping[Kind, float]
    """The kinds, each with the rough nanoseconds of one execution. They only rank findings."""
    explain: Callable[[Scene], Explanation | None]


class FunctionRule(Rule, frozen=True, kw_only=True):
    """Looks at a function's compilations as a whole."""

    explain: Callable[[History, Reader], Explanation | None]
