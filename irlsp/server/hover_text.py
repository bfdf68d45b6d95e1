"""The words of a hover. Every list is cut short, so that it fits on a screen."""

from collections.abc import Iterator, Sequence

from irlsp.findings.model import Compiled, Evidence, Finding, Function, Hint, Related
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compilation, Compiler, Tier
from irlsp.server.commands import SHOW_GRAPH, graph_target
from irlsp.server.core import Server
from irlsp.server.digest import NodeNote, ResumeNote
from irlsp.server.markup import Plain, first_few, one_line
from irlsp.server.nodes import Expression
from irlsp.sources.place import Place, Precision

MAX_NODES = 6
MAX_NOTES = 3
MAX_FACTS = 4
MAX_FRAMES = 4
MAX_RESUMES = 2
MAX_VALUES = 5
MAX_FACT = 120

_COMPILERS = {Compiler.GRAAL: "Graal", Compiler.TRUFFLE: "Truffle", Compiler.C1: "C1", Compiler.C2: "C2"}


class HoverText:
    def __init__(self, markup: Plain, server: Server) -> None:
        self._markup = markup
        self._server = server

    def finding(self, finding: Finding, notes: Sequence[NodeNote], sharing: int) -> str:
        """`sharing` counts the findings in this hover."""
        markup = self._markup
        evidence = next(iter(finding.evidence), None)
        cause = f"({self._link(finding.cause.place)})" if finding.cause else ""
        return _paragraphs(
            f"{markup.strong(finding.message)} · {markup.code(finding.rule)}",
            " ".join(
                filter(None, [markup.text(finding.why), cause, *map(markup.text, finding.notes[:MAX_NOTES])])
            ),
            finding.advice and f"{markup.strong('Try:')} {markup.text(finding.advice)}",
            self._nodes("Nodes", evidence, notes, MAX_NODES // sharing),
            self._frames("Inlining:", finding.callers),
            self._frames("Interpreter:", finding.interpreter),
            self._graph(evidence),
        )

    def function(self, function: Function) -> str:
        markup, newest = self._markup, function.speaking[0]
        times = f", one of {len(function.history)} compilations" if len(function.history) > 1 else ""
        listed = first_few((markup.text(finding.message) for finding in function.findings), MAX_FRAMES)
        return _paragraphs(
            f"{markup.code(function.name)} · {markup.strong(function.summary)}",
            "\n".join(f"- {line}" for line in listed),
            markup.text(f"Judged on {_named(newest.compilation)}{times}."),
            self._graph(Evidence(newest, ())),
        )

    def expression(self, hints: Sequence[Hint], found: Expression | None) -> str:
        markup = self._markup
        news = [f"{markup.strong(hint.label)} · {markup.text(hint.tooltip)}" for hint in hints[:MAX_NOTES]]
        if found is None:
            return _paragraphs(*news)
        title = "Nodes of this line" if found.place.precision is Precision.LINE else "Nodes"
        nodes = self._nodes(title, found.evidence, found.notes, MAX_NODES)
        return _paragraphs(*news, nodes, self._graph(found.evidence))

    def _nodes(self, title: str, evidence: Evidence | None, notes: Sequence[NodeNote], limit: int) -> str:
        if not (evidence and evidence.nodes):
            return ""
        compiled = evidence.compiled
        title = f"{self._markup.strong(title)} in {self._markup.code(compiled.compilation.name)}"
        if not notes:
            return f"{title}: " + ", ".join(first_few((f"#{id_}" for id_ in evidence.nodes), limit))
        resumed = [note.id for note in notes if note.resume][:MAX_RESUMES]
        rows = [self._node(note, compiled, note.id in resumed) for note in notes[:limit]]
        more = [f"and {len(notes) - limit} more"] if len(notes) > limit else []
        return "\n".join([title, *(f"- {row}" for row in [*rows, *more])])

    def _node(self, note: NodeNote, compiled: Compiled, with_resume: bool) -> str:
        markup = self._markup
        parts = [markup.code(f"#{note.id} {note.class_name}")]
        if note.label and note.label not in note.class_name:
            parts.append(markup.code(note.label))
        if note.stamp and note.stamp != "void":
            parts.append(f"stamp {markup.code(note.stamp)}")
        facts = [(name, value) for name, value in note.facts.items() if not _says(note.label, value)]
        parts += [markup.text(one_line(f"{name}: {value}", MAX_FACT)) for name, value in facts[:MAX_FACTS]]
        row = " · ".join(parts)
        if note.resume and with_resume:
            row += "\n  - " + "; ".join(self._resume(note.resume, compiled.compilation))
        return row

    def _resume(self, resume: ResumeNote, compilation: Compilation) -> Iterator[str]:
        sources, markup = self._server.sources, self._markup
        frames = resume.position.guest or resume.position.host
        own = next((frame for frame in frames if sources.origin(frame, compilation).file), None)
        where = "at an unknown line"
        if own or frames:
            place = sources.place(own or frames[0], compilation)
            rough = "in the function at" if place.precision is Precision.FUNCTION else "at"
            where = f"{rough} {self._link(place)}"
        # The values are those of the innermost Java frame, which may be a callee's or the interpreter's.
        inner: HostFrame | None = next(iter(resume.position.host), None)
        inside = f", inside {markup.code(inner.method.short_name)}" if inner and inner != own else ""
        yield f"the interpreter would resume {where}{inside}"
        for name, values in (("locals", resume.locals), ("stack", resume.stack)):
            live = [markup.code(f"{slot}: {value}") for slot, value in enumerate(values) if value]
            yield f"{name} {', '.join(first_few(live, MAX_VALUES)) or 'empty'}"

    def _frames(self, title: str, frames: Sequence[Related]) -> str:
        links = (f"{self._markup.text(frame.message)} ({self._link(frame.place)})" for frame in frames)
        return f"{self._markup.strong(title)} {' ← '.join(first_few(links, MAX_FRAMES))}" if frames else ""

    def _link(self, place: Place) -> str:
        name = place.name.rpartition("/")[2]
        if place.file and place.span:
            uri = f"{self._server.positions.uri(place.file)}#L{place.span.line}"
            return self._markup.link(f"{name}:{place.span.line}", uri)
        return self._markup.text(f"{name}:{place.line}" if place.line else name)

    def _graph(self, evidence: Evidence | None) -> str:
        if evidence is None or evidence.compiled.compilation.phase is None:
            return ""
        if not self._server.client_offers("irlspViewer"):
            return "Show graph: among the code actions here."  # such an editor can't follow a command link
        return self._markup.command("Show graph", SHOW_GRAPH, graph_target(evidence))


def _says(label: str, value: str) -> bool:
    """A label such as `StoreField#Cases.sink` ends in the node's main fact."""
    return label.endswith((f" {value}", f"#{value}"))


def _named(compilation: Compilation) -> str:
    traits = [_COMPILERS[compilation.compiler]]
    traits += ["first-tier"] if compilation.tier is Tier.FIRST else []
    traits += ["OSR"] if compilation.osr else []
    return f"{' '.join(traits)} compilation {compilation.id}"


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
