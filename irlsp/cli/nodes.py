"""`irlsp nodes`: a graph's nodes as a table or as JSON lines."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Sequence

from irlsp.cli.dump_arguments import add_graph_arguments, chosen_graph, dump_file, reading
from irlsp.cli.terminal import complain
from irlsp.findings.wording import number
from irlsp.ir.graph import Graph, Node
from irlsp.results.expectations.nodes import is_of_class
from irlsp.view.picture import printable
from irlsp.view.records import Json, file_and_line, frames, node_records, weight

_LISTED_EDGES = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_graph_arguments(parser)
    parser.add_argument(
        "--class",
        dest="classes",
        metavar="NAME",
        action="append",
        help="nodes of this class, such as Invoke or '*Box*'; may be repeated",
    )
    parser.add_argument(
        "--line", metavar="[FILE:]LINE", type=_source_line, help="nodes from this line, or inlined at it"
    )
    parser.add_argument("--loop-depth", metavar="N", type=int, default=0, help="nodes in at least N loops")
    parser.add_argument("--count", action="store_true", help="count the nodes by class")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json is one node a line")


def run(arguments: argparse.Namespace) -> int:
    with reading(dump_file(arguments), arguments.root) as dump:
        _, phase = chosen_graph(dump, arguments)
        graph = dump.graph(phase.index)
        nodes = [node for _, node in sorted(graph.nodes.items()) if _passes(graph, node, arguments)]
        if arguments.count:
            counts = Counter(sorted(node.class_name for node in nodes)).most_common()
            records: list[Json] = [{"class": name, "count": count} for name, count in counts]
        else:
            records = list(node_records(graph, nodes))
    if arguments.format == "json":
        for record in records:
            print(json.dumps(record))
    elif not records:
        complain(f"none of the {len(graph.nodes):,} nodes of '{printable(phase.name)}' matches")
    elif arguments.count:
        _print_table(["count", "class"], [[str(each["count"]), each["class"]] for each in records])
    else:
        heading = ["id", "class", "loop", "frequency", "inputs", "outputs", "source", "label"]
        _print_table(heading, [_row(record) for record in records])
    return 0


def _source_line(text: str) -> tuple[str, int]:
    file, _, line = text.rpartition(":")
    if not line.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a line such as 12 or Cases.java:12, not '{text}'")
    return _file_name(file), int(line)


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _passes(graph: Graph, node: Node, arguments: argparse.Namespace) -> bool:
    if arguments.classes and not any(is_of_class(node, name) for name in arguments.classes):
        return False
    if weight(graph, node)["loop_depth"] < arguments.loop_depth:
        return False
    if arguments.line is None:
        return True
    name, wanted = arguments.line
    # With no file, a guest program's line must not be taken for one of its interpreter's.
    chain = frames(node) if name else node.position.guest or node.position.host
    places = (file_and_line(frame) for frame in chain)
    return any(line == wanted and name in ("", _file_name(file)) for file, line in places)


def _row(record: Json) -> list[str]:
    frame = next((frame for frame in record["frames"] if frame["line"] is not None), None)
    has_column = "frequency" if record["frequency"] is not None else ""
    badges = [f"[{text}]" for name, text in record["badges"].items() if name != has_column]
    return [
        str(record["id"]),
        record["class"],
        str(record["loop_depth"]),
        "-" if record["frequency"] is None else number(record["frequency"]).replace(",", ""),
        _ids(record["inputs"]),
        _ids(record["outputs"]),
        f"{_file_name(frame['file'])}:{frame['line']}" if frame else "-",
        printable(" ".join([record["label"], *badges]), 80),
    ]


def _ids(ends: list[Json]) -> str:
    ids = [str(end["id"]) for end in ends]
    if len(ids) > _LISTED_EDGES:
        ids[_LISTED_EDGES - 1 :] = [f"+{len(ids) - _LISTED_EDGES + 1}"]
    return ",".join(ids) or "-"


def _print_table(heading: Sequence[str], rows: list[list[str]]) -> None:
    lines = [[printable(cell) for cell in row] for row in [heading, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
