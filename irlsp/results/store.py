"""Analyses each group of dump files once, and keeps the result in the cache."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct
from msgspec.structs import replace

from irlsp.findings.encoding import decode, encode
from irlsp.findings.model import RunAnalysis
from irlsp.formats.kept import KEPT_FILE
from irlsp.index.cache import Cache
from irlsp.index.entry import Entry
from irlsp.index.stamps import stamp_of
from irlsp.ir.sites import Problem, Summary
from irlsp.runs.files import together
from irlsp.runs.record import read_record
from irlsp.settings import InlayHints, Settings
from irlsp.sources.as_run import RunText
from irlsp.sources.workspace import Sources

EarlierTexts = Mapping[str, Mapping[str, RunText]]
"""By run, the texts that it was placed against before."""


class FileGroup(Struct, frozen=True):
    """The files of a run, or of a few that can't be told apart unread."""

    entries: tuple[Entry, ...]
    root: Path
    settings: Settings
    key: bytes
    """All that the analysis depends on, but for the workspace's sources."""

    @property
    def name(self) -> str:
        return f"{self.root}\0{self.entries[0].path}"

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries)

    def problem(self, error: Exception) -> Problem:
        """A run that can't be analysed must not hide the others."""
        return Problem(self.entries[0].path, f"analysing its run failed: {type(error).__name__}: {error}")

    def is_ending(self) -> bool:
        """Whether `irlsp run` is keeping this run's files, after which it analyses them itself."""
        record = read_record(Path(self.entries[0].path).parent)
        return (
            record is not None and record.is_going() and any(each.ties.is_recording for each in self.entries)
        )


def groups_of(entries: Iterable[Entry], root: Path, settings: Settings) -> list[FileGroup]:
    read = {entry.path: entry for entry in entries if entry.ties.vms or entry.ties.needs_folder}
    paths = together({path: read[path].ties for path in sorted(read)})
    return [_group([read[path] for path in each], root, settings) for each in paths]


def cached(group: FileGroup, sources: Sources) -> list[RunAnalysis] | None:
    parts = Cache().load(group.name, 2)
    if parts and parts[0] == group.key:
        with suppress(DecodeError, UnicodeDecodeError):
            runs = decoded(parts[1])
            return runs if all(run.files.hold_for(sources) for run in runs) else None
    return None


def analysed(
    group: FileGroup,
    earlier: EarlierTexts | None = None,
    sources: Sources | None = None,
    summaries: Sequence[Summary] | None = None,
) -> bytes:
    """Encoded, as it may come from a worker. `summaries` are the group's, where they are at hand."""
    # A cached report needs none of this, and is quicker without loading it.
    from irlsp.findings.analysis import analyse
    from irlsp.index.reading import collector_paused, summary_of
    from irlsp.runs.contents import runs_in

    cache, settings = Cache(), group.settings
    sources = sources or Sources(group.root, settings)
    with collector_paused():
        if summaries is None:
            read = [summary_of(entry.path, entry.classes, cache) for entry in group.entries]
            # Another process may have read a file again meanwhile.
            group, summaries = (
                _group([entry for entry, _ in read], group.root, settings),
                [each for _, each in read],
            )
        runs = [analyse(run, sources, settings, (earlier or {}).get(run.id)) for run in runs_in(summaries)]
        data = encode(runs)
    cache.store(group.name, [group.key, data])
    return data


def decoded(data: bytes) -> list[RunAnalysis]:
    return decode(data, list[RunAnalysis])


def _group(entries: Sequence[Entry], root: Path, settings: Settings) -> FileGroup:
    folder = Path(entries[0].path).parent
    record = read_record(folder)
    inputs = (
        [(entry.path, entry.size, entry.checksum) for entry in entries],
        record and (record.forks, record.only, record.title, record.command_key, record.started),
        stamp_of(str(folder / KEPT_FILE)),
        root,
        replace(settings, dump_paths=(), class_path=(), inlay_hints=InlayHints(), keep_runs=1),
    )
    return FileGroup(tuple(entries), root, settings, zlib.compress(encode(inputs), 1))
