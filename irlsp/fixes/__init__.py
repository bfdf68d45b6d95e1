"""Edits that apply an idiom's fix. Each is offered only where the source shows that it changes no result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from irlsp.findings.model import Finding
from irlsp.fixes import enums, hashes, patterns, values
from irlsp.fixes.names import Project, Unit
from irlsp.fixes.rewrite import Fix, Rewrite
from irlsp.sources.text import Text
from irlsp.sources.workspace import Sources

FIXERS: dict[str, Callable[[Rewrite], Fix | None]] = {
    "java/constant-pattern": patterns.keep_compiled,
    "java/constant-value": values.keep_value,
    "java/date-pattern": values.keep_formatter,
    "java/enum-values": enums.keep_values,
    "java/literal-pattern": patterns.replace_as_text,
    "java/objects-hash": hashes.write_out,
}
"""By idiom."""


def fixes_for(findings: Sequence[Finding], text: Text, sources: Sources) -> Iterator[tuple[Finding, Fix]]:
    """The findings are of one file, and have their places in this text."""
    unit = None
    for finding in findings:
        place, fixer = finding.place, FIXERS.get(finding.idiom)
        if fixer and place.span and place.name.endswith(".java") and not place.library:
            unit = unit or Unit(text, Project(sources))
            with suppress(RecursionError):
                if not unit.tree.root.has_error and (fix := fixer(Rewrite(unit, place.span))):
                    yield finding, fix
