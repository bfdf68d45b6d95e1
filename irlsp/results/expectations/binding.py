"""Finds the function that a comment is on, or just above."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from irlsp.findings.model import Function
from irlsp.ir.frames import Span
from irlsp.results.heads import leads_its_line
from irlsp.runs.history import choose, is_final
from irlsp.sources.text import Text

_OPENING_MARK = re.compile(r"\s*([^\w\s]*)\W*")
_CODE_AFTER = re.compile(r"\*/\s*[\w@]")
_OTHER_COMMENT = re.compile(r"\s*(?://|/\*|\*/|\*\s|\*$)")
_ANNOTATIONS = re.compile(r"(?:\s*@[\w.]+(?:\(.*\))?)+\s*(?:(?://|/\*|#).*)?")


def functions_meant(text: Text, comment: Span, functions: Sequence[Function]) -> list[Function]:
    """Usually one. A method and its bridge, say, have the same text and are judged together."""
    extents = [(_extent(function), function) for function in functions]
    for line in lines_meant(text, comment):
        heads = [
            (extent, function)
            for extent, function in extents
            if extent
            and extent.line <= line <= (function.place.line or extent.line)
            and leads_its_line(function, text)
        ]
        if heads:
            # The leftmost is a method rather than its lambda, and the shortest a function, not its module.
            first = min(extent for extent, _ in heads)
            return [function for extent, function in heads if extent == first]
    return []


def by_itself(function: Function) -> Function | None:
    """With only graphs of its own: one that it shares with a call from Java has others' nodes too."""
    if not any(each.compilation.hosted for each in function.chosen):
        return function
    run = function.chosen[0].compilation.run.id
    in_run = (each for each in function.history if each.compilation.run.id == run)
    own = [each for each in in_run if not each.compilation.hosted]
    chosen = choose(own) if any(is_final(each.compilation) for each in own) else ()
    return replace(function, chosen=chosen) if chosen else None


def _extent(function: Function) -> Span | None:
    place = function.place
    return place.function.extent if place.function else place.span


def lines_meant(text: Text, comment: Span) -> range:
    """The lines from the comment to the first that is neither a comment nor only annotations."""
    alone = _OPENING_MARK.fullmatch(text.line(comment.line)[: comment.column - 1])
    last = first = comment.line + 1 if alone and not _CODE_AFTER.search(text.slice(comment)) else comment.line
    mark = alone[1] if alone else ""
    while line := text.line(last):
        is_comment = _OTHER_COMMENT.match(line) or (mark and line.lstrip().startswith(mark))
        if not (_ANNOTATIONS.fullmatch(line) or (is_comment and last > comment.line)):
            break
        last += 1
    return range(first, last + 1)
