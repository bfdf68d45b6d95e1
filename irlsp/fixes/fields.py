"""Moves a value to a static field that is sure to be set before the code reads it.

A class's initializer can call the very method that is being fixed, directly or through a superclass or an
enum. A field can also hide an inherited one, or change a serializable class's version. Where the sources
don't rule all that out, the field gets a nested class, which is initialized on first use.
"""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from tree_sitter import Node

from irlsp.fixes.constants import FIELDS, is_static
from irlsp.fixes.names import Declared, around, types_around
from irlsp.fixes.rewrite import Rewrite
from irlsp.fixes.startup import is_quiet, is_quiet_before_fields
from irlsp.sources.java.syntax import TYPE_BODIES, TYPES, enclosing, members, modifier, name_of, part
from irlsp.sources.tree import first_line, last_line, parts, source

_UNCHECKED = re.compile(
    r"\b(Throwable|(|Runtime|IllegalArgument|PatternSyntax|NumberFormat|Arithmetic|DateTime\w*)Exception)\b"
)
_SCOPES = (*TYPE_BODIES, "block", "constructor_body", "switch_block", "program")
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


class StaticFields:
    """Those that one fix adds for code at one place."""

    def __init__(self, rewrite: Rewrite, host: Node, at: Node) -> None:
        self._rewrite, self._unit = rewrite, rewrite.unit
        self.host = host
        self._at = at
        self._body = part(host, "body")
        self._members = [each for each in members(self._body) if each.type != "enum_constant"]
        self._leading = list(takewhile(self._is_quiet_field, self._members))

    @classmethod
    def around(cls, rewrite: Rewrite, at: Node) -> "StaticFields | None":
        """None in code that runs as the class is initialized, and where there can be no private field."""
        path = [at, *around(at)]
        host = next(filter(_may_have_statics, path), None)
        if host is None or host.type not in ("class_declaration", "enum_declaration", "record_declaration"):
            return None
        inside = path[: path.index(host)]
        if host.type == "enum_declaration":
            runs_later = any(each.type == "method_declaration" for each in inside)
        else:
            runs_later = not any(
                each.type in (*FIELDS, "static_initializer") and is_static(each) for each in inside
            )
        fields = cls(rewrite, host, at)
        return fields if runs_later and fields._members else None

    @property
    def first_member(self) -> Node:
        return self._members[0]

    def can_see(self, declarations: Sequence[Node]) -> bool:
        holders = list(around(self.first_member))
        return all(enclosing(each, *_SCOPES) in holders for each in declarations)

    def add(
        self,
        type_: str,
        name: str,
        value: str,
        needs: Sequence[Node] = (),
        *,
        quiet: bool = True,
        may_share: Callable[[Node], bool] = lambda _: True,
    ) -> str:
        """How to read it. The value names the constants in `needs`, and runs no other code if `quiet`."""
        is_plain = self._may_have_plain_field()
        for field in self._leading if is_plain else []:
            declarator = part(field, "declarator")
            is_same = (source(part(field, "type")), source(part(declarator, "value"))) == (type_, value)
            is_unhidden = self._unit.variable(self._at, name_of(declarator)) == declarator
            if is_same and modifier(field, "final") and is_unhidden and may_share(declarator):
                return name_of(declarator)
        outward = types_around(self._at)
        above = [self._unit.ancestors(each) for each in outward[: outward.index(self.host) + 1]]
        inherited = [name for each in above for name in each.names]
        # A class in between may inherit any name.
        owner = "" if all(each.are_known for each in above[:-1]) else f"{name_of(self.host)}."
        name = self._rewrite.new_name(_WORD_START.sub("_", name).upper(), inherited)
        declaration = f"static final {type_} {name} = {value};"
        later = self._members[len(self._leading) :]
        if quiet and is_plain and not any(each.parent in later for each in needs):
            self._add_member([f"private {declaration}"])
            return owner + name
        holder = self._rewrite.new_name(f"{name.title().replace('_', '')}Holder", inherited)
        self._add_member([f"private static final class {holder} {{", self._step() + declaration, "}"])
        return f"{owner}{holder}.{name}"

    def _is_quiet_field(self, member: Node) -> bool:
        return member.type in FIELDS and is_static(member) and is_quiet(member, self._unit)

    def _may_have_plain_field(self) -> bool:
        """A static initializer changes the version that serialization works out for a class."""
        fields = (each for member in self._members for each in member.children_by_field_name("declarator"))
        has_version = self.host.type != "class_declaration" or "serialVersionUID" in map(name_of, fields)
        is_serializable = "java.io.Serializable" in self._unit.ancestors(self.host).others
        return (has_version or not is_serializable) and is_quiet_before_fields(
            Declared(self._unit, self.host)
        )

    def _step(self) -> str:
        """One level of indentation."""
        return self._rewrite.indent(self.first_member).removeprefix(self._rewrite.indent(self.host))

    def _add_member(self, lines: list[str]) -> None:
        rewrite, first = self._rewrite, self.first_member
        opening = (first.parent or self._body).children[
            0
        ]  # the brace, or the semicolon after an enum's constants
        before = self._leading[-1] if self._leading else opening
        if not rewrite.starts_line(first):
            rewrite.insert(rewrite.end(before), f" {' '.join(map(str.strip, lines))}")
            return
        following = before.next_named_sibling
        while following and following.is_extra and first_line(following) == last_line(before):
            following = following.next_named_sibling
        stands_apart = len(lines) > 1 if self._leading else opening.type == ";"
        is_tight = following is not None and first_line(following) <= last_line(before) + 1
        added = "".join(f"\n{rewrite.indent(first)}{line}" for line in lines)
        rewrite.add_lines(
            before, "\n" * stands_apart + added + "\n" * (is_tight and (stands_apart or not self._leading))
        )


def is_failure_caught(value: Node) -> bool:
    """The program may count on a bad constant's exception, which a field would turn into an error."""
    clauses = (each for above in around(value) for each in above.children if each.type == "catch_clause")
    return any(_UNCHECKED.search(source(parts(each)[0])) for each in clauses)


def may_be_statement(value: Node) -> bool:
    """A field's name is none."""
    return value.parent is not None and value.parent.type in ("expression_statement", "lambda_expression")


def name_for(value: Node, noun: str) -> str:
    """After the variable that gets the value, or else its method."""
    parent, method = value.parent, enclosing(value, "method_declaration")
    named = parent if parent and parent.type == "variable_declarator" else method
    name = name_of(named).strip("_$") if named else ""
    if len(name) < 3 or not name[0].isalpha():
        return noun
    return name if name.lower().endswith(noun) else f"{name}_{noun}"


def _may_have_statics(node: Node) -> bool:
    """Before Java 16, an inner or local class may not."""
    if node.type not in TYPES or node.parent is None:
        return False
    is_top = node.parent.type in ("program", "interface_body")
    return is_top or node.type != "class_declaration" or is_static(node)
