"""Makes a JMH fork speak of its benchmark, per operation, and not of the harness around it."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compilation, Run, Site

FORK_MAIN = "org.openjdk.jmh.runner.ForkedMain"

_HARNESS = re.compile(r"org\.openjdk\.jmh\.|(.*\.)?jmh_generated\.")
_STUB = re.compile(r"(\w+)_(\w+)_jmhTest\.\2_[a-z]+_jmhStub\(")


class Fork(Struct, frozen=True):
    """As JMH announced it."""

    time: float
    label: str
    """`PriceBench.each (size = 10)`."""
    operations: float = 1.0
    """In one call of the benchmark method."""


def identify(vms: Mapping[Run, Sequence[Compilation]], announced: Sequence[Fork]) -> dict[Run, Fork]:
    """The VMs that are forks. Forks run one after the other, so the time tells which is which."""
    ends = {
        run: max(each.time for each in vm) for run, vm in vms.items() if run.command.startswith(FORK_MAIN)
    }
    forks: dict[Run, Fork] = {}
    variants: dict[str, list[str]] = {}
    for run in sorted(ends, key=ends.__getitem__):
        earlier = [fork for fork in announced if fork.time <= ends[run]]
        stub = next(filter(None, (_STUB.search(each.name) for each in vms[run])), None)
        if earlier:
            forks[run] = earlier[-1]
            continue
        # The forks of one benchmark and parameters share a port, which is in their command.
        name = f"{stub[1]}.{stub[2]}" if stub else "JMH"
        commands = variants.setdefault(name, [])
        if run.command not in commands:
            commands.append(run.command)
        number = commands.index(run.command) + 1
        forks[run] = Fork(ends[run], name if number == 1 else f"{name} (variant {number})")
    return forks


def as_benchmark(compilation: Compilation, fork: Fork) -> Compilation | None:
    """None for the harness. Its loop only repeats the benchmark method, which is compiled by itself first."""
    if _HARNESS.match(compilation.name):
        return None
    function = compilation.function
    method = fork.label.partition(" ")[0].rpartition(".")[2]
    is_benchmark = isinstance(function, HostFrame) and function.method.name == method
    scale = _per_operation(fork.operations if is_benchmark else 1.0)
    return replace(
        compilation,
        run=replace(compilation.run, label=fork.label),
        sites=tuple(map(scale, compilation.sites)),
    )


def _per_operation(operations: float) -> Callable[[Site], Site]:
    def scale(site: Site) -> Site:
        names = [site.subject, *(frame.method.holder for frame in site.position.host[:1])]
        # A Blackhole's work is not the benchmark's. Its site stays, as others refer to sites by index.
        if any(name.startswith("org.openjdk.jmh.") for name in names):
            return replace(site, frequency=0.0)
        return replace(site, frequency=site.frequency / operations) if site.frequency else site

    return scale
