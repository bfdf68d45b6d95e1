"""Keeps of a JMH fork its benchmark, per operation, and not the harness around it."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from irlsp.ir.frames import PRIMITIVES, HostFrame, Method, parameter_types
from irlsp.ir.sites import CALL_KINDS, Compilation, Kind, Run, Site, Tier

FORK_MAIN = "org.openjdk.jmh.runner.ForkedMain"

_JMH = "org.openjdk.jmh."
_STUB = re.compile(r"\.(\w+)_(\w+)_jmhTest\.\2_[a-z]+_jmhStub\(")
_MISFIT_SECONDS = 24 * 3600


class Fork(Struct, frozen=True):
    """As JMH announced it."""

    time: float
    label: str
    """`PriceBench.each (size = 10)`."""
    operations: float = 1.0
    """In one call of the benchmark method."""
    holder: str = ""
    """The class that declares the method, if known. The label's class may only inherit it."""
    scores: tuple[float, ...] = ()
    """Of each measured iteration so far."""
    unit: str = ""
    """Of the scores: `ns/op`, `ops/s`."""
    allocated: tuple[float, ...] = ()
    """Bytes per operation in each measured iteration, with `-prof gc`."""
    warm: float = 0.0
    """When its last warm-up iteration so far ended."""

    @property
    def method_name(self) -> str:
        return self.label.partition(" ")[0].rpartition(".")[2]

    def runs(self, compilation: Compilation) -> bool:
        if not isinstance(compilation.function, HostFrame):
            return False
        method = compilation.function.method
        if method.name != self.method_name or not takes_only_state(method):
            return False
        if self.holder:
            return method.holder == self.holder
        # JMH's output names a nested class `Inner`, and its stubs name it `Outer_Inner`.
        named, nested = self.label.partition(".")[0], method.holder.rpartition(".")[2]
        return named == nested.replace("$", "_") or f"${nested}".endswith(f"${named}")


def warm_from(announced: Sequence[Fork], started: float) -> float:
    """When the fork that was running at `started` had warmed up, or 0."""
    fork = max((each for each in announced if each.time <= started), key=lambda each: each.time, default=None)
    return fork.warm if fork else 0


def is_harness(name: str) -> bool:
    """For the name of a class or a method."""
    return name.startswith(_JMH) or "jmh_generated." in name


def takes_only_state(method: Method) -> bool:
    """JMH passes nothing but its own objects and `@State`s, which tells a benchmark from most overloads."""
    return not any(
        name in PRIMITIVES.values() or name.endswith("[]") or name.startswith("java.")
        for name in parameter_types(method.descriptor)
    )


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
            forks[run] = _announcement(vm, _with_holders(announced, vm))
        else:
            # The forks of one benchmark and parameters share a port, which is in their command.
            name = f"{stub[1]}.{stub[2]}" if stub else "JMH"
            commands = variants.setdefault(name, [])
            if run.command not in commands:
                commands.append(run.command)
            number = commands.index(run.command) + 1
            label = name if number == 1 else f"{name} (variant {number})"
            (forks[run],) = _with_holders([Fork(0, label)], vm)
    return forks


def _with_holders(forks: Sequence[Fork], vm: Sequence[Compilation]) -> list[Fork]:
    """Where the class path was not known, a compiled stub shows whose method it calls."""
    holders: dict[str, str] = {}
    for compilation in vm:
        if "_jmhStub" in compilation.name and (stub := _STUB.search(compilation.name)):
            for site in compilation.sites:
                holder, _, name = site.subject.rpartition(".")
                is_own_call = site.kind in (*CALL_KINDS, Kind.INLINED_CALL) and len(site.position.host) == 1
                if is_own_call and name == stub[2] and not holder.startswith(_JMH):
                    holders[name] = holder
    return [replace(fork, holder=fork.holder or holders.get(fork.method_name, "")) for fork in forks]


def delay(vm: Sequence[Compilation], announced: Sequence[Fork]) -> Callable[[float], float]:
    """How long after its fork was announced the VM first compiled, if its clock is so many seconds ahead."""
    forks = _with_holders(announced, vm)
    times, fitting = [fork.time for fork in forks], [any(map(fork.runs, vm)) for fork in forks]
    start = min(each.time for each in vm) + 1

    def if_ahead_by(seconds: float) -> float:
        at = bisect_right(times, start - seconds) - 1
        if at < 0 or (any(fitting) and not fitting[at]):
            return _MISFIT_SECONDS
        return start - seconds - times[at]

    return if_ahead_by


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
    calls = (site for each in vm for site in each.sites if site.kind in CALL_KINDS and site.frequency != 0)
    called = {site.subject.rpartition(".")[2] for site in calls}
    methods = {frame.method for frame in newest.inlined if isinstance(frame, HostFrame)} if newest else set()
    return {method for method in methods if method.name not in called}


def as_benchmark(compilation: Compilation, fork: Fork, inlined: set[Method]) -> Compilation | None:
    """None for the harness. It only repeats the benchmark method, which is compiled by itself first."""
    if is_harness(compilation.name):
        return None
    function, is_benchmark = compilation.function, fork.runs(compilation)
    if not is_benchmark and isinstance(function, HostFrame) and function.method in inlined:
        return None
    operations = fork.operations if is_benchmark else 1.0
    sites = tuple(_per_operation(site, operations) for site in compilation.sites)
    run = replace(compilation.run, label=fork.label)
    return replace(compilation, run=run, sites=sites, benchmark=is_benchmark)


def _per_operation(site: Site, operations: float) -> Site:
    names = [site.subject, *(frame.method.holder for frame in site.position.host[:1])]
    # A Blackhole's work is not the benchmark's. Its site stays, as others refer to sites by index.
    if any(name.startswith(_JMH) for name in names):
        return replace(site, frequency=0.0)
    return replace(site, frequency=site.frequency / operations) if site.frequency and operations else site
