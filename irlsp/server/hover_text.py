"""The words of a hover. Every list is cut short, so that it fits on a screen."""

import re
from collections.abc import Iterator, Sequence

from irlsp.findings.model import Evidence, Finding, Function, Related
from irlsp.findings.rules import RULES
from irlsp.findings.wording import first_few
from irlsp.ir.sites import Compilation, Tier
from irlsp.results.hints import Hint
from irlsp.server.commands import SHOW_ASSEMBLY, SHOW_GRAPH, code_target, graph_target, is_in_code_only
from irlsp.server.core import Server
from irlsp.server.digest import NodeNote
from irlsp.server.hover_nodes import NodeList
from irlsp.server.manual import rule_link
from irlsp.server.markup import Plain
from irlsp.server.nodes import Expression
from irlsp.sources.place import Precision

MAX_FUNCTIONS = 2
MAX_NODES = 4
MAX_GUARDS = 2
MAX_NOTES = 3
MAX_FRAMES = 4

_INLINED = re.compile(r"^inlined (into |here$)")


class HoverText:
    def __init__(self, markup: Plain, server: Server) -> None:
        self._markup = markup
        self._nodes = NodeList(markup, server.results)
        self._in_vs_code = server.client_offers("irlspViewer")

    def findings(self, findings: Sequence[tuple[Finding, Sequence[NodeNote]]]) -> str:
        """What a person needs of each comes before any detail, which may have to be scrolled to."""
        alone = len(findings) == 1
        advised = {finding.advice: finding for finding, _ in reversed(findings) if finding.advice}
        # One fix often mends several findings of an expression.
        leads = [
            self._lead(each, len(advised) <= 1)
            for each, _ in findings
            if advised.get(each.advice, each) is each or not self._in_vs_code or each.small
        ]
        details = [each for finding, notes in findings for each in self._details(finding, notes, alone)]
        return self._markup.rule.join(filter(None, [_paragraphs(*leads), _paragraphs(*details)]))

    def _lead(self, finding: Finding, only_advice: bool) -> str:
        """What, how much, why and what to try."""
        markup = self._markup
        advice = markup.text(finding.advice)
        links = self._links(finding)
        # VS Code shows the diagnostic, which says the first three, at the top of the same box.
        if self._in_vs_code and not finding.small:
            title = markup.strong("Try:" if only_advice else f"Try, for the {RULES[finding.rule].noun[0]}:")
            return " ".join(filter(None, [advice and f"{title} {advice}", links]))
        rule = markup.link(finding.rule, rule_link(finding.rule))
        return _paragraphs(
            f"{markup.strong(finding.message)} · {rule}",
            " ".join(self._why(finding)),
            " ".join(filter(None, [advice and f"{markup.strong('Try:')} {advice}", links])),
        )

    def _details(self, finding: Finding, notes: Sequence[NodeNote], alone: bool) -> Iterator[str]:
        yield " ".join(map(self._markup.text, finding.notes[:MAX_NOTES]))
        yield self._chain("Calls:", finding.hot_callers, ", ")
        inliners = [each for each in finding.callers if _INLINED.match(each.message)]
        yield self._chain("Guest:", [each for each in finding.callers if each not in inliners])
        yield self._chain("Inlined into:", inliners)
        yield self._chain("Interpreter:", finding.interpreter)
        for evidence in finding.evidence[:1]:
            rows = MAX_NODES if alone else MAX_NODES // 2
            yield self._nodes.text("Nodes", evidence, notes, rows, guards=int(alone))

    def _links(self, finding: Finding) -> str:
        evidence = next(iter(finding.evidence), None)
        if evidence and self._in_vs_code and is_in_code_only(finding, evidence):
            return self._markup.command("Show assembly", SHOW_ASSEMBLY, code_target(evidence.compiled))
        if evidence and is_in_code_only(finding, evidence):
            return "Show assembly: see the code actions."
        return self._graph(evidence)

    def _function(self, function: Function) -> str:
        markup, newest = self._markup, next(iter(function.chosen), None)
        times = f", one of {len(function.history)}" if len(function.history) > 1 else ""
        messages = (
            markup.text(each.message)
            for each in function.findings
            if (each.severity != "hint" or (each.small and each.importance))
            and not (each.mirror or each.place.stale)
        )
        return _paragraphs(
            f"{markup.code(function.name)} · {markup.strong(function.summary)}",
            "\n".join(f"- {line}" for line in first_few(messages, MAX_NOTES + 1)),
            markup.text(f"Judged on {_named(newest.compilation)}{times}.") if newest else "",
            self._graph(Evidence(newest, ())) if newest else "",
        )

    def functions(self, functions: Sequence[Function]) -> str:
        """Several share a name's place where the compiler writes them, as for a record."""
        if len(functions) <= MAX_FUNCTIONS:
            return self._markup.rule.join(map(self._function, functions))
        return "\n".join(
            f"- {self._markup.code(each.short_name)} · {self._markup.text(each.summary)}"
            + (f" · {self._graph(Evidence(each.chosen[0], ()))}" if each.chosen and self._in_vs_code else "")
            for each in functions
        )

    def expression(self, hints: Sequence[Hint], found: Expression | None) -> str:
        news = [*dict.fromkeys(map(self._hint, hints))][:MAX_NOTES]
        if found is None:
            return _paragraphs(*news)
        title = "Nodes of this line" if found.place.precision is Precision.LINE else "Nodes"
        nodes = self._nodes.text(title, found.evidence, found.notes, MAX_NODES + 2, MAX_GUARDS)
        return _paragraphs(*news, self._graph(found.evidence), nodes)

    def _hint(self, hint: Hint) -> str:
        """The tooltip says in a sentence what the label says, except for a constant's value."""
        value = f"{self._markup.code(hint.label)} " if hint.label.startswith("=") else ""
        return value + self._markup.text(hint.tooltip)

    def _why(self, finding: Finding) -> Iterator[str]:
        """Where the sentence names the cause's line, those words are the link."""
        markup, cause = self._markup, finding.cause
        named = cause and re.search(rf"(?<= )(line |[\w.$-]+:){cause.place.line}\b", finding.why)
        if cause and named:
            before, after = finding.why[: named.start()], finding.why[named.end() :]
            gap = " " if after.startswith(" ") else ""
            yield f"{markup.text(before)} {markup.place(cause.place, named[0])}{gap}{markup.text(after)}"
        elif finding.why:
            yield markup.text(finding.why) + (f" ({markup.place(cause.place)})" if cause else "")

    def _chain(self, title: str, frames: Sequence[Related], between: str = " ← ") -> str:
        """Frames that can be opened crowd out those that can't."""
        markup = self._markup
        names = [(markup.text(_INLINED.sub("", each.message)), each.place) for each in frames]
        linked = [
            f"{name} ({markup.place(place)})" if name else markup.place(place)
            for name, place in names
            if place.span
        ]
        shown = dict.fromkeys(linked or (name or markup.place(place) for name, place in names))
        return f"{markup.strong(title)} {between.join(first_few(shown, MAX_FRAMES))}" if frames else ""

    def _graph(self, evidence: Evidence | None) -> str:
        if evidence is None or evidence.compiled.compilation.phase is None:
            return ""
        if not self._in_vs_code:  # Other editors can't follow a link to a command.
            return "Show graph: see the code actions."
        return self._markup.command("Show graph", SHOW_GRAPH, graph_target(evidence))


def _named(compilation: Compilation) -> str:
    traits = [compilation.compiler.capitalize()]
    traits += ["first-tier"] if compilation.tier is Tier.FIRST else []
    traits += ["OSR"] if compilation.osr else []
    return f"{' '.join(traits)} compilation {compilation.id}"


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, paragraphs)))
