"""Makes a JMH fork speak of its benchmark, per operation, and not of the harness around it."""

import math
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation, Kind, Run, Site, Tier

FORK_MAIN = "org.openjdk.jmh.runner.ForkedMain"

_JMH = "org.openjdk.jmh."
_CALLS = (Kind.DIRECT_CALL, Kind.INDIRECT_CALL)
_STUB = re.compile(r"\.(\w+)_(\w+)_jmhTest\.\2_[a-z]+_jmhStub\(")


class Fork(Struct, frozen=True):
    """As JMH announced it."""

    time: float
    label: str
    """`PriceBench.each (size = 10)`."""
    operations: float = 1.0
    """In one call of the benchmark method."""

    def runs(self, compilation: Compilation) -> bool:
        function = compilation.function
        method = self.label.partition(" ")[0].rpartition(".")[2]
        return isinstance(function, HostFrame) and function.method.name == method


def identify(vms: Mapping[Run, Sequence[Compilation]], announced: Sequence[Fork]) -> dict[Run, Fork]:
    """The VMs that ran benchmarks."""
    forks: dict[Run, Fork] = {}
    variants: dict[str, list[str]] = {}
    for run, vm in sorted(vms.items(), key=lambda item: item[1][0].time):
        stub = next(filter(None, (_STUB.search(each.name) for each in vm if "_jmhStub" in each.name)), None)
        if not run.command.startswith(FORK_MAIN):
            if stub:
                forks[run] = Fork(0, "")  # with `-f 0` one VM runs them all
        elif announced:
            forks[run] = _announcement(vm, announced)
        else:
            # The forks of one benchmark and parameters share a port, which is in their command.
            name = f"{stub[1]}.{stub[2]}" if stub else "JMH"
            commands = variants.setdefault(name, [])
            if run.command not in commands:
                commands.append(run.command)
            number = commands.index(run.command) + 1
            forks[run] = Fork(0, name if number == 1 else f"{name} (variant {number})")
    return forks


def _announcement(vm: Sequence[Compilation], announced: Sequence[Fork]) -> Fork:
    """Forks run one after the other, so the time tells which is which. Graal gives only whole seconds."""
    start, end = min(each.time for each in vm), max(each.time for each in vm)
    end += end % 1 == 0

    def fit(at: int) -> tuple[bool, float]:
        fork = announced[at]
        until = announced[at + 1].time if at + 1 < len(announced) else math.inf
        overlap = min(end, until) - max(start, fork.time)
        return overlap >= 0 and any(map(fork.runs, vm)), overlap

    return announced[max(range(len(announced)), key=fit)]


def inlined_only(vm: Sequence[Compilation], fork: Fork) -> set[Method]:
    """The methods that the benchmark inlines and nothing calls. Their own code ran only in the warm-up."""
    final = [each for each in vm if fork.runs(each) and each.judged and each.tier is Tier.LAST]
    newest = max(final, key=lambda each: (not each.osr, each.id), default=None)
    calls = (site for each in vm for site in each.sites if site.kind in _CALLS and site.frequency != 0)
    called = {site.subject.rpartition(".")[2] for site in calls}
    methods = {frame.method for frame in newest.inlined if isinstance(frame, HostFrame)} if newest else set()
    return {method for method in methods if method.name not in called}


def as_benchmark(compilation: Compilation, fork: Fork, inlined: set[Method]) -> Compilation | None:
    """None for the harness. It only repeats the benchmark method, which is compiled by itself first."""
    if compilation.name.startswith(_JMH) or "jmh_generated." in compilation.name:
        return None
    function, is_benchmark = compilation.function, fork.runs(compilation)
    if not is_benchmark and isinstance(function, HostFrame) and function.method in inlined:
        return None
    operations = fork.operations if is_benchmark else 1.0
    sites = tuple(_per_operation(site, operations) for site in compilation.sites)
    return replace(compilation, run=replace(compilation.run, label=fork.label), sites=sites)


def _per_operation(site: Site, operations: float) -> Site:
    names = [site.subject, *(frame.method.holder for frame in site.position.host[:1])]
    # A Blackhole's work is not the benchmark's. Its site stays, as others refer to sites by index.
    if any(name.startswith(_JMH) for name in names):
        return replace(site, frequency=0.0)
    return replace(site, frequency=site.frequency / operations) if site.frequency and operations else site
