"""`irlsp report`: what survived optimization."""

import argparse
from typing import Any, get_args

from irlsp.cli import workspace as workspaces
from irlsp.cli.report_json import print_json
from irlsp.cli.report_text import print_text
from irlsp.cli.workspace import Workspace, analysis_of
from irlsp.settings import View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    workspaces.add_arguments(parser)
    workspaces.add_format_argument(parser)
    parser.add_argument(
        "--view",
        choices=get_args(View),
        help="put a Truffle finding on the guest program, on the interpreter's Java (host), or on both",
    )
    parser.add_argument(
        "--show-library",
        action="store_const",
        const=True,
        help="list the findings in the JDK and in a language's own library, instead of counting them",
    )


def run(arguments: argparse.Namespace) -> int:
    overrides: dict[str, Any] = {"view": arguments.view, "showLibrary": arguments.show_library}
    workspace = workspaces.load(arguments.paths, arguments.root, overrides)
    if arguments.format == "text":
        print_report(workspace)
    elif arguments.format == "json":
        print_json(analysis_of(workspace), workspace)
    else:
        from irlsp.cli.sarif import print_findings

        print_findings(analysis_of(workspace).findings, workspace)
    return 0


def print_report(workspace: Workspace) -> None:
    print_text(analysis_of(workspace, place_functions=False), workspace)
