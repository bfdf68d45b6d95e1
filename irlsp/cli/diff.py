"""`irlsp diff`: the findings that came, went or grew between two runs."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import asdict

from irlsp.cli import UsageError, sarif
from irlsp.cli import workspace as workspaces
from irlsp.cli.report_json import finding_json, print_document, problems_json
from irlsp.cli.terminal import Line, print_lines
from irlsp.findings import wording
from irlsp.ir.sites import Problem
from irlsp.results.diff import Change, Direction, Reported, compare, unjudged
from irlsp.runs.history import is_final

_COLOURS = {Direction.CAME: "bold red", Direction.GREW: "bold yellow", Direction.WENT: "bold green"}
_BASELINE_STATES = {Direction.CAME: "new", Direction.GREW: "updated", Direction.WENT: "absent"}


class _Saved(msgspec.Struct):
    version: Literal[1]
    findings: list[Reported]


class _Side(NamedTuple):
    findings: list[Reported]
    problems: list[Problem]
    judged: list[str] | None = None
    """The functions that reached their last tier; a saved report does not tell."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("old", "new"):
        parser.add_argument(
            name, metavar=name.upper(), type=Path, help="a dump file or folder, or a saved report (.json)"
        )
    workspaces.add_root_argument(parser)
    workspaces.add_format_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    root = workspaces.existing_root(arguments.root)
    old, new = _side(arguments.old, root), _side(arguments.new, root)
    changes = compare(old.findings, new.findings, old_text_known=_is_report(arguments.old))
    settings, wrong = workspaces.settings_of(root)
    if not settings.show_library:
        changes = [change for change in changes if not change.finding.library]
    problems = list(dict.fromkeys(wrong + old.problems + new.problems))
    missing = [] if new.judged is None else unjudged(changes, new.judged)
    if missing:
        problems.append(Problem(str(arguments.new), _not_compiled(missing)))
    if arguments.format == "json":
        print_document(changes=list(map(_json, changes)), problems=problems_json(problems))
    elif arguments.format == "sarif":
        sarif.print_log(list(map(_sarif, changes)), root, problems)
    else:
        workspaces.complain_of(problems)
        print_lines(_text(changes))
    return int(any(change.is_new_warning for change in changes))


def _not_compiled(functions: Sequence[str]) -> str:
    return (
        f"this run did not optimize {wording.listed(functions)}, so what went there may not be fixed: "
        "unless the code is gone, run it for longer"
    )


def _is_report(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.is_dir()


def _side(path: Path, root: Path) -> _Side:
    if _is_report(path):
        try:
            # `json` takes the BOM and the UTF-16 that a redirection in PowerShell writes.
            return _Side(msgspec.convert(json.loads(path.read_bytes()), _Saved).findings, [])
        except OSError as error:
            raise UsageError(f"{path}: can't be read: {error.strerror}") from None
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise UsageError(f"{path}: not a report from `irlsp report --format json`: {error}") from None
    workspace = workspaces.load([path], root)
    results = workspace.results
    # An edit since the run changes nothing of what the run showed.
    findings = [
        finding_json(finding, workspace.sources) | {"severity": finding.severity}
        for finding in results.findings
        if finding.severity != "hint"
    ]
    chosen = (each.compilation for function in results.functions for each in function.chosen)
    judged = [wording.with_fork(each.name, each.run.label) for each in chosen if is_final(each)]
    return _Side(msgspec.convert(findings, list[Reported]), workspace.problems, judged)


def _json(change: Change) -> dict[str, Any]:
    return {
        "change": change.direction.value,
        "new_warning": change.is_new_warning,
        **asdict(change.finding),
        "before": change.before and asdict(change.before),
    }


def _sarif(change: Change) -> sarif.Json:
    found = sarif.finding_result(asdict(change.finding)) | {
        "baselineState": _BASELINE_STATES[change.direction]
    }
    # Not every service reads the baseline state, and a finding that went must not raise an alert there.
    return found | {"kind": "pass", "level": "none"} if change.direction is Direction.WENT else found


def _text(changes: Sequence[Change]) -> Iterator[Line]:
    for change in changes:
        finding = change.finding
        where = ":".join(str(part) for part in (finding.path, finding.line, finding.column) if part)
        yield (
            (f"{where or finding.function}: ", "bold"),
            (f"{change.direction}: ", _COLOURS[change.direction]),
            (f"{finding.severity}: {finding.message}", ""),
            (f" [{finding.rule}]", "dim"),
        )
        was = change.before and f"{change.before.severity}: {change.before.message}"
        why = finding.why if change.direction is Direction.CAME else None
        details = {"in": finding.function, "was": was, "why": why}
        yield from (((f"{label:>6}: ", "cyan"), (text, "")) for label, text in details.items() if text)
        yield ()
    counts = Counter(change.direction for change in changes)
    totals = ", ".join(f"{counts[direction]} {direction}" for direction in Direction)
    warnings = sum(change.is_new_warning for change in changes)
    verdict = wording.counted(warnings, "new warning") if warnings else "no new warning"
    yield ((f"{totals}: {verdict}." if changes else "No change.", "bold"),)
