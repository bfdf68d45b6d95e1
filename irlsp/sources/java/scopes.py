"""The pieces of source that javac makes each method from."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from irlsp.ir.frames import PRIMITIVES, Method, parameter_types
from irlsp.sources.java.syntax import (
    TYPE_BODIES,
    Syntax,
    child_of_type,
    enclosing,
    first_line,
    last_line,
    modifier,
    name_of,
    parameter_type,
    parameters,
    part,
    parts,
)

LAMBDA = "lambda$"
CLASS = "<class>"
"""The header of a class: the line of the members that the compiler writes."""

_MEMBERS = (
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
    "field_declaration",
    "constant_declaration",
    "enum_constant",
    "static_initializer",
)
_FUNCTIONS = ("lambda_expression", "method_reference")


@dataclass(frozen=True, slots=True)
class Scope:
    holder: str
    """The binary name without its package and numbers: `Outer$` for `demo.Outer$1`."""
    name: str
    node: Node
    header: tuple[Node, Node]
    """The first and last node of what a lens sits on."""

    def covers(self, line: int) -> bool:
        body = child_of_type(self.node, *TYPE_BODIES) if self.name == CLASS else None
        return first_line(self.node) <= line <= (first_line(body) if body else last_line(self.node))

    @property
    def is_constructor(self) -> bool:
        return self.node.type.endswith("constructor_declaration")

    @property
    def first_code_line(self) -> int:
        """No instruction has an earlier line."""
        body = parts(self.node.child_by_field_name("body")) if self.node.type == "method_declaration" else []
        return first_line(body[0] if body else self.node)

    def takes(self, method: Method) -> bool:
        """Whether the parameters fit. Lambdas and constructors may be given more than they declare."""
        if not method.descriptor or not self.node.child_by_field_name("parameters") or self.name == CLASS:
            return True
        declared = [parameter_type(parameter) for parameter in parameters(self.node)]
        compiled = parameter_types(method.descriptor)
        if self.name == LAMBDA:
            return len(declared) <= len(compiled)
        return self.name == "<init>" or list(map(_shape, declared)) == list(map(_shape, compiled))

    def takes_exactly(self, method: Method) -> bool:
        declared = [parameter_type(parameter) for parameter in parameters(self.node)]
        return declared == [re.split(r"[.$]", name)[-1] for name in parameter_types(method.descriptor)]


class Scopes:
    def __init__(self, syntax: Syntax, file_stem: str) -> None:
        self._stem = file_stem
        self._compact = child_of_type(syntax.root, "method_declaration") is not None
        self._by_name: dict[tuple[str, str], list[Scope]] = {}
        for node in syntax.all(*_MEMBERS, *_FUNCTIONS, *TYPE_BODIES):
            for scope in self._scopes(node):
                self._by_name.setdefault((scope.holder, scope.name), []).append(scope)

    def of(self, method: Method) -> list[Scope]:
        name = LAMBDA if method.name.startswith(LAMBDA) else method.name
        named = self._by_name.get((unnumbered(method.holder), name), [])
        return [scope for scope in named if _is_written_in(scope, method) and scope.takes(method)]

    def headers(self, method: Method) -> list[Scope]:
        return self._by_name.get((unnumbered(method.holder), CLASS), [])

    def _scopes(self, node: Node) -> list[Scope]:
        if node.type in TYPE_BODIES:
            owner = node.parent or node
            name = owner.child_by_field_name("name") or part(owner, "type")
            holder = self._holder(node)
            blocks = [
                each
                for each in parts(child_of_type(node, "enum_body_declarations") or node)
                if each.type == "block"
            ]
            initializers = [Scope(holder, "<init>", block, (block.children[0],) * 2) for block in blocks]
            return [Scope(holder, CLASS, owner, (name, name)), *initializers]
        holder = self._holder(enclosing(node, *TYPE_BODIES))
        if node.type in _FUNCTIONS:
            return [Scope(holder, LAMBDA, node, (node, child_of_type(node, "->") or node))]
        named = node.child_by_field_name("declarator") or node
        name = named.child_by_field_name("name") or node.children[0]
        return [Scope(holder, _member_name(node), node, (name, name))]

    def _holder(self, body: Node | None) -> str:
        if body is None or body.parent is None:
            return self._stem  # A compact source file.
        owner = body.parent
        name = name_of(owner) if owner.type.endswith("_declaration") else ""
        outer = enclosing(owner, *TYPE_BODIES)
        return unnumbered(f"{self._holder(outer)}${name}" if outer or self._compact else name)


def unnumbered(holder: str) -> str:
    return re.sub(r"\$\d+", "$", holder.rpartition(".")[2])


def _member_name(member: Node) -> str:
    if member.type == "method_declaration":
        return name_of(member)
    static = member.type in ("constant_declaration", "enum_constant", "static_initializer")
    return "<clinit>" if static or modifier(member, "static") else "<init>"


def _is_written_in(scope: Scope, method: Method) -> bool:
    """javac names a lambda for the method around it: `lambda$main$0`."""
    named = re.fullmatch(r"lambda\$([^$]+)\$(?:[0-9a-f]+\$)?\d+", method.name)
    if named is None or named[1] in ("null", "new", "static"):
        return True
    member = enclosing(scope.node, *_MEMBERS)
    return member is not None and _member_name(member) == named[1]


def _shape(type_: str) -> str:
    """Erasure changes the names of reference types, but nothing else."""
    element = type_.rstrip("[]")
    return type_ if element in PRIMITIVES.values() else type_.removeprefix(element)
