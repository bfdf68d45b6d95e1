"""Where a picture's parts go. Graphviz is given sizes only: no text from a dump, and no need for fonts."""

import json
from dataclasses import dataclass

from irlsp.sources.text import display_width
from irlsp.view.choose import ViewError
from irlsp.view.dot import skeleton
from irlsp.view.picture import Box, Link, Picture, Row

CHARACTER = 7.25
"""The width of one column at 12 pixels, in the widest of the usual monospaced fonts."""
SMALL_CHARACTER = 6.1
LINE = 17
PADDING = 8
_POINTS_PER_INCH = 72
# The limits on iterations cost little in looks, and bound the time that a tangled function takes.
_SETTINGS = (
    "nodesep=0.35; ranksep=0.3; nslimit=50; mclimit=0.5;"
    ' node [shape=box, fixedsize=true, label=""]; edge [arrowsize=0.8];'
)

_NO_GRAPHVIZ = (
    "Pictures need the Python package pygraphviz, which is missing. It has no build for Windows on ARM: "
    "install irlsp with an x64 Python there."
)

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Rectangle:
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Route:
    curve: list[Point]
    """A start, then three points for each cubic piece. It runs from source to target."""
    tip: Point
    label: Point | None


@dataclass(frozen=True, slots=True)
class Layout:
    width: float
    height: float
    boxes: list[Rectangle]
    routes: dict[int, Route]
    loops: dict[int, Rectangle]


def row_height(box: Box, row: Row) -> int:
    return LINE * len(row.lines) + (6 if row.style == "heading" or len(box.rows) == 1 else 0)


def handle_width(box: Box) -> int:
    """Of the button that grows a neighbourhood."""
    return round(len(f"+{box.more}") * SMALL_CHARACTER) + PADDING if box.more else 0


def _size(box: Box) -> Point:
    widest = max(
        sum(display_width(cell.text) + 1 for cell in line) - 1 + (len(row.aside) + 2 if row.aside else 0)
        for row in box.rows
        for line in row.lines
    )
    width = round(widest * CHARACTER) + 2 * PADDING + handle_width(box)
    return width, sum(row_height(box, row) for row in box.rows)


def _sized_box(box: Box) -> str:
    width, height = _size(box)
    return f"width={width / _POINTS_PER_INCH:.3f}, height={height / _POINTS_PER_INCH:.3f}"


def _room_for(label: str) -> str:
    if not label:
        return 'label=""'
    size = f'width="{round(display_width(label) * SMALL_CHARACTER) + 8}" height="12"'
    return f'label=<<table border="0" fixedsize="true" {size}><tr><td></td></tr></table>>'


def _sized_link(link: Link) -> str:
    return _room_for(link.label)


def lay_out(picture: Picture) -> Layout:
    try:
        import pygraphviz  # type: ignore[import-untyped]
    except ImportError:
        raise ViewError(_NO_GRAPHVIZ) from None

    source = skeleton(
        picture, _SETTINGS, _sized_box, _sized_link, lambda label: f"margin=12; {_room_for(label)}"
    )
    drawn = json.loads(pygraphviz.AGraph(string=source).draw(format="json0", prog="dot"))
    _, _, width, height = map(float, drawn["bb"].split(","))

    def point(text: str) -> Point:
        x, y = text.split(",")[-2:]
        return float(x), height - float(y)

    objects = {item["name"]: item for item in drawn.get("objects", ())}
    boxes = []
    for index, box in enumerate(picture.boxes):
        (x, y), (box_width, box_height) = point(objects[f"b{index}"]["pos"]), _size(box)
        boxes.append(Rectangle(round(x - box_width / 2), round(y - box_height / 2), box_width, box_height))
    loops = {}
    for header in picture.loops:
        left, bottom, right, top = map(float, objects[f"cluster{header}"]["bb"].split(","))
        loops[header] = Rectangle(left, height - top, right - left, top - bottom)
    routes = {}
    for edge in drawn.get("edges", ()):
        if "pos" in edge:
            index = int(edge["id"])
            tip, *curve = map(point, edge["pos"].split())
            label = point(edge["lp"]) if "lp" in edge else None
            routes[index] = Route(curve[::-1] if picture.links[index].back else curve, tip, label)
    return Layout(width, height, boxes, routes, loops)
