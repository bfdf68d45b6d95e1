"""Writes the comment that silences a finding, in the file's own syntax and never into a string."""

import re
from collections import Counter
from functools import lru_cache
from pathlib import Path

from irlsp.ir.frames import Span
from irlsp.results.ignore import comment
from irlsp.sources.text import LINE_END, Text

_LANGUAGES = {
    "//": {
        "java": ".java",
        "kotlin": ".kt .kts",
        "scala": ".scala",
        "groovy": ".groovy",
        "javascript": ".js .mjs .cjs",
        "typescript": ".ts",
        "cpp": ".c .h .cc .cpp",
        "rust": ".rs",
        "": ".jsx .tsx .sl .pkl",
    },
    "#": {"python": ".py .pyw", "ruby": ".rb .rake", "r": ".r", "": ".enso"},
    "--": {"haskell": ".hs", "": ".lua"},  # Its lexer misses the string in `f([[`.
    ";;": {"clojure": ".clj .cljc", "scheme": ".scm", "common-lisp": ".lisp", "wast": ".wat"},
}
"""The suffixes, by what opens a comment and by Pygments' lexer."""
_BY_SUFFIX = {
    suffix: (opener, lexer)
    for opener, languages in _LANGUAGES.items()
    for lexer, suffixes in languages.items()
    for suffix in suffixes.split()
}
_CLOSERS = {"/*": " */", "(*": " *)"}
_OPENER = re.compile(r"^[ \t]*(//|#|--|;+|%|/\*|\(\*)[ *]", re.MULTILINE)
_EARLIER = re.compile(re.escape(comment("")) + r"""[\w-]+(?:, *[\w-]+)*(?=[^"'`]*$)""")
_LONG_STRING = re.compile(r"""(\"\"\"|\'\'\')|"(?:[^"\\]|\\.)*+"|\[=*\[.*?\]=*\]|([`"]|\[=*\[)""")
"""A group matches what may open one. The rest passes over strings that end on their line."""


def ignore_edit(file: Path, text: Text, line: int, rule: str) -> tuple[Span, str] | None:
    """Where to insert what. None where the language's comments are not known, or none fits."""
    opener, lexer = _BY_SUFFIX.get(file.suffix.lower()) or (_usual_opener(text), "")
    content, running_on = text.line(line).rstrip(), _lines_that_run_on(text, lexer)
    if line not in running_on and (earlier := _EARLIER.search(content)):
        return _at(line, earlier.end()), f", {rule}"
    if not opener:
        return None
    written = f"{opener} {comment(rule)}{_CLOSERS.get(opener, '')}"
    if line not in running_on:
        return _at(line, len(content)), f"  {written}"
    if line - 1 in running_on:
        return None
    indent, line_end = content.removesuffix(content.lstrip()), LINE_END.search(text.content)
    return _at(line, 0), indent + written + (line_end[0] if line_end else "\n")


def _usual_opener(text: Text) -> str:
    """People invent Truffle languages: there, the comments that the file has show how to write one."""
    used: Counter[str] = Counter(_OPENER.findall(text.content))
    return max(used, key=used.__getitem__, default="")


@lru_cache(maxsize=4)
def _lines_that_run_on(text: Text, lexer: str) -> frozenset[int]:
    """Those whose end may be inside a string, or is joined to the next line."""
    lines = [each.rstrip() for each in text.lines]
    joined = {number for number, each in enumerate(lines, 1) if each.endswith("\\")}
    return frozenset(joined | (_ending_in_strings(lines, lexer) if lexer else _after_a_long_string(lines)))


def _ending_in_strings(lines: list[str], lexer: str) -> set[int]:
    # Pygments is slow to load.
    from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]
    from pygments.token import Error, String  # type: ignore[import-untyped]

    if lexer == "ruby":  # It knows `%w[a b]`, but not `%i[a b]`.
        lines = [re.sub(r"%[iI](?=\W)", "%w", each) for each in lines]
    text, found, depth = Text("\n".join([*lines, ""])), set[int](), 0
    for start, kind, value in get_lexer_by_name(lexer).get_tokens_unprocessed(text.content):
        if kind in String.Interpol:  # Before Python 3.12, the code in an f-string can have no comment.
            depth = max(depth + value.count("{") - value.count("}"), 0)
        if "\n" in value and (depth or kind in String or kind in Error):
            first = text.position(start)[0] - (kind in String.Heredoc)  # It starts after its opener's line.
            found.update(range(first, text.position(start + len(value))[0]))
    return found


def _after_a_long_string(lines: list[str]) -> set[int]:
    """With no lexer, there is no telling where one ends."""
    for number, line in enumerate(lines, 1):
        if any(each.lastindex for each in _LONG_STRING.finditer(line)):
            return set(range(number, len(lines) + 1))
    return set()


def _at(line: int, offset: int) -> Span:
    return Span(line, offset + 1, line, offset + 1)
