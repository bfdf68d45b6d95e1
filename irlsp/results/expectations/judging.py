"""Holds one expectation against one function."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from irlsp.findings import wording
from irlsp.findings.model import Finding, Function, Heap, Related, range_key
from irlsp.findings.rule import FunctionRule
from irlsp.findings.rules import RULES
from irlsp.findings.steps.anchor import Placer
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Kind, Tier
from irlsp.results.current import Results
from irlsp.results.expectations.nodes import FoundNode, Graphs, find_nodes
from irlsp.results.expectations.syntax import Expectation, MaxBytecode, MaxBytes, NodeCount, NoFindings
from irlsp.results.ignore import comment, is_ignored
from irlsp.runs.history import Compiled

_UNEXPLAINED = "was measured to allocate more than its compiled code shows"
_OFTEN_COLD = "allocates only on a cold path, but was measured to allocate much there"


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
            return Outcome(Status.UNJUDGED, _edited(function))
        if isinstance(expectation, MaxBytecode):
            return _max_bytecode(expectation, function)
        if function.edited_callee:
            return Outcome(Status.UNJUDGED, f"inlines {function.edited_callee}, which {_edited(function)}")
        if isinstance(expectation, NoFindings):
            return self._no_findings(expectation, function)
        if obstacle := _obstacle(function):
            return obstacle
        if isinstance(expectation, MaxBytes):
            pairs = zip(function.chosen, function.heap, strict=True)
            return worst([self._max_bytes(expectation, *pair, function) for pair in pairs])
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
            reason = f"has {wording.counted(len(found), 'finding')} of {names}{_if_uncertain(found)}"
            return Outcome(Status.FAILS, reason, tuple(map(self._finding, found)))
        for rule in expectation.rules:
            if self._settings.severity.get(rule) == "off":
                return Outcome(Status.UNJUDGED, f"was not judged by `{rule}`, which the settings turn off")
        if obstacle:
            return obstacle
        sampled = [
            each
            for pair in zip(function.chosen, function.heap, strict=True)
            for each in self._sampled(*pair)
            if each.rule in expectation.rules and not is_ignored(each, self._results.sources)
        ]
        if sampled:
            reason = _UNEXPLAINED if any(heap.unexplained for heap in function.heap) else _OFTEN_COLD
            once_each = {(each.rule, range_key(each.place)): each for each in sampled}
            return Outcome(Status.FAILS, reason, tuple(map(self._finding, once_each.values())))
        reason = f"has no finding of {' or '.join(expectation.rules)}"
        if any(
            each.sampled_only and each.confirmed and each.rule in expectation.rules
            for each in function.findings
        ):
            reason += " in its compiled code, though a few samples show some"
        elif "allocation" in expectation.rules and (cold := max(each.cold_bytes for each in function.heap)):
            reason += f", though its cold paths allocate {wording.counted(cold, 'byte')} per call"
        elif "allocation" in expectation.rules and any(
            h.unknown and not h.unexplained for h in function.heap
        ):
            reason += ", though its cold paths may allocate"
        if not {"allocation", "boxing"}.isdisjoint(expectation.rules):
            reason += _leaving_out([name for heap in function.heap for name in heap.calls])
        return Outcome(Status.HOLDS, reason)

    def _max_bytes(
        self, expectation: MaxBytes, compiled: Compiled, heap: Heap, function: Function
    ) -> Outcome:
        if heap.most is not None and heap.most <= expectation.most:
            return Outcome(Status.HOLDS, _amount(heap) + _resting_on(heap) + _leaving_out(heap.calls))
        found = [each for each in _in_full(function.findings) if each.bytes_per_call or each.size_unknown]
        named = {range_key(each.place) for each in found}
        found += (each for each in self._sampled(compiled, heap) if range_key(each.place) not in named)
        culprits = tuple(map(self._finding, found))
        if heap.least > expectation.most:
            amount = f"{'' if heap.least == heap.most else 'at least '}{heap.least:,}"
            return Outcome(Status.FAILS, f"allocates {amount} bytes per call", culprits)
        if heap.most is not None and heap.later:
            reason = _amount(heap)
        elif heap.most is not None:
            reason = f"allocates {heap.least:,} to {heap.most:,} bytes per call"
        elif heap.unexplained:
            reason = _UNEXPLAINED
        else:
            reason = "allocates something whose size or frequency the dump does not give"
        return Outcome(Status.UNJUDGED, reason, culprits)

    def _sampled(self, compiled: Compiled, heap: Heap) -> Iterator[Finding]:
        for each in heap.witnessed:
            rule, verb = ("boxing", "boxes") if each.kind is Kind.BOX else ("allocation", "allocates")
            yield Finding(
                rule=rule,
                message=f"Samples show that this {verb} {wording.an_instance(each.subject)}",
                place=self._results.run_of(compiled).follower.follow(each.place),
                function=compiled.compilation.name,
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
        follower = self._results.run_of(compiled).follower
        placer = Placer(follower.as_run)
        anchor = placer.program_anchor(node.position, compiled.compilation.compiler)
        place = placer.place(anchor) if anchor else placer.place_compiled(compiled.compilation)
        return Related(follower.follow(place), _name(node))


def _max_bytecode(expectation: MaxBytecode, function: Function) -> Outcome:
    if function.size is None:
        return Outcome(Status.UNJUDGED, "has no size of bytecode in its dump: only a HotSpot log gives that")
    reason, over = (
        f"has {function.size.bytecode:,} bytes of bytecode",
        function.size.bytecode - expectation.most,
    )
    return (
        Outcome(Status.FAILS, f"{reason}, {over:,} too many") if over > 0 else Outcome(Status.HOLDS, reason)
    )


def _edited(function: Function) -> str:
    is_guest = any(isinstance(each.compilation.function, GuestFrame) for each in function.chosen)
    return f"has changed since it was compiled: {'' if is_guest else 'recompile, and '}run the program again"


def _amount(heap: Heap) -> str:
    later = (
        f", and {heap.most:,} by the later profile of {heap.later}, which inlines it" if heap.later else ""
    )
    return f"allocates {heap.bytes:,} bytes per call{later}"


def _resting_on(heap: Heap) -> str:
    counted = wording.listed(heap.profiled)
    return counted and f", if its {counted} still run as they did before it was compiled"


def _leaving_out(calls: Sequence[str]) -> str:
    """Samples may show what a callee allocates, but their absence proves nothing."""
    names = wording.listed(list(dict.fromkeys(calls)))
    return names and f". That leaves out what is allocated in the calls that it does not inline: {names}"


def _if_uncertain(found: Sequence[Finding]) -> str:
    """Samples can't pass such work: few fall on small objects, and a repeating loop can hide one from all."""
    if not all(each.is_doubtful for each in found):
        return ""
    silence = comment(", ".join(dict.fromkeys(each.rule for each in found)))
    return (
        ". The compiled code has this work, and the run can't tell whether it happens. If you know that it "
        f"doesn't, as with a buffer that no longer grows, put the comment `{silence}` on each line below"
    )


def _name(node: FoundNode) -> str:
    return f"#{node.id} {node.class_name}"


def _in_full(findings: Sequence[Finding]) -> list[Finding]:
    """Without repeats on the interpreter, and without a rule's lesser kinds: an unbox is not boxing.

    What only samples show comes and goes with them, so it counts only as `Heap.witnessed`.
    """
    return [each for each in findings if not (each.mirror or each.minor or each.sampled_only)]


def _obstacle(function: Function) -> Outcome | None:
    """Where the absence of work proves nothing."""
    if not function.chosen:
        return Outcome(Status.UNJUDGED, "is too large to be compiled")
    for compiled in function.chosen:
        compilation = compiled.compilation
        if function.failed_late or compilation.failure is not None:
            return Outcome(Status.UNJUDGED, "failed to compile")
        if compilation.tier is Tier.FIRST:
            tier = wording.first_tier([compilation])
            remedy = "the VM keeps so simple a method there" if compilation.settled else "run it for longer"
            if function.inlined_into:  # its calls are no longer counted, so it never gets hotter
                remedy = f"it is inlined into {function.inlined_into}, so put the expectation there"
            remedy = f"leave out {compilation.run.limit}" if compilation.run.limit else remedy
            return Outcome(Status.UNJUDGED, f"was compiled only by {tier}: {remedy}")
        if not compilation.judged:
            return Outcome(Status.UNJUDGED, "has a dump that ends before there is anything to judge")
        if compilation.unrecognised:
            names = wording.listed(compilation.unrecognised)
            return Outcome(
                Status.UNJUDGED, f"has nodes that may allocate, and that irlsp doesn't know: {names}"
            )
        if compilation.incomplete:
            return Outcome(
                Status.UNJUDGED, "needs class files that were not found, or that don't match its log"
            )
    return None
