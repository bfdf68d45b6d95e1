"""A flight recording as a dump. It has a profile, and no compilations or graphs."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.jfr.file import chunks
from irlsp.formats.stream import CutError
from irlsp.ir.dump import Dump, DumpError, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.samples import Profile
from irlsp.ir.sites import Problem, Summary
from irlsp.profiles.class_files import with_class_files
from irlsp.profiles.compilations import COMPILATION, INLINING, Compilations
from irlsp.profiles.huge_methods import huge_methods
from irlsp.profiles.vm import INFORMATION, PROPERTY, Vm
from irlsp.profiles.weights import Source, Weights

_NO_GRAPHS = "a recording has samples and no graphs: `irlsp report` shows what it measured"


def open_dump(path: Path, classes: ClassPath) -> Dump:
    path.open("rb").close()  # it is read later, but one that can't be is an error now
    return Recording(path, classes)


class Recording(Dump):
    def __init__(self, path: Path, class_path: ClassPath) -> None:
        self._path = path
        self._class_path = class_path
        self._vm = Vm(path)

    @property
    def units(self) -> Sequence[Unit]:
        raise DumpError(_NO_GRAPHS)

    @property
    def problems(self) -> Sequence[Problem]:
        return self._read[1]

    def graph(self, phase: int) -> Graph:
        raise DumpError(_NO_GRAPHS)

    def summarize(self, earlier: Summary | None = None) -> Summary:
        profile, problems = self._read
        search = ClassSearch(self._class_path.entries, self._vm.properties, self._path)
        classes = Classes(search)
        profile = profile and with_class_files(profile, classes)
        events = tuple(huge_methods(profile, self._vm.arguments, classes)) if profile else ()
        companions = tuple(sorted(search.consulted))
        return Summary(
            str(self._path), events=events, problems=problems, companions=companions, profile=profile
        )

    @cached_property
    def _read(self) -> tuple[Profile | None, tuple[Problem, ...]]:
        """There is no profile where not even one chunk is whole."""
        weights, compilations, vm = Weights(), Compilations(), self._vm
        problems: tuple[Problem, ...] = ()
        try:
            for chunk in chunks(self._path):
                weights.read(chunk, (COMPILATION, INLINING, INFORMATION, PROPERTY))
                vm.read(chunk)
                compilations.read(chunk)
        except DumpError as error:
            problems = (Problem(str(self._path), str(error), cut=isinstance(error, CutError)),)
        return _profile(weights, compilations, vm) if weights.ended else None, problems


def _profile(weights: Weights, compilations: Compilations, vm: Vm) -> Profile:
    biased = weights.has(Source.THROTTLED) and not weights.has(Source.TLAB)
    return Profile(
        vm.run(weights.started),
        vm_started=vm.started,
        started=weights.started,
        ended=weights.ended,
        frames=tuple(weights.stacks.frames),
        stacks=tuple(weights.stacks.stacks),
        allocations=weights.samples(Source.THROTTLED if biased else Source.TLAB),
        executions=weights.samples(Source.EXECUTION) or weights.samples(Source.OTHER_TIME),
        biased=biased,
        slice_seconds=weights.slice_seconds,
        optimized=compilations.optimized(weights.started),
        not_inlined=compilations.not_inlined(),
    )
