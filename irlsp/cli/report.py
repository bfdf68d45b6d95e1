"""`irlsp report`: what survived optimization."""

import argparse
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

from irlsp.cli import workspace as workspaces
from irlsp.cli.report_json import print_json
from irlsp.cli.report_text import Selection, print_text
from irlsp.cli.workspace import Workspace
from irlsp.findings.model import Finding
from irlsp.findings.rules import RULES
from irlsp.settings import WINDOW, View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    workspaces.add_arguments(parser)
    workspaces.add_format_argument(parser)
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--top", metavar="N", type=_count, help="list the first N findings (default: 10)")
    length.add_argument("--all", action="store_true", help="list every finding, the small ones too")
    parser.add_argument(
        "--rule", action="append", choices=RULES, metavar="RULE", help="only this rule's findings"
    )
    parser.add_argument(
        "--file", action="append", metavar="NAME", help="only in files whose path has this in it"
    )
    parser.add_argument(
        "--function", action="append", metavar="NAME", help="only in functions whose name has this in it"
    )
    parser.add_argument(
        "--window",
        metavar="FROM-TO",
        type=_window,
        help="the seconds whose samples count, as in 10-30 or 10-, or all (default: the steady state)",
    )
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
    overrides: dict[str, Any] = {
        "view": arguments.view,
        "showLibrary": arguments.show_library,
        "window": arguments.window,
    }
    workspace = workspaces.load(arguments.paths, arguments.root, overrides)
    results = workspace.results
    findings = results.findings
    filtered = bool(arguments.rule or arguments.file or arguments.function)
    if filtered:
        findings = [each for each in findings if _passes(each, arguments)]
    if arguments.format == "text":
        workspaces.complain_of(workspace.problems)
        has_arguments = bool(arguments.paths or arguments.window) or arguments.root != Path()
        print_text(results, findings, Selection(arguments.top, arguments.all, filtered, has_arguments))
    elif arguments.format == "json":
        print_json(findings, workspace)
    else:
        from irlsp.cli.sarif import print_findings

        print_findings(findings, workspace)
    return 0


def print_report(workspace: Workspace) -> None:
    workspaces.complain_of(workspace.problems)
    print_text(workspace.results, workspace.results.findings)


def _passes(finding: Finding, arguments: argparse.Namespace) -> bool:
    """A function counts where the work is written, and where it is inlined."""
    return (
        finding.rule in (arguments.rule or RULES)
        and _has_any([finding.place.name], [each.replace("\\", "/") for each in arguments.file or ()])
        and _has_any([finding.function, finding.written_in], arguments.function or ())
    )


def _has_any(names: list[str], parts: list[str] | tuple[()]) -> bool:
    return not parts or any(
        part in name or fnmatchcase(name, f"*{part}*") for name in names for part in parts
    )


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not '{text}'")
    return int(text)


def _window(text: str) -> str:
    if not re.match(WINDOW, text):
        raise argparse.ArgumentTypeError(f"expected auto, all, or seconds such as 10-30 or 10-, not '{text}'")
    return text
