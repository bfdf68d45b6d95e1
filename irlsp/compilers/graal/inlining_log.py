"""Graal's log of -Djdk.graal.TraceInlining: why a Java call stayed a call, which its graphs don't say."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from irlsp.compilers import ClassPath
from irlsp.compilers.text_log import TextLog
from irlsp.ir.dump import Dump
from irlsp.ir.frames import HostFrame, Method, Position, in_jdk
from irlsp.ir.limits import MAX_NESTING
from irlsp.ir.sites import Event, EventKind, Run

_NEXT_ENTRY = re.compile(r"\n(?! )")
_CALLER = re.compile(r"^ +at ([^(\n]*)", re.MULTILINE)
_CALL = re.compile(r"((?:  )+)at ([^(]*)\((?:[^():]+:(\d{1,9})\))?(?:.*?\[bci: (\d{1,9})\]: )?")
_DECISION = re.compile(r"<(\w+)> [^()]*\([^()]*\): (yes|no), (.*)")
_PROCESS = re.compile(r"graal-(\d+)\.")
_PARSER = "GraphBuilderPhase"
"""It inlines only trivial methods, and leaves the others to the inliner."""
_UNLOGGED = "none is logged, which as a rule means that the callee or the caller is too large"


def open_dump(path: Path, classes: ClassPath) -> Dump:
    return InliningLog(path, _NEXT_ENTRY)


class InliningLog(TextLog):
    def events(self, entries: Iterable[str]) -> Iterator[Event]:
        process = _PROCESS.match(self.path.name)
        run = Run(str(self.path.parent), process=process[1] if process else "")
        trees = (entry.partition("\n")[2] for entry in entries if entry.startswith("compilation of "))
        # The log has every compilation, dumped or not. Of a method's, the last counts.
        reasons = {
            chain: reason
            for tree in trees
            if not all(map(in_jdk, _CALLER.findall(tree)))
            for chain, reason in _not_inlined(tree).items()
        }
        for chain, reason in reasons.items():
            yield Event(EventKind.NOT_INLINED, run, chain[-1].method.qualified_name, reason, Position(chain))


def _not_inlined(tree: str) -> dict[tuple[HostFrame, ...], str]:
    """By the call's chain. Calls are indented under their callers, and decisions follow their call."""
    reasons: dict[tuple[HostFrame, ...], str] = {}
    chain: tuple[HostFrame, ...] = ()
    for line in tree.split("\n"):
        if call := _CALL.match(line):
            holder, _, name = call[2].rpartition(".")
            frame = HostFrame(
                Method(holder, name), int(call[4] or -1), line=int(call[3]) if call[3] else None
            )
            depth = min(len(call[1]) // 2 - 1, len(chain), MAX_NESTING)
            chain = (frame, *chain[len(chain) - depth :])
        decision = _DECISION.match(line, call.end() if call else max(line.find("<"), 0))
        if chain and decision:
            phase, verdict, reason = decision.groups()
            if verdict == "yes":
                reasons.pop(chain, None)
            else:
                reasons[chain] = _UNLOGGED if phase == _PARSER else reason
    return reasons
