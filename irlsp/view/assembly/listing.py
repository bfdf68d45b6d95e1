"""What the command prints and the page shows. `irlsp/view/page/protocol.d.ts` is the page's side.

All texts are plain and printable.
"""

from msgspec import Struct


class Line(Struct):
    """A source line of one method."""

    method: str
    place: str
    """`Orders.java:21`."""
    text: str
    """As it ran. Empty where the source is not at hand."""
    samples: int = 0
    """In this code, with those of what the line inlines."""


class Heading(Struct):
    line: int
    """An index into `Listing.lines`."""
    depth: int
    """The number of calls through which it was inlined."""
    first: bool = False
    """Its line's samples are told here, and not where the line comes again."""
    findings: list[int] = []
    """Indexes into `Listing.findings`, each told once."""


class Row(Struct):
    offset: int
    mnemonic: str
    operands: str
    label: str = ""
    """By which jumps lead here."""
    target: str = ""
    """A label, which follows the operands."""
    comment: str = ""
    rule: str = ""
    """Of the finding whose work it does."""


class Group(Struct):
    """Instructions of one line, reached through one chain of inlined calls."""

    lines: list[int]
    """The chain, outermost first."""
    headings: list[Heading]
    """Those of the chain that differ from the group before."""
    rows: list[Row]


class Stretch(Struct):
    groups: list[Group]
    fold: str = ""
    """Sums up cold code. Empty for the rest."""


class Marked(Struct):
    rule: str
    message: str
    line: int | None


class Choice(Struct):
    label: str
    dump: str
    unit: int
    id: int
    shown: bool


class Listing(Struct):
    title: str
    summary: str
    notes: list[str]
    choices: list[Choice]
    """The function's compilations that have code."""
    lines: list[Line]
    samples: int
    hottest: list[int]
    """Indexes into `lines`."""
    findings: list[Marked]
    stretches: list[Stretch]
