"""The pieces of source that javac makes each method from."""

import re
from functools import cached_property

from tree_sitter import Node

from irlsp.ir.frames import PRIMITIVES, Method, parameter_types
from irlsp.sources.java.syntax import (
    TYPE_BODIES,
    TYPES,
    child_of_type,
    descendants,
    enclosing,
    members,
    modifier,
    name_of,
    parameter_type,
    parameters,
    part,
)
from irlsp.sources.tree import Tree, first_line, last_line, parts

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


class Scope:
    def __init__(self, name: str, node: Node) -> None:
        self.name = name
        self.node = node
        body = child_of_type(node, *TYPE_BODIES) if name == CLASS else None
        self.lines = range(first_line(node), (first_line(body) if body else last_line(node)) + 1)

    @property
    def header(self) -> tuple[Node, Node]:
        """The first and last node of what a lens sits on."""
        node = self.node
        if self.name == LAMBDA:
            return node, child_of_type(node, "->") or node
        named = node.child_by_field_name("declarator") or node
        name = named.child_by_field_name("name") or (
            part(node, "type") if self.name == CLASS else node.children[0]
        )
        return name, name

    @property
    def is_constructor(self) -> bool:
        return self.node.type.endswith("constructor_declaration")

    @cached_property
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
    """Searching the whole tree is slow, so that is done only for lambdas and local classes."""

    def __init__(self, tree: Tree, file_stem: str) -> None:
        self._root = tree.root
        self._stem = file_stem
        self._compact = child_of_type(tree.root, "method_declaration") is not None
        self._members: dict[str, dict[str, list[Scope]]] = {}

    def of(self, method: Method) -> list[Scope]:
        holder = unnumbered(method.holder)
        if method.name.startswith(LAMBDA):
            named = [scope for scope in self._lambdas.get(holder, []) if _is_written_in(scope, method)]
        else:
            named = self._members_of(method.holder).get(method.name, [])
        return [scope for scope in named if scope.takes(method)]

    def headers(self, holder: str) -> list[Scope]:
        """Of the class, or else of the nearest one around it that is written."""
        while not (found := self._members_of(holder).get(CLASS, [])) and "$" in holder:
            holder = holder.rpartition("$")[0]
        return found

    def is_on_field(self, holder: str, line: int) -> bool:
        found = self._members_of(holder)
        scopes = (*found.get("<init>", []), *found.get("<clinit>", []))
        return any(line in scope.lines and scope.node.type == "field_declaration" for scope in scopes)

    def _members_of(self, holder: str) -> dict[str, list[Scope]]:
        """By the names of the methods that they are part of."""
        if holder not in self._members:
            found = self._members[holder] = {}
            name = unnumbered(holder)
            is_local = name != holder.rpartition(".")[2]
            for body in (not is_local and self._member_types.get(name)) or self._all_types.get(name, []):
                if owner := body.parent:
                    found.setdefault(CLASS, []).append(Scope(CLASS, owner))
                for member in members(body):
                    if member.type in _MEMBERS or member.type == "block":
                        scope = Scope(_member_name(member), member)
                        found.setdefault(scope.name, []).append(scope)
        return self._members[holder]

    @cached_property
    def _member_types(self) -> dict[str, list[Node]]:
        """The bodies of the types that are not in a method."""
        found: dict[str, list[Node]] = {self._stem: [self._root]} if self._compact else {}
        pending = [(f"{self._stem}$" if self._compact else "", self._root)]
        while pending:
            outer, body = pending.pop()
            for member in members(body):
                if member.type in TYPES:
                    name, inner = unnumbered(outer + name_of(member)), part(member, "body")
                    found.setdefault(name, []).append(inner)
                    pending.append((f"{name}$", inner))
        return found

    @cached_property
    def _all_types(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for body in descendants(self._root, *TYPE_BODIES):
            found.setdefault(self._holder(body), []).append(body)
        return found

    @cached_property
    def _lambdas(self) -> dict[str, list[Scope]]:
        found: dict[str, list[Scope]] = {}
        for node in descendants(self._root, *_FUNCTIONS):
            found.setdefault(self._holder(enclosing(node, *TYPE_BODIES)), []).append(Scope(LAMBDA, node))
        return found

    def _holder(self, body: Node | None) -> str:
        if body is None or body.parent is None:
            return self._stem  # A compact source file.
        owner = body.parent
        name = name_of(owner) if owner.type.endswith("_declaration") else ""
        outer = enclosing(owner, *TYPE_BODIES)
        return unnumbered(f"{self._holder(outer)}${name}" if outer or self._compact else name)


def unnumbered(holder: str) -> str:
    """The binary name without its package and numbers: `Outer$` for `demo.Outer$1`."""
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
