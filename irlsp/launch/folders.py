"""The run folders under `.irlsp/dumps`."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from irlsp.launch import commands, hotspot, patterns, pruning
from irlsp.runs.build_tools import is_build_tool
from irlsp.runs.jmh import Fork
from irlsp.runs.record import RUN_FILE, RunRecord

_LOGGED_COMMAND = re.compile(r"<command>\s*(.*)")


class RunFolder:
    def __init__(
        self, root: Path, only: Sequence[str] = (), command: Sequence[str] = (), limit: str = ""
    ) -> None:
        self._record = RunRecord(
            irlsp=1,
            started=time.time(),
            process=os.getpid(),
            only=tuple(map(patterns.graal_method, only)),
            command_key=commands.command_key(command, only, root) if command else "",
            title=commands.title(command) if command else "",
            ended=False,
            limit=limit,
        )
        stamp = datetime.fromtimestamp(self._record.started, UTC).strftime("%Y-%m-%dT%H-%M-%S")
        self.path = root / ".irlsp" / "dumps" / f"{stamp}-{os.getpid()}"

    def create(self, waited: bool | None = None) -> None:
        self.path.mkdir(parents=True)
        ignore = self.path.parent / ".gitignore"
        if not ignore.exists():
            ignore.write_text("*\n")
        self._write(replace(self._record, waited=waited, marks=pruning.marks_of(self.path.parent)))

    def record(self, forks: Sequence[Fork]) -> None:
        self._write(replace(self._record, forks=tuple(forks)))

    def end(self, status: int, *, optimized: bool) -> None:
        self._write(replace(self._record, ended=True, status=status, optimized=optimized))

    def _write(self, record: RunRecord) -> None:
        """All at once, as an editor may be reading."""
        self._record = record
        draft = self.path / f"{RUN_FILE}.new"
        draft.write_bytes(msgspec.json.encode(record))
        draft.replace(self.path / RUN_FILE)

    def drop_build_tools_logs(self) -> None:
        """Gradle's own is many times the size of its program's, and would only be read to be left out."""
        for log in hotspot.logs(self.path):
            command = _LOGGED_COMMAND.search(pruning.log_head(log))
            if command and is_build_tool(command[1]):
                with suppress(OSError):
                    log.unlink()

    def remove(self) -> None:
        pruning.delete(self.path)
