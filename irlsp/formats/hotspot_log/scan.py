"""One quick pass over a log: where each compilation is, and what happened at run time."""

import html
import re
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from irlsp.formats import layouts, size_limits, tiers
from irlsp.formats.classfile import java_text
from irlsp.formats.content import Content
from irlsp.formats.hotspot_log.task import named_methods
from irlsp.formats.records import Records, attributes, unescaped, whole
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import Method
from irlsp.ir.layout import ASSUMED, Layout
from irlsp.ir.method_sizes import Limits

_LONG_METHOD = re.compile(rb" bytes='(?:[89]|\d\d)\d{3}")
_OFTEN = 200
"""Calls. After so many, a smaller method is compiled."""
_THREAD = b"<start_compile_thread "
_CLOSINGS = {
    b"<task ": b"</task>",
    b"<uncommon_trap thread=": b"</uncommon_trap>",
    b"<fragment>": b"</fragment>",  # the task that was under way at exit
    b"<thread_logfile ": b">",
    _THREAD: b">",
    # Apart, since the records of other threads can come between them.
    b"<print_nmethod ": b">",
    b"</print_nmethod": b">",
    b"<nmethod ": b">",
    b"<hotspot_log ": b">",
    b"<vm_version>": b"</vm_version>",
    b"<vm_arguments>": b"</vm_arguments>",
    b"</hotspot_log": b">",
}


class Task(Struct, frozen=True, array_like=True, gc=False):
    id: int
    compiler: str
    """As its thread is named: `C1`, `C2` or `JVMCI`."""
    method: str
    """`demo.Cases escapes (I)I`."""
    length: int
    """Of its bytecode."""
    osr_bci: int | None
    finished: float
    """Seconds since the VM started."""
    failure: str | None
    calls: int
    file: str
    """The compiler thread's file that holds it, or empty for the log itself."""
    start: int
    end: int
    level: int = 0
    """Of tiered compilation, where it is C1's."""


class Trap(Struct, frozen=True, array_like=True, gc=False):
    """An uncommon trap that running code hit."""

    compilation: int
    reason: str
    action: str
    frames: tuple[tuple[str, int, int], ...]
    """Method, its length in bytes and the bytecode index, innermost first."""


class Cursor(Struct, array_like=True):
    offset: int = 0
    compiler: str = ""


class Log(Struct, array_like=True):
    """What has been read so far. Scanning again reads only what the files have gained."""

    process: str = ""
    started: float = 0.0
    """Seconds since the epoch."""
    properties: dict[str, str] = {}
    layout: Layout = ASSUMED
    finished: bool = False
    cursors: dict[str, Cursor] = {}
    """By compiler thread's file, and under the empty name for the log itself."""
    tasks: dict[int, Task] = {}
    traps: dict[Trap, int] = {}
    damaged: int = 0
    """Records that made no sense."""
    architecture: str = ""
    code: dict[int, tuple[int, int]] = {}
    """Where in the log itself each compilation's machine code is."""
    printing: dict[int, int] = {}
    """Where code starts that may still go on."""
    printers: int = 0
    release: int | None = None
    """The JDK's feature release. It is 0 before JDK 7."""
    limit: str = ""
    """The flag that held the optimizing compiler back."""
    limits: Limits = Limits()
    code_sizes: dict[int, int] = {}
    """Bytes of instructions, for each of C2's compilations."""
    huge_methods: list[tuple[Method, int]] = []
    """Those that are often called and too large to compile, with their lengths. They have no task."""


def scan(log: Log, path: Path, file: str = "") -> None:
    """Adds the whole records that `path` has past its cursor. `file` is its key in `log.cursors`."""
    cursor = log.cursors.setdefault(file, Cursor())
    while end := _scan_to_known_tasks(log, path, file, cursor):
        cursor.offset = end


def _scan_to_known_tasks(log: Log, path: Path, file: str, cursor: Cursor) -> int | None:
    """Returns where those end, or None at the end of the file."""
    records = Records(path, cursor.offset, _CLOSINGS)
    try:
        for opening, start, record in records:
            try:
                _add(log, opening, record, file, start)
            except (KeyError, ValueError):
                log.damaged += 1
            if opening == _THREAD and not file and (end := _move_tasks(log, path, record, start)):
                return end
    finally:
        cursor.offset = records.offset
        log.damaged += records.unclosed
    return None


def _move_tasks(log: Log, path: Path, thread: bytes, start: int) -> int | None:
    """An exiting VM copies each thread's file into the log, so the tasks read from one have only moved."""
    name = f"hs_c{attributes(thread).get('thread')}_pid{log.process}.log"
    known = [task for task in log.tasks.values() if task.file.endswith(name)]
    if not known:
        return None
    last = max(known, key=lambda task: task.end)
    copy = Content(path).read(start + last.start, start + last.end)
    if not (copy.startswith(b"<task compile_id='%d' " % last.id) and copy.endswith(b"</task>")):
        return None
    for task in known:
        log.tasks[task.id] = replace(task, file="", start=start + task.start, end=start + task.end)
    return start + last.end


def read_head(path: Path) -> Log:
    """Only what the log says of its VM."""
    log = Log(cursors={"": Cursor()})
    for opening, start, record in Records(path, 0, _CLOSINGS):
        with suppress(KeyError, ValueError):
            _add(log, opening, record, "", start)
        if opening not in (b"<hotspot_log ", b"<vm_version>"):
            break
    return log


def _add(log: Log, opening: bytes, record: bytes, file: str, start: int) -> None:
    head = attributes(record)
    match opening:
        case b"<task ":
            task = _task(head, record, log.cursors[file].compiler, file, start)
            log.tasks[task.id] = task
            if log.limits.compiled and _LONG_METHOD.search(record):
                _add_huge_methods(log, record, log.limits.compiled)
        case b"<uncommon_trap thread=":
            states = (attributes(record, found.start()) for found in re.finditer(b"<jvms ", record))
            frames = tuple(
                (unescaped(state["method"]), whole(state["bytes"]), whole(state["bci"])) for state in states
            )
            trap = Trap(whole(head["compile_id"]), head["reason"], head["action"], frames)
            log.traps[trap] = log.traps.get(trap, 0) + 1
        case b"<thread_logfile ":
            log.cursors.setdefault(head["filename"], Cursor())
        case b"<start_compile_thread ":
            log.cursors[file].compiler = re.split("[ -]", head["name"])[0]
        case b"<hotspot_log ":
            log.process, log.started = head["process"], whole(head["time_ms"]) / 1000
        case b"<print_nmethod ":
            log.printers += 1
            if head.get("compiler", "").lower() in ("c2", "jvmci"):
                log.printing[whole(head["compile_id"])] = start
        case b"</print_nmethod":
            log.printers = max(log.printers - 1, 0)
            log.code.update((id_, (first, start + len(record))) for id_, first in log.printing.items())
            if not log.printers:  # the tag doesn't say whose code it ends
                log.printing.clear()
        case b"<nmethod " if head.get("compiler", "").lower() == "c2" and "stub_offset" in head:
            log.code_sizes[whole(head["compile_id"])] = whole(head["stub_offset"]) - whole(
                head["insts_offset"]
            )
        case b"<vm_version>":
            built_for = re.search(rb" for \w+-(\w+)", record)
            log.architecture = built_for[1].decode() if built_for else ""
        case b"<vm_arguments>":
            arguments, _, properties = java_text(record).partition("<properties>")
            lines = properties.splitlines()
            log.properties = dict(html.unescape(line).split("=", 1) for line in lines if "=" in line)
            if version := log.properties.get("java.vm.specification.version"):
                log.release = whole(version.split(".")[-1])
            flags = arguments.partition("<command>")[0].split()
            log.layout, log.limit = (
                layouts.from_arguments(flags, log.release or 0),
                tiers.limiting_flag(flags),
            )
            log.limits = size_limits.from_arguments(flags, log.release or 0, log.architecture)
        case b"</hotspot_log":
            log.finished = True


def _add_huge_methods(log: Log, task: bytes, limit: int) -> None:
    with suppress(DumpError):  # it is reported if the task is judged
        for each in named_methods(task):
            found = each.method, each.length
            if each.length > limit and each.invocations >= _OFTEN and found not in log.huge_methods:
                log.huge_methods.append(found)


def _task(head: dict[str, str], record: bytes, compiler: str, file: str, start: int) -> Task:
    done = attributes(record, record.rindex(b"<task_done "))
    failure = None
    if done["success"] != "1":
        at = record.rfind(b"<failure ")
        failure = attributes(record, at)["reason"] if at >= 0 else ""
    return Task(
        id=whole(head["compile_id"]),
        compiler=compiler,
        method=sys.intern(unescaped(head["method"])),
        length=whole(head["bytes"]),
        osr_bci=whole(head["osr_bci"]) if "osr_bci" in head else None,
        finished=whole(re.sub("[.,]", "", done["stamp"])) / 1000,  # some locales write a comma
        failure=failure,
        calls=record.count(b"<call "),
        file=file,
        start=start,
        end=start + len(record),
        level=whole(head.get("level", "0")),
    )
