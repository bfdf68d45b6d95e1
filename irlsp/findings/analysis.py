"""From the dumps' summaries and the sources to findings, functions and hints."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap

from msgspec.structs import replace

from irlsp.findings import lens
from irlsp.findings.describe import cost, describe_function, describe_work
from irlsp.findings.grouping import grouped
from irlsp.findings.hints import hints
from irlsp.findings.history import History, histories, is_final, succeeded
from irlsp.findings.ignore import is_ignored
from irlsp.findings.inlining import Callers
from irlsp.findings.merge import same_work
from irlsp.findings.model import Analysis, Compiled, Finding, Function
from irlsp.findings.notices import NO_DUMPS, notices
from irlsp.findings.placing import Placer, Reading
from irlsp.findings.ranking import rank
from irlsp.findings.rule import FunctionRule, WorkRule
from irlsp.findings.rules import RULES
from irlsp.findings.views import with_view
from irlsp.findings.work import Work, hot_work, is_observed, range_key
from irlsp.ir.sites import Cause, EventKind, Kind, Run, Site, Summary, Why
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources

_MANY_TRANSFERS = 100
"""Interpreters take a few on purpose, as for errors."""


def analyse(
    summaries: Sequence[Summary], sources: Sources, settings: Settings, *, place_functions: bool = True
) -> Analysis:
    """Without `place_functions`, no source is read for a function that has no findings."""
    if not summaries:
        return Analysis(notices=(NO_DUMPS,))
    found = histories(summaries, sources)
    speaking = [compiled for history in found for compiled in history.speaking]
    settings = with_view(settings, speaking, sources)
    judge = _Judge(sources, settings, Callers(speaking, settings.hot_threshold))
    judged = [(history, judge.findings(history)) for history in found]
    findings = _one_each(finding for _, own in judged for finding in own)
    functions = tuple(
        judge.function(history, own, exact=place_functions) for history, own in judged if history.speaking
    )
    return Analysis(
        findings=findings,
        functions=functions,
        hints=hints(speaking, findings, sources, settings),
        notices=(*notices(functions, findings, settings), *sources.problems()),
    )


def _one_each(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The worst of each rule, range and function, worst first."""
    functions = grouped(findings, lambda each: each.function)
    return tuple(sorted((same[0] for own in functions for same in same_work(own)), key=rank))


class _Judge:
    def __init__(self, sources: Sources, settings: Settings, callers: Callers) -> None:
        self._sources = sources
        self._settings = settings
        self._callers = callers
        self._reading = Reading.ALL if settings.show_library else Reading.USERS
        rules = [rule for rule in RULES.values() if settings.severity.get(rule.name) != "off"]
        self._function_rules = [rule for rule in rules if isinstance(rule, FunctionRule)]
        self._work_rules = [rule for rule in rules if isinstance(rule, WorkRule)]
        self._kinds = {kind for rule in self._work_rules for kind in rule.costs}

    def findings(self, history: History) -> tuple[Finding, ...]:
        placer = Placer(self._sources, history.representative, self._reading)
        whole = (describe_function(rule, history, placer, self._settings) for rule in self._function_rules)
        of_work = starmap(self._callers.judge, self._of_work(_with_traps(history), self._reading))
        found = _one_each([*filter(None, whole), *of_work])
        return tuple(each for each in found if not is_ignored(each, self._sources))

    def function(self, history: History, findings: tuple[Finding, ...], *, exact: bool) -> Function:
        placer = Placer(self._sources, history.representative, self._reading if exact else Reading.NONE)
        place = placer.place(None)
        inliners = self._callers.inlining(history.representative)
        parts = lens.summary(history, findings, inliners, edited=place.stale)
        if placer.reads(library=place.library):
            parts += self._change(history)
        return Function(
            name=history.name,
            place=place,
            speaking=history.speaking,
            history=history.compilations,
            findings=findings,
            summary=" · ".join(parts),
            failed_late=history.failed_late,
        )

    def _change(self, history: History) -> list[str]:
        """The text of the run before may be gone, so both runs are counted by the dumps' own lines."""
        runs = history.previous, history.speaking
        if not history.previous or not all(is_final(each.compilation) for run in runs for each in run):
            return []
        before, now = ([finding for finding, _ in self._of_work(run, Reading.NONE)] for run in runs)
        return lens.change(before, now)

    def _of_work(self, speaking: Sequence[Compiled], reading: Reading) -> Iterator[tuple[Finding, Work]]:
        judged = (each for each in speaking if succeeded(each.compilation))
        for splits in grouped(judged, lambda each: each.compilation.run.label):
            work = (
                each
                for compiled in splits
                for each in hot_work(compiled, self._kinds, self._sources, self._settings, reading)
            )
            for copies in grouped(work, lambda each: (each.site.kind, range_key(each.place))):
                for rule in self._work_rules:
                    if copies[0].site.kind in rule.costs:
                        worst_first = sorted(copies, key=partial(cost, rule), reverse=True)
                        if finding := describe_work(rule, worst_first, len(splits), self._settings):
                            yield finding, worst_first[0]


def _with_traps(history: History) -> list[Compiled]:
    """A trap is hit in the code that it then discards, so the VM's earlier compilations have their say."""
    traps: dict[Run, list[Site]] = defaultdict(list)
    for earlier in history.current:
        if earlier not in history.speaking:
            hit = filter(is_observed, earlier.compilation.sites)
            traps[earlier.compilation.run] += (replace(site, nodes=()) for site in hit)
    for event in history.events:
        if event.kind is EventKind.TRANSFERRED and event.count >= _MANY_TRANSFERS:
            cause = Cause(Why.TRAP_HIT)
            site = Site(
                Kind.DEOPT, event.position, "TransferToInterpreter", 0, cause=cause, count=event.count
            )
            traps[event.run].append(site)
    speaking = []
    for compiled in history.speaking:
        own = compiled.compilation
        added = traps.pop(own.run, None)
        speaking.append(
            Compiled(compiled.dump, replace(own, sites=(*own.sites, *added))) if added else compiled
        )
    return speaking
