"""Regular expressions that are compiled on every call."""

import re

from tree_sitter import Node

from irlsp.fixes.constants import constants_in
from irlsp.fixes.fields import StaticFields, is_failure_caught, may_be_statement, name_for
from irlsp.fixes.names import dotted
from irlsp.fixes.rewrite import Fix, Rewrite, has_comment
from irlsp.sources.java.syntax import name_of, part
from irlsp.sources.tree import parts, source

_PATTERN = "java.util.regex.Pattern"
_OF_STRING = {"matches": (1,), "replaceAll": (2,), "replaceFirst": (2,), "split": (1, 2)}
"""With their numbers of arguments."""
_PLAIN_PATTERN = re.compile(r'"[^"\\^$.|?*+()\[\]{}]+"')
_ONE_CHARACTER = re.compile(r'''"([^\\.$|()\[{^?*+]|\\[tnr"]|\\\\([^\w\\]|\\\\))"''')
"""String's `split` needs no pattern for it, and is the quicker."""
_PLAIN_REPLACEMENT = re.compile(r'"[^"$\\]*"')


def keep_compiled(rewrite: Rewrite) -> Fix | None:
    calls = rewrite.calls("compile", *_OF_STRING)
    fields = StaticFields.around(rewrite, calls[0]) if calls else None
    if fields is None or is_failure_caught(calls[0]):
        return None
    of_string = _of_string(rewrite, calls)
    moved = [call for call in calls if _move(rewrite, fields, call, of_string=call in of_string)]
    noun = "patterns once, in static fields" if len(moved) > 1 else "pattern once, in a static field"
    return rewrite.fix(f"Compile the {noun}") if moved else None


def replace_as_text(rewrite: Rewrite) -> Fix | None:
    plain = [
        call
        for call in _of_string(rewrite, rewrite.calls("replaceAll"))
        if _PLAIN_PATTERN.fullmatch(source(_arguments(call)[0]))
        and _PLAIN_REPLACEMENT.fullmatch(source(_arguments(call)[1]))
    ]
    for call in plain:
        rewrite.replace(part(call, "name"), "replace")
    return rewrite.fix("Use replace, which needs no pattern") if plain else None


def _of_string(rewrite: Rewrite, calls: list[Node]) -> list[Node]:
    """The run shows that one of the calls is a String's. Of several, the source has to say which."""
    found: list[Node] = []
    for call in reversed(calls):
        receiver = call.child_by_field_name("object")
        if receiver and len(_arguments(call)) in _OF_STRING.get(name_of(call), ()):
            type_ = rewrite.unit.type_of(receiver)
            if type_ == "String" or (not type_ and len(calls) == 1) or receiver in found:
                found.append(call)
    return found


def _move(rewrite: Rewrite, fields: StaticFields, call: Node, *, of_string: bool) -> bool:
    unit, name, arguments, receiver = rewrite.unit, name_of(call), _arguments(call), part(call, "object")
    is_static = unit.means(dotted(receiver), _PATTERN, call) and name in ("compile", "matches")
    if not (is_static or of_string) or not arguments or has_comment(part(call, "arguments")):
        return False
    if name == "split" and _ONE_CHARACTER.fullmatch(source(arguments[0])):
        return False
    if name == "compile" and may_be_statement(call):
        return False
    given = arguments if name == "compile" else arguments[:1]
    needs = [constants_in(each, unit) for each in given]
    named = [each for some in needs for each in some or ()]
    if None in needs or not fields.can_see(named) or any(each.is_extra for each in call.children):
        return False
    type_ = dotted(receiver) if is_static else rewrite.class_name(_PATTERN, call)
    value = f"{type_}.compile({', '.join(map(source, given))})"
    field = fields.add(type_, name_for(call, "pattern"), value, named)
    if name == "compile":
        rewrite.replace(call, field)
    elif is_static:
        rewrite.change(rewrite.start(call), rewrite.start(arguments[-1]), f"{field}.matcher(")
        rewrite.insert(rewrite.end(call), ".matches()")
    elif name == "split":
        rewrite.insert(rewrite.start(call), f"{field}.split(")
        rewrite.change(rewrite.end(receiver), rewrite.end(arguments[0]), "")
    else:
        rewrite.insert(rewrite.start(call), f"{field}.matcher(")
        rewrite.insert(rewrite.end(receiver), ")")
        rest = rewrite.start(arguments[1]) if arguments[1:] else rewrite.end(call) - 1
        rewrite.change(rewrite.start(part(call, "arguments")) + 1, rest, "")
    return True


def _arguments(call: Node) -> list[Node]:
    return parts(part(call, "arguments"))
