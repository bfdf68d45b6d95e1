"""A parsed Java file, which works out only what it is asked for."""

from functools import cached_property
from pathlib import PurePath

from irlsp.sources.java.operations import Operation
from irlsp.sources.java.scopes import CLASS, Scope, Scopes
from irlsp.sources.java.syntax import JAVA
from irlsp.sources.java.types import FileTypes, Types
from irlsp.sources.java.walk import operations_of
from irlsp.sources.origins import uses_lombok
from irlsp.sources.place import Outline
from irlsp.sources.text import Text
from irlsp.sources.tree import Tree


class JavaFile:
    def __init__(self, text: Text, name: str) -> None:
        self.text = text
        self.tree = Tree(text, JAVA)
        self.scopes = Scopes(self.tree, PurePath(name).stem)
        self._file_types = FileTypes()
        self._types: dict[Scope, Types] = {}
        self._operations: dict[tuple[Scope, range, bool], list[Operation] | None] = {}
        self._outlines: dict[Scope, Outline] = {}

    @cached_property
    def is_rewritten(self) -> bool:
        """Whether the compiler was given other code than this."""
        return uses_lombok(self.text)

    def types(self, scope: Scope) -> Types:
        if scope not in self._types:
            self._types[scope] = Types(self._file_types, scope.node)
        return self._types[scope]

    def operations(self, scope: Scope, lines: range, *, typed: bool) -> list[Operation] | None:
        """Of the statements that touch these lines. None where they nest too deeply to tell."""
        key = scope, lines, typed
        if key not in self._operations:
            types = self.types(scope) if typed else None
            try:
                found = [] if scope.name == CLASS else operations_of(self.tree, scope.node, lines, types)
            except RecursionError:
                found = None
            self._operations[key] = found
        return self._operations[key]

    def outline(self, scope: Scope) -> Outline:
        if scope not in self._outlines:
            header = self.tree.span(*scope.header)
            extent = header if scope.name == CLASS else self.tree.span(scope.node, scope.node)
            self._outlines[scope] = Outline(header, extent)
        return self._outlines[scope]

    def has_code(self, line: int) -> bool:
        span = self.text.line_span(line)
        return span is not None and not self.tree.in_comment(span)
