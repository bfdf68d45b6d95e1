"""Makes the listing of a compilation from a workspace's results."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from irlsp.findings.model import Finding, Function
from irlsp.index.entry import Entry
from irlsp.results.current import Results
from irlsp.results.ignore import is_ignored
from irlsp.results.newest import FunctionRuns, ShownRun
from irlsp.runs.history import Compiled
from irlsp.sources.place import Place
from irlsp.view.assembly.arranging import arrange
from irlsp.view.assembly.availability import identity, with_code
from irlsp.view.assembly.lines import Lines
from irlsp.view.assembly.listing import Choice, Listing
from irlsp.view.assembly.reading import read
from irlsp.view.choose import ViewError
from irlsp.view.picture import printable
from irlsp.view.runs import dated_name
from irlsp.view.viewer import Runner, in_this_process


class Listed(NamedTuple):
    listing: Listing
    run: ShownRun
    places: list[Place]
    """Of each line, in the run's text."""


async def list_code(
    results: Results, entries: Sequence[Entry], dump: str, unit: int, run_job: Runner = in_this_process
) -> Listed:
    row, run, function, compiled = await asyncio.to_thread(_find, results, dump, unit)
    recordings = {path for path in run.analysis.paths if path.lower().endswith((".jfr", ".jfr.gz"))}
    needed = [entry for entry in entries if entry.path == dump or entry.path in recordings]
    found = await run_job(read, compiled, needed, results.settings.window, run.analysis.small_program)
    lines = Lines(run.follower.as_run, [*found.compilation.inlined, found.compilation.function])
    choices = [
        Choice(dated_name(each), each.dump, each.compilation.unit, each.compilation.id, each == compiled)
        for each in with_code(function)
    ]
    findings = [each for each in row.findings if row.run is run and _is_shown(each, compiled, run, results)]
    listing = await asyncio.to_thread(
        arrange, found, lines, findings, printable(function.short_name), choices
    )
    if not any(line.text for line in listing.lines):
        listing.notes.append("Its source is not at hand as it ran, so lines have only their numbers.")
    elif run.follower.has_changed(function.place):
        listing.notes.append("The source has changed since. These are the lines that ran.")
    return Listed(listing, run, lines.places)


def _find(results: Results, dump: str, unit: int) -> tuple[FunctionRuns, ShownRun, Function, Compiled]:
    for row in results.newest.all_rows:
        for run, index in row.versions:
            function = run.analysis.functions[index]
            for compiled in function.history:
                if identity(compiled) == (dump, unit):
                    return row, run, function, compiled
    raise ViewError("This compilation is no longer among the dumps.")


def _is_shown(finding: Finding, compiled: Compiled, run: ShownRun, results: Results) -> bool:
    is_its = not finding.evidence or any(
        identity(each.compiled) == identity(compiled) for each in finding.evidence
    )
    if not is_its or finding.mirror or (finding.severity == "hint" and not finding.small):
        return False
    return not is_ignored(replace(finding, place=run.follower.follow(finding.place)), results.sources)
