"""Finds the true times of compilations that are dated in a zone whose name has several meanings."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from irlsp.ir.sites import Compilation, Run, Summary
from irlsp.runs import jmh
from irlsp.runs.record import RunRecord

_STEP = 15 * 60
"""The offset of every zone is a multiple of this."""
_MAX_OFFSET = 14 * 3600


def in_true_time(summaries: Sequence[Summary], record: RunRecord | None) -> list[Summary]:
    """The summaries are of one folder. One that `irlsp run` did not make is taken to be from this zone."""
    zones: dict[str, dict[Run, list[Compilation]]] = defaultdict(lambda: defaultdict(list))
    for summary in summaries:
        for each in summary.compilations:
            if each.unknown_zone:
                zones[each.unknown_zone][each.run].append(each)
    if not zones:
        return list(summaries)
    offsets = {zone: _offset(vms.values(), record) for zone, vms in zones.items()} if record else {}

    def corrected(each: Compilation) -> Compilation:
        if not each.unknown_zone:
            return each
        offset = offsets[each.unknown_zone] if record else _offset_here(each.time)
        return replace(each, time=each.time - offset, unknown_zone="")

    return [replace(each, compilations=tuple(map(corrected, each.compilations))) for each in summaries]


def _offset(vms: Collection[Sequence[Compilation]], record: RunRecord) -> int:
    """Of the offsets that put no compilation before the run, the one that puts them soonest after a start."""
    first = min(each.time for vm in vms for each in vm) + 1  # the dates are cut to whole seconds
    offsets = range(_MAX_OFFSET, -_MAX_OFFSET - 1, -_STEP)
    possible = [offset for offset in offsets if first - offset >= record.started]
    delays = [jmh.delay(vm, record.forks) for vm in vms if vm[0].run.command.startswith(jmh.FORK_MAIN)]
    return min(possible, key=lambda offset: sum(delay(offset) for delay in delays), default=0)


def _offset_here(local: float) -> int:
    try:
        return time.localtime(local - time.localtime(local).tm_gmtoff).tm_gmtoff
    except (OSError, OverflowError):  # Windows has no times before 1970
        return 0
