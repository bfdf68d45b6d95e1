"""Keeps the results up with the dumps, the sources and the settings.

A change of the dumps or the settings has runs analysed, which may take seconds. An edit only makes new
`Results` from the same analyses, and that costs nothing until a file's findings are asked for.
"""

import asyncio
import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from irlsp.compilers import ClassPath
from irlsp.findings.model import RunAnalysis
from irlsp.index.background import Background
from irlsp.index.entry import Entry, Outcome
from irlsp.ir.sites import Problem
from irlsp.results import store
from irlsp.results.current import Results
from irlsp.results.newest import Newest
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources

GATHER_SECONDS = 0.02
MAX_REST_SECONDS = 0.3
"""A program that writes without pause gets half a core of analysis, not a whole one."""
MAX_THREAD_BYTES = 4 * 2**20
"""Of summaries. More would hold up requests and stay in memory, so a process of its own takes them."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Indexed:
    """What the index held at one moment."""

    entries: Sequence[Entry] = ()
    problems: Sequence[Problem] = ()
    classes: ClassPath = field(default_factory=ClassPath)
    complete: bool = False


@dataclass
class Outdated:
    """What the editor shows that may no longer hold."""

    everything: bool = False
    edited: set[Path] = field(default_factory=set)
    saved: set[Path] = field(default_factory=set)


class _Analysed(NamedTuple):
    key: bytes
    runs: list[RunAnalysis]
    problem: Problem | None = None


class Analyser:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.settings = settings
        self.sources = Sources(root, settings)
        self.indexed = Indexed()
        """What the results come from."""
        self.results = Results(Newest((), self.sources, has_dumps=False), self.sources, settings)
        self.buffers: dict[Path, str] = {}
        """The open files' texts, the last touched last."""
        self._root = root
        self._first: frozenset[str] = frozenset()
        self._latest = Indexed()
        self._analyses: dict[str, _Analysed] = {}
        """By group."""
        self._files_changed: set[Path] = set()
        self._due = asyncio.Event()
        self._rested_at = 0.0
        self._outdated = Outdated()
        self._has_outdated = asyncio.Event()

    @property
    def is_busy(self) -> bool:
        return not self._latest.complete or self._latest is not self.indexed

    @property
    def has_unpublished_results(self) -> bool:
        return self._outdated.everything

    @property
    def recordings(self) -> list[Path]:
        """Those that are open in the editor. They are read from the disk, and shown before any other run."""
        return [file for file in self.buffers if file.name.lower().endswith((".jfr", ".jfr.gz"))]

    @property
    def problems(self) -> list[Problem]:
        """Of the dumps that no later run has superseded."""
        failed = (each.problem for each in self._analyses.values() if each.problem)
        quiet = self.results.newest.quiet_files
        return [each for each in (*self.indexed.problems, *failed) if each.file not in quiet]

    def edit(self, file: Path, text: str) -> None:
        self.buffers.pop(file, None)
        self.buffers[file] = text
        self.sources.edit(file, text)
        self._renew().edited.add(file)
        self._follow_recordings()

    def close(self, file: Path) -> None:
        self.buffers.pop(file, None)
        self.sources.close(file)
        self._renew().saved.add(file)
        self._follow_recordings()

    def reread(self, files: Iterable[Path]) -> None:
        self._files_changed.update(files)
        self._due.set()

    def update(self, indexed: Indexed) -> None:
        self._latest = indexed
        self._due.set()

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self._due.set()

    async def outdated(self) -> Outdated:
        """Waits until something is."""
        await self._has_outdated.wait()
        await asyncio.sleep(GATHER_SECONDS)
        self._has_outdated.clear()
        outdated, self._outdated = self._outdated, Outdated()
        return outdated

    def report_again(self) -> None:
        self._has_outdated.set()

    async def analyse_when_due(self) -> None:
        await self._due.wait()
        await asyncio.sleep(max(GATHER_SECONDS, self._rested_at - time.monotonic()))
        started = time.monotonic()
        self._due.clear()
        indexed, settings = self._latest, self.settings
        changed, self._files_changed = self._files_changed, set()
        before = self.results
        is_new = (
            indexed is not self.indexed or settings != before.settings or self._first != before.newest.first
        )
        if (settings.source_paths, settings.path_mappings) != (
            before.settings.source_paths,
            before.settings.path_mappings,
        ):
            self.sources = Sources(self._root, settings)
            for file, text in self.buffers.items():
                self.sources.edit(file, text)
        try:
            misplaced = await asyncio.to_thread(self._take_in, changed)
            if changed:
                self._renew().saved.update(changed)
            if is_new or misplaced:
                await self._analyse(indexed, settings, misplaced)
        finally:
            self._rested_at = time.monotonic() + min(time.monotonic() - started, MAX_REST_SECONDS)

    def _take_in(self, changed: set[Path]) -> set[str]:
        """Gives the groups that might be placed better now."""
        for file in changed:
            self.sources.changed(file)
        return {
            name
            for name, each in self._analyses.items()
            if changed and any(run.files.may_improve(changed, self.sources) for run in each.runs)
        }

    async def _analyse(self, indexed: Indexed, settings: Settings, misplaced: set[str]) -> None:
        groups = await asyncio.to_thread(store.groups_of, indexed.entries, self._root, settings)
        earlier = {run.id: run.files.texts for each in self._analyses.values() for run in each.runs}
        analyses = {}
        for group in groups:
            known = self._analyses.get(group.name)
            is_current = known is not None and known.key == group.key and group.name not in misplaced
            # A large run is not analysed for a state that is about to pass.
            can_wait = group.size > MAX_THREAD_BYTES and (not indexed.complete or group.is_ending())
            analyses[group.name] = (
                known if known and (is_current or can_wait) else await self._of(group, earlier)
            )
        self._analyses = analyses
        runs = [run for each in analyses.values() for run in each.runs]
        has_dumps = any(entry.outcome is Outcome.READ for entry in indexed.entries)
        newest = await asyncio.to_thread(Newest, runs, self.sources, has_dumps=has_dumps, first=self._first)
        self.indexed, self.results = indexed, Results(newest, self.sources, settings)
        self._renew().everything = True

    async def _of(self, group: store.FileGroup, earlier: store.EarlierTexts) -> _Analysed:
        try:
            return _Analysed(group.key, await self._runs_of(group, earlier))
        except Exception as error:
            logger.exception("The analysis of %s failed", group.entries[0].path)
            return _Analysed(group.key, [], group.problem(error))

    async def _runs_of(self, group: store.FileGroup, earlier: store.EarlierTexts) -> list[RunAnalysis]:
        # A run that was placed against guessed texts stays with those, whatever is cached for today's.
        guessed = {
            id_: own
            for id_, texts in earlier.items()
            if (own := {n: t for n, t in texts.items() if not t.kept})
        }
        runs = await asyncio.to_thread(store.cached, group, self.sources)
        if runs is not None and all(run.files.agree_with(guessed.get(run.id, {})) for run in runs):
            return runs
        if group.size <= MAX_THREAD_BYTES:
            data = await asyncio.to_thread(store.analysed, group, guessed, self.sources)
        else:
            worker = Background()
            try:
                data = await worker.run(store.analysed, group, guessed)
            finally:
                worker.close()
        return await asyncio.to_thread(store.decoded, data)

    def _follow_recordings(self) -> None:
        earlier, self._first = self._first, frozenset(map(str, self.recordings))
        if earlier != self._first:
            self._due.set()

    def _renew(self) -> Outdated:
        self.results = Results(self.results.newest, self.results.sources, self.results.settings)
        self._has_outdated.set()
        return self._outdated
