"""Makes one run of all the VMs that one `irlsp run` started, less those of build tools and of JMH itself."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from irlsp.ir.frames import in_jdk
from irlsp.ir.samples import Profile
from irlsp.ir.sites import Compilation, Compiler, Event, EventKind, Run, Summary
from irlsp.runs import jmh
from irlsp.runs.build_tools import is_build_tool
from irlsp.runs.inlining_reasons import with_inlining_reasons
from irlsp.runs.record import read_record
from irlsp.runs.restarts import split_restarts
from irlsp.runs.zones import in_true_time


def regroup(summaries: Sequence[Summary]) -> list[Summary]:
    folders: dict[str, list[Summary]] = defaultdict(list)
    for summary in split_restarts(with_inlining_reasons(summaries)):
        folders[os.path.dirname(summary.path)].append(summary)  # noqa: PTH120 (a Path for each is slow)
    dumped = {each.run.process: each.run for summary in summaries for each in summary.compilations[:1]}
    return [each for folder, members in folders.items() for each in _regroup_folder(folder, members, dumped)]


def _regroup_folder(folder: str, summaries: list[Summary], dumped: dict[str, Run]) -> list[Summary]:
    """`dumped` has the VMs of all folders by process, since a recording may lie apart from its log."""
    record = read_record(Path(folder))
    summaries = in_true_time(summaries, record)
    vms: dict[Run, list[Compilation]] = defaultdict(list)
    for summary in summaries:
        for compilation in summary.compilations:
            vms[compilation.run].append(compilation)
    forks = jmh.identify(vms, record.forks if record else ())
    inlined = {run: jmh.inlined_only(vms[run], fork) for run, fork in forks.items()}
    # Beside forks, all other VMs of a command only serve them.
    left_out = {run for run in vms if record and run not in forks and (forks or is_build_tool(run.command))}
    guests = [vm[-1] for vm in vms.values() if any(each.compiler is Compiler.TRUFFLE for each in vm)]
    newest_guest = max(guests, key=lambda each: each.time, default=None)

    # A recording may start late, so JFR's start also ends where the program's code begins.
    recorded_from = {
        run.process: min([profile.started, *(each.time for each in vm if not in_jdk(each.name))])
        for profile in (summary.profile for summary in summaries if record and summary.profile)
        for run, vm in vms.items()
        if run.process == profile.run.process
    }

    def joined(run: Run) -> Run:
        return replace(run, id=folder) if record else run

    def told(compilation: Compilation) -> Compilation | None:
        if _is_recorders(compilation, recorded_from.get(compilation.run.process)):
            return None
        from_hotspot = compilation.compiler in (Compiler.C1, Compiler.C2)
        if compilation.run in left_out or (record and from_hotspot and not record.wants(compilation.name)):
            return None
        fork = forks.get(compilation.run)
        kept = jmh.as_benchmark(compilation, fork, inlined[compilation.run]) if fork else compilation
        return kept and replace(kept, run=joined(kept.run))

    def is_wanted(event: Event) -> bool:
        if record is None or event.kind is not EventKind.TOO_LARGE:
            return event.run not in left_out
        # A recording knows its VM by other facts than a log does.
        serves = is_build_tool(event.run.command) or any(event.run.process == vm.process for vm in left_out)
        return record.wants(event.name) and not serves

    def attributed(event: Event) -> Event:
        """A trace names neither its VM nor its time."""
        run = newest_guest.run if newest_guest and not event.run.process else event.run
        time = newest_guest.time if newest_guest else record.started if record else 0
        return replace(event, run=joined(run), time=event.time or time)

    def recorded(profile: Profile) -> Profile | None:
        process = profile.run.process
        only = next(iter(vms)) if len(vms) == 1 and not process else None
        vm = next((each for each in vms if each.process == process), only) or dumped.get(process or "?")
        vm = vm or profile.run
        if record and vm not in forks and (forks or is_build_tool(vm.command)):
            return None
        return replace(profile, run=joined(replace(vm, label=forks[vm].label) if vm in forks else vm))

    return [
        replace(
            summary,
            profile=summary.profile and recorded(summary.profile),
            compilations=tuple(filter(None, map(told, summary.compilations))),
            events=tuple(attributed(each) for each in summary.events if is_wanted(each)),
        )
        if record or forks or summary.events or summary.profile
        else summary
        for summary in summaries
    ]


def _is_recorders(compilation: Compilation, recorded_from: float | None) -> bool:
    """JFR's own code, and the JDK's that got hot while JFR started."""
    if recorded_from is None or not in_jdk(compilation.name):
        return False
    return compilation.time < recorded_from or compilation.name.startswith("jdk.jfr.")
