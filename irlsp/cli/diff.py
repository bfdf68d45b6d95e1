"""`irlsp diff`: whether a change helped, and the findings that came, went or grew."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec

from irlsp.cli import UsageError, diff_text, sarif
from irlsp.cli import workspace as workspaces
from irlsp.cli.report_json import print_document, problems_json, report_json
from irlsp.cli.terminal import print_lines
from irlsp.findings import wording
from irlsp.ir.sites import Problem
from irlsp.results.diff.changes import Change, Direction, compare, unjudged
from irlsp.results.diff.side import Reported, Side
from irlsp.results.diff.totals import caveats, totals

_BASELINE_STATES = {Direction.CAME: "new", Direction.GREW: "updated", Direction.WENT: "absent"}
_FIELDS = (
    *("rule", "severity", "message", "why", "function", "expression", "subject"),
    *("path", "resolved", "line", "column", "end_line", "end_column"),
    *("frequency", "bytes_per_call", "bytes_share", "time_share", "library", "stale", "mirror"),
)


class _Saved(Side, frozen=True, kw_only=True):
    version: Literal[1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("old", "new"):
        parser.add_argument(
            name, metavar=name.upper(), type=Path, help="a dump file or folder, or a saved report (.json)"
        )
    workspaces.add_root_argument(parser)
    workspaces.add_format_argument(parser)
    parser.add_argument("--all", action="store_true", help="list every change, the small ones too")


def run(arguments: argparse.Namespace) -> int:
    root = workspaces.existing_root(arguments.root)
    (old, old_problems), (new, new_problems) = _side(arguments.old, root), _side(arguments.new, root)
    settings, wrong = workspaces.settings_of(root)
    changes = compare(old, new, settings, old_text_known=_is_report(arguments.old) or bool(old.sources))
    problems = list(dict.fromkeys(wrong + old_problems + new_problems))
    if missing := unjudged(changes, new):
        problems.append(Problem(str(arguments.new), _not_compiled(missing)))
    wholes, notices = totals(old.summary, new.summary), [*caveats(old.summary, new.summary), *new.notices]
    listed = [each for each in changes if each.direction is not Direction.SHRANK]
    if arguments.format == "json":
        print_document(
            totals=msgspec.to_builtins(wholes),
            changes=list(map(_json, listed)),
            reductions=[_json(each) for each in changes if each.direction is Direction.SHRANK],
            problems=problems_json(problems),
            notices=notices,
        )
    elif arguments.format == "sarif":
        sarif.print_log(list(map(_sarif, listed)), root, problems)
    else:
        workspaces.complain_of(problems)
        print_lines(diff_text.lines(wholes, notices, changes, everything=arguments.all))
    return int(any(change.is_new_warning for change in changes))


def _not_compiled(functions: Sequence[str]) -> str:
    return (
        f"this run did not optimize {wording.listed(functions)}, so what went there may not be fixed: "
        "unless the code is gone, run it for longer"
    )


def _is_report(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.is_dir()


def _side(path: Path, root: Path) -> tuple[Side, list[Problem]]:
    if not _is_report(path):
        workspace = workspaces.load([path], root)
        return msgspec.convert(report_json(workspace.results.findings, workspace), Side), workspace.problems
    try:
        # `json` takes the BOM and the UTF-16 that a redirection in PowerShell writes.
        return msgspec.convert(json.loads(path.read_bytes()), _Saved), []
    except OSError as error:
        raise UsageError(f"{path}: can't be read: {error.strerror}") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"{path}: not a report from `irlsp report --format json`: {error}") from None


def _fields(finding: Reported) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in _FIELDS}


def _json(change: Change) -> dict[str, Any]:
    old, new = map(round, change.bytes) if change.bytes else (None, None)
    return {
        "change": change.direction.value,
        "new_warning": change.is_new_warning,
        "outweighed": change.outweighed,
        "by_chance": change.by_chance,
        "old_bytes": old,
        "new_bytes": new,
        **_fields(change.finding),
        "before": change.before and _fields(change.before),
    }


def _sarif(change: Change) -> sarif.Json:
    found = sarif.finding_result(_fields(change.finding))
    found["baselineState"] = _BASELINE_STATES[change.direction]
    # Not every service reads the baseline state, and only what fails the gate may raise an alert there.
    if change.direction is Direction.WENT:
        return found | {"kind": "pass", "level": "none"}
    is_excused = change.by_chance or (change.direction is Direction.CAME and not change.is_new_warning)
    return found | {"level": "note"} if is_excused else found
