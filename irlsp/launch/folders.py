"""The run folders under `.irlsp/dumps`."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import psutil

from irlsp.launch import patterns
from irlsp.runs.jmh import Fork
from irlsp.runs.record import RUN_FILE, RunRecord, read_record
from irlsp.runs.vms import is_build_tool

_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d+")
_LOGGED_COMMAND = re.compile(r"<command>\s*(.*)")
_LOG_HEAD_BYTES = 2**20


class RunFolder:
    def __init__(self, root: Path, only: Sequence[str] = ()) -> None:
        self._only = tuple(map(patterns.graal_method, only))
        self._started = time.time()
        stamp = datetime.fromtimestamp(self._started, UTC).strftime("%Y-%m-%dT%H-%M-%S")
        self.path = root / ".irlsp" / "dumps" / f"{stamp}-{os.getpid()}"

    def create(self) -> None:
        self.path.mkdir(parents=True)
        ignore = self.path.parent / ".gitignore"
        if not ignore.exists():
            ignore.write_text("*\n")
        self.record(())

    def record(self, forks: Sequence[Fork]) -> None:
        """All at once, as an editor may be reading."""
        draft = self.path / f"{RUN_FILE}.new"
        record = RunRecord(1, self._started, os.getpid(), tuple(forks), self._only)
        draft.write_bytes(msgspec.json.encode(record))
        draft.replace(self.path / RUN_FILE)

    def drop_build_tools_logs(self) -> None:
        """Gradle's own is many times the size of its program's, and would only be read to be left out."""
        for log in self.path.glob("hotspot-*.log"):
            with suppress(OSError):
                with log.open("rb") as stream:
                    command = _LOGGED_COMMAND.search(stream.read(_LOG_HEAD_BYTES).decode(errors="replace"))
                if command and is_build_tool(command[1]):
                    log.unlink()

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def prune_older(self, keep: int) -> None:
        """Spares runs that are still going, and all folders that irlsp did not make or the user renamed."""
        folders = [path for path in self.path.parent.glob("*") if _NAME.fullmatch(path.name)]
        records = {
            path: record for path in folders if not path.is_symlink() and (record := read_record(path))
        }
        for path in sorted(records, key=lambda path: records[path].started)[:-keep]:
            if not _is_going(records[path]):
                shutil.rmtree(path, ignore_errors=True)


def _is_going(record: RunRecord) -> bool:
    try:
        return psutil.Process(record.process).create_time() <= record.started + 1
    except (psutil.Error, ValueError, OverflowError):
        return False
