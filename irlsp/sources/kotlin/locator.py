"""A Kotlin frame, on its expression where the line makes that clear."""

import re
from collections.abc import Callable
from functools import cached_property

from irlsp.ir.frames import HostFrame
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Kind
from irlsp.sources.instructions import essential
from irlsp.sources.kotlin.expressions import KOTLIN, Expression, Form, expressions_on
from irlsp.sources.lines import LineLocator
from irlsp.sources.place import Located, Precision, Wanted
from irlsp.sources.tree import Tree

_CALLS = (Form.CALL, Form.CALL_WITH_LAMBDA)
# What the compiler adds to a name: for private access, default arguments, modules and value classes.
_PLAIN_NAME = re.compile(r"(?:access\$)?([^$-]*)")
_MAKES_TEXT = re.compile(r"StringBuilder|StringConcat|String\.valueOf|\.stringPlus|java\.lang\.invoke\.")
# Inline functions of the standard library, by what they make or call.
_INLINED = {
    "ArrayList": ("mutableListOf", "arrayListOf"),
    "LinkedHashMap": ("mutableMapOf", "linkedMapOf"),
    "LinkedHashSet": ("mutableSetOf", "linkedSetOf"),
    "HashMap": ("hashMapOf",),
    "HashSet": ("hashSetOf",),
    "StringBuilder": ("buildString",),
    "toLowerCase": ("lowercase",),
    "toUpperCase": ("uppercase",),
    "getBytes": ("toByteArray",),
    "toArray": ("toTypedArray",),
}


class KotlinLocator(LineLocator):
    def locate(self, frame: HostFrame, wanted: Wanted) -> Located | None:
        located, wanted = super().locate(frame, wanted), essential(wanted)
        if located is None or located.precision is not Precision.LINE or wanted == Wanted():
            return located
        expressions = expressions_on(self._tree, located.span.line)
        found = next(filter(None, (list(filter(test, expressions)) for test in _tests(wanted))), [])
        # An object is allocated before those in its arguments, and a call is made after theirs.
        found.sort(key=lambda each: each.node.end_byte if wanted.callee else each.node.start_byte)
        if len(found) > 1 and len(indexes := self._indexes_like(frame, wanted)) == len(found):
            found = [each for each, index in zip(found, indexes, strict=True) if index == frame.bci] or found
        # The calls of a chain, or the terms of a sum, that can't be told apart are underlined together.
        if not found or len({each.node.start_byte for each in found}) > 1:
            return located
        first = min((each.shown[0] for each in found), key=lambda node: node.start_byte)
        last = max((each.shown[1] for each in found), key=lambda node: node.end_byte)
        return Located(self._tree.span(first, last), Precision.EXPRESSION, located.function)

    def _indexes_like(self, frame: HostFrame, wanted: Wanted) -> list[int]:
        """The bytecode indexes on the frame's line that have the same work, in their order."""
        seen = self._instructions.lines(frame.method).get(frame.line or 0, {})
        work = _work_of(wanted)
        return sorted(index for index, wants in seen.items() if index >= 0 and work in map(_work_of, wants))

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._text, KOTLIN)


def _tests(wanted: Wanted) -> list[Callable[[Expression], bool]]:
    """The first that any expression passes counts."""
    callee = wanted.callee
    made = callee.holder if callee and callee.name == "<init>" else "" if callee else wanted.subject
    name = re.split(r"[.$]", made)[-1] if made or not callee else _plain(callee.name)
    if is_lambda(wanted.subject) or is_lambda(made) or name.isdigit():
        return [_of_form(Form.FUNCTION), _of_form(Form.CALL_WITH_LAMBDA)]
    if wanted.kind is Kind.LOCK:
        return [_named("synchronized")]
    if name.endswith("[]"):
        element = name.rstrip("[]")
        tests = [
            _named(f"{element.capitalize()}Array", f"{element}ArrayOf", "Array", "arrayOf", "arrayOfNulls")
        ]
    else:
        tests = [_named(name, *_INLINED.get(name, ()))]
    if _MAKES_TEXT.search(callee.qualified_name if callee else made):
        tests += [_of_form(Form.TEXT), _named("plus")]
    if made.endswith(("List", "Map", "Set")) or name in ("iterator", "hasNext", "next", "add", "put"):
        tests.append(_of_form(Form.CALL_WITH_LAMBDA))
    return [*tests, _of_form(*_CALLS)]


def _work_of(wanted: Wanted) -> str:
    return wanted.callee.qualified_name if wanted.callee else wanted.subject


def _plain(name: str) -> str:
    match = _PLAIN_NAME.match(name)
    return match[1] if match else name


def _named(*names: str) -> Callable[[Expression], bool]:
    return lambda expression: any(name in expression.names for name in names)


def _of_form(*forms: Form) -> Callable[[Expression], bool]:
    return lambda expression: expression.form in forms
