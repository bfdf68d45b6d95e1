"""What is shown, in today's texts. Each part is made when it is asked for, so an edit costs one file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.model import Finding, Function, Related, range_key
from irlsp.grouping import grouped
from irlsp.ir.frames import Frame
from irlsp.results import lens
from irlsp.results.hints import Hint, hints_in
from irlsp.results.ignore import is_ignored
from irlsp.results.newest import FunctionRuns, Newest, ShownRun
from irlsp.results.notices import notices
from irlsp.runs.history import Compiled
from irlsp.settings import Settings
from irlsp.sources.place import Place, Wanted
from irlsp.sources.workspace import Sources

_STALE = "The source has changed since this was compiled: run the program again."


class Results:
    """Holds for one state of the sources: make another after each change. Threads may share it."""

    def __init__(self, newest: Newest, sources: Sources, settings: Settings) -> None:
        self.newest = newest
        self.sources = sources
        self.settings = settings
        self._in_file: dict[Path, list[Finding]] = {}
        self._functions: dict[Path, list[Function]] = {}
        self._hints: dict[Path, list[Hint]] = {}
        self._changed: dict[ShownRun, set[str]] = {}

    @cached_property
    def findings(self) -> list[Finding]:
        """The most important first. Those in libraries and stale ones are included: see their place."""
        return [now for now, _, _ in self.findings_as_run]

    @cached_property
    def findings_as_run(self) -> list[tuple[Finding, ShownRun, Finding]]:
        """Each of `findings`, with its run and as it is in that run's text."""
        followed = ((self._followed(run, each), run, each) for run, each in self.newest.findings)
        return [each for each in followed if not self._is_ignored(each[0])]

    @cached_property
    def functions(self) -> list[Function]:
        return [self._function(row) for row in self.newest.rows if _has_lens(row.function)]

    @property
    def all_functions(self) -> list[Function]:
        """With those that only replaced runs have, which have no summary."""
        replaced = (row for row in self.newest.all_rows if row.shown is None)
        shown = (self._function(row) for row in self.newest.rows if _has_lens(row.function))
        return [*shown, *(replace(row.function, history=_history(row)) for row in replaced)]

    @cached_property
    def notices(self) -> list[str]:
        """Why there is less to see than there might be, and what to do about it."""
        withdrawn = {name for file in self.files for name in self.withdrawn_in(file)}
        return [*notices(self.newest, withdrawn, self.settings), *self.source_problems]

    @property
    def source_problems(self) -> list[str]:
        lookups = (each for run in self.newest.shown for each in run.analysis.files.lookups.values())
        return [*self.sources.problems(), *sorted({each.problem for each in lookups if each.problem})]

    @property
    def edited_files(self) -> list[str]:
        """Those whose code is no longer what ran."""
        changed = ((run, name) for run in self.newest.shown for name in self._changed_in(run))
        return sorted({name for run, name in changed if run.follower.has_changed_file(name)})

    @property
    def files(self) -> list[Path]:
        """Those in which anything may be shown."""
        return list(self._names)

    def first_findings(self, ranges: int) -> list[Finding]:
        """The user's findings on so many of the most important ranges. Of hints, only those with a share."""
        worth = (
            (run, each)
            for run, each in self.newest.findings
            if not (each.place.library or each.mirror)
            and (each.severity != "hint" or (each.small and each.importance))
        )
        groups = grouped(worth, lambda pair: (pair[1].rule, range_key(pair[1].place)))
        return self._unsilenced([pair for group in groups[:ranges] for pair in group])

    def knows(self, file: Path) -> bool:
        return file in self._names

    def findings_in(self, file: Path) -> list[Finding]:
        if file not in self._in_file:
            indexes = (at for key in self.names(file) for at in self.newest.findings_by_file.get(key, ()))
            self._in_file[file] = self._unsilenced([self.newest.findings[at] for at in sorted(indexes)])
        return self._in_file[file]

    def findings_on(self, file: Path, line: int) -> list[Finding]:
        """Those that reach this line. In a library's file, which shows only their count, all."""
        indexes = sorted(at for key in self.names(file) for at in self.newest.findings_by_file.get(key, ()))
        found = [self.newest.findings[at] for at in indexes]
        places = (run.follower.follow(each.place) for run, each in found)
        reach = [p.library or (p.span is not None and p.span.line <= line <= p.span.end_line) for p in places]
        return self._unsilenced(list(compress(found, reach)))

    def functions_in(self, file: Path) -> list[Function]:
        if file not in self._functions:
            rows = (row for key in self.names(file) for row in self.newest.rows_by_file.get(key, ()))
            functions = [self._function(row) for row in rows if _has_lens(row.function)]
            self._functions[file] = lens.told_apart(functions, self.sources.text(file))
        return self._functions[file]

    def functions_on(self, file: Path, line: int) -> list[Function]:
        """Those whose name is on this line."""
        rows = (row for key in self.names(file) for row in self.newest.rows_by_file.get(key, ()))
        named = (row for row in rows if row.run.follower.follow(row.function.place).line == line)
        return [self._function(row) for row in named if _has_lens(row.function)]

    def findings_of(self, row: FunctionRuns) -> list[Finding]:
        """Silenced ones too."""
        return [self._followed(row.run, each) for each in row.findings]

    def hints_in(self, file: Path) -> list[Hint]:
        if file not in self._hints:
            self._hints[file] = hints_in(self.names(file), self.newest, self.findings_in(file), self.settings)
        return self._hints[file]

    def withdrawn_in(self, file: Path) -> set[str]:
        """The file's name, if an edit has withdrawn findings from it."""
        texts = ((run, name, run.analysis.files.texts[name]) for run, name in self.names(file))
        if all(not text.misfit and name not in self._changed_in(run) for run, name, text in texts):
            return set()
        return {each.place.name for each in self.findings_in(file) if each.place.stale and not each.small}

    def referring_to(self, files: Iterable[Path]) -> set[Path]:
        """The files whose findings name a place in these, or whose expectations may rest on their code."""
        names = {key for file in files for key in self.names(file)}
        found = (
            run.follower.file_now(finding.place.name)
            for run, finding in self.newest.findings
            if not finding.small
            and finding.place.name in run.analysis.files.texts
            and any((run, each.place.name) in names for each in _related(finding))
        )
        inlining = (
            file
            for file, keys in self._names.items()
            if (text := self.sources.text(file)) and text.mentions_irlsp
            for key in keys
            for row in self.newest.rows_by_file.get(key, ())
            if any((row.run, each.place.name) in names for each in _inlined(row))
        )
        return {*filter(None, found), *inlining}

    def names(self, file: Path) -> Sequence[tuple[ShownRun, str]]:
        """The file in each run that has it, by its `Place.name` there."""
        return self._names.get(file, ())

    def run_of(self, compiled: Compiled) -> ShownRun:
        return next(run for run in self.newest.runs if run.analysis.id == compiled.compilation.run.id)

    def place(self, run: ShownRun, frame: Frame, wanted: Wanted | None) -> Place:
        """Of any frame, such as a node's. Without `wanted`, of its function."""
        as_run = run.follower.as_run
        return run.follower.follow(as_run.place(frame, wanted) if wanted else as_run.place_function(frame))

    @cached_property
    def _names(self) -> dict[Path, list[tuple[ShownRun, str]]]:
        names: dict[Path, list[tuple[ShownRun, str]]] = {}
        for run in self.newest.owners:
            for name in list(run.analysis.files.texts):
                if file := run.follower.file_now(name):
                    names.setdefault(file, []).append((run, name))
        return names

    def _changed_in(self, run: ShownRun) -> set[str]:
        if run not in self._changed:
            names = list(run.analysis.files.texts)
            self._changed[run] = {name for name in names if not run.follower.is_unchanged(name)}
        return self._changed[run]

    def _unsilenced(self, findings: Sequence[tuple[ShownRun, Finding]]) -> list[Finding]:
        followed = (self._followed(run, finding) for run, finding in findings)
        return [each for each in followed if not self._is_ignored(each)]

    def _is_ignored(self, finding: Finding) -> bool:
        return finding.place.name in self._commented and is_ignored(finding, self.sources)

    @cached_property
    def _commented(self) -> set[str]:
        texts = ((file, self.sources.text(file)) for file in self._names)
        return {self.sources.name(file) for file, text in texts if text and text.mentions_irlsp}

    def _followed(self, run: ShownRun, finding: Finding) -> Finding:
        if run.earlier and not finding.place.library:
            note = f"From an earlier run: {run.earlier}."
            finding = replace(finding, earlier_run=run.earlier, notes=(*finding.notes, note))
        changed = self._changed_in(run)
        if changed and (
            finding.place.name in changed or any(e.place.name in changed for e in _related(finding))
        ):
            finding = _moved(finding, run, changed)
        return replace(finding, notes=(_STALE, *finding.notes)) if finding.place.stale else finding

    def _function(self, row: FunctionRuns) -> Function:
        findings = self.findings_of(row)
        shown = tuple(each for each in findings if not self._is_ignored(each))
        ignored = [each for each in findings if self._is_ignored(each)] if len(shown) < len(findings) else []
        place, follower = row.function.place, row.run.follower
        edited = place.stale or any(each.place.stale for each in shown)
        changed, texts, inlined = self._changed_in(row.run), row.run.analysis.files.texts, _inlined(row)
        names = (place.name, *(each.place.name for each in inlined))
        newer = (name for name in names if name in texts and texts[name].newer)
        callees = (
            each.message
            for each in inlined
            if each.place.name in changed and follower.has_changed(each.place)
        )
        if place.name in changed:
            place, edited = follower.follow(place), edited or follower.has_changed(place)
        function = replace(
            row.function,
            place=place,
            findings=shown,
            history=_history(row),
            edited=edited,
            edited_callee=next(callees, ""),
            newer_source=next(newer, ""),
        )
        return replace(function, summary=lens.summary(function, ignored, row.before, row.run.earlier))


def _has_lens(function: Function) -> bool:
    return bool(function.chosen) or not function.failed


def _inlined(row: FunctionRuns) -> list[Related]:
    inlined = row.run.analysis.inlined
    return [inlined[index] for index in row.function.inlines]


def _history(row: FunctionRuns) -> tuple[Compiled, ...]:
    return tuple(each for run, index in row.versions for each in run.analysis.functions[index].history)


def _related(finding: Finding) -> Iterator[Related]:
    if finding.cause:
        yield finding.cause
    yield from finding.callers + finding.hot_callers + finding.interpreter


def _moved(finding: Finding, run: ShownRun, changed: set[str]) -> Finding:
    def moved(related: Related) -> Related:
        is_moved = related.place.name in changed
        return Related(run.follower.follow(related.place), related.message) if is_moved else related

    place, cause, why = (
        run.follower.follow(finding.place),
        finding.cause and moved(finding.cause),
        finding.why,
    )
    if finding.cause and cause:
        # The sentence names the cause's line.
        now = "" if cause.place.stale else wording.where(cause.place, place)
        why = why.replace(wording.where(finding.cause.place, finding.place), now)
    return replace(
        finding,
        place=place,
        why=why,
        cause=None if cause and cause.place.stale else cause,
        callers=tuple(map(moved, finding.callers)),
        hot_callers=tuple(map(moved, finding.hot_callers)),
        interpreter=tuple(map(moved, finding.interpreter)),
    )
