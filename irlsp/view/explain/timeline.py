"""What the command prints and the page shows. `irlsp/view/page/protocol.d.ts` is the page's side.

All texts are plain and printable. Names of code are in backquotes, as in a finding.
"""

from enum import StrEnum

from msgspec import Struct


class Change(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    LOWERED = "lowered"
    MOVED = "moved"
    REMOVED = "removed"


class Step(Struct):
    phase: str
    change: Change
    text: str
    nodes: list[int]
    """In the graph after the step. Those that a removal takes away are in the graph before it."""
    replaced: list[int] = []
    """In the graph before the step: those that `nodes` take the place of."""
    graph: int | None = None
    """The `Phase.index` of the graph after the step. Machine code has none."""
    before: int | None = None
    between: tuple[str, str] | None = None
    """The two graphs' names, where the dump doesn't tell which phase it was."""
    code: list[str] = []


class Timeline(Struct):
    expression: str
    place: str
    """`src/demo/Cases.java:18:19`."""
    compilation: str
    dump: str
    unit: int
    steps: list[Step]
    notes: list[str]
    only: str | None = None
    """Where a run with all phases would tell more, the function as `--only` takes it."""
