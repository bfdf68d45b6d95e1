"""Holds one expectation against one function."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

from irlsp.findings import wording
from irlsp.findings.expectations.nodes import FoundNode, Graphs, find_nodes
from irlsp.findings.expectations.syntax import Expectation, MaxBytes, NodeCount, NoFindings
from irlsp.findings.model import Compiled, Finding, Function, Related
from irlsp.findings.placing import Placer, Reading
from irlsp.findings.rule import FunctionRule
from irlsp.findings.rules import RULES
from irlsp.findings.work import HEAP_KINDS
from irlsp.ir.sites import Compiler, Site, Tier
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources

_EDITED = "has changed since it was compiled: run the program again"


class Status(StrEnum):
    """Best first."""

    HOLDS = "holds"
    UNJUDGED = "unjudged"
    FAILS = "fails"
    MALFORMED = "malformed"


class Outcome(Struct, frozen=True):
    status: Status
    reason: str
    """Goes on from the function's name."""
    culprits: tuple[Related, ...] = ()


def worst(outcomes: Sequence[Outcome]) -> Outcome:
    return max(outcomes, key=lambda outcome: list(Status).index(outcome.status))


class Judge:
    def __init__(self, sources: Sources, settings: Settings, graphs: Graphs) -> None:
        self._sources = sources
        self._settings = settings
        self._graphs = graphs

    def judge(self, expectation: Expectation, function: Function) -> Outcome:
        if any(finding.place.stale for finding in function.findings):
            return Outcome(Status.UNJUDGED, _EDITED)
        if isinstance(expectation, NoFindings):
            return self._no_findings(expectation, function)
        if obstacle := _obstacle(function):
            return obstacle
        if isinstance(expectation, MaxBytes):
            return worst([self._max_bytes(expectation, each, function) for each in function.speaking])
        return worst([self._node_count(expectation, each) for each in function.speaking])

    def _no_findings(self, expectation: NoFindings, function: Function) -> Outcome:
        obstacle = _obstacle(function)
        found = [
            finding
            for finding in _in_full(function.findings)
            if finding.rule in expectation.rules
            and (not obstacle or isinstance(RULES[finding.rule], FunctionRule))
        ]
        if found:
            names = wording.listed(list(dict.fromkeys(finding.rule for finding in found)))
            reason = f"has {wording.counted(len(found), 'finding')} of {names}"
            return Outcome(Status.FAILS, reason, tuple(map(self._finding, found)))
        for rule in expectation.rules:
            if self._settings.severity.get(rule) == "off":
                return Outcome(Status.UNJUDGED, f"was not judged by `{rule}`, which the settings turn off")
        reason = f"has no finding of {' or '.join(expectation.rules)}"
        if "allocation" in expectation.rules and (cold := max(map(self._cold_bytes, function.speaking))):
            reason += f", though its cold paths allocate {wording.counted(cold, 'byte')} per call"
        return obstacle or Outcome(Status.HOLDS, reason)

    def _cold_bytes(self, compiled: Compiled) -> int:
        sites = (site for site in compiled.compilation.sites if site.kind in HEAP_KINDS)
        return _bytes(site for site in sites if (site.frequency or 0) < self._settings.hot_threshold)

    def _max_bytes(self, expectation: MaxBytes, compiled: Compiled, function: Function) -> Outcome:
        sites = [site for site in compiled.compilation.sites if site.kind in HEAP_KINDS]
        total = _bytes(sites)
        unknown = any(map(self._is_unknown, sites))
        reason = f"allocates {'at least ' if unknown else ''}{total:,} bytes per call"
        culprits = (
            finding
            for finding in _in_full(function.findings)
            if finding.bytes_per_call or finding.rule == "allocation"
        )
        if total > expectation.most:
            return Outcome(Status.FAILS, reason, tuple(map(self._finding, culprits)))
        if unknown:
            reason = "allocates something whose size or frequency the dump does not give"
            return Outcome(Status.UNJUDGED, reason, tuple(map(self._finding, culprits)))
        return Outcome(Status.HOLDS, reason)

    def _is_unknown(self, site: Site) -> bool:
        return site.frequency is None or (
            site.size is None and site.frequency >= self._settings.hot_threshold
        )

    def _node_count(self, expectation: NodeCount, compiled: Compiled) -> Outcome:
        found = find_nodes(self._graphs, compiled, expectation.query)
        if found.obstacle:
            return Outcome(Status.UNJUDGED, f"was compiled, but {found.obstacle}")
        count = len(found.nodes)
        reason = f'has {wording.counted(count, "such node")} at "{found.phase}"'
        if found.similar:
            name, similar = expectation.query.name, wording.listed(found.similar)
            reason += f" (no class there is called `{name}`, but it has {similar})"
        if expectation.least <= count and (expectation.most is None or count <= expectation.most):
            return Outcome(Status.HOLDS, reason)
        return Outcome(Status.FAILS, reason, tuple(self._node(node, compiled) for node in found.nodes))

    def _finding(self, finding: Finding) -> Related:
        nodes = [
            node
            for evidence in finding.evidence[:1]
            if evidence.nodes
            for node in find_nodes(self._graphs, evidence.compiled, frozenset(evidence.nodes)).nodes
        ]
        behind = f" [{wording.listed([_name(node) for node in nodes], 6)}]" if nodes else ""
        return Related(finding.place, finding.message + behind)

    def _node(self, node: FoundNode, compiled: Compiled) -> Related:
        placer = Placer(self._sources, compiled.compilation, Reading.USERS)
        return Related(placer.place(placer.program_anchor(node.position)), _name(node))


def _bytes(sites: Iterable[Site]) -> int:
    return round(sum((site.frequency or 0) * (site.size or 0) for site in sites))


def _name(node: FoundNode) -> str:
    return f"#{node.id} {node.class_name}"


def _in_full(findings: Sequence[Finding]) -> list[Finding]:
    """Without repeats on the interpreter, and without a rule's lesser kinds: an unbox is not boxing."""
    return [each for each in findings if not (each.mirror or each.minor)]


def _obstacle(function: Function) -> Outcome | None:
    """Where the absence of work proves nothing."""
    for compiled in function.speaking:
        compilation = compiled.compilation
        if function.failed_late or compilation.failure is not None:
            return Outcome(Status.UNJUDGED, "failed to compile")
        if compilation.tier is Tier.FIRST:
            tier = "C1" if compilation.compiler is Compiler.C1 else "the first tier"
            return Outcome(Status.UNJUDGED, f"was compiled only by {tier}: run it for longer")
        if not compilation.judged:
            return Outcome(Status.UNJUDGED, "has a dump that ends before there is anything to judge")
        if compilation.incomplete:
            return Outcome(
                Status.UNJUDGED, "needs class files that were not found, or that don't match its log"
            )
    return None
