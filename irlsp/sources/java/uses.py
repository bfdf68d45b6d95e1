"""What the syntax around a Java expression does with its value: one step at a time."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from irlsp.sources.java.syntax import (
    TYPE_BODIES,
    descendants,
    enclosing,
    erased,
    modifier,
    name_of,
    part,
)
from irlsp.sources.java.types import Types
from irlsp.sources.tree import parts, source

FUNCTIONS = ("method_declaration", "constructor_declaration", "lambda_expression")
_SCOPES = (*FUNCTIONS, "static_initializer", *TYPE_BODIES)
_LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
_TRANSPARENT = ("parenthesized_expression", "cast_expression", "ternary_expression")
_READERS = ("field_access", "array_access", "enhanced_for_statement", "switch_expression")
_IGNORERS = ("expression_statement", "binary_expression", "if_statement", "throw_statement")
_COPIES = re.compile(r"String\w*|Big(Decimal|Integer)|UR[IL]|File|(Array|Linked|Hash|Tree)+(List|Map|Set)")


class Way(Enum):
    BECOMES = auto()  # `to` has the same value
    WRAPPED = auto()  # `to` makes an object of the type `name` from it
    CARRIED = auto()  # the assignment `to` puts it in the place of the last turn's `name`
    PART = auto()  # of the object under construction
    STORED = auto()
    RETURNED = auto()
    PASSED = auto()  # to the call `to`, as an argument or as its receiver
    JOINED = auto()  # to other text
    SHOWN = auto()  # to a library's method, which only reads it
    READ = auto()
    UNKNOWN = auto()


class Use(NamedTuple):
    way: Way
    to: Node
    name: str = ""


def uses(node: Node, types: Types) -> Iterator[Use]:
    """Nothing where the value is only tested for null or discarded."""
    parent = node.parent
    if parent is None:
        return
    match parent.type:
        case "variable_declarator" | "resource":
            yield from _assigned(part(parent, "name"), parent, types)
        case "assignment_expression" | "binary_expression" if _operator(parent) in ("+", "+="):
            yield Use(Way.JOINED, parent, "+")
        case "assignment_expression" if node == part(parent, "right"):
            yield from _assigned(part(parent, "left"), parent, types)
            yield Use(Way.BECOMES, parent)
        case "return_statement" | "lambda_expression":
            yield Use(Way.RETURNED, parent)
        case "method_invocation":
            yield Use(Way.PASSED, parent, name_of(parent))
        case "argument_list" if parent.parent:
            yield _argument(parent.parent)
        case "array_initializer":
            is_created = parent.parent and parent.parent.type == "array_creation_expression"
            yield Use(Way.WRAPPED, parent.parent if parent.parent and is_created else parent, "array")
        case "instanceof_expression" if not name_of(parent):
            pass
        case kind if kind in _TRANSPARENT:
            yield Use(Way.BECOMES, parent)
        case kind if kind in _READERS:
            yield Use(Way.READ, parent, source(parent.child_by_field_name("field")))
        case kind if kind not in (*_IGNORERS, "assignment_expression"):
            yield Use(Way.UNKNOWN, parent)


def mentions(declaration: Node, within: Node, types: Types, start: int = 0) -> Iterator[Use]:
    """The places that name a local variable or a parameter."""
    name = name_of(declaration)
    for each in descendants(within, "identifier"):
        if each.start_byte >= start and source(each) == name and types.declaration(each) == declaration:
            parent = each.parent or each
            if each not in (parent.child_by_field_name("name"), parent.child_by_field_name("field")):
                is_captured = enclosing(each, *_SCOPES) != enclosing(declaration, *_SCOPES)
                yield Use(Way.UNKNOWN if is_captured else Way.BECOMES, each)


def loop_around(node: Node) -> Node | None:
    found = enclosing(node, *_LOOPS, *_SCOPES)
    return found if found and found.type in _LOOPS else None


def _operator(node: Node) -> str:
    return source(node.child_by_field_name("operator"))


def _argument(call: Node) -> Use:
    if call.type == "method_invocation":
        return Use(Way.PASSED, call, name_of(call))
    if call.type == "explicit_constructor_invocation":
        return Use(Way.PART, call)
    made = erased(call.child_by_field_name("type"))
    if _COPIES.fullmatch(made) or made.endswith(("Exception", "Error")):
        return Use(Way.SHOWN, call, f"new {made}")
    return Use(Way.WRAPPED if made else Way.UNKNOWN, call, made)


def _assigned(target: Node, assignment: Node, types: Types) -> Iterator[Use]:
    is_element = target.type == "array_access"
    while target.type == "array_access":
        target = part(target, "array")
    name = source(target).removeprefix("this.")
    declaration = types.declaration(target) if target.type == "identifier" else None
    scope = enclosing(assignment, *_SCOPES) or assignment
    holder = declaration and declaration.parent
    is_field = holder is None or holder.type in ("field_declaration", "constant_declaration")
    is_update = not is_element and name in map(source, descendants(part(assignment, "right"), "identifier"))
    is_update &= assignment.type == "assignment_expression"
    if is_field and name.isidentifier() and scope.type in ("constructor_declaration", *TYPE_BODIES):
        yield Use(Way.STORED if holder and modifier(holder, "static") else Way.PART, assignment, name)
    elif declaration is None or is_field or is_element:
        # A field's old value may or may not be held elsewhere.
        is_unclear = is_update and not source(target).startswith("this.")
        yield Use(Way.UNKNOWN if is_unclear else Way.STORED, assignment, name)
    elif (loop := loop_around(assignment)) and declaration.start_byte < part(loop, "body").start_byte:
        if is_update:
            yield Use(Way.CARRIED, assignment, name)
        yield from mentions(declaration, loop if is_update else scope, types, loop.start_byte)
    else:
        yield from mentions(declaration, scope, types, assignment.end_byte)


def arguments(call: Node) -> list[Node]:
    return parts(call.child_by_field_name("arguments"))
