"""A Java frame in a text that may not be the one that was compiled."""

import re
from functools import cached_property
from pathlib import PurePath

from irlsp.ir.frames import HostFrame, Method
from irlsp.sources.instructions import Instructions, Lines, essential
from irlsp.sources.java.matching import callee_of, may_be_unwritten, test_for
from irlsp.sources.java.operations import Act, Operation
from irlsp.sources.java.order import narrow
from irlsp.sources.java.scopes import CLASS, Scope, Scopes
from irlsp.sources.java.syntax import Syntax
from irlsp.sources.java.types import Types
from irlsp.sources.java.walk import operations_of
from irlsp.sources.place import Located, Outline, Precision, Wanted
from irlsp.sources.text import Text

_GENERATED = re.compile(r"<init>|<clinit>|\$?values|valueOf|access\$\d+|\$deserializeLambda\$")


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
            self._operations[scope] = [] if scope.name == CLASS else operations_of(scope.node, self._types)
        return self._operations[scope]

    def outline(self, scope: Scope) -> Outline:
        header = self.syntax.span(*scope.header)
        return Outline(header, header if scope.name == CLASS else self.syntax.span(scope.node, scope.node))


class _CompiledMethod:
    """One method's instructions, laid against its source."""

    def __init__(self, file: _File, method: Method, seen: Lines) -> None:
        self._file = file
        self._method = method
        self._seen = seen
        wants = (wanted for line in seen.values() for each in line.values() for wanted in each)
        self._called = {callee.name for wanted in wants if (callee := callee_of(wanted))}
        self._narrowed: dict[tuple[Scope, int], dict[int, list[int]]] = {}
        self.written = file.scopes.of(method)
        self.generated = [header for header in file.scopes.headers(method) if self._may_be_generated(header)]

    def _may_be_generated(self, header: Scope) -> bool:
        is_bridge = self._method.name in self._called
        return (
            is_bridge
            or header.node.type == "record_declaration"
            or bool(_GENERATED.fullmatch(self._method.name))
        )

    def covering(self, line: int) -> list[Scope]:
        """Where several lambdas share the line, those that have all that the compiled one does."""
        scopes = [scope for scope in self.written if scope.covers(line)]
        if len(scopes) > 1:
            scopes = [scope for scope in scopes if self._explains_all(scope)] or scopes
            scopes = [scope for scope in scopes if scope.node.type != "method_reference"] or scopes
        return scopes or [header for header in self.generated if header.covers(line)]

    def _explains_all(self, scope: Scope) -> bool:
        return all(
            self._choices(scope, line, wants) or any(map(may_be_unwritten, wants))
            for line, instructions in self._seen.items()
            for wants in instructions.values()
        )

    @cached_property
    def has_moved(self) -> bool:
        """A line may have the right kind of expression by chance, but then the method's other lines don't."""
        for line, instructions in self._seen.items():
            scopes = self.covering(line)
            if not scopes or (
                max(instructions) >= 0 and all(line < scope.first_code_line for scope in scopes)
            ):
                return True
            if any(self._is_elsewhere(scopes, line, wants) for wants in instructions.values()):
                return True
        return False

    def _is_elsewhere(self, scopes: list[Scope], line: int, wants: list[Wanted]) -> bool:
        if any(map(may_be_unwritten, wants)) or any(self._choices(scope, line, wants) for scope in scopes):
            return False
        return any(
            operation.name and test_for(wanted, set())(operation)
            for wanted in wants
            for scope in scopes
            for operation in self._file.operations(scope)
            if operation.act in ((Act.CALL,) if callee_of(wanted) else (Act.NEW, Act.ARRAY))
        )

    def sources(self, scope: Scope, line: int, bci: int, wanted: Wanted) -> list[Operation]:
        """The operations that an instruction may have come from."""
        own = self._choices(scope, line, [wanted])
        if len(own) > 1:
            allowed = self._narrow(scope, line).get(bci, own)
            own = [index for index in own if index in allowed] or own
        found = [self._file.operations(scope)[index] for index in own]
        return [operation for operation in found if operation.likely] or found

    def _narrow(self, scope: Scope, line: int) -> dict[int, list[int]]:
        if (scope, line) not in self._narrowed:
            operations = self._file.operations(scope)
            near = {each for operation in operations if line in operation.lines for each in operation.lines}
            choices, descriptors = {}, {}
            for each in near:
                for bci, wants in self._seen.get(each, {}).items():
                    if bci >= 0 and (indexes := self._choices(scope, each, wants)):
                        choices[bci] = indexes
                        descriptors[bci] = max(
                            wanted.callee.descriptor if wanted.callee else "" for wanted in wants
                        )
            self._narrowed[scope, line] = narrow(choices, operations, descriptors)
        return self._narrowed[scope, line]

    def _choices(self, scope: Scope, line: int, wants: list[Wanted]) -> list[int]:
        """The indexes of the operations on the line that fit all that is known of an instruction."""
        on_line = [
            (index, each) for index, each in enumerate(self._file.operations(scope)) if line in each.lines
        ]
        tests = (test_for(wanted, self._called) for wanted in wants)
        fitting = [{index for index, each in on_line if test(each)} for test in tests]
        return sorted(set.intersection(*filter(None, fitting))) if any(fitting) else []


class JavaLocator:
    """Locates the frames that one run has in one file. A `trusted` text is known to be what was compiled."""

    def __init__(self, text: Text, file_name: str, instructions: Instructions, *, trusted: bool) -> None:
        self._text = text
        self._file_name = file_name
        self._instructions = instructions
        self._trusted = trusted
        self._methods: dict[Method, _CompiledMethod] = {}

    @cached_property
    def _file(self) -> _File:
        return _File(self._text, self._file_name)

    def misfits(self) -> int:
        """How many of the run's methods don't fit this text."""
        return sum(self._compiled(method).has_moved for method in self._instructions.methods())

    def locate_function(self, frame: HostFrame) -> Located | None:
        compiled = self._compiled(frame.method)
        scopes = compiled.written if frame.line is None else compiled.covering(frame.line)
        if any(scope.name == "<init>" for scope in scopes):  # Initializers are part of each constructor.
            constructors = [scope for scope in compiled.written if scope.is_constructor]
            scopes = [scope for scope in scopes if scope.is_constructor] or constructors or scopes
        if len(scopes) > 1:
            scopes = [scope for scope in scopes if scope.takes_exactly(frame.method)] or scopes
        if len(scopes) != 1 and frame.line is None:
            scopes = compiled.generated
        if len(scopes) == 1:
            return Located.on(self._file.outline(scopes[0]))
        span = self._text.line_span(frame.line) if scopes and frame.line else None
        return Located.on(Outline(span, span)) if span else None

    def locate(self, frame: HostFrame, wanted: Wanted) -> Located | None:
        located = self._locate(frame, essential(wanted))
        if located is None and self._trusted and frame.line and (span := self._text.line_span(frame.line)):
            return Located(span, Precision.LINE)
        return located

    def _locate(self, frame: HostFrame, wanted: Wanted) -> Located | None:
        line = frame.line
        if line is None:
            return self.locate_function(frame)
        compiled = self._compiled(frame.method)
        scopes = compiled.covering(line)
        if not scopes or (not self._trusted and compiled.has_moved):
            return None
        if scopes[0].name == CLASS:
            return Located.on(self._file.outline(scopes[0]))
        found = {
            each.shown: scope for scope in scopes for each in compiled.sources(scope, line, frame.bci, wanted)
        }
        if len(found) == 1:
            [(shown, scope)] = found.items()
            return Located(self._file.syntax.span(*shown), Precision.EXPRESSION, self._file.outline(scope))
        span = self._text.line_span(line)
        if span is None or self._file.syntax.in_comment(span) or not (found or may_be_unwritten(wanted)):
            return None
        return Located(span, Precision.LINE, self._file.outline(scopes[0]))

    def _compiled(self, method: Method) -> _CompiledMethod:
        if method not in self._methods:
            self._methods[method] = _CompiledMethod(self._file, method, self._instructions.lines(method))
        return self._methods[method]
