"""Truffle's log of compilations, assumptions and transfers to the interpreter: why code was thrown away."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from irlsp.compilers import ClassPath, NotADumpError
from irlsp.compilers.graal.names import plain_name
from irlsp.formats.stream import CutError, read_chunks, read_whole
from irlsp.ir.dump import Dump, DumpError, Unit
from irlsp.ir.frames import GuestFrame, HostFrame, Method, Position, in_jdk
from irlsp.ir.graph import Graph
from irlsp.ir.sites import Event, EventKind, Problem, Run, Summary

_NEXT_ENTRY = re.compile(r"\n(?=\[[\w:.$ ]+\] |Dumping IGV)")
_OURS = re.compile(
    r"\[engine\] (opt |assumption '|transferToInterpreter at|  \S+\(.*\)$)|Dumping IGV", re.MULTILINE
)
_OPT = re.compile(
    r"\[engine\] opt (done|inval\.|failed) +(?:engine=\d+ +)?id=\d+ +(.*?) *\|(Tier \d|UTC |Timestamp )"
)
_SOURCE = re.compile(r"\|Src ([^|]+):(\d{1,9})(?: 0x[0-9a-f]+)?(?:\||$)")
_REASON = re.compile(r"\|Reason:? (.*?)(?:\|(?:UTC|Timestamp) |\Z)", re.DOTALL)
_ASSUMPTION = re.compile(
    r"\[engine\] assumption '(.*?)' invalidated installed code '.*?\bname=(.*?)(?:#\d)?, inOops.*?'"
    r"(?: with message '(.*)')?$"
)
_FRAME = re.compile(r"^(?:\[engine\])? +(.*)\(([^()]*):(\d{1,9})\)(?: <.*>)?$", re.MULTILINE)
_FRAMEWORK = re.compile(r"org\.graalvm\.|com\.oracle\.truffle\.(api|runtime|polyglot|object)\.")
_EXCEPTION = re.compile(r"^[\w.$]+(Exception|Error|Bailout\w*): ")
_MAX_REASON = 300
_HOST_FRAMES = 3


def open_dump(path: Path, classes: ClassPath) -> Dump:
    head = next(read_chunks(path), b"")
    if b"[engine] " not in head and not head.startswith(b"Dumping IGV"):
        raise NotADumpError("not a log of Truffle's --engine.TraceCompilation")
    return Trace(path)


def other_messages(path: Path) -> list[str]:
    """The entries that are no part of the traces: warnings, and what a language logs."""
    return [entry for entry in _entries(read_whole(path)[0]) if entry and not _OURS.match(entry)]


class Trace(Dump):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._content, self._error = read_whole(path)

    @property
    def units(self) -> Sequence[Unit]:
        return ()

    @property
    def problems(self) -> Sequence[Problem]:
        error = self._error
        return [Problem(str(self._path), str(error), cut=isinstance(error, CutError))] if error else []

    def graph(self, phase: int) -> Graph:
        raise DumpError("a trace has no graphs")

    def summarize(self, earlier: Summary | None = None) -> Summary:
        events = _events(_entries(self._content), Run(str(self._path.parent)))
        return Summary(str(self._path), events=tuple(events), problems=tuple(self.problems))


def _entries(content: bytes) -> list[str]:
    """Without a last line that is still being written."""
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return _NEXT_ENTRY.split(text.rpartition("\n")[0])


def _events(entries: list[str], run: Run) -> list[Event]:
    """One for each failure, and for the first reason that each compiled code was thrown away."""
    events: list[Event] = []
    live: set[str] = set()
    # An assumption is named right after the invalidation that it caused, and its stack trace follows.
    unexplained: dict[str, int] = {}
    awaiting_stack: list[int] = []

    def invalidated(name: str, reason: str, position: Position) -> None:
        if name in live:
            live.remove(name)
            events.append(Event(EventKind.INVALIDATED, run, name, _short(reason), position=position))

    for entry in entries:
        if opt := _OPT.match(entry):
            name = plain_name(opt[2])
            reason = found[1] if (found := _REASON.search(entry)) else ""
            if opt[1] == "done":
                live.add(name)
            elif opt[1] == "failed":
                events.append(Event(EventKind.FAILED, run, name, _short(reason), position=_failed_at(entry)))
            elif name in live:
                unexplained[name] = len(events)
                invalidated(name, "" if reason == "null" else reason, Position())
        elif assumption := _ASSUMPTION.match(entry):
            name = plain_name(assumption[2])
            reason = f"the assumption '{assumption[1]}' broke" + (
                f" ({assumption[3]})" if assumption[3] else ""
            )
            at = unexplained.pop(name, len(events))
            invalidated(name, reason, Position())
            if at < len(events):
                events[at] = replace(events[at], reason=_short(reason))
                awaiting_stack.append(at)
        elif entry.startswith("[engine] transferToInterpreter at"):
            if transfer := _transfer(entry):
                invalidated(*transfer)
        elif entry.startswith("[engine]   "):
            for at in awaiting_stack:
                events[at] = replace(events[at], position=Position(_host_frames(entry)))
            awaiting_stack.clear()
    return events


def _transfer(entry: str) -> tuple[str, str, Position] | None:
    """The guest's stack comes first, and then the interpreter's."""
    host = _host_frames(entry)
    if "transferToInterpreterAndInvalidate" not in entry or not host:
        return None
    name = entry.split("\n")[1].strip().rpartition("(")[0]
    return plain_name(name), f"a case that {host[0].method.short_name} had not met", Position(host)


def _failed_at(entry: str) -> Position:
    source = _SOURCE.search(entry)
    guest = (GuestFrame(source[1], "", int(source[2]), 0, 0),) if source else ()
    return Position(_host_frames(entry), guest)


def _host_frames(entry: str) -> tuple[HostFrame, ...]:
    frames: Iterator[HostFrame] = (
        HostFrame(Method(*name.rpartition("/")[2].rpartition(".")[::2]), file=file, line=int(line))
        for name, file, line in _FRAME.findall(entry)
        if file.endswith(".java")
    )
    own = [
        each for each in frames if not in_jdk(each.method.holder) and not _FRAMEWORK.match(each.method.holder)
    ]
    return tuple(own[:_HOST_FRAMES])


def _short(reason: str) -> str:
    first = _EXCEPTION.sub("", reason.strip().partition("\n")[0])
    return first if len(first) <= _MAX_REASON else first[:_MAX_REASON] + "…"
