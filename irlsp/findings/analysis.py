"""From the dumps' summaries and the sources to findings, functions and hints."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from irlsp.findings import lens
from irlsp.findings.describe import cost, describe_function, describe_work
from irlsp.findings.grouping import grouped
from irlsp.findings.hints import hints
from irlsp.findings.history import History, histories, succeeded
from irlsp.findings.ignore import is_ignored
from irlsp.findings.inlining import Callers
from irlsp.findings.model import Analysis, Compiled, Finding, Function
from irlsp.findings.notices import NO_DUMPS, notices
from irlsp.findings.placing import Placer, Reading
from irlsp.findings.ranking import rank
from irlsp.findings.rules import FUNCTION_RULES, RULE_OF_KIND
from irlsp.findings.views import with_view
from irlsp.findings.work import hot_work, is_observed, range_key
from irlsp.ir.sites import Summary
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources


def analyse(summaries: Sequence[Summary], sources: Sources, settings: Settings) -> Analysis:
    if not summaries:
        return Analysis(notices=(NO_DUMPS,))
    found = histories(summaries, sources)
    speaking = [compiled for history in found for compiled in history.speaking]
    settings = with_view(settings, speaking, sources)
    judge = _Judge(sources, settings, Callers(speaking, settings.hot_threshold))
    judged = [(history, judge.findings(history)) for history in found]
    findings = _one_each(finding for _, own in judged for finding in own)
    functions = tuple(judge.function(history, own) for history, own in judged if history.speaking)
    return Analysis(
        findings=findings,
        functions=functions,
        hints=hints(speaking, findings, sources, settings),
        notices=(*notices(functions, findings, settings), *sources.problems()),
    )


def _one_each(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The worst of each rule, range and function, worst first."""
    ranked = sorted(findings, key=rank)
    groups = grouped(ranked, lambda each: (each.rule, range_key(each.place), each.function))
    return tuple(same[0] for same in groups)


class _Judge:
    def __init__(self, sources: Sources, settings: Settings, callers: Callers) -> None:
        self._sources = sources
        self._settings = settings
        self._callers = callers
        self._reading = Reading.ALL if settings.show_library else Reading.USERS
        off = {name for name, severity in settings.severity.items() if severity == "off"}
        self._kinds = {kind for kind, rule in RULE_OF_KIND.items() if rule.name not in off}
        self._function_rules = [rule for rule in FUNCTION_RULES if rule.name not in off]

    def findings(self, history: History) -> tuple[Finding, ...]:
        placer = Placer(self._sources, history.representative, self._reading)
        whole = (describe_function(rule, history, placer, self._settings) for rule in self._function_rules)
        found = _one_each([*filter(None, whole), *self._of_work(history)])
        return tuple(each for each in found if not is_ignored(each, self._sources))

    def function(self, history: History, findings: tuple[Finding, ...]) -> Function:
        placer = Placer(self._sources, history.representative, self._reading)
        place = placer.place(None)
        shown = placer.reads(library=place.library)
        change = lens.change(history, self._sources, self._settings) if shown else []
        inliners = self._callers.inlining(history.representative)
        summary = lens.summary(history, findings, inliners, edited=place.stale)
        return Function(
            name=history.name,
            place=place,
            speaking=history.speaking,
            history=history.compilations,
            findings=findings,
            summary=lens.SEPARATOR.join([summary, *change]),
        )

    def _of_work(self, history: History) -> Iterator[Finding]:
        judged = (each for each in history.speaking if succeeded(each.compilation))
        for splits in grouped(judged, lambda each: each.compilation.run.label):
            work = [
                each
                for compiled in [_with_traps(splits[0], history), *splits[1:]]
                for each in hot_work(compiled, self._kinds, self._sources, self._settings, self._reading)
            ]
            for copies in grouped(work, lambda each: (each.site.kind, range_key(each.place))):
                rule = RULE_OF_KIND[copies[0].site.kind]
                if len(copies) > 1:
                    copies.sort(key=partial(cost, rule), reverse=True)
                yield self._callers.judge(describe_work(rule, copies, len(splits), self._settings), copies[0])


def _with_traps(compiled: Compiled, history: History) -> Compiled:
    """A trap is hit in the code that it then discards, so the VM's earlier compilations have their say."""
    compilation = compiled.compilation
    traps = tuple(
        replace(site, nodes=())
        for earlier in history.current
        if earlier not in history.speaking and earlier.compilation.run == compilation.run
        for site in earlier.compilation.sites
        if is_observed(site)
    )
    if not traps:
        return compiled
    return replace(compiled, compilation=replace(compilation, sites=compilation.sites + traps))
