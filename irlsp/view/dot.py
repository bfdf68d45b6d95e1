"""A picture in Graphviz's language."""

from collections.abc import Callable, Iterator

from irlsp.view.picture import Box, Link, Picture, printable

_EDGE_LOOKS = {
    "control": 'color="#3d444d", penwidth=2',
    "data": 'color="#1f6feb"',
    "memory": 'color="#8250df", style=dashed',
    "state": 'color="#6e7781", style=dotted',
    "association": 'color="#6e7781", style=dashed, arrowhead=none',
}


def to_dot(picture: Picture, title: str) -> str:
    """With its labels, for the user's own Graphviz."""
    settings = (
        f'label={_quoted(printable(title))}; labelloc=t; labeljust=l; fontname="Courier"; fontsize=10;\n'
        '  node [shape=box, fontname="Courier", fontsize=10]; edge [fontname="Courier", fontsize=9];'
    )
    return skeleton(picture, settings, _labelled_box, _labelled_link, lambda label: f"label={_quoted(label)}")


def skeleton(
    picture: Picture,
    settings: str,
    box_attributes: Callable[[Box], str],
    link_attributes: Callable[[Link], str],
    loop_attributes: Callable[[str], str],
) -> str:
    """Box 3 is the node `b3`, link 3 has the id `3`, and the loop at block 3 is `cluster3`."""

    def members(loop: int | None) -> Iterator[str]:
        for index, box in enumerate(picture.boxes):
            if box.loop == loop:
                yield f"b{index} [{box_attributes(box)}];"
        for header, inner in picture.loops.items():
            if inner.parent == loop:
                yield f"subgraph cluster{header} {{ {loop_attributes(inner.label)};"
                yield from members(header)
                yield "}"

    statements = [settings, *members(None)]
    for index, link in enumerate(picture.links):
        tail, head = (link.target, link.source) if link.back else (link.source, link.target)
        direction = "back" if link.back else "forward"
        attributes = f"id={index}, dir={direction}, weight={link.weight}, minlen={link.length}"
        statements.append(f"b{tail} -> b{head} [{attributes}, {link_attributes(link)}];")
    return "digraph {\n" + "".join(f"  {statement}\n" for statement in statements) + "}\n"


def _labelled_box(box: Box) -> str:
    lines = [
        " ".join([*(cell.text for cell in line), row.aside and f" ({row.aside})"]).rstrip()
        for row in box.rows
        for line in row.lines
    ]
    # In pieces, as Graphviz limits the length of one string.
    label = " +\n    ".join(_quoted(line, end="\\l") for line in lines)
    stands_out = any("finding" in row.style.split() for row in box.rows)
    return f"style={'rounded' if box.rounded else 'solid'}, penwidth={3 if stands_out else 1}, label={label}"


def _labelled_link(link: Link) -> str:
    return f"{_EDGE_LOOKS[link.style.split()[0]]}, label={_quoted(link.label)}"


def _quoted(text: str, end: str = "") -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}{end}"'
