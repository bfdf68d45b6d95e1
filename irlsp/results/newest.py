"""Sets the runs against each other: each function is shown as the newest run that has it leaves it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from posixpath import basename

from irlsp.findings.encoding import unpack
from irlsp.findings.model import FileDetail, Finding, Function, RunAnalysis
from irlsp.findings.steps.severity import rank
from irlsp.grouping import grouped
from irlsp.ir.sites import Kind
from irlsp.runs.record import read_record
from irlsp.sources.as_run import RunSources
from irlsp.sources.following import Follower
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources

_INTERRUPTED = (130, 143)
"""The statuses of a program that is stopped by hand, as a server is."""


class ShownRun:
    def __init__(self, analysis: RunAnalysis, sources: Sources) -> None:
        self.analysis = analysis
        self.follower = Follower(RunSources(sources, analysis.files), sources)
        self.record = (
            read_record(Path(analysis.id)) if analysis.id == str(Path(analysis.paths[0]).parent) else None
        )
        self.earlier = ""
        """Its name for people, unless it is the newest."""
        self.hints: dict[str, list[tuple[Kind, Place, str, str]]] = {}
        """By file, once it has been opened: each hint's kind, place in the run's text, label and tooltip."""
        self._details: dict[str, FileDetail] = {}

    def detail(self, name: str) -> FileDetail:
        if name not in self._details:
            stored = self.analysis.details.get(name)
            self._details[name] = unpack(stored, FileDetail) if stored else FileDetail()
        return self._details[name]

    @property
    def failure(self) -> str:
        """In words, where its program ended with an error."""
        record = self.record
        if not record or record.status in (None, 0, *_INTERRUPTED):
            return ""
        return f"{f'`{record.title}`' if record.title else 'The program'} failed with status {record.status}"

    def replaces(self, older: "ShownRun") -> bool:
        """The same command ran again, to its end or as far as before."""
        new, old = self.record, older.record
        if not (new and old and new.command_key and new.command_key == old.command_key):
            return False
        return new.ended and new.status in (0, old.status, *_INTERRUPTED)


@dataclass(slots=True)
class FunctionRuns:
    """One function, through all runs."""

    versions: list[tuple[ShownRun, int]]
    """Each run that has it, the newest first, with its index there."""
    shown: int | None = None
    """The index of the version that is shown. None where all are of replaced runs."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def run(self) -> ShownRun:
        return self.versions[self.shown or 0][0]

    @property
    def function(self) -> Function:
        return _function(self.versions[self.shown or 0])

    @property
    def before(self) -> Function | None:
        """As the run before left it."""
        return next(filter(_has_verdict, map(_function, self.versions[(self.shown or 0) + 1 :])), None)


class Newest:
    """No edit changes this."""

    def __init__(
        self,
        analyses: Iterable[RunAnalysis],
        sources: Sources,
        *,
        has_dumps: bool = True,
        first: frozenset[str] = frozenset(),
    ) -> None:
        self.has_dumps = has_dumps
        self.first = first
        """Files whose runs count as the newest."""
        by_age = sorted((ShownRun(each, sources) for each in analyses), key=_age, reverse=True)
        self.runs = sorted(by_age, key=lambda run: first.isdisjoint(run.analysis.paths))
        replaced = {
            old for at, old in enumerate(self.runs) if any(new.replaces(old) for new in self.runs[:at])
        }
        self.all_rows = _rows(self.runs)
        for row in self.all_rows:
            standing = [at for at, (run, _) in enumerate(row.versions) if run not in replaced]
            # A run whose dumps are still being written does not silence the one before.
            told = (at for at in standing if _has_verdict(_function(row.versions[at])))
            row.shown = next(told, standing[0] if standing else None)
        self.rows = _without_outdated_failures([row for row in self.all_rows if row.shown is not None])
        having = {row.run for row in self.rows if not row.function.place.library}
        self.shown = [run for run in self.runs if run in having or run is self.runs[0]]
        """The runs that show any of the user's functions, and the newest."""
        for run in self.runs[1:]:
            run.earlier = f"{run.analysis.title}{_when(run.analysis.time)}"
        self.findings = self._findings()
        """The most important first."""

    @cached_property
    def quiet_files(self) -> set[str]:
        """The dumps of superseded runs, whose problems no longer matter."""
        return {
            path
            for at, run in enumerate(self.runs)
            if run not in self.shown or any(_repeats(new, run) for new in self.runs[:at])
            for path in run.analysis.paths
        }

    @cached_property
    def findings_by_file(self) -> dict[tuple[ShownRun, str], list[int]]:
        """Indexes into `findings`, by run and `Place.name`."""
        found = defaultdict(list)
        for at, (run, finding) in enumerate(self.findings):
            found[run, finding.place.name].append(at)
        return found

    @cached_property
    def rows_by_file(self) -> dict[tuple[ShownRun, str], list[FunctionRuns]]:
        found = defaultdict(list)
        for row in self.rows:
            found[row.run, row.function.place.name].append(row)
        return found

    @cached_property
    def owners(self) -> dict[ShownRun, dict[int, FunctionRuns]]:
        """The functions that each run shows, by their index in it."""
        owners: dict[ShownRun, dict[int, FunctionRuns]] = {}
        for row in self.rows:
            owners.setdefault(row.run, {})[row.versions[row.shown or 0][1]] = row
        return {run: owners[run] for run in self.runs if run in owners}

    def _findings(self) -> list[tuple[ShownRun, Finding]]:
        found = []
        for run, rows in self.owners.items():
            for finding in unpack(run.analysis.findings, list[Finding]):
                if row := rows.get(finding.owner):
                    row.findings.append(finding)
                    if not finding.repeat:
                        found.append((run, finding))
        # Shares of different runs can't be compared, so measured runs stay apart.
        if len(self.owners) > 1 and not any(run.analysis.totals for run in self.owners):
            found.sort(key=lambda each: rank(each[1]))
        return found


def _function(version: tuple[ShownRun, int]) -> Function:
    return version[0].analysis.functions[version[1]]


def _age(run: ShownRun) -> tuple[float, str]:
    return run.analysis.time, run.analysis.id


def _has_verdict(function: Function) -> bool:
    compilations = (each.compilation for each in function.history)
    return not function.history or any(each.judged or each.failure is not None for each in compilations)


def _repeats(new: ShownRun, old: ShownRun) -> bool:
    """Without a record, only the main class and its arguments tell."""
    return new.replaces(old) or bool(new.analysis.command and new.analysis.command == old.analysis.command)


def _rows(runs: Sequence[ShownRun]) -> list[FunctionRuns]:
    """Edits move a guest function's section, so namesakes of two runs pair off by nearness."""
    rows: list[FunctionRuns] = []
    named: dict[str, list[FunctionRuns]] = defaultdict(list)
    for run in runs:
        functions = run.analysis.functions
        for indexes in grouped(range(len(functions)), lambda at: functions[at].key):  # noqa: B023
            newer = named[functions[indexes[0]].key]
            pairs = sorted(
                (_distance(_function(row.versions[-1]), functions[index]), new, index)
                for new, row in enumerate(newer)
                for index in indexes
            )
            partners: dict[int, int] = {}
            for _, new, index in pairs:
                if index not in partners and new not in partners.values():
                    partners[index] = new
            for index in indexes:
                if index in partners:
                    newer[partners[index]].versions.append((run, index))
                else:
                    rows.append(FunctionRuns([(run, index)]))
                    newer.append(rows[-1])
    return rows


def _distance(one: Function, other: Function) -> tuple[bool, int]:
    """A function that only moved has kept its length."""
    (start, end), (other_start, other_end) = one.section, other.section
    return end - start != other_end - other_start, abs(start - other_start)


def _without_outdated_failures(rows: list[FunctionRuns]) -> list[FunctionRuns]:
    """A failure that left no dump has no section, so any function of its name in its file may be the one."""
    outdated = set()
    for failed in (row for row in rows if row.function.failed and not row.function.history):
        file, _, name = failed.function.key.partition("\0")
        for row in rows:
            is_namesake = row.function.name == name and file in ("", basename(row.function.place.name))
            if is_namesake and row.run is not failed.run:
                outdated.add(id(min(row, failed, key=lambda each: _age(each.run))))
    return [row for row in rows if id(row) not in outdated]


def _when(time: float) -> str:
    try:
        return f", {datetime.fromtimestamp(time):%b %d %H:%M}" if time else ""
    except (OverflowError, OSError, ValueError):
        return ""
