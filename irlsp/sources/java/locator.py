"""A Java frame in a text that may not be the one that was compiled."""

import re
from functools import cached_property, lru_cache
from pathlib import PurePath

from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Compilation
from irlsp.sources.java.matching import callee_of, may_be_unwritten, narrow, test_for
from irlsp.sources.java.operations import Act, Operation, Operations
from irlsp.sources.java.scopes import CLASS, LAMBDA, Scope, Scopes
from irlsp.sources.java.syntax import Syntax, parameters
from irlsp.sources.java.types import Types
from irlsp.sources.place import Located, Outline, Precision, Wanted
from irlsp.sources.text import Text

_GENERATED = re.compile(r"<init>|<clinit>|\$?values|valueOf|access\$\d+|\$deserializeLambda\$")

_Instructions = dict[tuple[int, int], list[Wanted]]
"""What a compilation shows of one method, by line and bytecode index."""


class _File:
    def __init__(self, text: Text, name: str) -> None:
        self.syntax = Syntax(text)
        self.scopes = Scopes(self.syntax, PurePath(name).stem)
        self._operations: dict[Scope, list[Operation]] = {}

    @cached_property
    def _types(self) -> Types:
        return Types(self.syntax)

    def operations(self, scope: Scope) -> list[Operation]:
        if scope not in self._operations:
            self._operations[scope] = [] if scope.name == CLASS else Operations(self._types, scope.node).list
        return self._operations[scope]

    def outline(self, scope: Scope) -> Outline:
        header = self.syntax.span(*scope.header)
        return Outline(header, header if scope.name == CLASS else self.syntax.span(scope.node, scope.node))


_parse = lru_cache(maxsize=32)(_File)


class JavaLocator:
    """Locates the frames that one compilation has in one file."""

    def __init__(self, text: Text, file_name: str, compilation: Compilation) -> None:
        self._file = _parse(text, file_name)
        self._seen = _instructions(compilation, file_name)
        self._moved: dict[Method, bool] = {}

    def locate_function(self, frame: HostFrame) -> Located | None:
        method = frame.method
        scopes = self._file.scopes.of(method) if frame.line is None else self._covering(frame, frame.line)
        if len(scopes) > 1:
            exact = [scope for scope in scopes if scope.takes_exactly(method) and parameters(scope.node)]
            written = [scope for scope in scopes if scope.node.type.endswith("constructor_declaration")]
            scopes = exact or [scope for scope in written if scope.takes_exactly(method)] or written or scopes
        if len(scopes) > 1:
            scopes = self._plausible(scopes, method)
        if not scopes and frame.line is None:
            scopes = [scope for scope in self._file.scopes.headers(method) if self._generates(scope, method)]
        if (
            len(scopes) > 1
            and frame.line is not None
            and (span := self._file.syntax.text.line_span(frame.line))
        ):
            return Located.on(Outline(span, span))
        return Located.on(self._file.outline(scopes[0])) if len(scopes) == 1 else None

    def locate(self, frame: HostFrame, wanted: Wanted) -> Located | None:
        line = frame.line
        if line is None:
            return self.locate_function(frame)
        scopes = self._covering(frame, line)
        if not scopes or self._has_moved(frame.method):
            return None
        if scopes[0].name == CLASS:
            return Located.on(self._file.outline(scopes[0]))
        scopes = self._plausible(scopes, frame.method)
        found = {each.shown: scope for scope in scopes for each in self._sources(scope, frame, line, wanted)}
        if len(found) == 1:
            [(shown, scope)] = found.items()
            return Located(self._file.syntax.span(*shown), Precision.EXPRESSION, self._file.outline(scope))
        span = self._file.syntax.text.line_span(line)
        if span is None or self._file.syntax.in_comment(span) or not (found or may_be_unwritten(wanted)):
            return None
        return Located(span, Precision.LINE, self._file.outline(scopes[0]))

    def _covering(self, frame: HostFrame, line: int) -> list[Scope]:
        scopes = [scope for scope in self._file.scopes.of(frame.method) if scope.covers(line)]
        headers = self._file.scopes.headers(frame.method)
        return scopes or [
            each for each in headers if each.covers(line) and self._generates(each, frame.method)
        ]

    def _generates(self, header: Scope, method: Method) -> bool:
        """Whether the compiler may have written the method: a record's accessor, or a bridge."""
        if _GENERATED.fullmatch(method.name) or header.node.type == "record_declaration":
            return True
        wants = (wanted for each in self._seen.get(method, {}).values() for wanted in each)
        return any((callee := callee_of(wanted)) and callee.name == method.name for wanted in wants)

    def _plausible(self, scopes: list[Scope], method: Method) -> list[Scope]:
        """Of the lambdas on one line, those that have all that the compiled one does."""
        seen = self._seen.get(method, {})
        fitting = [
            scope
            for scope in scopes
            if all(
                self._choices(scope, method, line, each) or all(map(may_be_unwritten, each))
                for (line, _), each in seen.items()
            )
        ]
        written = [scope for scope in fitting or scopes if scope.node.type != "method_reference"]
        return (written if scopes[0].name == LAMBDA else fitting) or scopes

    def _has_moved(self, method: Method) -> bool:
        """A line may have the right kind of expression by chance. The method's other lines show that."""
        if method not in self._moved:
            scopes = self._file.scopes.of(method)
            seen = self._seen.get(method, {})
            self._moved[method] = any(
                self._is_astray(scopes, method, *at, wants) for at, wants in seen.items()
            )
        return self._moved[method]

    def _is_astray(
        self, scopes: list[Scope], method: Method, line: int, bci: int, wants: list[Wanted]
    ) -> bool:
        covering = self._covering(HostFrame(method), line)
        if not covering or (bci >= 0 and all(line < scope.first_code_line for scope in covering)):
            return True
        if any(map(may_be_unwritten, wants)) or any(
            self._choices(each, method, line, wants) for each in covering
        ):
            return False
        test = test_for(wants[0], set())
        named = (Act.NEW, Act.ARRAY, Act.CALL)
        return any(
            each.act in named and each.name and test(each)
            for scope in covering
            for each in self._file.operations(scope)
        )

    def _choices(self, scope: Scope, method: Method, line: int, wants: list[Wanted]) -> list[int]:
        """The operations that an instruction may be, by all that is known of it."""
        seen = self._seen.get(method, {}).values()
        called = {callee.name for each in seen for wanted in each if (callee := callee_of(wanted))}
        on_line = [
            (index, each) for index, each in enumerate(self._file.operations(scope)) if line in each.lines
        ]
        tests = [test_for(wanted, called) for wanted in wants]
        fitting = [{index for index, each in on_line if test(each)} for test in tests]
        return sorted(set.intersection(*filter(None, fitting))) if any(fitting) else []

    def _sources(self, scope: Scope, frame: HostFrame, line: int, wanted: Wanted) -> list[Operation]:
        operations = self._file.operations(scope)
        own = self._choices(scope, frame.method, line, [wanted])
        if len(own) > 1 and frame.bci >= 0:
            seen = self._seen.get(frame.method, {})
            others = {bci: wants for (at, bci), wants in seen.items() if at == line and bci >= 0}
            choices = {bci: self._choices(scope, frame.method, line, wants) for bci, wants in others.items()}
            choices[frame.bci] = [index for index in own if index in choices.get(frame.bci, own)] or own
            own = narrow({bci: each for bci, each in choices.items() if each}, operations)[frame.bci]
        found = [operations[index] for index in own]
        return [each for each in found if each.likely] or found


def _instructions(compilation: Compilation, file_name: str) -> dict[Method, _Instructions]:
    seen: dict[Method, _Instructions] = {}

    def add(frame: HostFrame, wanted: Wanted) -> None:
        if frame.line is not None and frame.file in (file_name, None):
            wants = seen.setdefault(frame.method, {}).setdefault((frame.line, frame.bci), [])
            if wanted not in wants:
                wants.append(wanted)

    for site in compilation.sites:
        callee = None
        for frame in site.position.host:
            add(frame, Wanted(site.kind, site.subject, callee))
            callee = frame.method
    return seen
