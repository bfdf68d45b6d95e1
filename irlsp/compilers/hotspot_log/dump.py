"""A compilation log as a dump. Each compilation has one graph, its inlining tree."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from irlsp.compilers import ClassPath, NotADumpError
from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.builds import Parsed
from irlsp.compilers.hotspot_log.classes import Basis, Classes
from irlsp.compilers.hotspot_log.compilations import (
    judge,
    method_name,
    outline,
    parse_method,
    too_large,
    trap_site,
)
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.compilers.hotspot_log.spills import has_hot_loop, spill_sites
from irlsp.compilers.hotspot_log.survivors import survivors
from irlsp.compilers.hotspot_log.tree import inlining_tree
from irlsp.formats import layouts, tiers
from irlsp.formats.content import Content
from irlsp.formats.hotspot_log.code import Code, parse_calls, parse_code
from irlsp.formats.hotspot_log.files import read_log, thread_files
from irlsp.formats.hotspot_log.scan import Log, Task, Trap
from irlsp.formats.hotspot_log.task import parse_task
from irlsp.formats.records import opens_with
from irlsp.ir.dump import Dump, DumpError, Phase, Unit
from irlsp.ir.graph import Graph
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.sites import Compilation, Kind, Problem, Run, Summary

OLDEST_JDK, NEWEST_JDK = 8, 25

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
    """`Summary.resume`: with it, neither a growing log nor classes that have moved cost a second reading."""

    log: Log
    judged: dict[int, bool] = {}
    """And whether with its code, which is in another file than a running VM's tasks."""
    unreadable: dict[int, str] = {}
    classes: Basis = field(default_factory=Basis)


def open_dump(path: Path, classes: ClassPath) -> Dump:
    if not opens_with(path, "hotspot_log"):
        raise NotADumpError("not a log of -XX:+LogCompilation")
    return LogDump(path, classes)


class LogDump(Dump):
    checks_companions = True

    def __init__(self, path: Path, class_path: ClassPath) -> None:
        self._path = path
        self._class_path = class_path
        self._progress = _Progress(Log())
        self._contents: dict[str, Content] = {}
        self._code_content = Content(path)

    @property
    def problems(self) -> Sequence[Problem]:
        log, problems = self._scanned
        if any(name.endswith("graal.Dump") for name in log.properties):
            return problems  # on GraalVM the graphs say all, and the log is a by-product
        if any(task.compiler == "JVMCI" for task in log.tasks.values()):
            return [*problems, Problem(str(self._path), _COMPILED_BY_GRAAL)]
        if log.finished and not log.tasks and not problems:
            return [Problem(str(self._path), _why_empty(log))]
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

    def code(self, unit: int) -> Code | None:
        """None where the VM printed none. Raises `DumpError` where it is damaged."""
        record = self._printed(self._tasks[unit]) if 0 <= unit < len(self._tasks) else None
        return parse_code(record, self._log.architecture) if record else None

    def summarize(self, earlier: Summary | None = None) -> Summary:
        """`earlier` is of use whenever the log has at most grown, whatever has become of the class files."""
        known = self._resume(earlier) if earlier and earlier.resume else {}
        progress, classes = self._progress, self._classes
        if not known:
            progress.judged.clear()
            progress.unreadable.clear()
        compilations = tuple(self._with_traps(self._compilations(known)))
        events = tuple(too_large(*each, self._run, classes) for each in self._log.huge_methods)
        messages = [*(message for _, message in sorted(progress.unreadable.items())[:1]), *classes.messages()]
        progress.classes = classes.basis()
        return Summary(
            str(self._path),
            compilations,
            events,
            problems=(*self.problems, *(Problem(str(self._path), message) for message in messages)),
            companions=(*thread_files(self._path, self._log), *sorted(classes.search.consulted)),
            resume=msgspec.msgpack.encode(progress),
        )

    @cached_property
    def _scanned(self) -> tuple[Log, list[Problem]]:
        """On first use, so that a summary can go on from an earlier one."""
        return self._progress.log, read_log(self._path, self._progress.log)

    @property
    def _log(self) -> Log:
        return self._scanned[0]

    @property
    def _run(self) -> Run:
        log = self._log
        command = log.properties.get("sun.java.command", "")
        return Run(f"{log.process}@{log.started}", process=log.process, command=command, limit=log.limit)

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
        parsed = _parsed_for(self._path)
        if self._log.finished:
            _parsed_for.cache_clear()
        layout = layouts.of_dump(self._path, self._log.layout)
        return Classes(search, self._log.started, parsed, layout, self._log)

    def _resume(self, earlier: Summary) -> dict[int, Compilation]:
        """Goes on from the earlier summary, and gives those of its compilations that still hold."""
        if "_scanned" not in vars(self):
            with suppress(msgspec.DecodeError):
                self._progress = msgspec.msgpack.decode(earlier.resume, type=_Progress)
                if self._classes.go_on_from(self._progress.classes):
                    return {compilation.id: compilation for compilation in earlier.compilations}
        return {}

    def _compilations(self, known: dict[int, Compilation]) -> list[Compilation]:
        """Only a method's newest code is judged. Older C2 code is kept to be counted, and C1's is not."""
        log, classes, judged = self._log, self._classes, self._progress.judged
        run = self._run
        newest = {task.id for task in {_code(t): t for t in self._tasks if t.failure is None}.values()}
        found: list[Compilation | None] = [None] * len(self._tasks)
        # In the order of the files, so that a gzipped one is read once.
        for index, task in sorted(enumerate(self._tasks), key=lambda entry: entry[1].start):
            is_newest, is_c1 = task.id in newest, task.compiler == "C1"
            if is_c1 and not is_newest and not task.failure:
                continue
            compilation = known.get(task.id)
            if is_newest and not is_c1:
                if judged.get(task.id) != (task.id in log.code):
                    compilation = self._judge(task, outline(task, index, run, log.started, classes))
                    gc.collect(0)  # a task's tree has cycles, and the index reads with the collector off
            elif compilation is None or task.id in judged:
                judged.pop(task.id, None)
                is_named = not is_hidden(parse_method(task.method).holder)
                compilation = outline(task, index, run, log.started, classes) if is_named else None
            if compilation and compilation.unit != index:
                compilation = replace(compilation, unit=index, phase=index)
            if compilation and task.id in log.code and not compilation.has_code:
                compilation = replace(compilation, has_code=True)
            found[index] = compilation
        return list(filter(None, found))

    def _judge(self, task: Task, compilation: Compilation) -> Compilation | None:
        try:
            root = self._root(task)
        except FileNotFoundError:
            return compilation  # the VM is exiting, and moving its threads' files into the log
        except DumpError as error:
            self._progress.unreadable[task.id] = f"compilation {task.id} of {compilation.name}: {error}"
            root = None
        self._progress.judged[task.id] = task.id in self._log.code
        judged = judge(compilation, root, self._classes) if root else compilation
        if judged and (doubt := _of_release(self._log.release)):
            judged = replace(judged, advice=(doubt, *judged.advice))
        if judged and root and root.has_code and has_hot_loop(root):
            with suppress(DumpError):
                spills = spill_sites(root, parse_code(self._printed(task) or b"", self._log.architecture))
                return replace(judged, sites=(*judged.sites, *spills))
        return judged

    def _root(self, task: Task) -> Activation | None:
        if task.file not in self._contents:
            self._contents[task.file] = Content(Path(task.file) if task.file else self._path)
        scope = parse_task(self._contents[task.file].read(task.start, task.end))
        root = Activation(scope, self._classes, bci=task.osr_bci or 0) if scope else None
        if root and self._log.architecture and (record := self._printed(task)):
            with suppress(DumpError):  # the task itself is still good for inference
                root.take_code(survivors(parse_calls(record, self._log.architecture)))
        return root

    def _printed(self, task: Task) -> bytes | None:
        span = self._log.code.get(task.id)
        return self._code_content.read(*span) if span else None

    def _with_traps(self, compilations: list[Compilation]) -> Iterator[Compilation]:
        hit: dict[int, dict[Trap, int]] = {}
        for trap, count in self._log.traps.items():
            hit.setdefault(trap.compilation, {})[trap] = count
        for compilation in compilations:
            traps = hit.get(compilation.id)
            if traps and sum(traps.values()) != _hits(compilation):
                compiled = (site for site in compilation.sites if site.kind is not Kind.DEOPT)
                hits = (trap_site(trap, count, self._classes) for trap, count in traps.items())
                yield replace(compilation, sites=(*compiled, *hits))
            else:
                yield compilation


@lru_cache(maxsize=1)
def _parsed_for(log: Path) -> Parsed:
    """Kept until the log is finished: what it gains inlines the same methods again and again."""
    return {}


def _why_empty(log: Log) -> str:
    reason = tiers.explained(log.limit) if log.limit else _of_release(log.release)
    return f"the log holds no compilations. {reason}" if reason else _NOTHING_COMPILED


def _of_release(release: int | None) -> str:
    if release is None or OLDEST_JDK <= release <= NEWEST_JDK:
        return ""
    name = f"JDK {release}" if release else "a JDK before 7"
    age = "older" if release < OLDEST_JDK else "newer"
    return (
        f"The log is from {name}, which is {age} than those that irlsp knows ({OLDEST_JDK} to {NEWEST_JDK}), "
        "so findings may be missing or wrong."
    )


def _code(task: Task) -> tuple[str, str, int | None]:
    """Tasks that agree in this replace each other."""
    return task.compiler, task.method, task.osr_bci


def _hits(compilation: Compilation) -> int:
    return sum(site.count for site in compilation.sites if site.kind is Kind.DEOPT)


def _unit_name(task: Task) -> str:
    entry = "" if task.osr_bci is None else f" OSR at {task.osr_bci}"
    return f"{method_name(task.method)} [{task.compiler} #{task.id}{entry}]"
