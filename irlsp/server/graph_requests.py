"""What the viewer's page asks, in `irlsp/view`. `irlsp/view/page/protocol.d.ts` is the page's side."""

from typing import Annotated

from msgspec import Meta, Struct

from irlsp.view.jobs import Chosen, Shown
from irlsp.view.picture import Options
from irlsp.view.viewer import Target


class Position(Struct):
    line: int
    character: int


class Cursor(Struct):
    uri: str
    position: Position
    end: Position | None = None
    """Of a range, which tells apart expressions that start together."""


class Open(Struct, tag="open"):
    target: Target


class Check(Struct, tag="check"):
    """Like every request about a graph, this fails if the dump is no longer what was opened."""

    shown: Shown


class Draw(Check, tag="picture"):
    options: Options
    chosen: Chosen | None
    before: int | None
    rules: dict[int, str]


class Describe(Check, tag="panel"):
    node: int


class Index(Check, tag="index"):
    pass


class Count(Check, tag="counts"):
    phases: list[int]


class Locate(Check, tag="cursor"):
    cursor: Cursor


class Explain(Struct, tag="explain"):
    cursor: Cursor
    within: Target | None = None
    """The compilation to look in first."""


class ListCode(Struct, tag="assembly"):
    target: Target


class FindSource(ListCode, tag="source"):
    """Where a line of the listing is in today's text."""

    line: Annotated[int, Meta(ge=0)]


class FindLines(ListCode, tag="lines"):
    cursor: Cursor


Request = (
    Open | Check | Draw | Describe | Index | Count | Locate | Explain | ListCode | FindSource | FindLines
)
