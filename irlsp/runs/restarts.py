"""Tells apart Graal VMs that dumped into one folder under one process id, as they do in containers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from irlsp.ir.sites import Compilation, Compiler, Run, Summary


def split_restarts(summaries: Sequence[Summary]) -> list[Summary]:
    vms: dict[Run, list[Compilation]] = defaultdict(list)
    for summary in summaries:
        for each in summary.compilations:
            if each.compiler in (Compiler.GRAAL, Compiler.TRUFFLE) and each.id:  # 0 is an unknown id
                vms[each.run].append(each)
    restarts = {run: list(_restarts(compilations)) for run, compilations in vms.items()}
    if not any(restarts.values()):
        return list(summaries)

    def renamed(each: Compilation) -> Compilation:
        earlier = sum(time <= each.time for time in restarts.get(each.run, ()))
        return replace(each, run=replace(each.run, id=f"{each.run.id}+{earlier}")) if earlier else each

    return [replace(summary, compilations=tuple(map(renamed, summary.compilations))) for summary in summaries]


def _restarts(compilations: list[Compilation]) -> Iterator[float]:
    """Within a VM, a function that is compiled again gets a higher id. Dates are in whole seconds."""
    seen: dict[str, Compilation] = {}
    for each in sorted(compilations, key=lambda each: (each.time, each.id)):
        earlier = seen.get(each.name)
        if earlier and each.id <= earlier.id and each.time > earlier.time + 1 and each.osr == earlier.osr:
            yield each.time
            seen.clear()
        seen[each.name] = each
