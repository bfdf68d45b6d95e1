"""The comment `irlsp: expect ...`. Users keep these in their sources, so what parses must go on parsing."""

import re
from collections.abc import Collection

from msgspec import Struct

MARKER = re.compile(
    r"irlsp:\s*expect|(?P<slip>(?i:\birlsp[^\w\r\n]{0,3}e[expct]{3,6}s?)(?=[\s:]+(?i:no|at|\d+)\s))"
)
"""A mistyped one is found too, or its expectation would be dropped in silence."""

_BOUND = r"(?:no|(?:at\s+(?P<side>most|least)\s+)?(?P<number>[0-9]{1,18}))"
_CLASS = r"(?:[\w$]|\*(?![/)]))+"  # a star that closes the comment is no wildcard
_RULE = r"\w+(?:-\w+)*"
_BYTES = re.compile(r"\s+at\s+most\s+(?P<number>[0-9]{1,18})\s+bytes?(?:\s+per\s+call)?\b")
_BYTECODE = re.compile(r"\s+at\s+most\s+(?P<number>[0-9]{1,18})\s+bytes?\s+of\s+bytecode\b")
_NODES = re.compile(rf"\s+{_BOUND}\s+(?P<name>{_CLASS})\s+nodes?\b")
_CLAUSE = re.compile(
    r"\s+(?:(?P<loops>in\s+loops\b)"
    rf"|with\s+input\s+(?P<input>{_CLASS})"
    rf"|with\s+output\s+(?P<output>{_CLASS})"
    r'|at\s+"(?P<phase>[^"]*[^"\s][^"]*)")'
)
_RULES = re.compile(rf"\s+no\s+(?P<names>{_RULE}(?:\s*,\s*{_RULE})*)")
# Only the comment's closing mark, or a remark, may follow: `no allocation and boxing` must not pass as half.
_END = re.compile(r"[^\w,]*$|\s*(?:--|//|#|\*/)")
_FORMS = (
    "`no RULE, RULE`, `at most N bytes per call`, `at most N bytes of bytecode`, "
    "or `no|N|at most N|at least N CLASS nodes` "
    'with any of `in loops`, `with input CLASS`, `with output CLASS` and `at "PHASE"`'
)


class MalformedError(ValueError):
    """The message is for the user."""


class NoFindings(Struct, frozen=True):
    rules: tuple[str, ...]


class MaxBytes(Struct, frozen=True):
    most: int


class MaxBytecode(Struct, frozen=True):
    most: int


class NodeQuery(Struct, frozen=True):
    name: str
    in_loops: bool = False
    input: str | None = None
    output: str | None = None
    phase: str | None = None
    """None for the phase that findings are judged on."""


class NodeCount(Struct, frozen=True):
    query: NodeQuery
    least: int
    most: int | None


Expectation = NoFindings | MaxBytes | MaxBytecode | NodeCount


def parse(text: str, rules: Collection[str]) -> tuple[Expectation, int]:
    """`text` is the rest of the line after the marker. Also returns how much of it the expectation takes."""
    expectation: Expectation
    if match := _BYTECODE.match(text):
        expectation, end = MaxBytecode(int(match["number"])), match.end()
    elif match := _BYTES.match(text):
        expectation, end = MaxBytes(int(match["number"])), match.end()
    elif match := _NODES.match(text):
        expectation, end = _node_count(match)
    elif match := _RULES.match(text):
        expectation, end = NoFindings(_known(match["names"], rules)), match.end()
    else:
        raise MalformedError(f"after `irlsp: expect` write {_FORMS}")
    if not _END.match(text, end):
        raise MalformedError(f"`{text[end:].strip()}` is no part of an expectation: start a remark with `--`")
    return expectation, end


def _known(listed: str, rules: Collection[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for name in listed.split(","))
    for name in names:
        if name not in rules:
            raise MalformedError(
                f"there is no rule `{name}`: use one of {', '.join(sorted(rules))}, "
                "or `no CLASS nodes` for a class of nodes"
            )
    return names


def _node_count(match: re.Match[str]) -> tuple[NodeCount, int]:
    clauses: dict[str | None, str] = {}
    end = match.end()
    while clause := _CLAUSE.match(match.string, end):
        if clause.lastgroup in clauses:
            raise MalformedError(f"`{clause[0].strip()}` repeats an earlier clause")
        clauses[clause.lastgroup], end = clause[clause.lastgroup or 0], clause.end()
    query = NodeQuery(
        match["name"], "loops" in clauses, clauses.get("input"), clauses.get("output"), clauses.get("phase")
    )
    number, side = int(match["number"] or 0), match["side"]
    return NodeCount(query, 0 if side == "most" else number, None if side == "least" else number), end
