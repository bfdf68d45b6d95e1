"""What the names in a Java file stand for, as far as the workspace's sources tell."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from irlsp.sources.java.syntax import (
    JAVA,
    TYPE_BODIES,
    TYPES,
    child_of_type,
    descendants,
    enclosing,
    members,
    modifier,
    name_of,
    parameters,
    part,
)
from irlsp.sources.java.types import PATTERN_VARIABLES, FileTypes, Types
from irlsp.sources.text import Text
from irlsp.sources.tree import Tree, parts, source
from irlsp.sources.workspace import Sources

_PACKAGE = re.compile(r"(?:[a-z_]\w*\.)*")
_ADDS_ONLY_METHODS = re.compile(
    r"java\.lang\.(AutoCloseable|CharSequence|Cloneable|Comparable|Iterable|Object|Runnable)"
    r"|java\.io\.(Closeable|Serializable)"
    r"|java\.util\.(Comparator|Iterator|concurrent\.Callable)"
    r"|java\.util\.function\.\w*(Consumer|Function|Operator|Predicate|Supplier)"
)
_KEEPS_JDK_NAMES = re.compile(r"java\.(?!awt\.).*")
"""`Point2D` has a `Double` of its own."""


class Declared(NamedTuple):
    unit: "Unit"
    node: Node

    @property
    def members(self) -> list[Node]:
        body = child_of_type(self.node, *TYPE_BODIES)
        return members(body) if body else []


class Ancestors(NamedTuple):
    """All the supertypes of a type, however far up."""

    sources: list[Declared]
    others: list[str]
    """Those without a source. The name is empty where it is not sure."""

    @property
    def are_known(self) -> bool:
        """Whether no field or nested type is inherited but those of `sources`."""
        return all(map(_ADDS_ONLY_METHODS.fullmatch, self.others))

    @property
    def names(self) -> set[str]:
        """Of the fields and nested types in `sources`."""
        found = [member for each in self.sources for member in each.members]
        fields = (each for member in found for each in member.children_by_field_name("declarator"))
        return {*map(name_of, fields), *(name_of(each) for each in found if each.type in TYPES)}


class Project:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._units: dict[str, Unit | None] = {}

    def find(self, qualified: str) -> Declared | None:
        """A type, by a name such as `demo.Outer.Inner`."""
        package = match[0] if (match := _PACKAGE.match(qualified)) else ""
        names = qualified.removeprefix(package).split(".")
        unit = self._unit(f"{package.replace('.', '/')}{names[0]}.java")
        node = _nested(unit.tree.root, names) if unit else None
        return Declared(unit, node) if unit and node else None

    def _unit(self, path: str) -> "Unit | None":
        if path not in self._units:
            found = self._sources.candidates(path, guest=False)
            text = self._sources.text(found.files[0]) if len(found.files) == 1 else None
            unit = Unit(text, self) if text and not found.doubtful else None
            self._units[path] = unit if unit and not unit.tree.root.has_error else None
        return self._units[path]


class Unit:
    """One file."""

    def __init__(self, text: Text, project: Project) -> None:
        self.tree = Tree(text, JAVA)
        self._project = project
        self._types = FileTypes()
        self._ancestors: dict[Node, Ancestors] = {}

    @cached_property
    def imports(self) -> dict[str, Node]:
        """By what they name, such as `java.util.*`."""
        found = (each for each in parts(self.tree.root) if each.type == "import_declaration")
        return {".".join(map(dotted, parts(each))): each for each in found}

    @cached_property
    def words(self) -> list[str]:
        """Each use of a name."""
        return list(map(source, descendants(self.tree.root, "identifier", "type_identifier")))

    def types(self, at: Node) -> Types:
        return Types(self._types, at)

    def declared(self, name: str, at: Node) -> Declared | None:
        """The type that a simple or qualified name means there, if the workspace has its source."""
        first, *rest = name.split(".")
        for scope in around(at):
            found = [Declared(self, node)] if (node := _nested(scope, [first])) else []
            if scope.type in TYPE_BODIES and scope.parent and not found:
                found = [
                    Declared(unit, node)
                    for unit, parent in self.ancestors(scope.parent).sources
                    if (node := _nested(part(parent, "body"), [first])) and not modifier(node, "private")
                ]
            for unit, outer in found:
                node = _nested(part(outer, "body"), rest) if rest else outer
                return Declared(unit, node) if node else None
        return next(filter(None, map(self._project.find, self._qualified(name))), None)

    def ancestors(self, type_: Node) -> Ancestors:
        if type_ not in self._ancestors:
            found = Ancestors([], [])
            for name in map(dotted, _supertypes(type_)):
                if parent := self.declared(name, type_):
                    above = parent.unit.ancestors(parent.node)
                    found.sources.extend([parent, *above.sources])
                    found.others.extend(above.others)
                else:
                    meant = self._qualified(name)
                    sure = meant if len(meant) == 1 else filter(_ADDS_ONLY_METHODS.fullmatch, meant)
                    found.others.append(next(iter(sure), ""))
            self._ancestors[type_] = found
        return self._ancestors[type_]

    def means(self, name: str, qualified: str, at: Node) -> bool:
        """Whether a name there stands for this class of the JDK, which is no nested one."""
        return qualified in self._qualified(name) and not self.declared(name, at)

    def may_inherit_type(self, name: str, at: Node) -> bool:
        """Whether a class around that place may inherit a type with the simple name of one of the JDK's."""
        above = [self.ancestors(each) for each in types_around(at)]
        others = (other for each in above for other in each.others)
        return any(name in each.names for each in above) or not all(map(_KEEPS_JDK_NAMES.fullmatch, others))

    def variable(self, at: Node, name: str = "") -> Node | None:
        """As `Types.declaration`, but None where the name may mean something else."""
        name = name or source(at)
        found = self.types(at).declaration(at, name)
        if found is None or found.type in PATTERN_VARIABLES:
            return None
        for type_ in types_around(at):
            if found.start_byte in range(*type_.byte_range):
                break
            above, inside = self.ancestors(type_), Declared(self, type_).members
            constants = (name_of(each) for each in inside if each.type == "enum_constant")
            if not above.are_known or name in above.names or name in constants:
                return None
        return found

    def type_of(self, value: Node) -> str:
        """As `Types.of`, but empty unless each name that it rests on is sure."""
        for node in descendants(value, "identifier", "method_invocation"):
            parent = node.parent or node
            if node.type == "method_invocation":
                if not self.own_method(node):
                    return ""
            elif node not in (part(parent, "name"), part(parent, "field")):
                variable = self.variable(node)
                if not variable or (_is_inferred(variable) and not self.type_of(part(variable, "value"))):
                    return ""
        return self.types(value).of(value)

    def own_method(self, call: Node) -> Node | None:
        """The method of the same class that a call without arguments means. No overload can be preferred."""
        callees = [each for each in self.types(call).callees(call) if not parameters(each)]
        body = enclosing(call, *TYPE_BODIES)
        return next((each for each in callees if enclosing(each, *TYPE_BODIES) == body), None)

    def _qualified(self, name: str) -> list[str]:
        """All that it may be short for, in the order that the compiler tries."""
        first, dot, rest = name.partition(".")
        if imported := [each + dot + rest for each in self.imports if each.endswith(f".{first}")]:
            return imported
        if dot and first[:1].islower():
            return [name]
        package = child_of_type(self.tree.root, "package_declaration")
        own = f"{dotted(parts(package)[-1])}." if package else ""
        whole = [each.removesuffix("*") for each in self.imports if each.endswith("*")]
        return [prefix + name for prefix in (own, *whole, "java.lang.")]


def around(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def types_around(node: Node) -> list[Node]:
    """From the innermost. An anonymous class is its `new`, or its enum constant."""
    return [each.parent for each in around(node) if each.type in TYPE_BODIES and each.parent]


def dotted(node: Node | None) -> str:
    """A name as it is written, without spaces and type arguments."""
    if node and node.type in ("generic_type", "scoped_type_identifier"):
        return ".".join(dotted(each) for each in parts(node) if each.type != "type_arguments")
    return "".join(source(node).split())


def _supertypes(type_: Node) -> list[Node]:
    """Of a declaration, or of the `new` that makes an anonymous class."""
    if type_.type == "object_creation_expression":
        return [part(type_, "type")]
    clauses = [
        each
        for each in type_.children
        if each.type in ("superclass", "super_interfaces", "extends_interfaces")
    ]
    named = [each for clause in clauses for each in parts(clause)]
    return [each for entry in named for each in (parts(entry) if entry.type == "type_list" else [entry])]


def _is_inferred(variable: Node) -> bool:
    declaration = variable.parent or variable
    return variable.type == "variable_declarator" and source(part(declaration, "type")) == "var"


def _nested(scope: Node, names: list[str]) -> Node | None:
    found = next((each for each in members(scope) if each.type in TYPES and name_of(each) == names[0]), None)
    return _nested(part(found, "body"), names[1:]) if found and names[1:] else found
