"""Takes one run through the steps."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from irlsp.findings.advice import keepers
from irlsp.findings.details import details_by_file
from irlsp.findings.encoding import pack
from irlsp.findings.fate_finder import FateFinder
from irlsp.findings.functions import Functions
from irlsp.findings.heap import Heaps
from irlsp.findings.model import Finding, RunAnalysis, Totals
from irlsp.findings.ranges import one_each
from irlsp.findings.rule import FunctionRule, RunFacts, WorkRule
from irlsp.findings.rules import RULES
from irlsp.findings.steps.anchor import Placer
from irlsp.findings.steps.gather import gather
from irlsp.findings.steps.inlining import Callers
from irlsp.findings.steps.measure import Join
from irlsp.findings.steps.measure.dates import with_recorded_dates
from irlsp.findings.steps.measure.guest_time import GuestTime
from irlsp.findings.steps.measure.stand_ins import with_own_frames
from irlsp.findings.steps.measure.tally import Tally, weight_of
from irlsp.findings.steps.phrase import phrase_function, phrase_work
from irlsp.findings.steps.severity import graded
from irlsp.findings.witness import Witness
from irlsp.findings.work import Work
from irlsp.ir.frames import Frame, HostFrame, Method
from irlsp.runs.calls import likely_calls
from irlsp.runs.contents import RunContents
from irlsp.runs.history import History
from irlsp.runs.jmh import warm_from
from irlsp.runs.window import window_of
from irlsp.settings import Settings
from irlsp.sources.as_run import RunSources, RunText
from irlsp.sources.instructions import InstructionTable
from irlsp.sources.locators import code_by_file
from irlsp.sources.workspace import Sources

SMALL_PROGRAM_LINES = 1000
"""In all of the user's files that ran. Such a program has few enough warnings to read them all."""
_LEAST_SHARE = 1e-6


def analyse(
    run: RunContents, sources: Sources, settings: Settings, earlier: Mapping[str, RunText] | None = None
) -> RunAnalysis:
    """`earlier` has the texts that the run was placed against before, if it was."""
    as_run = RunSources(sources, kept=run.kept, earlier=earlier, is_late=run.is_older_than)
    return _Analysis(with_recorded_dates(run), as_run, settings).result()


class _Analysis:
    def __init__(self, run: RunContents, as_run: RunSources, settings: Settings) -> None:
        self._run = run
        self._settings = settings
        self._rules = [rule for rule in RULES.values() if settings.severity.get(rule.name) != "off"]
        self._placer = Placer(as_run, show_library=settings.show_library)
        self._small = bool(run.record and run.record.only) or self._has_few_lines()
        forks = run.record.forks if run.record else ()
        self._windows = [
            window_of(each, settings.window, whole=self._small, warm=warm_from(forks, each.started))
            for each in run.profiles
        ]
        self._tally = Tally()
        for profile, window in zip(run.profiles, self._windows, strict=True):
            self._tally.add(
                with_own_frames(profile, [each.compilation for each in run.chosen]), window, self._placer
            )
        table = InstructionTable()
        for sampled in self._tally.allocations:
            table.add(sampled.frame, sampled.wanted)
        as_run.take_in(code_by_file([each.compilation for each in run.chosen], table))
        # A tie between two files may have been settled by now.
        self._placer = Placer(as_run, show_library=settings.show_library)
        self._settings = replace(settings, view=self._placer.view_for(settings.view, run.chosen))
        self._callers = Callers(run.chosen, settings.hot_threshold)
        self._guest = GuestTime(run, self._callers, settings.window)
        witness = Witness(self._tally, self._callers, self._placer, settings.hot_threshold)
        heaps = Heaps(witness, self._callers, settings.hot_threshold)
        self._functions = Functions(run.histories, self._placer, self._callers, heaps, self._settings.view)

    def result(self) -> RunAnalysis:
        run, placer, settings = self._run, self._placer, self._settings
        costs = dict(
            each for rule in self._rules if isinstance(rule, WorkRule) for each in rule.costs.items()
        )
        found = [
            work
            for owner, history in enumerate(run.histories)
            for work in gather(history, owner, costs, placer, settings)
        ]
        hosts = self._guest.hosts
        for work in found:
            if work.owner not in hosts:  # Java calls it, whatever its other callers remove
                self._callers.weigh(work, with_notes=placer.reads(library=work.place.library))
        join = Join(run, self._tally, self._callers, placer)
        if self._is_measured:
            found = join.join(found, self._functions.index_of)
        elif self._guest.is_measured:
            self._guest.measure(found, lambda work: work.nanoseconds(costs[work.kind]))
        totals = self._totals(join)
        findings = one_each(graded(self._phrased(found, join), settings, totals, small_program=self._small))
        record, details = run.record, details_by_file(run.histories, placer, settings.view)
        return RunAnalysis(
            id=run.id,
            title=(record and record.title) or run.command.partition(" ")[0] or run.folder.name,
            time=run.time,
            paths=run.paths,
            command="" if record and record.command_key else run.command,
            limit=run.limit,
            small_program=self._small,
            totals=totals,
            functions=self._functions.summed_up(
                findings,
                _shares(join.bytes_in, self._tally.bytes),
                _shares(join.time_in, self._tally.execution_samples),
                [None if at in hosts else share for at, share in enumerate(self._guest.shares)],
                only_recorded=run.is_only_recorded,
            ),
            inlined=self._functions.inlined.all,
            findings=pack(findings),
            details={name: pack(each) for name, each in details.items()},
            files=placer.sources.files,
        )

    @property
    def _is_measured(self) -> bool:
        return any(each.allocations or each.executions for each in self._run.profiles)

    def _has_few_lines(self) -> bool:
        run, placer = self._run, self._placer
        frames = [each.function for each in run.histories if each.function]
        frames += [frame for profile in run.profiles for frame in profile.frames if frame.method.holder]
        files, lines = set(), 0
        for frame in frames:
            origin = placer.origin(frame)
            if origin.file and not origin.library and origin.name not in files:
                files.add(origin.name)
                lines += placer.sources.line_count(origin)
                if lines > SMALL_PROGRAM_LINES:
                    return False
        return bool(files) or (bool(run.histories) and len(frames) < SMALL_PROGRAM_LINES)

    def _phrased(self, found: Sequence[Work], join: Join) -> list[Finding]:
        placer, view, functions = self._placer, self._settings.view, self._functions
        calls = dict(enumerate(likely_calls(self._run.histories)))
        # Of the functions that have one expression, the one that takes the time is to be shown.
        most = max(calls.values(), default=1)
        calls |= {at: most * share / _LEAST_SHARE for at, share in enumerate(self._guest.shares) if share}
        refusals = (work.cause.refusal for work in found if work.cause and work.cause.refusal)
        facts = RunFacts(
            functions.foreign_classes(each.callee.rpartition(".")[0] for each in refusals),
            any(site.receivers for each in self._run.chosen for site in each.compilation.sites),
            keepers(found),
            FateFinder(placer, self._frames()).fate_of,
            self._run.limit,
        )
        findings = [
            phrase_work(rule, work, functions[work.owner], calls.get(work.owner, 1), placer, view, facts)
            for rule in self._rules
            if isinstance(rule, WorkRule)
            for work in found
            if work.kind in rule.costs
        ]
        for rule in (rule for rule in self._rules if isinstance(rule, FunctionRule)):
            for owner, history in enumerate(self._run.histories):
                finding = phrase_function(rule, history, functions[owner], owner, placer, view)
                findings.append(finding and self._with_slow_time(finding, history, join))
        return [self._with_known_shares(each) for each in findings if each]

    def _frames(self) -> Iterator[Frame]:
        """At least one for each method that the run shows."""
        for each in self._run.chosen:
            yield from filter(None, [each.compilation.function, *each.compilation.inlined])
        for profile in self._run.profiles:
            yield from profile.frames

    def _with_slow_time(self, finding: Finding, history: History, join: Join) -> Finding:
        """A failure or a recompilation costs the time that the function spends in slower code."""
        function = history.function
        if self._guest.is_measured and finding.cost:
            samples, share = self._guest.samples_of(finding.owner), self._guest.shares[finding.owner]
            return replace(finding, samples=samples, importance=share)
        samples = join.slow_time_in[function.method] if isinstance(function, HostFrame) else 0
        importance = samples / (self._tally.execution_samples or 1)
        return replace(finding, samples=samples, importance=importance, bytes_share=0.0, time_share=0.0)

    def _with_known_shares(self, finding: Finding) -> Finding:
        has_bytes, has_time = self._tally.allocation_samples, self._tally.execution_samples
        return replace(
            finding,
            bytes_share=finding.bytes_share if has_bytes else None,
            time_share=finding.time_share if has_time else None,
        )

    def _totals(self, join: Join) -> Totals | None:
        tally, windows = self._tally, self._windows
        if not self._is_measured:
            return self._guest.totals if self._guest.is_measured else None
        on_code = sum(weight_of(each.hits) for each in tally.allocations) + tally.linking_bytes
        return Totals(
            bytes=tally.bytes,
            allocation_samples=tally.allocation_samples,
            execution_samples=tally.execution_samples,
            seconds=sum(window.end - window.start for window in windows),
            window=windows[0].words if len(windows) == 1 else f"the steady state of {len(windows)} VMs",
            warm_up_share=join.warm_up_bytes / (tally.bytes or 1),
            elsewhere_share=(tally.bytes - on_code) / (tally.bytes or 1),
            biased=any(profile.biased for profile in self._run.profiles),
            whole_bytes=sum(each.weight for profile in self._run.profiles for each in profile.allocations),
        )


def _shares(amounts: Mapping[Method, int], total: int) -> dict[Method, float] | None:
    return {method: amount / total for method, amount in amounts.items()} if total else None
