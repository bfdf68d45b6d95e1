"""A hover's list of nodes, with where each guard would resume the interpreter."""

from collections.abc import Iterator, Sequence

from irlsp.findings.model import Evidence
from irlsp.findings.wording import first_few
from irlsp.grouping import grouped
from irlsp.ir.frames import without_packages
from irlsp.ir.graph import Role
from irlsp.results.current import Results
from irlsp.runs.history import Compiled
from irlsp.server.digest import NodeNote, ResumeNote
from irlsp.server.markup import Plain, one_line
from irlsp.sources.place import Precision, Wanted

MAX_FACTS = 4
MAX_FACT_LENGTH = 120
MAX_VALUES = 5


class NodeList:
    def __init__(self, markup: Plain, results: Results) -> None:
        self._markup = markup
        self._results = results

    def text(
        self, title: str, evidence: Evidence, notes: Sequence[NodeNote], others: int, guards: int
    ) -> str:
        """Up to so many guards, and so many others. With no notes, only the ids."""
        compilation = evidence.compiled.compilation
        heading = f"{self._markup.strong(title)} in {self._markup.code(compilation.name)}"
        if not notes:
            ids = ", ".join(first_few((f"#{id_}" for id_ in evidence.nodes), others))
            return ids and f"{heading}: {ids}"
        # Peeled loops and repeated checks give rows that differ only in their ids.
        alike = grouped(
            notes, lambda note: (note.class_name, note.label, note.stamp, *note.facts.items(), note.resume)
        )
        shown = [
            *[same for same in alike if same[0].role is not Role.GUARD][:others],
            *[same for same in alike if same[0].role is Role.GUARD][:guards],
        ]
        left = len(notes) - sum(map(len, shown))
        rows = [row for same in shown for row in self._rows(same, evidence.compiled)]
        return "\n".join([heading + (f" ({left} more in the graph)" if left else ""), *rows])

    def _rows(self, same: Sequence[NodeNote], compiled: Compiled) -> Iterator[str]:
        markup, note = self._markup, same[0]
        parts = [markup.code(f"#{note.id} {note.class_name}") + (f" ({len(same)} alike)" if same[1:] else "")]
        if note.label and note.label not in note.class_name:
            parts.append(markup.code(note.label))
        if note.stamp and note.stamp != "void":
            parts.append(f"stamp {markup.code(without_packages(note.stamp))}")
        facts = [f"{name}: {value}" for name, value in note.facts.items() if not _says(note.label, value)]
        parts += [markup.text(one_line(fact, MAX_FACT_LENGTH)) for fact in facts[:MAX_FACTS]]
        yield "- " + " · ".join(parts)
        if note.resume:
            where = self._where(note.resume, compiled)
            yield f"  - the interpreter would resume {where}; {self._values(note.resume)}"

    def _where(self, resume: ResumeNote, compiled: Compiled) -> str:
        """The user's line, and the Java method whose values these are, if that is another."""
        position, markup = resume.position, self._markup
        frames = position.guest or position.host
        run = self._results.run_of(compiled)
        own = next((frame for frame in frames if run.follower.as_run.origin(frame).file), None)
        parts = []
        if own:
            place = self._results.place(run, own, Wanted())
            words = "in the function at" if place.precision is Precision.FUNCTION else "at"
            parts.append(f"{words} {markup.place(place)}")
        if position.host and position.host[0] != own:
            parts.append(f"in {markup.code(position.host[0].method.short_name)}")
        return ", ".join(parts) or "at an unknown place"

    def _values(self, resume: ResumeNote) -> str:
        def live(values: Sequence[str]) -> str:
            named = (self._markup.code(f"{slot}: {value}") for slot, value in enumerate(values) if value)
            return ", ".join(first_few(named, MAX_VALUES)) or "empty"

        return f"locals {live(resume.locals)}; stack {live(resume.stack)}"


def _says(label: str, value: str) -> bool:
    """A label such as `StoreField#Cases.sink` ends in the node's main fact."""
    return label.endswith((f" {value}", f"#{value}"))
