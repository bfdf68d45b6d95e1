"""Takes the time at which Graal finished each compilation from the recording.

A dump tells only the second in which it began, and a short program may be over by then.
"""

import dataclasses
from collections import defaultdict

from msgspec.structs import replace

from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation, Compiler
from irlsp.runs.contents import RunContents
from irlsp.runs.history import Compiled


def with_recorded_dates(run: RunContents) -> RunContents:
    ends: dict[tuple[str, int], list[tuple[Method, float]]] = defaultdict(list)
    for profile in run.profiles:
        for event in profile.optimized:
            ends[profile.run.label, event.id].append((event.method, profile.started + event.time))

    def end_of(compilation: Compilation) -> float:
        """Several VMs may have used its number."""
        own = compilation.function.method if isinstance(compilation.function, HostFrame) else None
        numbered = ends.get((compilation.run.label, compilation.id), ())
        times = (time for method, time in numbered if method == own or compilation.called_as)
        return min((time for time in times if time >= compilation.time), default=0)

    dated: dict[int, Compiled] = {}
    by_graal = (each for each in run.compilations if each.compilation.compiler is Compiler.GRAAL)
    for function in grouped(by_graal, lambda each: (each.compilation.run, each.compilation.name)):
        times = [end_of(each.compilation) for each in function]
        if all(times):  # or else an older compilation could pass for the newest
            for each, time in zip(function, times, strict=True):
                dated[id(each)] = Compiled(each.dump, replace(each.compilation, time=time))
    if not dated:
        return run
    return dataclasses.replace(run, compilations=[dated.get(id(each), each) for each in run.compilations])
