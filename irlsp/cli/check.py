"""`irlsp check`: holds dumps against the expectations written in the source."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from irlsp.cli import UsageError, sarif
from irlsp.cli import workspace as workspaces
from irlsp.cli.excerpts import location, source_lines
from irlsp.cli.report_json import place_json, print_document, problems_json, related_json
from irlsp.cli.terminal import Line, print_lines
from irlsp.cli.workspace import Workspace
from irlsp.compilers import open_dump
from irlsp.findings import wording
from irlsp.results.current import Results
from irlsp.results.expectations import Status, Verdict, check
from irlsp.results.notices import left_by_failure

_EXIT_STATUS = {Status.HOLDS: 0, Status.FAILS: 1, Status.UNJUDGED: 2, Status.MALFORMED: 2}
_WORDS = {
    Status.FAILS: ("failed", "bold red"),
    Status.MALFORMED: ("malformed", "bold red"),
    Status.UNJUDGED: ("not judged", "bold yellow"),
    Status.HOLDS: ("held", "green"),
}
_MAX_CULPRITS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    workspaces.add_arguments(parser)
    workspaces.add_format_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    workspace = workspaces.load(arguments.paths, arguments.root)
    results, sources = workspace.results, workspace.sources
    compiled = (each.place.file for each in results.functions if each.place.file and not each.place.library)
    verdicts = check(results, open_dump, [*sources.files(), *compiled])
    if not verdicts:
        raise UsageError(
            f"no source under {workspace.root} has an expectation, so there is nothing to check: "
            "write `irlsp: expect no allocation` in a comment above a function"
        )
    if arguments.format == "json":
        print_document(expectations=list(map(_json, verdicts)), problems=problems_json(workspace.problems))
    elif arguments.format == "sarif":
        unmet = [_sarif(_json(verdict)) for verdict in verdicts if verdict.status is not Status.HOLDS]
        sarif.print_log(unmet, workspace.root, workspace.problems)
    else:
        workspaces.complain_of(workspace.problems)
        print_lines(_text(verdicts, workspace))
    return max(_EXIT_STATUS[verdict.status] for verdict in verdicts)


def _json(verdict: Verdict) -> dict[str, Any]:
    return {
        "status": verdict.status.value,
        "expectation": verdict.expectation,
        "message": verdict.message,
        **place_json(verdict.place),
        "function": verdict.function,
        "culprits": list(map(related_json, verdict.culprits)),
    }


def _sarif(verdict: dict[str, Any]) -> sarif.Json:
    text = f"{verdict['expectation']}: {verdict['message']}"
    return sarif.result(sarif.EXPECTATION_RULE, "error", text, verdict, verdict["culprits"])


def _text(verdicts: Sequence[Verdict], workspace: Workspace) -> Iterator[Line]:
    for verdict in verdicts:
        word, colour = _WORDS[verdict.status]
        yield (f"{location(verdict.place)}: ", "bold"), (f"{word}: ", colour), (verdict.expectation, "")
        yield ((f"    {verdict.message}", "dim" if verdict.status is Status.HOLDS else ""),)
        for culprit in verdict.culprits[:_MAX_CULPRITS]:
            yield (f"    {location(culprit.place)}: ", "bold"), (culprit.message, "")
            yield from source_lines(culprit.place, workspace.sources, colour)
        if rest := verdict.culprits[_MAX_CULPRITS:]:
            yield ((f"    and {len(rest):,} more", ""),)
    counts = Counter(verdict.status for verdict in verdicts)
    yield ()
    notes = [
        *(workspace.results.notices if counts[Status.UNJUDGED] else ()),
        *(_doubts(workspace.results) if counts[Status.HOLDS] else ()),
    ]
    yield from ((("note: ", "bold"), (note, "")) for note in dict.fromkeys(notes) if note)
    totals = ", ".join(f"{counts[status]} {word}" for status, (word, _) in _WORDS.items() if counts[status])
    yield ((f"{wording.counted(len(verdicts), 'expectation')}: {totals}.", "bold"),)


def _doubts(results: Results) -> Iterator[str]:
    """Why what held may not be today's code."""
    yield left_by_failure(results.newest)
    # A field or a constant is in no function's text, so an edit to it withdraws nothing.
    if edited := results.edited_files:
        yield f"What held is the code that ran, and you have edited {wording.listed(edited)} since."
    elif newer := list(_saved_since_the_run(results)):
        yield f"What held is the code that ran, and {wording.listed(newer)} changed on disk since."


def _saved_since_the_run(results: Results) -> Iterator[str]:
    """A run keeps no text of a file that has only constants, so there its time is all that tells."""
    newest = results.newest
    runs = (run for run in newest.shown if not run.failure)
    ran = [max(run.record.started, run.analysis.time) for run in runs if run.record]
    kept = {name for run in newest.shown for name in run.analysis.files.texts}
    for file in results.sources.files() if ran else ():
        with suppress(OSError):
            if (name := results.sources.name(file)) not in kept and file.stat().st_mtime > ran[0]:
                yield name
