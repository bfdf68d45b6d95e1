"""From the dumps' summaries and the sources to findings, functions and hints."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from irlsp.findings import lens
from irlsp.findings.describe import Describer, cost
from irlsp.findings.grouping import grouped
from irlsp.findings.hints import hints
from irlsp.findings.history import History, histories, succeeded
from irlsp.findings.ignore import is_ignored
from irlsp.findings.inlining import Callers
from irlsp.findings.model import Analysis, Compiled, Finding, Function
from irlsp.findings.notices import NO_DUMPS, notices
from irlsp.findings.placing import Placer
from irlsp.findings.ranking import rank
from irlsp.findings.rules import FUNCTION_RULES, RULE_OF_KIND
from irlsp.findings.work import Work, hot_work, is_observed, range_key
from irlsp.ir.sites import Summary
from irlsp.settings import Settings
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources


def analyse(summaries: Sequence[Summary], sources: Sources, settings: Settings) -> Analysis:
    if not summaries:
        return Analysis(notices=(NO_DUMPS,))
    found = histories(summaries, sources)
    speaking = [compiled for history in found for compiled in history.speaking]
    judge = _Judge(sources, settings, Callers(speaking, settings.hot_threshold))
    findings: list[Finding] = []
    functions: list[Function] = []
    for history in found:
        place = judge.placer.place_function(history.speaking[0].compilation) if history.speaking else None
        own = judge.findings(history, place)
        findings += own
        if place:
            summary = judge.summary(history, place, own)
            functions.append(
                Function(
                    name=history.name,
                    place=place,
                    speaking=history.speaking,
                    history=history.compilations,
                    findings=tuple(own),
                    summary=summary,
                )
            )
    findings = _one_each(findings)
    said = [*notices(functions, findings, settings), *sources.problems()]
    if not found:
        said.append(
            "The dumps hold no compilation yet. Run the program for longer, or widen its dump filter."
        )
    return Analysis(
        findings=tuple(findings),
        functions=tuple(functions),
        hints=tuple(hints(speaking, findings, judge.placer, settings)),
        notices=tuple(said),
    )


def _one_each(findings: list[Finding]) -> list[Finding]:
    """The worst of each rule, range and function, worst first."""
    ranked = sorted(findings, key=rank)
    return [
        same[0] for same in grouped(ranked, lambda each: (each.rule, range_key(each.place), each.function))
    ]


class _Judge:
    def __init__(self, sources: Sources, settings: Settings, callers: Callers) -> None:
        self.placer = Placer(sources, show_library=settings.show_library)
        self._rough = Placer(sources, show_library=False, rough=True)
        self._describer = Describer(self.placer, settings)
        self._settings = settings
        self._callers = callers
        off = {name for name, severity in settings.severity.items() if severity == "off"}
        self._kinds = {kind for kind, rule in RULE_OF_KIND.items() if rule.name not in off}
        self._function_rules = [rule for rule in FUNCTION_RULES if rule.name not in off]

    def findings(self, history: History, place: Place | None) -> list[Finding]:
        of_function = (self._describer.function(rule, history, place) for rule in self._function_rules)
        found = [*filter(None, of_function), *self._of_work(history)]
        return [each for each in _one_each(found) if not is_ignored(each, self.placer.sources)]

    def summary(self, history: History, place: Place, findings: Sequence[Finding]) -> str:
        folded = self.placer.is_folded(place)
        change = [] if folded else lens.change(history, self._rough, self._settings)
        return lens.summary(history, findings, change, edited=place.stale)

    def _of_work(self, history: History) -> Iterator[Finding]:
        judged = (each for each in history.speaking if succeeded(each.compilation))
        for splits in grouped(judged, lambda each: each.compilation.run.label):
            work = [
                each
                for compiled in [_with_traps(splits[0], history), *splits[1:]]
                for each in hot_work(compiled, self._kinds, self.placer, self._settings)
            ]
            work.sort(key=_cost, reverse=True)
            for copies in grouped(work, lambda each: (each.site.kind, range_key(each.place))):
                finding = self._describer.work(RULE_OF_KIND[copies[0].site.kind], copies, len(splits))
                yield self._callers.judge(finding, copies[0])


def _cost(work: Work) -> float:
    return cost(RULE_OF_KIND[work.site.kind], work)


def _with_traps(compiled: Compiled, history: History) -> Compiled:
    """A trap is hit in the code that it then discards, so the run's earlier compilations have their say."""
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
