"""The comment that silences a line: `irlsp: ignore RULE, RULE`."""

import re

from irlsp.findings.model import Finding
from irlsp.sources.compiled_text import ONLY_OUR_COMMENT
from irlsp.sources.workspace import Sources

_COMMENT = re.compile(r"irlsp:\s*ignore\s+([\w-]+(?:\s*,\s*[\w-]+)*)")


def comment(rule: str) -> str:
    return f"irlsp: ignore {rule}"


def is_ignored(finding: Finding, sources: Sources) -> bool:
    """The comment is on the finding's first line, or alone on the line above."""
    place = finding.place
    text = sources.text(place.file) if place.file and place.span else None
    if text is None or place.span is None:
        return False
    line = place.span.line
    above = text.line(line - 1) if line > 1 else ""
    lines = [text.line(line), above if ONLY_OUR_COMMENT.match(above) else ""]
    return any(
        finding.rule in re.split(r"[\s,]+", names) for each in lines for names in _COMMENT.findall(each)
    )
