"""Holds one expectation against one function."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from irlsp.findings import wording
from irlsp.findings.model import Finding, Function, Heap, Related
from irlsp.findings.rule import FunctionRule
from irlsp.findings.rules import RULES
from irlsp.findings.steps.anchor import Placer
from irlsp.ir.sites import Compiler, Tier
from irlsp.results.current import Results
from irlsp.results.expectations.nodes import FoundNode, Graphs, find_nodes
from irlsp.results.expectations.syntax import Expectation, MaxBytes, NodeCount, NoFindings
from irlsp.runs.history import Compiled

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
    def __init__(self, results: Results, graphs: Graphs) -> None:
        self._results = results
        self._settings = results.settings
        self._graphs = graphs

    def judge(self, expectation: Expectation, function: Function) -> Outcome:
        if function.edited:
            return Outcome(Status.UNJUDGED, _EDITED)
        if isinstance(expectation, NoFindings):
            return self._no_findings(expectation, function)
        if obstacle := _obstacle(function):
            return obstacle
        if isinstance(expectation, MaxBytes):
            return worst([self._max_bytes(expectation, each, function) for each in function.heap])
        return worst([self._node_count(expectation, each) for each in function.chosen])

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
        if "allocation" in expectation.rules and (cold := max(each.cold_bytes for each in function.heap)):
            reason += f", though its cold paths allocate {wording.counted(cold, 'byte')} per call"
        return obstacle or Outcome(Status.HOLDS, reason)

    def _max_bytes(self, expectation: MaxBytes, heap: Heap, function: Function) -> Outcome:
        total, unknown = heap.bytes, heap.unknown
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
        follower = self._results.run_of(compiled).follower
        placer = Placer(follower.as_run)
        anchor = placer.program_anchor(node.position, compiled.compilation.compiler)
        place = placer.place(anchor) if anchor else placer.place_compiled(compiled.compilation)
        return Related(follower.follow(place), _name(node))


def _name(node: FoundNode) -> str:
    return f"#{node.id} {node.class_name}"


def _in_full(findings: Sequence[Finding]) -> list[Finding]:
    """Without repeats on the interpreter, and without a rule's lesser kinds: an unbox is not boxing.

    What only samples show comes and goes with them, so no expectation depends on it.
    """
    return [each for each in findings if not (each.mirror or each.minor or each.sampled_only)]


def _obstacle(function: Function) -> Outcome | None:
    """Where the absence of work proves nothing."""
    for compiled in function.chosen:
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
