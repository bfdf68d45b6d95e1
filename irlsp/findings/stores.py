"""What the syntax around a store tells of how an object is kept."""

import re

from tree_sitter import Node

from irlsp.findings.fate import Store
from irlsp.sources.java.syntax import enclosing, modifier, name_of, part
from irlsp.sources.java.types import Types
from irlsp.sources.java.uses import FUNCTIONS, arguments
from irlsp.sources.tree import source

_UNSET = re.compile(r"\(\s*(?:this\.)?([\w.\[\]]+)\s*==\s*(?:null|[A-Z][\w.]*)\s*\)")
_ATOMIC = re.compile(r"(compareAnd|getAnd|lazy)Set")


def store_at(node: Node, types: Types, made: Node | None) -> Store:
    """`node` is an assignment or a call. `made` gives the object, if that is in the same method."""
    if node.type == "method_invocation":
        if _ATOMIC.fullmatch(name_of(node)):
            return Store.PUBLISHED
        if name_of(node) == "push":
            return Store.STACKED
        is_single = name_of(node) == "set" and len(arguments(node)) == 1
        return Store.UNKNOWN if is_single else Store.ELEMENT
    target = part(node, "left")
    name = source(target).removeprefix("this.")
    if made and _is_unset(name, made):
        return Store.LAZY
    if target.type == "array_access":
        return Store.ELEMENT
    declaration = types.declaration(target, name)
    is_volatile = declaration and declaration.parent and modifier(declaration.parent, "volatile")
    return Store.PUBLISHED if is_volatile else Store.FIELD


def is_conditional(node: Node, made: Node | None) -> bool:
    """Whether an `if` with no `else` comes between the making of an object and this use of it."""
    above = enclosing(node, "if_statement", *FUNCTIONS)
    while above and above.type == "if_statement" and not (made and _contains(above, made)):
        condition = part(above, "condition")
        is_sure = _contains(condition, node) or _asks_if_it_is_there(condition, node)
        if not (is_sure or above.child_by_field_name("alternative")):
            return True
        above = enclosing(above, "if_statement", *FUNCTIONS)
    return False


def _asks_if_it_is_there(condition: Node, use: Node) -> bool:
    given = arguments(use)[-1:] or [part(use, "right")]
    return "".join(source(condition).split()) == f"({source(given[0])}!=null)"


def _is_unset(field: str, node: Node) -> bool:
    """Whether the node runs only while the field has no value yet."""
    test = enclosing(node, "if_statement", *FUNCTIONS)
    if not (test and test.type == "if_statement" and _contains(part(test, "consequence"), node)):
        return False
    unset = _UNSET.fullmatch(source(part(test, "condition")))
    if unset is None:
        return False
    read = rf"\b{re.escape(unset[1])}\s*=\s*(this\.)?{re.escape(field)};"
    return unset[1] == field or bool(re.search(read, source(enclosing(test, *FUNCTIONS))))


def _contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte < outer.end_byte
