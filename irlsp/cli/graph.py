"""`irlsp graph`: one graph as SVG, HTML, dot or JSON."""

import argparse
import asyncio
import json
from pathlib import Path

from irlsp.cli import UsageError
from irlsp.cli.dump_arguments import add_graph_arguments, chosen_graph, dump_file, reading
from irlsp.cli.workspace import survey
from irlsp.index.discovery import real_path
from irlsp.ir.dump import Dump
from irlsp.view.choose import require_nodes
from irlsp.view.dot import to_dot
from irlsp.view.draw import draw
from irlsp.view.pages import saved_page
from irlsp.view.picture import Options
from irlsp.view.records import graph_json
from irlsp.view.svg import to_svg_file
from irlsp.view.viewer import Target, Viewer, rules_by_node

_SUFFIXES = (".svg", ".html", ".dot", ".json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_graph_arguments(parser)
    parser.add_argument(
        "--around", metavar="ID", type=int, help="draw this node's neighbourhood, not the blocks"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help=f"its suffix is the format: {', '.join(_SUFFIXES)}",
    )


def run(arguments: argparse.Namespace) -> int:
    output: Path = arguments.output
    suffix = output.suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"{output}: the name must end in one of {', '.join(_SUFFIXES)}")
    file = dump_file(arguments)
    with reading(file, arguments.root) as dump:
        text = _render(dump, file, arguments, suffix)
    try:
        output.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(f"{output}: {error.strerror}") from None
    return 0


def _render(dump: Dump, file: Path, arguments: argparse.Namespace, suffix: str) -> str:
    unit, phase = chosen_graph(dump, arguments)
    graph = dump.graph(phase.index)
    focus = () if arguments.around is None else (arguments.around,)
    require_nodes(graph, focus)
    if suffix == ".json":
        return json.dumps(graph_json(unit, phase, graph), indent=1) + "\n"

    workspace = survey([file], arguments.root)
    path = str(real_path(file))
    if suffix == ".html":
        return asyncio.run(saved_page(Viewer(workspace), Target(path, unit.index, phase.index, focus)))
    results, _ = asyncio.run(Viewer(workspace).results_of(path, unit.index))
    findings = [] if phase.tree else results.findings
    picture = draw(
        graph,
        Options("neighbourhood" if focus else "blocks"),
        hot=workspace.settings.hot_threshold,
        focus=focus,
        findings=rules_by_node(findings),
    )
    return (to_svg_file if suffix == ".svg" else to_dot)(picture, f"{unit.name}: {phase.name}")
