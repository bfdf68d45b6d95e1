"""The words of a hover. Every list is cut short, so that it fits on a screen."""

import re
from collections.abc import Iterator, Sequence

from irlsp.findings.model import Evidence, Finding, Function, Related
from irlsp.findings.wording import first_few
from irlsp.ir.sites import Compilation, Tier
from irlsp.results.hints import Hint
from irlsp.server.commands import SHOW_GRAPH, graph_target
from irlsp.server.core import Server
from irlsp.server.digest import NodeNote
from irlsp.server.hover_nodes import NodeList
from irlsp.server.markup import Plain
from irlsp.server.nodes import Expression
from irlsp.sources.place import Precision

MAX_NODES = 4
MAX_GUARDS = 2
MAX_NOTES = 3
MAX_FRAMES = 4


class HoverText:
    def __init__(self, markup: Plain, server: Server) -> None:
        self._markup = markup
        self._nodes = NodeList(markup, server.results)
        self._in_vs_code = server.client_offers("irlspViewer")

    def finding(self, finding: Finding, notes: Sequence[NodeNote], alone: bool) -> str:
        markup = self._markup
        evidence = next(iter(finding.evidence), None)
        what = f"{markup.strong(finding.message)} · {markup.code(finding.rule)}"
        why = [*self._why(finding)]
        if (
            self._in_vs_code and not finding.small
        ):  # It shows the diagnostic, which says both, at the top of the same box.
            what, why = "" if alone else markup.code(finding.rule), []
        rows = MAX_NODES if alone else MAX_NODES // 2
        return _paragraphs(
            what,
            " ".join([*why, *map(markup.text, finding.notes[:MAX_NOTES])]),
            finding.advice and f"{markup.strong('Try:')} {markup.text(finding.advice)}",
            self._chain("Calls:", finding.hot_callers, ", "),
            self._nodes.text("Nodes", evidence, notes, rows, guards=int(alone)) if evidence else "",
            self._chain("Inlining:", finding.callers),
            self._chain("Interpreter:", finding.interpreter),
            self._graph(evidence),
        )

    def function(self, function: Function) -> str:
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

    def expression(self, hints: Sequence[Hint], found: Expression | None) -> str:
        markup = self._markup
        news = [f"{markup.strong(hint.label)} · {markup.text(hint.tooltip)}" for hint in hints[:MAX_NOTES]]
        if found is None:
            return _paragraphs(*news)
        title = "Nodes of this line" if found.place.precision is Precision.LINE else "Nodes"
        nodes = self._nodes.text(title, found.evidence, found.notes, MAX_NODES + 2, MAX_GUARDS)
        return _paragraphs(*news, nodes, self._graph(found.evidence))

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
        linked = [
            f"{markup.text(each.message)} ({markup.place(each.place)})" for each in frames if each.place.span
        ]
        shown = linked or dict.fromkeys(markup.text(each.message) for each in frames)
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
    return "\n\n".join(filter(None, paragraphs))
