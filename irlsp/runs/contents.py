"""All that the files of one run hold."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from irlsp.formats.kept import Kept, read_kept
from irlsp.ir.samples import Profile
from irlsp.ir.sites import Event, Summary
from irlsp.runs.history import Compiled, History, histories
from irlsp.runs.record import RunRecord, read_record
from irlsp.runs.vms import regroup

_SAME_TIME_SECONDS = 30
"""To write a recording or to check out a project takes no longer."""


@dataclass
class RunContents:
    id: str = ""
    paths: list[str] = field(default_factory=list)
    """Of its dumps and recordings."""
    compilations: list[Compiled] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    guest_samples: list[Event] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    recordings: list[str] = field(default_factory=list)
    """The path of each profile."""

    @property
    def folder(self) -> Path:
        return Path(self.paths[0]).parent

    @cached_property
    def record(self) -> RunRecord | None:
        return read_record(self.folder) if self.id == str(self.folder) else None

    @property
    def kept(self) -> Kept | None:
        return read_kept(self.folder) if self.record else None

    @cached_property
    def histories(self) -> list[History]:
        return histories(self.compilations, self.events)

    @cached_property
    def chosen(self) -> list[Compiled]:
        return [compiled for history in self.histories for compiled in history.chosen]

    @property
    def time(self) -> float:
        """Of the last thing that it holds, in seconds since the epoch."""
        times = [each.compilation.time for each in self.compilations]
        times += [each.time for each in self.events] + [each.ended for each in self.profiles]
        return max(times, default=0)

    @property
    def is_only_recorded(self) -> bool:
        """No compiler was asked what it did. A log with nothing to show is not among the paths."""
        return self.paths == self.recordings and not (self.record and any(self.folder.glob("*.log")))

    @cached_property
    def limit(self) -> str:
        """The flag that held the optimizing compiler back, if one did in every VM that was recorded."""
        told = self.record and self.record.limit
        return told or min((each.run.limit for each in self.profiles), default="")

    @property
    def command(self) -> str:
        """Of its first VM: the main class and its arguments."""
        vms = [each.compilation.run for each in self.compilations[:1]] + [each.run for each in self.profiles]
        return vms[0].command if vms else ""

    def is_older_than(self, file: Path) -> bool:
        """Whether the file was written after all recorded VMs started, and did not come with a recording."""
        with suppress(OSError):
            written = file.stat().st_mtime
            pairs = zip(self.profiles, self.recordings, strict=True)
            return bool(self.profiles) and all(_is_after(written, *pair) for pair in pairs)
        return False


def _is_after(written: float, profile: Profile, path: str) -> bool:
    """A checkout or a copy gives a recording and the sources beside it the same new time."""
    arrived = Path(path).stat().st_mtime
    together = arrived - profile.ended > _SAME_TIME_SECONDS and abs(written - arrived) <= _SAME_TIME_SECONDS
    return 0 < (profile.vm_started or profile.started) < written and not together


def runs_in(summaries: Sequence[Summary]) -> list[RunContents]:
    runs: dict[str, RunContents] = defaultdict(RunContents)
    for summary in regroup(sorted(summaries, key=lambda each: each.path)):
        ids = set()
        for compilation in summary.compilations:
            runs[compilation.run.id].compilations.append(Compiled(summary.path, compilation))
            ids.add(compilation.run.id)
        for event in summary.events:
            run = runs[event.run.id]
            (run.guest_samples if event.samples else run.events).append(event)
            ids.add(event.run.id)
        if summary.profile:
            runs[summary.profile.run.id].profiles.append(summary.profile)
            runs[summary.profile.run.id].recordings.append(summary.path)
            ids.add(summary.profile.run.id)
        for id_ in ids:
            runs[id_].id = id_
            runs[id_].paths.append(summary.path)
    return list(runs.values())
