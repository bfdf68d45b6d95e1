"""A Kotlin frame, on its expression where the line makes that clear."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace
from tree_sitter import Node

from irlsp.compilers.hotspot_log.allocations import boxed_primitive
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Kind
from irlsp.sources.instructions import essential
from irlsp.sources.kotlin.boxes import boxed_value
from irlsp.sources.kotlin.expressions import KOTLIN, Expression, Form, expressions_on
from irlsp.sources.lines import LineLocator
from irlsp.sources.place import Located, Precision, Wanted
from irlsp.sources.tree import Tree

_Work = dict[int, list[Wanted]]
"""All that the run shows on one line, by bytecode index."""
_CALLS = (Form.CALL, Form.CALL_WITH_LAMBDA)
# What the compiler adds to a name: for private access, default arguments, modules and value classes.
_PLAIN_NAME = re.compile(r"(?:access\$)?([^$-]*)")
_MAKES_TEXT = re.compile(
    r"StringBuilder|StringConcat|String\.valueOf|\.stringPlus|java\.lang\.invoke\.|^(java\.lang\.String|byte\[\])$"
)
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
        frame = replace(frame, line=frame.line and self._instructions.written_line(frame.method, frame.line))
        located, wanted = super().locate(frame, wanted), essential(wanted)
        if located is None or located.precision is not Precision.LINE or wanted == Wanted():
            return located
        line = located.span.line
        if (primitive := _boxed(wanted)) and (value := boxed_value(self._tree, line, primitive)):
            return Located(self._tree.span(value, value), Precision.EXPRESSION, located.function)
        expressions = [
            each for each in expressions_on(self._tree, line) if _may_be_in(frame.method, each.node)
        ]
        work = self._instructions.lines(frame.method).get(line, {})
        tests = _tests(wanted, frame.bci, work)
        found = next(filter(None, (list(filter(test, expressions)) for test in tests)), [])
        # An object is allocated before those in its arguments, and a call is made after theirs.
        found.sort(key=lambda each: each.node.end_byte if wanted.callee else each.node.start_byte)
        if len(found) > 1 and len(indexes := _indexes_like(wanted, work)) == len(found):
            found = [each for each, index in zip(found, indexes, strict=True) if index == frame.bci] or found
        # The calls of a chain, or the terms of a sum, that can't be told apart are underlined together.
        if not found or len({each.node.start_byte for each in found}) > 1:
            return located
        first = min((each.shown[0] for each in found), key=lambda node: node.start_byte)
        last = max((each.shown[1] for each in found), key=lambda node: node.end_byte)
        return Located(self._tree.span(first, last), Precision.EXPRESSION, located.function)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._text, KOTLIN)


def _indexes_like(wanted: Wanted, on_line: _Work) -> list[int]:
    """The bytecode indexes that have the same work, in their order."""
    work = _work_of(wanted)
    return sorted(index for index, wants in on_line.items() if index >= 0 and work in map(_work_of, wants))


def _boxed(wanted: Wanted) -> str | None:
    if wanted.callee:
        return boxed_primitive(wanted.callee)
    return wanted.subject if wanted.kind is Kind.BOX else None


def _may_be_in(method: Method, node: Node) -> bool:
    """An `object`'s code has a class of its own, and a lambda's has a method unless it is inlined."""
    around = []
    while node.parent:
        node = node.parent
        around.append(node.type)
    if ("class_body", "object_literal") in pairwise(around) and "$" not in method.holder:
        return False
    return "$lambda" not in method.name or "lambda_literal" in around or "anonymous_function" in around


def _made(wanted: Wanted) -> str:
    callee = wanted.callee
    return callee.holder if callee and callee.name == "<init>" else "" if callee else wanted.subject


def _name(wanted: Wanted) -> str:
    """As the source has it."""
    made = _made(wanted)
    return _plain(wanted.callee.name) if wanted.callee and not made else re.split(r"[.$]", made)[-1]


def _tests(wanted: Wanted, bci: int, on_line: _Work) -> list[Callable[[Expression], bool]]:
    """The first that any expression passes counts."""
    callee, made, name = wanted.callee, _made(wanted), _name(wanted)
    if made.startswith("kotlin.jvm.internal.Ref$"):  # holds a variable that a lambda changes
        return [_of_form(Form.VARIABLE)]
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
    if name.endswith("[]"):  # It may hold the arguments of the next call.
        later = (each for index in sorted(on_line) if index > bci for each in on_line[index])
        tests += [_named(_name(each)) for each in later if _takes_array(each.callee)][:1]
    # The call of an inline function is the one that the bytecode doesn't have.
    real = _named(*(_name(each) for wants in on_line.values() for each in wants))
    return [*tests, lambda each: each.form in _CALLS and not real(each), _of_form(*_CALLS)]


def _takes_array(callee: Method | None) -> bool:
    return callee is not None and "[" in callee.descriptor.partition(")")[0]


def _work_of(wanted: Wanted) -> str:
    return wanted.callee.qualified_name if wanted.callee else wanted.subject


def _plain(name: str) -> str:
    match = _PLAIN_NAME.match(name)
    return match[1] if match else name


def _named(*names: str) -> Callable[[Expression], bool]:
    return lambda expression: any(name in expression.names for name in names)


def _of_form(*forms: Form) -> Callable[[Expression], bool]:
    return lambda expression: expression.form in forms
