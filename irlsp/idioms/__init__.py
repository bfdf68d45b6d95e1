"""Well-known ways to allocate, each with its fix: a folder for each language, and a file for each idiom.

`docs/architecture.md` tells how to add one.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from msgspec import Struct, ValidationError, convert

FOLDER = Path(__file__).parent
IT = "\ue000"
"""Stands for the expression's variable in the text that `Sign.then` is searched in."""

_LITERAL = r'"(?:[^"\\]|\\.)*"' + r"|'(?:[^'\\]|\\.)*'|-?\d[\w.]*"
_PART = rf"(?:{_LITERAL}|(?:\w+\.)*[A-Z][A-Z\d_]+\b(?![.(\[]))"
_CONSTANT = rf"(?:{_PART}(?: ?[+|] ?{_PART})*)"
_SHORTHANDS = {
    "<constant>": _CONSTANT,  # literals and names in capitals
    "<constants>": rf"(?: ?{_CONSTANT}(?: ?, ?{_CONSTANT})* ?)",
    "<arguments>": r"(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))",  # with their parentheses
    "<text>": r"(?:java\.lang\.String(?:Builder)?|byte\[\]|char\[\])",  # the types that joining strings makes
    "<it>": IT,
    "<straight>": r"(?:(?!\b(?:if|switch|when|return|continue|break|catch)\b).)*?",  # code with no branch
}


class Sign(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One way to recognise an idiom. All that it states must hold.

    Each is a regular expression. Those for names must match a whole name, and those for source a part of it.
    `_SHORTHANDS` can be used in them.
    """

    kind: str = ""
    """By default `allocation`, and with `calls` a `direct-call` too, which is all that a dump may show."""
    calls: str = ""
    """The library's method that the expression calls, or a guest function that stayed a call."""
    through: str = ""
    """Any method between the expression and the work. For a guest program, those of its interpreter."""
    type: str = ""
    """Any of the main types that are made. For a box, the primitive. A guest's have its words too: `list`."""
    cause: str = ""
    """A value of `Why`."""
    goes_to: str = ""
    """The field, method or class that the cause names, or the library's method in which the cause lies."""
    method: str = ""
    """The JVM method in which the expression is written."""
    in_loop: bool | None = None
    """Only a dump tells."""
    array_bytes: tuple[float, float] | None = None
    """The least and the most that the usual size of its arrays may be."""
    text: str = ""
    """In the expression. As in the next two, each run of white space is one space."""
    line: str = ""
    """In the expression's whole lines."""
    around: str = ""
    """In the function around it."""
    lead: str = ""
    """In the text just before the expression, whose start is `$`."""
    then: str = ""
    """In the function after the expression, where `<it>` is the variable that it is assigned to."""
    fate: str = ""
    """A value of `End`: what becomes of the expression's result. It is `unknown` outside Java."""
    holder: str = ""
    """The class of the outermost object that the result becomes a part of."""
    used_for: str = ""
    """Any method or field that the fate names."""


class Objection(Sign, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Rules an idiom out."""

    instead: str = ""
    """The advice if no other idiom fits, where this shows why the work is needed."""


class Idiom(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    """Its folder and file: `java/enum-values`."""
    title: str
    topic: str
    why: str
    fix: str
    when: tuple[Sign, ...]
    """Any one will do."""
    unless: tuple[Objection, ...] = ()
    priority: int = 0
    """Of several that fit, the highest wins, and then the one whose sign states most."""
    before: str
    after: str

    @property
    def language(self) -> str:
        return self.name.partition("/")[0]


@cache
def idioms_of(language: str) -> tuple[Idiom, ...]:
    return tuple(map(read_idiom, sorted((FOLDER / language).glob("*.toml")))) if language.isalpha() else ()


def all_idioms() -> list[Idiom]:
    return [idiom for folder in sorted(FOLDER.iterdir()) for idiom in idioms_of(folder.name)]


def read_idiom(file: Path) -> Idiom:
    try:
        fields = tomllib.loads(file.read_text(encoding="utf-8"))
        return convert(fields | {"name": f"{file.parent.name}/{file.stem}"}, Idiom)
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        raise ValueError(f"{file}: {error}") from None


@cache
def pattern(text: str) -> re.Pattern[str]:
    for name, meaning in _SHORTHANDS.items():
        text = text.replace(name, meaning)
    return re.compile(text)
