"""Where a picture's parts go. Graphviz is given sizes only: no text from a dump, and no need for fonts."""

import json
from dataclasses import dataclass, replace
from typing import Any

from irlsp.sources.text import display_width
from irlsp.view.choose import ViewError
from irlsp.view.dot import skeleton
from irlsp.view.growing import Floor, Point
from irlsp.view.picture import Box, Link, Picture, Row

CHARACTER = 7.25
"""The width of one column at 12 pixels, in the widest of the usual monospaced fonts."""
SMALL_CHARACTER = 6.1
LINE = 17
PADDING = 8
_POINTS_PER_INCH = 72
# The limits on iterations cost little in looks, and bound the time that a tangled function takes.
_SETTINGS = "nodesep=0.35; ranksep=0.3; nslimit=50; mclimit=0.5;"

_NO_GRAPHVIZ = (
    "Pictures need the Python package pygraphviz, which is missing. It has no build for Windows on ARM: "
    "install irlsp with an x64 Python there."
)
_ROUTING = 'splines=true; notranslate=true; esep="+5"; sep="+6";'
_LOOKS = ' node [shape=box, fixedsize=true, label=""]; edge [arrowsize=0.8];'
_MOST_ROUTED = 120
"""Going round the boxes takes cubic time, so among more of them the added edges are straight."""


@dataclass(frozen=True, slots=True)
class Rectangle:
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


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
    most = max(box.more, box.most)
    return round(len(f"+{most}") * SMALL_CHARACTER) + PADDING if most else 0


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
    if not picture.added:
        return _in_levels(picture)
    first = [index for index in range(len(picture.boxes)) if index not in picture.added]
    place_of = {index: place for place, index in enumerate(first)}
    links = {
        index: replace(link, source=place_of[link.source], target=place_of[link.target])
        for index, link in enumerate(picture.links)
        if link.source in place_of and link.target in place_of
    }
    core = _in_levels(Picture([picture.boxes[index] for index in first], list(links.values())))
    routes = {index: core.routes[place] for place, index in enumerate(links) if place in core.routes}
    boxes = _with_added(picture, dict(zip(first, core.boxes, strict=True)), routes)
    routes |= _routed(picture, boxes, [index for index in range(len(picture.links)) if index not in links])
    return _from_the_corner(boxes, routes)


def _with_added(picture: Picture, boxes: dict[int, Rectangle], routes: dict[int, Route]) -> list[Rectangle]:
    """Inputs go above the box that they were added to, and usages below."""
    floor = Floor()
    for box in boxes.values():
        floor.take(box.centre, (box.width, box.height))
    for index, route in routes.items():
        floor.take_curve(route.curve)
        if route.label:
            floor.take(route.label, (len(picture.links[index].label) * SMALL_CHARACTER, LINE))
    arrows = {(link.source, link.target) for link in picture.links}
    for index, beside in picture.added.items():
        width, height = size = _size(picture.boxes[index])
        x, y = floor.find(size, boxes[beside].centre, boxes[beside].height, below=(beside, index) in arrows)
        boxes[index] = Rectangle(round(x - width / 2), round(y - height / 2), width, height)
        floor.take((x, y), size)
    return [boxes[index] for index in range(len(picture.boxes))]


def _routed(picture: Picture, boxes: list[Rectangle], wanted: list[int]) -> dict[int, Route]:
    """Graphviz leaves the boxes where they are, and leads these links around them."""
    centres = {id(box): place.centre for box, place in zip(picture.boxes, boxes, strict=True)}

    def pinned(box: Box) -> str:
        x, y = centres[id(box)]
        return f'{_sized_box(box)}, pos="{x},{-y}"'

    part = Picture(picture.boxes, [replace(picture.links[index], back=False) for index in wanted])
    settings = _ROUTING if len(boxes) <= _MOST_ROUTED else "splines=line; notranslate=true;"
    drawn = _graphviz(skeleton(part, settings + _LOOKS, pinned, _sized_link, str), "nop2")
    return {wanted[place]: route for place, route in _routes(drawn, part, 0).items()}


def _from_the_corner(boxes: list[Rectangle], routes: dict[int, Route]) -> Layout:
    points = [point for route in routes.values() for point in route.curve]
    points += [(box.x + side * box.width, box.y + side * box.height) for box in boxes for side in (0, 1)]
    (left, right), (top, bottom) = ((int(min(axis)), max(axis)) for axis in zip(*points, strict=True))

    def moved(point: Point) -> Point:
        return point[0] - left, point[1] - top

    return Layout(
        right - left,
        bottom - top,
        [replace(box, x=box.x - left, y=box.y - top) for box in boxes],
        {
            index: Route([*map(moved, route.curve)], moved(route.tip), route.label and moved(route.label))
            for index, route in routes.items()
        },
        {},
    )


def _graphviz(source: str, program: str) -> Any:
    try:
        import pygraphviz  # type: ignore[import-untyped]
    except ImportError:
        raise ViewError(_NO_GRAPHVIZ) from None

    return json.loads(pygraphviz.AGraph(string=source).draw(format="json0", prog=program))


def _point(text: str, height: float) -> Point:
    """Graphviz counts upward."""
    x, y = text.split(",")[-2:]
    return float(x), height - float(y)


def _routes(drawn: Any, picture: Picture, height: float) -> dict[int, Route]:
    routes = {}
    for edge in drawn.get("edges", ()):
        if "pos" in edge:
            index = int(edge["id"])
            tip, *curve = (_point(text, height) for text in edge["pos"].split())
            label = _point(edge["lp"], height) if "lp" in edge else None
            routes[index] = Route(curve[::-1] if picture.links[index].back else curve, tip, label)
    return routes


def _in_levels(picture: Picture) -> Layout:
    source = skeleton(
        picture, _SETTINGS + _LOOKS, _sized_box, _sized_link, lambda label: f"margin=12; {_room_for(label)}"
    )
    drawn = _graphviz(source, "dot")
    _, _, width, height = map(float, drawn["bb"].split(","))
    objects = {item["name"]: item for item in drawn.get("objects", ())}
    boxes = []
    for index, box in enumerate(picture.boxes):
        (x, y), (box_width, box_height) = _point(objects[f"b{index}"]["pos"], height), _size(box)
        boxes.append(Rectangle(round(x - box_width / 2), round(y - box_height / 2), box_width, box_height))
    loops = {}
    for header in picture.loops:
        left, bottom, right, top = map(float, objects[f"cluster{header}"]["bb"].split(","))
        loops[header] = Rectangle(left, height - top, right - left, top - bottom)
    return Layout(width, height, boxes, _routes(drawn, picture, height), loops)
