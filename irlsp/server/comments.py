"""Writes the comment that silences a finding, in the file's own syntax."""

import re
from collections import Counter
from pathlib import Path

from irlsp.ir.frames import Span
from irlsp.results.ignore import comment
from irlsp.sources.text import Text

_SUFFIXES = {
    "//": ".java .kt .kts .scala .groovy .js .mjs .cjs .jsx .ts .tsx .c .h .cc .cpp .rs .sl .pkl",
    "#": ".py .pyw .rb .rake .r .enso",
    "--": ".lua .hs",
    ";;": ".clj .cljc .scm .lisp .wat",
}
_CLOSERS = {"/*": " */", "(*": " *)"}
_OPENER = re.compile(r"^[ \t]*(//|#|--|;+|%|/\*|\(\*)[ *]", re.MULTILINE)
_RUNS_ON = re.compile(r"""\\$|\"\"\"|'''|`""")
"""A line whose end may be inside a string, or be joined to the next line."""


def ignore_edit(file: Path, text: Text, line: int, rule: str) -> tuple[Span, str] | None:
    """Where to insert what. None where the language's comments are not known."""
    content = text.line(line).rstrip()
    if earlier := re.search(re.escape(comment("")) + r"[\w-]+(?:, *[\w-]+)*", content):
        return _at(line, earlier.end()), f", {rule}"
    opener = _opener(file, text)
    if opener is None:
        return None
    written = f"{opener} {comment(rule)}{_CLOSERS.get(opener, '')}"
    if _RUNS_ON.search(content):
        indent = content.removesuffix(content.lstrip())
        return _at(line, 0), indent + written + ("\r\n" if "\r\n" in text.content else "\n")
    return _at(line, len(content)), f"  {written}"


def _opener(file: Path, text: Text) -> str | None:
    """People invent Truffle languages: there, the comments that the file has show how to write one."""
    for opener, suffixes in _SUFFIXES.items():
        if file.suffix.lower() in suffixes.split():
            return opener
    used: Counter[str] = Counter(_OPENER.findall(text.content))
    return max(used, key=used.__getitem__, default=None)


def _at(line: int, offset: int) -> Span:
    return Span(line, offset + 1, line, offset + 1)
