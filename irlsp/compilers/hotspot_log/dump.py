"""A compilation log as a dump. Each compilation has one graph, its inlining tree."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from irlsp.compilers import ClassPath, NotADumpError
from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.classes import Classes
from irlsp.compilers.hotspot_log.compilations import judge, method_name, outline, parse_method, trap_site
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.compilers.hotspot_log.tree import inlining_tree
from irlsp.formats.content import Content
from irlsp.formats.hotspot_log.files import read_log, thread_files
from irlsp.formats.hotspot_log.scan import Log, Task
from irlsp.formats.hotspot_log.task import parse_task
from irlsp.formats.records import opens_with
from irlsp.ir.dump import Dump, DumpError, Phase, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.sites import Compilation, Kind, Problem, Run, Site, Summary

_COMPILED_BY_GRAAL = "Graal's compilations are not in a log: run the program with `irlsp run` to dump them"
_NOTHING_COMPILED = "the log holds no compilations: it needs -XX:+LogCompilation, and code that becomes hot"
# The VM withdrew the task, or will simply try again.
_NOT_FAILURES = (
    "stale task",
    "concurrent class loading",
    "invalid non-klass dependency",
    "call site target change",
    "Jvmti state change",
    "DTrace flags change",
    "compilation is disabled",
    "redefined method",
)


class _Progress(Struct, array_like=True):
    """`Summary.resume`, while the VM may still be running."""

    log: Log
    judged: set[int] = set()
    unreadable: dict[int, str] = {}
    missing: set[str] = set()
    mismatched: set[str] = set()
    class_files: dict[str, tuple[int, int]] = {}
    """The size and time of each that was looked for."""


def open_dump(path: Path, classes: ClassPath) -> Dump:
    if not opens_with(path, "hotspot_log"):
        raise NotADumpError("not a log of -XX:+LogCompilation")
    return LogDump(path, classes)


class LogDump(Dump):
    def __init__(self, path: Path, class_path: ClassPath) -> None:
        self._path = path
        self._class_path = class_path
        self._progress = _Progress(Log())
        self._contents: dict[str, Content] = {}

    @property
    def problems(self) -> Sequence[Problem]:
        log, problems = self._scanned
        if any(name.endswith("graal.Dump") for name in log.properties):
            return problems  # on GraalVM the graphs say all, and the log is a by-product
        if any(task.compiler == "JVMCI" for task in log.tasks.values()):
            return [*problems, Problem(str(self._path), _COMPILED_BY_GRAAL)]
        if log.finished and not log.tasks and not problems:
            return [Problem(str(self._path), _NOTHING_COMPILED)]
        return problems

    @cached_property
    def units(self) -> Sequence[Unit]:
        return [
            Unit(index, _unit_name(task), (Phase(index, "Inlining", task.calls + 1, tree=True),), index)
            for index, task in enumerate(self._tasks)
        ]

    def graph(self, phase: int) -> Graph:
        if not 0 <= phase < len(self._tasks):
            raise DumpError(f"the log has no graph {phase}")
        root = self._root(self._tasks[phase])
        return inlining_tree(root, self._classes) if root else Graph({}, [])

    def summarize(self, earlier: Summary | None = None) -> Summary:
        known = self._resume(earlier) if earlier and earlier.resume else {}
        progress = self._progress
        if not known:
            progress.judged.clear()
        compilations = tuple(self._with_traps(self._compilations(known)))
        classes, log = self._classes, self._log
        progress.missing |= classes.missing
        progress.mismatched |= classes.mismatched
        classes.missing, classes.mismatched = progress.missing, progress.mismatched
        progress.class_files |= {name: _stamp(name) for name in classes.search.consulted}
        messages = [*(message for _, message in sorted(progress.unreadable.items())[:1]), *classes.messages()]
        return Summary(
            str(self._path),
            compilations,
            problems=(*self.problems, *(Problem(str(self._path), message) for message in messages)),
            companions=(*thread_files(log), *sorted(progress.class_files)),
            resume=b"" if log.finished else msgspec.msgpack.encode(progress),
        )

    @cached_property
    def _scanned(self) -> tuple[Log, list[Problem]]:
        """On first use, so that a summary can go on from an earlier one."""
        return self._progress.log, read_log(self._path, self._progress.log)

    @property
    def _log(self) -> Log:
        return self._scanned[0]

    @cached_property
    def _tasks(self) -> list[Task]:
        """As they finished, so that a running VM's keep their places."""
        tasks = (
            task
            for task in self._log.tasks.values()
            if task.compiler in ("C1", "C2") and not (task.failure or "").startswith(_NOT_FAILURES)
        )
        return sorted(tasks, key=lambda task: (task.finished, task.id))

    @cached_property
    def _classes(self) -> Classes:
        search = ClassSearch(self._class_path.entries, self._log.properties, self._path)
        return Classes(search, self._log.started)

    def _resume(self, earlier: Summary) -> dict[int, Compilation]:
        """Goes on from the earlier summary, and gives those of its compilations that still hold."""
        with suppress(msgspec.DecodeError):
            progress = msgspec.msgpack.decode(earlier.resume, type=_Progress)
            unchanged = all(_stamp(name) == stamp for name, stamp in progress.class_files.items())
            if "_scanned" not in vars(self) and unchanged:
                self._progress = progress
                return {compilation.id: compilation for compilation in earlier.compilations}
        return {}

    def _compilations(self, known: dict[int, Compilation]) -> list[Compilation]:
        """Only a method's newest code is judged. Older C2 code is kept to be counted, and C1's is not."""
        log, classes = self._log, self._classes
        command = log.properties.get("sun.java.command", "")
        run = Run(f"{log.process}@{log.started}", process=log.process, command=command)
        newest = {_code(task): task for task in self._tasks if task.failure is None}
        found: list[Compilation | None] = [None] * len(self._tasks)
        # In the order of the files, so that a gzipped one is read once.
        for index, task in sorted(enumerate(self._tasks), key=lambda entry: entry[1].start):
            is_newest, is_c1 = newest.get(_code(task)) is task, task.compiler == "C1"
            if is_newest and task.id in known and (is_c1 or task.id in self._progress.judged):
                found[index] = replace(known[task.id], unit=index, phase=index)
            elif is_newest and not is_c1:
                if task.id not in self._progress.judged:
                    found[index] = self._judge(task, outline(task, index, run, log.started, classes))
                    gc.collect(0)  # a task's tree has cycles, and the index reads with the collector off
            elif not is_hidden(parse_method(task.method).holder) and (is_newest or not is_c1 or task.failure):
                found[index] = outline(task, index, run, log.started, classes)
        return list(filter(None, found))

    def _judge(self, task: Task, compilation: Compilation) -> Compilation | None:
        try:
            root = self._root(task)
        except FileNotFoundError:
            return compilation  # the VM is exiting, and moving its threads' files into the log
        except DumpError as error:
            self._progress.unreadable[task.id] = f"compilation {task.id} of {compilation.name}: {error}"
            return compilation
        self._progress.judged.add(task.id)
        return judge(compilation, root, self._classes) if root else compilation

    def _root(self, task: Task) -> Activation | None:
        if task.file not in self._contents:
            self._contents[task.file] = Content(Path(task.file) if task.file else self._path)
        scope = parse_task(self._contents[task.file].read(task.start, task.end))
        return Activation(scope, self._classes, bci=task.osr_bci or 0) if scope else None

    def _with_traps(self, compilations: list[Compilation]) -> Iterator[Compilation]:
        hit: dict[int, list[Site]] = {}
        for trap, count in self._log.traps.items():
            hit.setdefault(trap.compilation, []).append(trap_site(trap, count, self._classes))
        for compilation in compilations:
            if compilation.id in hit:
                compiled = (site for site in compilation.sites if site.kind is not Kind.DEOPT)
                yield replace(compilation, sites=(*compiled, *hit[compilation.id]))
            else:
                yield compilation


def _code(task: Task) -> tuple[str, str, int | None]:
    """Tasks that agree in this replace each other."""
    return task.compiler, task.method, task.osr_bci


def _unit_name(task: Task) -> str:
    entry = "" if task.osr_bci is None else f" OSR at {task.osr_bci}"
    return f"{method_name(task.method)} [{task.compiler} #{task.id}{entry}]"


def _stamp(name: str) -> tuple[int, int]:
    try:
        status = Path(name).stat()
    except (OSError, ValueError):
        return -1, 0
    return status.st_size, status.st_mtime_ns
