"""A picture as SVG. It has classes but no styles, so a page can show it in any theme, under any policy."""

import math
import re
from xml.etree.ElementTree import Element, SubElement, tostring

from irlsp.sources.text import display_width
from irlsp.view.assets import asset
from irlsp.view.layout import (
    CHARACTER,
    LINE,
    PADDING,
    SMALL_CHARACTER,
    Rectangle,
    Route,
    handle_width,
    lay_out,
    row_height,
)
from irlsp.view.picture import Box, Line, Link, Picture, printable

_MARGIN = 16
_KEY_HEIGHT = 22
_SAMPLE_WIDTH = 26
_LINK_KEYS = {
    "control": "control",
    "back": "loop back",
    "data": "data",
    "memory": "memory",
    "state": "frame state",
    "association": "belongs to",
}
_ROW_KEYS = {
    "finding": "▲ finding",
    "added": "+ added",
    "removed": "\N{MINUS SIGN} removed",
    "changed": "~ changed",
    "escape-no": "no escape",
    "escape-arg": "escapes as argument",
    "escape-global": "escapes globally",
    "spill": "spill copy",
}
_ROLE_KEYS = {
    "control": "branch, merge",
    "effect": "effect",
    "call": "call",
    "guard": "guard",
    "data": "value",
}
_HEAT_KEYS = {
    "cold": "cold",
    "rare": "under 0.5",
    "usual": "about 1",
    "hot": "2 to 100",
    "hottest": "100+ per call",
}


def to_svg(picture: Picture) -> str:
    return tostring(_render(picture), encoding="unicode")


def to_svg_file(picture: Picture, title: str) -> str:
    """In the light theme, its colours written out: few programs other than browsers know CSS variables."""
    colours = dict(re.findall(r"(--[\w-]+): ([^;]+);", asset("themes.css").partition("}")[0]))
    root = _render(picture)
    heading, style = Element("title"), Element("style")
    heading.text = printable(title)
    style.text = re.sub(r"var\((--[\w-]+)\)", lambda match: colours[match[1]], asset("picture.css"))
    root[:0] = [heading, style]
    return tostring(root, encoding="unicode") + "\n"


def _add(
    parent: Element, tag: str, style: str = "", text: str | None = None, **attributes: object
) -> Element:
    written = {
        name.replace("_", "-"): str(round(value, 1) if isinstance(value, float) else value)
        for name, value in {"class": style or None, **attributes}.items()
        if value is not None
    }
    element = SubElement(parent, tag, written)
    element.text = text
    return element


def _render(picture: Picture) -> Element:
    layout = lay_out(picture)
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "picture"})
    paper = _add(root, "rect", "paper", x=-_MARGIN, y=-_MARGIN)
    drawing = _add(root, "g", "drawing")
    for header, frame in sorted(layout.loops.items()):
        loop = _add(drawing, "g", "loop")
        _add(loop, "rect", x=frame.x, y=frame.y, width=frame.width, height=frame.height, rx=8)
        _add(loop, "text", "small", picture.loops[header].label, x=frame.x + 8, y=frame.y + 14)
    for index, route in layout.routes.items():
        _draw_link(drawing, picture, picture.links[index], route)
    for box, place in zip(picture.boxes, layout.boxes, strict=True):
        _draw_box(drawing, box, place)
    width = max(layout.width, 420)
    height = _draw_legend(root, picture, width, layout.height + _MARGIN)
    size = {"width": f"{width + 2 * _MARGIN:.0f}", "height": f"{height + 2 * _MARGIN:.0f}"}
    paper.attrib.update(size)
    root.attrib.update(size, viewBox=f"{-_MARGIN} {-_MARGIN} {size['width']} {size['height']}")
    return root


def _draw_link(parent: Element, picture: Picture, link: Link, route: Route) -> None:
    source, target = (picture.boxes[end].rows[0].node for end in (link.source, link.target))
    group = _add(parent, "g", f"link {link.style}", data_source=source, data_target=target)
    _draw_arrow(group, route)
    if route.label:
        _add(group, "text", "small", link.label, x=route.label[0], y=route.label[1] + 3)


def _draw_arrow(group: Element, route: Route) -> None:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in route.curve)
    _add(group, "path", d=f"M{start}C{' '.join(rest)}")
    (x, y), (tip_x, tip_y) = route.curve[-1], route.tip
    scale = 4 / (math.dist((x, y), route.tip) or 1)
    across, down = (y - tip_y) * scale, (tip_x - x) * scale
    corners = [(x + across, y + down), route.tip, (x - across, y - down)]
    _add(group, "polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in corners))


def _draw_box(parent: Element, box: Box, place: Rectangle) -> None:
    group = _add(parent, "g", f"box {box.style}", transform=f"translate({place.x},{place.y})")
    radius = 11 if box.rounded else None
    _add(group, "rect", "body", width=place.width, height=place.height, rx=radius)
    top = 0
    for row in box.rows:
        height = row_height(box, row)
        element = _add(group, "g", row.style, data_id=row.node, data_opens=row.opens)
        _add(element, "rect", y=top, width=place.width, height=height, rx=radius)
        baseline = top + (height - LINE * len(row.lines)) // 2 + 13
        for number, line in enumerate(row.lines):
            _draw_line(element, line, baseline + number * LINE)
        if row.aside:
            _add(element, "text", "aside", row.aside, x=place.width - PADDING, y=baseline)
        if row.divided:
            _add(element, "path", "divider", d=f"M0,{top}h{place.width}")
        top += height
    _add(group, "rect", "border", width=place.width, height=place.height, rx=radius)
    if box.more:
        left, middle = place.width - handle_width(box), place.height / 2
        handle = _add(group, "g", "more", data_opens=box.rows[0].node)
        _add(handle, "rect", x=left - 4, y=middle - 8, width=handle_width(box), height=16, rx=8)
        _add(handle, "text", "small", f"+{box.more}", x=left, y=middle + 3.5)


def _draw_line(parent: Element, line: Line, baseline: int) -> None:
    text = _add(parent, "text", y=baseline)
    column = 0
    for cell in line:
        # Renderers drop leading spaces, and collapse others unless they are of the unbreakable kind.
        content = cell.text.lstrip().replace(" ", "\N{NO-BREAK SPACE}")
        left = PADDING + (column + len(cell.text) - len(content)) * CHARACTER
        _add(text, "tspan", cell.style, content, x=left, data_ref=cell.node)
        column += display_width(cell.text) + 1


def _draw_legend(root: Element, picture: Picture, width: float, top: float) -> float:
    """Explains only what the picture has. Returns where it ends."""
    legend = _add(root, "g", "legend")
    left = 0.0
    for sample, meaning in _keys(picture):
        key_width = _SAMPLE_WIDTH + 16 + len(meaning) * SMALL_CHARACTER
        if left and left + key_width > width:
            left, top = 0.0, top + _KEY_HEIGHT
        key = _add(legend, "g", "key", transform=f"translate({left:.0f},{top:.0f})", data_width=key_width)
        if isinstance(sample, Box):
            _draw_box(key, sample, Rectangle(1, 2, _SAMPLE_WIDTH - 2, 14))
        else:
            end = (_SAMPLE_WIDTH - 8, 9)
            _draw_arrow(
                _add(key, "g", f"link {sample}"), Route([(0, 9), end, end, end], (_SAMPLE_WIDTH, 9), None)
            )
        _add(key, "text", "small", meaning, x=_SAMPLE_WIDTH + 4, y=13)
        left += key_width
    return top + _KEY_HEIGHT


def _keys(picture: Picture) -> list[tuple[Box | str, str]]:
    links = {style for link in picture.links for style in link.style.split()}
    boxes = {style for box in picture.boxes for style in box.style.split()}
    rows = {style for box in picture.boxes for row in box.rows for style in row.style.split()}
    row_keys = {**(_ROLE_KEYS if "single" in boxes else {}), **_ROW_KEYS}
    return [
        *((style, meaning) for style, meaning in _LINK_KEYS.items() if style in links),
        *((Box([], f"swatch {style}"), meaning) for style, meaning in _HEAT_KEYS.items() if style in boxes),
        *(
            (Box([], f"swatch {style}", rounded=style == "data"), meaning)
            for style, meaning in row_keys.items()
            if style in rows
        ),
    ]
