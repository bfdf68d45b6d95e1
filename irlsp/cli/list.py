"""`irlsp list`: a dump's compilations and phases."""

import argparse
import json

from irlsp.cli.dump_arguments import add_dump_argument, dump_file, reading
from irlsp.cli.terminal import complain
from irlsp.view.choose import units_named
from irlsp.view.picture import printable
from irlsp.view.records import unit_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dump_argument(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(arguments: argparse.Namespace) -> int:
    with reading(dump_file(arguments), arguments.root) as dump:
        units = units_named(dump.units, arguments.function)
    if arguments.format == "json":
        print(json.dumps({"version": 1, "compilations": [unit_json(unit) for unit in units]}, indent=2))
        return 0
    if not units:
        complain(f"{arguments.dump} holds no compilation")
    for unit in units:
        print(printable(unit.name))
        print("  index   nodes  phase" if unit.phases else "  no graphs")
        for phase in unit.phases:
            notes = ["(tree)"] * phase.tree + ["(judged)"] * (phase.index == unit.judged)
            print(f"{phase.index:>7} {phase.node_count:>7}  {' '.join([printable(phase.name), *notes])}")
    return 0
