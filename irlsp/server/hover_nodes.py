"""A hover's list of nodes, with where each guard would resume the interpreter."""

from collections.abc import Iterator, Sequence

from irlsp.findings.model import Evidence
from irlsp.findings.wording import first_few
from irlsp.grouping import grouped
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
        alike = grouped(notes, lambda note: (note.class_name, note.name, note.words, note.resume))
        shown = [
            *[same for same in alike if same[0].role is not Role.GUARD][:others],
            *[same for same in alike if same[0].role is Role.GUARD][:guards],
        ]
        left = len(notes) - sum(map(len, shown))
        rows = dict.fromkeys(row for same in shown for row in self._rows(same, evidence.compiled))
        return "\n".join([heading + (f" ({left} more in the graph)" if left else ""), *rows])

    def _rows(self, same: Sequence[NodeNote], compiled: Compiled) -> Iterator[str]:
        markup, note = self._markup, same[0]
        parts = [markup.code(f"#{note.id} {note.class_name}") + (f" ({len(same)} alike)" if same[1:] else "")]
        parts += [markup.code(note.name)] if note.name else []
        parts += [markup.text(one_line(fact, MAX_FACT_LENGTH)) for fact in note.words[:MAX_FACTS]]
        yield "- " + " · ".join(parts)
        if note.resume:
            yield f"  - the interpreter would resume {self._resumption(note.resume, compiled)}"

    def _resumption(self, resume: ResumeNote, compiled: Compiled) -> str:
        """The values are told only if they are those of the user's own method."""
        position, markup = resume.position, self._markup
        frames = position.guest or position.host
        run = self._results.run_of(compiled)
        own = next((frame for frame in frames if run.follower.as_run.origin(frame).file), None)
        if own is None:
            method = position.host[0].method.short_name if position.host else ""
            return f"in {markup.code(method)}" if method else "at an unknown place"
        place = self._results.place(run, own, Wanted())
        where = (
            f"{'in the function at' if place.precision is Precision.FUNCTION else 'at'} {markup.place(place)}"
        )
        values = " and ".join(self._values(resume)) if position.host[:1] == (own,) else ""
        return f"{where}, with {values}" if values else where

    def _values(self, resume: ResumeNote) -> Iterator[str]:
        for title, values in (("locals", resume.locals), ("stack", resume.stack)):
            if live := [self._markup.code(f"{slot}: {value}") for slot, value in enumerate(values) if value]:
                yield f"{title} {', '.join(first_few(live, MAX_VALUES))}"
