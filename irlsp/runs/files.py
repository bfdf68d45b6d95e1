"""Which files must be analysed together, told without their contents."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from irlsp.grouping import grouped
from irlsp.ir.sites import Summary
from irlsp.runs.jmh import FORK_MAIN
from irlsp.runs.record import RUN_FILE


class Ties(Struct, frozen=True, array_like=True, gc=False):
    """What binds a file to others."""

    vms: tuple[str, ...] = ()
    """The `Run.id` of each VM in it."""
    processes: tuple[str, ...] = ()
    is_recording: bool = False
    needs_folder: bool = False
    """A trace, a recording or a JMH fork's dump is understood only with the files beside it."""


def ties_of(summary: Summary) -> Ties:
    vms = {each.run for each in summary.compilations} | ({summary.profile.run} if summary.profile else set())
    return Ties(
        tuple(sorted({vm.id for vm in vms})),
        tuple(sorted({vm.process for vm in vms if vm.process})),
        summary.profile is not None,
        bool(summary.events or summary.profile) or any(vm.command.startswith(FORK_MAIN) for vm in vms),
    )


def together(files: Mapping[str, Ties]) -> list[list[str]]:
    """A folder that `irlsp run` made is one group. Other files go by their VMs."""
    recorded = {process for ties in files.values() if ties.is_recording for process in ties.processes}
    links: dict[str, Sequence[Hashable]] = {}
    for paths in grouped(files, os.path.dirname):
        folder = Path(paths[0]).parent
        is_run = os.path.exists(folder / RUN_FILE)  # noqa: PTH110 (pathlib's raises where access is denied)
        whole = [folder] if is_run or any(files[path].needs_folder for path in paths) else []
        for path in paths:
            ties = files[path]
            shared = [] if is_run else [*ties.vms, *(("pid", each) for each in recorded & {*ties.processes})]
            links[path] = [*whole, *shared] or [path]
    return _connected(links)


def _connected(links: Mapping[str, Iterable[Hashable]]) -> list[list[str]]:
    """networkx could do this, but takes longer to load than a cached report may."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(item: Hashable) -> Hashable:
        while (above := leaders.setdefault(item, item)) != item:
            leaders[item] = leaders[above]
            item = above
        return item

    for path, items in links.items():
        for item in items:
            leaders[leader(("file", path))] = leader(item)
    return grouped(links, lambda path: leader(("file", path)))
