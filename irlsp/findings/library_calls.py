"""What a method whose source is not at hand does with an object, as far as its name tells."""

import re

from tree_sitter import Node

from irlsp.sources.java.syntax import enclosing, name_of
from irlsp.sources.java.uses import FUNCTIONS, Use, Way, arguments
from irlsp.sources.tree import source

BUILDER = re.compile(r"String(Builder|Buffer|Writer)")
JDK_TYPE = re.compile(r"\w*(List|Map|Set|Deque|Queue|Stream)|String\w*|Arrays|Collections?|Objects?|Optional")

_KEEPS = re.compile(r"(add|offer)(First|Last)?|put(IfAbsent)?|push|(compareAnd|getAnd|lazy)Set|set")
_WRITES = re.compile(r"append|write|print(ln)?")
_GIVES_ITSELF = re.compile(r"append|trim|strip|intern|iterator|stream|subList")
_ASKS = re.compile(r"(get|is|has|to)[A-Z]\w*|size|length|next|\w+Value")
_READS = re.compile(
    r"equals\w*|compare(To\w*)?|contains\w*|get|remove|(starts|ends)With|(lastI|i)ndexOf|hash\w*|sort|read"
    r"|parse(Int|Long|Double|Float)|arraycopy|copyOf\w*|addAll|putAll|getChars|matche[rs]|format"
)


def use_by_name(call: Node, at: int | None, type_: str) -> Use | None:
    """Of the call's argument `at`, or else of its receiver, which is a `type_`."""
    name, is_text = name_of(call), type_ == "String" or bool(BUILDER.fullmatch(type_))
    if at is None:
        if _GIVES_ITSELF.fullmatch(name) or (name == "toString" and is_text):
            return Use(Way.BECOMES, call)
        # Any other may return its receiver, as a setter in a chain does.
        is_last = call.parent and call.parent.type == "expression_statement"
        is_read = is_text or is_last or _ASKS.fullmatch(name) or _READS.fullmatch(name)
        return Use(Way.READ, call, name) if is_read else None
    if name == "requireNonNull":
        return Use(Way.BECOMES, call)
    if _WRITES.fullmatch(name):
        return Use(Way.JOINED if is_text else Way.SHOWN, call, name)
    if _KEEPS.fullmatch(name):
        receiver = source(call.child_by_field_name("object")).removeprefix("this.")
        # A cache seldom keeps its key.
        if f"{receiver}.get({source(arguments(call)[at])})" in source(enclosing(call, *FUNCTIONS)):
            return Use(Way.UNKNOWN, call)
        return Use(Way.STORED, call, receiver if receiver.isidentifier() else "")
    return Use(Way.SHOWN, call, name) if _READS.fullmatch(name) or (name, at) == ("fill", 0) else None
