"""What a picture shows, before it has a layout or a format. Styles are class names of `picture.css`."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct


class Options(Struct, frozen=True):
    """What the reader has chosen."""

    view: Literal["blocks", "neighbourhood"] = "blocks"
    unfolded: tuple[Literal["state", "constant", "pi", "marker", "cold", "routine"], ...] = ()
    opened: tuple[int, ...] = ()
    """The folds that were clicked, or in a neighbourhood the nodes that were grown."""


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    """Printable."""
    style: str = ""
    node: int | None = None
    """The node that the text refers to."""


Line = list[Cell]


@dataclass(slots=True)
class Row:
    lines: list[Line]
    style: str
    node: int | None = None
    opens: int | None = None
    """For a row that stands for something folded: what to add to `Options.opened` to see it."""
    aside: str = ""
    """Goes at the right end of the first line."""
    divided: bool = False
    """It starts another block in the same box."""


@dataclass(slots=True)
class Box:
    rows: list[Row]
    style: str
    loop: int | None = None
    more: int = 0
    """For a box that is one node: how many of its neighbours are left out."""
    rounded: bool = False
    most: int = 0
    """What `more` was when the box was first drawn. It keeps the width that it had then."""


@dataclass(frozen=True, slots=True)
class Link:
    source: int
    """An index into `Picture.boxes`, like `target`."""
    target: int
    style: str
    label: str = ""
    back: bool = False
    """It runs against the flow of the picture."""
    weight: int = 1
    """Heavier links are kept straighter."""
    length: int = 1
    """The least number of levels that it spans."""


@dataclass(frozen=True, slots=True)
class Loop:
    parent: int | None
    label: str


@dataclass(slots=True)
class Picture:
    boxes: list[Box] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    loops: dict[int, Loop] = field(default_factory=dict)
    added: dict[int, int] = field(default_factory=dict)
    """The boxes that are put in after the others, in order, each with the box that it goes beside."""

    @property
    def nodes(self) -> list[int]:
        return [row.node for box in self.boxes for row in box.rows if row.node is not None]


def printable(text: str, limit: int | None = None) -> str:
    """One line that no format or terminal acts on: other characters are spelled as escapes."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"
