"""Applies a fix to a Java text, in which the finding's range is between « and »."""

from irlsp.findings.model import Finding
from irlsp.fixes import fixes_for
from irlsp.sources.place import Place, Precision
from irlsp.sources.text import Text

PATTERN, VALUES, HASH = "constant-pattern", "enum-values", "objects-hash"


def unmarked(marked):
    return marked.replace("«", "").replace("»", "")


def apply(idiom, marked, sources):
    """None if no fix is offered."""
    text = Text(unmarked(marked))
    span = text.span(marked.index("«"), marked.index("»") - 1)
    place = Place("C.java", span.line, Precision.EXPRESSION, sources.folders.root / "C.java", span)
    finding = Finding(rule="allocation", message="", place=place, function="", idiom=f"java/{idiom}")
    for _, fix in fixes_for([finding], text, sources):
        content = text.content
        for where, new in reversed(fix.edits):
            start, end = text.offsets(where)
            content = content[:start] + new + content[end:]
        return content
    return None
