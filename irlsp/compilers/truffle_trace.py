"""Truffle's log of compilations, assumptions and transfers to the interpreter: why code was thrown away."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from irlsp.compilers import ClassPath, NotADumpError
from irlsp.compilers.graal.names import is_regex, plain_name
from irlsp.compilers.graal.releases import TRACE_LINE, TRACE_NO_REASONS, TRACE_REASON
from irlsp.compilers.text_log import TextLog
from irlsp.formats.stream import read_chunks, read_entries
from irlsp.ir.dump import Dump, DumpError
from irlsp.ir.frames import NOWHERE, REGEX, GuestFrame, HostFrame, Method, Position, in_jdk, simple_name
from irlsp.ir.sites import Cause, Event, EventKind, Kind, Run, Site, Why

_NEXT_ENTRY = re.compile(r"\n(?=\[[\w:.$ ]+\] |Dumping IGV)")
_OURS = re.compile(
    r"\[engine\] (opt |assumption '|transferToInterpreter at|  \S+\(.*\)$)|Dumping IGV", re.MULTILINE
)
_ASSUMPTION = re.compile(
    r"\[engine\] assumption '(.*?)' invalidated installed code '.*?\bname=(.*?)(?:#\d)?, inOops.*?'"
    r"(?: with message '(.*)')?$"
)
_FRAME = re.compile(r"^(?:\[engine\])?[ \t]*(?:at )?(\S*)\(([^()]*):(\d{1,9})\)$", re.MULTILINE)
_SOURCE = re.compile(r"\|Src (.*):(\d{1,9})(?: 0x\w+)?$")
_INNERMOST = re.compile(r".*\n +([^(\n]*)\((.*):(\d{1,9})\)$", re.MULTILINE)
_FRAMEWORK = re.compile(r"org\.graalvm\.|com\.oracle\.truffle\.(api|runtime|polyglot|object)\.")
_EXCEPTION = re.compile(r"^[\w.$]+(Exception|Error|Bailout\w*): ")
_PERMANENT = re.compile(r"[\w.]*\.(Permanent|SourceStackTrace)BailoutException")
_DUMP_WRITER = "GraphPrinterDumpHandler.dump("
_MAX_REASON = 300
_MAX_MESSAGE = 40
_HOST_FRAMES = 3


def open_dump(path: Path, classes: ClassPath) -> Dump:
    head = next(read_chunks(path), b"")
    if b"[engine] " not in head and not head.startswith(b"Dumping IGV"):
        raise NotADumpError("not a log of Truffle's --engine.TraceCompilation")
    return Trace(path, _NEXT_ENTRY)


def other_messages(path: Path) -> list[str]:
    """The entries that are no part of the traces: warnings, and what a language logs."""
    messages: list[str] = []
    with suppress(DumpError):  # reading its events reports that
        messages.extend(
            entry for entry in read_entries(path, _NEXT_ENTRY) if entry and not _OURS.match(entry)
        )
    return messages


class Trace(TextLog):
    def events(self, entries: Iterable[str]) -> list[Event]:
        events = _Events(Run(str(self.path.parent)))
        for entry in entries:
            events.read(entry)
        return list(events.all())


class _Events:
    """One for each failure, and one for the first reason that each compiled code was thrown away."""

    def __init__(self, run: Run) -> None:
        self._found: list[Event] = []
        self._transfers: Counter[Event] = Counter()
        self._outcomes: dict[tuple[str, GuestFrame | None], dict[str, str]] = defaultdict(dict)
        """The last of each call target of a function."""
        self._run = run
        self._live: set[str] = set()
        # An invalidation is followed by the assumption that caused it, and that by its stack trace.
        self._awaiting_assumption: dict[str, int] = {}
        self._awaiting_stack: list[int] = []

    def all(self) -> Iterator[Event]:
        for event in self._found:
            if event.kind is not EventKind.FAILED:
                yield event
                continue
            outcomes = self._outcomes[event.name, event.function]
            if event.lasting or "failed" in outcomes.values():
                # Of two splits, or two lambdas on a line, nothing tells which dump is of the one that failed.
                yield replace(event, lasting=event.lasting and len(outcomes) == 1)
        for event, count in self._transfers.items():
            hit = Cause(Why.TRAP_HIT)
            site = Site(Kind.DEOPT, event.position, "TransferToInterpreter", 0, cause=hit, count=count)
            yield replace(event, site=site)

    def read(self, entry: str) -> None:
        if opt := TRACE_LINE.match(entry):
            stated = TRACE_REASON.search(entry)
            reason = stated[1] if stated and stated[1].strip() not in TRACE_NO_REASONS else ""
            if opt["what"] != "deopt":
                source = _SOURCE.search(entry)
                function = _function(*source.groups()) if source else None
                if function and is_regex(opt["name"]):
                    function = replace(function, language=REGEX)
                self._outcomes[plain_name(opt["name"]), function][opt["id"]] = opt["what"]
                self._opt(opt["what"], opt["name"], reason, function)
            elif reason and opt["invalidated"] == "true":
                self._invalidate(plain_name(opt["name"]), reason)
        elif assumption := _ASSUMPTION.match(entry):
            message = f" ({_short(assumption[3], _MAX_MESSAGE)})" if assumption[3] else ""
            self._assumption(plain_name(assumption[2]), f"broken assumption '{assumption[1]}'{message}")
        elif entry.startswith("[engine] transferToInterpreter at\n"):
            self._transfer(entry)
        elif entry.startswith("[engine] opt fail ") and _DUMP_WRITER in entry:
            # It would have compiled, had it not been dumped.
            self._found = [each for at, each in enumerate(self._found) if at not in self._awaiting_stack]
            self._awaiting_stack.clear()
            self._awaiting_assumption.clear()
        elif entry.startswith(("[engine]   ", "[engine] opt fail ")):
            for at in self._awaiting_stack:
                self._found[at] = replace(self._found[at], position=_position(entry))
            self._awaiting_stack.clear()

    def _opt(self, what: str, target: str, reason: str, function: GuestFrame | None) -> None:
        name = plain_name(target)
        if what == "done":
            self._live.add(name)
            self._awaiting_assumption.pop(name, None)
        elif what == "failed":
            self._awaiting_stack = [len(self._found)]
            lasting = bool(_PERMANENT.match(reason)) and "<OSR" not in target
            self._found.append(
                Event(EventKind.FAILED, self._run, name, _short(reason), NOWHERE, function, lasting=lasting)
            )
        else:
            self._invalidate(name, reason)

    def _assumption(self, name: str, reason: str) -> None:
        self._invalidate(name, reason)
        at = self._awaiting_assumption.pop(name, None)
        if at is not None:
            self._found[at] = replace(self._found[at], reason=_short(reason))
            self._awaiting_stack.append(at)

    def _transfer(self, entry: str) -> None:
        """The guest's stack comes first, and then the interpreter's."""
        position = _position(entry)
        if position.host and "transferToInterpreterAndInvalidate" in entry:
            name = plain_name(entry.split("\n")[1].strip().rpartition("(")[0])
            node = simple_name(position.host[0].method.holder)
            self._invalidate(name, f"a case that was new to {node}", position)
            self._awaiting_assumption.pop(name, None)
        elif position.host and (guest := _INNERMOST.match(entry)):
            name, function = plain_name(guest[1]), _function(guest[2], guest[3])
            self._transfers[Event(EventKind.TRANSFERRED, self._run, name, "", position, function)] += 1

    def _invalidate(self, name: str, reason: str, position: Position = NOWHERE) -> None:
        if name in self._live:
            self._live.remove(name)
            self._awaiting_assumption[name] = len(self._found)
            self._found.append(
                Event(EventKind.INVALIDATED, self._run, name, _short(reason), position=position)
            )


def _function(file: str, line: str) -> GuestFrame:
    return GuestFrame(file, "", int(line), 0, 0, whole_function=True)


def _position(stack_trace: str) -> Position:
    """The innermost frames of the interpreter."""
    frames = []
    for name, file, line in _FRAME.findall(stack_trace):
        holder, _, method = name.rpartition("/")[2].rpartition(".")
        if file.endswith(".java") and not in_jdk(holder) and not _FRAMEWORK.match(holder):
            frames.append(HostFrame(Method(holder, method), file=file, line=int(line)))
    return Position(tuple(dict.fromkeys(frames))[:_HOST_FRAMES])


def _short(reason: str, limit: int = _MAX_REASON) -> str:
    first = _EXCEPTION.sub("", reason.strip().partition("\n")[0]).removesuffix(":")
    return first if len(first) <= limit else first[:limit] + "…"
