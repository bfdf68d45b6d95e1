"""Names a guest program's work as its own language would."""

import re

from irlsp.findings import wording
from irlsp.findings.work import Work
from irlsp.ir.sites import CALL_KINDS, INTERNAL

_NAME = r"(?P<name>[\w$]+)"
_CONSTRUCTORS = (
    (re.compile(rf"new\s+(?:[\w$]+\.)*{_NAME}\s*(?:\(\))?"), ""),
    (
        re.compile(rf"(?:\w*::)*{_NAME}\.new(?:\s*\(\)| [^-+*/|&<>=.].*)?(?:\s*(?:do\b|\{{).*)?", re.DOTALL),
        ".rb",
    ),
    (re.compile(rf"(?:\w+\.)*{_NAME}\s*\(\)"), ".py"),
)
"""Each with the ending of the files that it is for. They match once the arguments are taken out."""
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_OF_ANY_CLASS = ("object", "exception", "tuple", "typed array")
_OWN_LAYOUT = ("Array", "Map", "Set", "WeakMap", "WeakSet", "Promise", "RegExp", "Hash", "String")
"""A plain object that is made under one of these constructors is only its helper."""


def guest_types(work: Work, expression: str) -> dict[str, str]:
    """By `Site.subject`. A dump has no guest class's name, so that is read from the constructor's call."""
    if work.kind in CALL_KINDS:
        return {}
    types = {site.subject: site.guest_name for site in work.sites if site.guest_name}
    instance = next((subject for subject, name in types.items() if name in _OF_ANY_CLASS), None)
    if instance and (name := constructed_class(expression, work.place.name)):
        types[instance] = name
    return types


def the_instance(name: str, expression: str, file: str) -> str:
    """For an object by itself: `the Vec`, `the iterator`."""
    if name == INTERNAL:
        return "internal storage"
    return f"the {(name in _OF_ANY_CLASS and constructed_class(expression, file)) or name}"


def main_type(work: Work, types: dict[str, str]) -> str:
    return next((name for name in types.values() if name != INTERNAL), "") or owner(work)


def constructed_class(expression: str, file: str) -> str:
    bare = _without_arguments(expression)
    matches = (pattern.fullmatch(bare) for pattern, ending in _CONSTRUCTORS if file.endswith(ending))
    name = next((match["name"] for match in matches if match), "")
    # A name in lower case is a variable's, as `cls` is.
    return "" if name.lstrip("_$")[:1].islower() or name in _OWN_LAYOUT else name


def owner(work: Work) -> str:
    """The type that the work makes room for, where it makes nothing but storage."""
    if any(site.guest_name != INTERNAL for site in work.sites):
        return ""
    return next((site.guest_owner for site in work.sites if site.guest_owner), "")


def an_instance(name: str, work: Work) -> str:
    if name != INTERNAL:
        return wording.with_article(name)
    return f"storage for {wording.with_article(whose)}" if (whose := owner(work)) else "internal storage"


def callees(work: Work) -> list[str]:
    """A guest function has its name, and a method of the interpreter stands for what it does."""
    operations = list(dict.fromkeys(site.guest_name for site in work.sites if site.guest_name))
    known = [each for each in operations if each != INTERNAL]
    runtime = f"the runtime's {wording.listed(known)} code" if known else "the language runtime"
    others = (site for site in work.sites if site.subject and not site.guest_name)
    names = [wording.member(each.subject) if each.is_interpreters_call else each.subject for each in others]
    return [*dict.fromkeys(names), *([runtime] if operations else [])]


def _without_arguments(expression: str) -> str:
    kept, depth = [], 0
    for character in _QUOTED.sub("", expression):
        depth -= character == ")"
        if depth == 0:
            kept.append(character)
        depth += character == "("
    return "".join(kept)
