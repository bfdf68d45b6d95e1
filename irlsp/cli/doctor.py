"""`irlsp doctor`: answers "why do I see nothing?"."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from irlsp.cli import workspace as workspaces
from irlsp.cli.terminal import Line, print_lines
from irlsp.cli.workspace import Workspace
from irlsp.findings.wording import counted, first_few, listed
from irlsp.index.cache import Cache
from irlsp.index.discovery import DEFAULT_FOLDERS, DEFAULT_LOGS, name_under
from irlsp.ir.sites import Compilation, Compiler, Summary, Tier
from irlsp.results.current import Results
from irlsp.runs.history import is_final
from irlsp.runs.vms import regroup
from irlsp.settings import FILE_NAME

_MAX_ROWS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    workspaces.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    workspace = workspaces.survey(arguments.paths, arguments.root)
    results = workspace.results
    problems = [
        f"{name_under(workspace.root, Path(each.file))}: {each.message}" for each in workspace.problems
    ]
    sections = {
        "Workspace": list(_workspace(workspace)),
        "Dumps": list(_dumps(workspace, by_default=not (arguments.paths or workspace.settings.dump_paths))),
        "Problems": first_few(problems, _MAX_ROWS),
        "Sources": first_few(_sources(results), _MAX_ROWS),
        "Classes": list(_classes(workspace)),
        "Next": list(_next_steps(results, workspace)),
    }
    print_lines(line for title, rows in sections.items() if rows for line in _section(title, rows))
    return 0


def _section(title: str, rows: Sequence[str]) -> list[Line]:
    return [((title, "bold"),), *(((f"  {row}", ""),) for row in rows)]


def _workspace(workspace: Workspace) -> Iterator[str]:
    yield f"root: {workspace.root}"
    has_settings = (workspace.root / FILE_NAME).is_file()
    yield f"settings: {FILE_NAME}" if has_settings else f"settings: the defaults, as there is no {FILE_NAME}"
    cache = Cache()
    yield f"cache: {cache.folder}{'' if cache.is_writable() else ' (not writable, so every run is slow)'}"


def _dumps(workspace: Workspace, by_default: bool) -> Iterator[str]:
    if by_default:
        names = [*(f"{folder}/" for folder in DEFAULT_FOLDERS), DEFAULT_LOGS]
        yield f"looked for {listed(names)}, in the root and below it"
    summaries = regroup(workspace.summaries)
    for location in workspace.locations:
        inside = [each for each in summaries if Path(each.path).is_relative_to(location)]
        if inside:
            yield f"{name_under(workspace.root, location)}: {counted(len(inside), 'file')}"
            yield from (f"  {row}" for row in _holdings(inside))
        else:
            state = "no readable dump" if os.path.lexists(location) else "missing"
            yield f"{name_under(workspace.root, location)}: {state}"
    if not workspace.locations:
        yield "found none"


def _holdings(summaries: Sequence[Summary]) -> Iterator[str]:
    compilations = [compilation for summary in summaries for compilation in summary.compilations]
    for profile in filter(None, (summary.profile for summary in summaries)):
        samples = (sum(each.count for each in own) for own in (profile.allocations, profile.executions))
        yield "a recording with {:,} allocation samples and {:,} execution samples".format(*samples)
    if not compilations:
        yield "no compilation"
        return
    kinds = Counter(map(_kind, compilations))
    runs = counted(len({compilation.run.id for compilation in compilations}), "run")
    yield f"{counted(len(compilations), 'compilation')} in {runs}: " + ", ".join(
        f"{count:,} {kind}" for kind, count in kinds.most_common()
    )
    positions = [
        site.position.guest if compilation.compiler is Compiler.TRUFFLE else site.position.host
        for compilation in compilations
        for site in compilation.sites
    ]
    if positions:
        placed = sum(any(frame.line for frame in chain) for chain in positions)
        yield f"positions: {placed:,} of {counted(len(positions), 'site')} have a source line"


def _kind(compilation: Compilation) -> str:
    compiler = compilation.compiler.capitalize()
    if compilation.failure is not None:
        return f"{compiler} (failed)"
    if compilation.tier is Tier.FIRST:
        return f"{compiler} (first tier)"
    return compiler if compilation.judged else f"{compiler} (nothing to judge)"


def _sources(results: Results) -> Iterator[str]:
    """Those that need attention come first."""
    places = [function.place for function in results.functions]
    if library := sum(place.library for place in places):
        yield f"{counted(library, 'compiled function')} in libraries"
    own = Counter(place.name for place in places if not place.library)
    if unplaced := own.pop("", 0):
        yield f"{counted(unplaced, 'compiled function')} with no source position"
    edited = {place.name for place in (*places, *(each.place for each in results.findings)) if place.stale}
    found = {place.name for place in places if place.file}
    for name in sorted(own, key=lambda name: (name in found, name not in edited, name)):
        state = (
            "changed since it was compiled" if name in edited else "found" if name in found else "not found"
        )
        yield f"{name}: {state}, {counted(own[name], 'compiled function')}"


def _classes(workspace: Workspace) -> Iterator[str]:
    if not any(summary.path.lower().removesuffix(".gz").endswith(".log") for summary in workspace.summaries):
        return
    entries = [Path(entry) for entry in workspace.classes.entries]
    rows = (
        f"{name_under(workspace.root, each)}: {'found' if each.exists() else 'missing'}" for each in entries
    )
    yield from first_few(rows, _MAX_ROWS)
    if not entries:
        yield "no class folder under the root, and no classPath setting"
    yield "then the class path and the JDK that each log names"


def _next_steps(results: Results, workspace: Workspace) -> Iterator[str]:
    if workspace.problems:
        yield "See to the problems above first."
    yield from results.notices
    own = [each for each in results.functions if each.place.span and not each.place.library]
    shown = [each for each in results.findings if each.place.span and not each.place.library]
    shown = [finding for finding in shown if finding.severity != "hint" and not finding.mirror]
    if shown:
        files = listed(list(dict.fromkeys(finding.place.name for finding in shown)))
        yield f"Open {files}, or run `irlsp report`, to see {counted(len(shown), 'finding')}."
    elif judged := sum(is_final(each.compilation) for function in own for each in function.chosen[:1]):
        threshold = workspace.settings.hot_threshold
        yield (
            f"Nothing was found in {counted(judged, 'compiled function')}: no work that survived runs at "
            f"least {threshold:g} times per call (the hotThreshold setting), or its rule is off or ignored."
        )
    elif not results.notices:
        yield "No function of yours was compiled. Run it for longer, or widen the dump's filter."
