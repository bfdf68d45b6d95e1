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
    members,
    name_of,
    part,
)
from irlsp.sources.java.types import FileTypes, Types
from irlsp.sources.text import Text
from irlsp.sources.tree import Tree, parts, source
from irlsp.sources.workspace import Sources

_PACKAGE = re.compile(r"(?:[a-z_]\w*\.)*")


class Declared(NamedTuple):
    unit: "Unit"
    node: Node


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
            self._units[path] = Unit(text, self) if text and not found.doubtful else None
        return self._units[path]


class Unit:
    """One file."""

    def __init__(self, text: Text, project: Project) -> None:
        self.tree = Tree(text, JAVA)
        self._project = project
        self._types = FileTypes()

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
        first = name.partition(".")[0]
        for scope in around(at):
            if _nested(scope, [first]):
                node = _nested(scope, name.split("."))
                return Declared(self, node) if node else None
        return next(filter(None, map(self._project.find, self._qualified(name))), None)

    def means(self, name: str, qualified: str, at: Node) -> bool:
        """Whether a name there stands for this class of the JDK, which is no nested one."""
        return qualified in self._qualified(name) and not self.declared(name, at)

    def variable(self, name: Node) -> Node | None:
        """Its declaration. None also where it may be a field that a nested class inherits."""
        found = self.types(name).declaration(name)
        for body in around(name):
            if found and body.type in TYPE_BODIES and body.parent:
                if found.start_byte in range(*body.parent.byte_range):
                    break
                if supertypes(body.parent):
                    return None
        return found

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


def dotted(node: Node | None) -> str:
    """A name as it is written, without spaces and type arguments."""
    return "".join(source(node).partition("<")[0].split())


def supertypes(type_: Node) -> list[Node]:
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


def _nested(scope: Node, names: list[str]) -> Node | None:
    found = next((each for each in members(scope) if each.type in TYPES and name_of(each) == names[0]), None)
    return _nested(part(found, "body"), names[1:]) if found and names[1:] else found
