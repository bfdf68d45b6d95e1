"""The viewer's pages, each as one file that loads nothing: for a webview, or saved with its pictures."""

import base64
import gzip
import json
import re
import secrets
from collections.abc import Sequence
from html import escape
from string import Template

from msgspec import convert, to_builtins
from msgspec.structs import replace

from irlsp.view import jobs
from irlsp.view.assembly.listing import Listing
from irlsp.view.assets import asset
from irlsp.view.jobs import Chosen, Shown
from irlsp.view.picture import Options
from irlsp.view.records import Json
from irlsp.view.viewer import Target, Viewer

# Each after those that it imports: joined, they are one module.
_SCRIPTS = (
    "dom.js",
    "saved.js",
    "host.js",
    "canvas.js",
    "panel.js",
    "search.js",
    "phases.js",
    "timeline.js",
    "session.js",
    "main.js",
)
_ASSEMBLY_SCRIPTS = ("dom.js", "saved.js", "host.js", "listing.js", "assembly.js")
_MAIN_PHASES = 8
_CARRIED_NODES = 8000
_FINDINGS = 30
_ALL_PANELS_UP_TO = 3000


def page(nonce: str, title: str = "Graph", carried: str = "") -> str:
    return Template(asset("index.html")).substitute(
        nonce=escape(nonce),
        title=escape(title),
        picture_style=asset("picture.css"),
        style=asset("themes.css") + asset("page.css") + asset("timeline.css"),
        carried=carried,
        script=_joined(_SCRIPTS),
    )


def assembly_page(nonce: str, title: str = "Assembly", carried: str = "") -> str:
    return Template(asset("assembly.html")).substitute(
        nonce=escape(nonce),
        title=escape(title),
        style=asset("themes.css") + asset("page.css") + asset("assembly.css"),
        carried=carried,
        script=_joined(_ASSEMBLY_SCRIPTS),
    )


def saved_assembly(listing: Listing) -> str:
    return assembly_page(secrets.token_urlsafe(), listing.title, _packed(replace(listing, choices=[])))


async def saved_page(viewer: Viewer, target: Target) -> str:
    """Carries the blocks of the main phases, and the neighbourhood of the target and of each finding."""
    opened = await viewer.open(target)
    first = convert(opened["shown"], Shown)
    judged = first if opened["judged"] is None else replace(first, phase=opened["judged"])
    rules = {int(node): rule for node, rule in opened["rules"].items()}
    findings = [finding for finding in opened["findings"] if finding["nodes"]][:_FINDINGS]
    phases = _main_phases(
        opened["phases"], {first.phase, judged.phase, *(each["phase"] for each in findings)}
    )
    centres = [Chosen(replace(first, phase=each["phase"]), tuple(each["nodes"])) for each in findings]
    centres += [Chosen(first, target.nodes)] if target.nodes else []

    graphs = {}
    for phase in phases:
        shown = replace(first, phase=phase["index"])
        own = [centre for centre in centres if centre.shown == shown]
        graphs[shown.phase] = await _carried_graph(viewer, shown, own, {} if phase["tree"] else rules)
    opened.update(
        shown={"edition": None, "unit": first.unit, "phase": first.phase},
        phases=phases,
        findings=findings,
        compilations=[],
        companions=[],
    )
    carried = {"opened": opened, "nodes": target.nodes, "graphs": graphs}
    return page(secrets.token_urlsafe(), opened["title"], _packed(carried))


def _joined(scripts: Sequence[str]) -> str:
    return "\n".join(re.sub(r"^import .*;$", "", asset(name), flags=re.MULTILINE) for name in scripts)


def _packed(carried: object) -> str:
    text = json.dumps(carried, default=to_builtins)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _main_phases(phases: Sequence[Json], needed: set[int]) -> list[Json]:
    """The last tree of each name, and graphs evenly spread from first to last, as far as there is room."""
    graphs = [phase for phase in phases if not (phase["tree"] or phase["callee"])]
    trees = list({phase["name"]: phase for phase in phases if phase["tree"]}.values())[-_MAIN_PHASES:]
    spread = [
        graphs[step * (len(graphs) - 1) // (_MAIN_PHASES - 1)] for step in range(_MAIN_PHASES) if graphs
    ]
    carried = set(needed)
    room = _CARRIED_NODES
    for phase in [*trees, *spread]:
        if phase["index"] not in carried and phase["nodes"] <= room:
            carried.add(phase["index"])
            room -= phase["nodes"]
    return [phase for phase in phases if phase["index"] in carried]


async def _carried_graph(viewer: Viewer, shown: Shown, centres: list[Chosen], rules: dict[int, str]) -> Json:
    blocks = await viewer.picture(shown, Options(), None, None, rules)
    unfolded = await viewer.picture(shown, Options(unfolded=("cold", "routine")), None, None, rules)
    around = [await viewer.picture(shown, Options("neighbourhood"), each, None, rules) for each in centres]
    index = await viewer.run(jobs.index, shown)
    if len(index) > _ALL_PANELS_UP_TO:
        drawn = {node for picture in (blocks, unfolded, *around) for node in picture["nodes"]}
        index = [entry for entry in index if entry[0] in drawn]
    return {
        "blocks": blocks,
        "unfolded": None if unfolded == blocks else unfolded,
        "neighbourhoods": around,
        "index": index,
        "panels": await viewer.panels(shown, [entry[0] for entry in index]),
        "counts": await viewer.run(jobs.counts, shown.edition, [shown.phase]),
    }
