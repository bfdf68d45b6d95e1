"""A Java frame in a text that may not be the one that was compiled."""

import re
from functools import cached_property

from tree_sitter import Node

from irlsp.ir.frames import HostFrame, Method, Span
from irlsp.sources.instructions import Instructions, Lines, essential
from irlsp.sources.java.changes import is_elsewhere, is_missing, is_out_of_place, is_spelled
from irlsp.sources.java.choosing import Chooser
from irlsp.sources.java.file import JavaFile
from irlsp.sources.java.operations import Act, Operation
from irlsp.sources.java.scopes import CLASS, Scope
from irlsp.sources.java.syntax import is_annotated
from irlsp.sources.place import Located, Outline, Precision, Wanted
from irlsp.sources.text import Text

_GENERATED = re.compile(r"<init>|<clinit>|values|valueOf")
_SYNTHETIC = re.compile(r"(?!lambda\$).*\$.*")
_OF_CALLS = (Act.CALL, Act.VARARGS)
_BEFORE_ANY_TYPE = ("/", "package ", "import ")


class _CompiledMethod:
    """One method's instructions, laid against its source."""

    def __init__(self, file: JavaFile, method: Method, instructions: Instructions) -> None:
        self._file = file
        self._method = method
        self._instructions = instructions
        self._choosers: dict[Scope, Chooser] = {}
        self.written = file.scopes.of(method)

    @cached_property
    def _seen(self) -> Lines:
        return self._instructions.lines(self._method)

    @cached_property
    def _compiled(self) -> Lines:
        return self._instructions.lines(self._method, with_samples=False)

    def chooser(self, scope: Scope) -> Chooser:
        if scope not in self._choosers:
            self._choosers[scope] = Chooser(self._file, scope, self._seen)
        return self._choosers[scope]

    def covering(self, line: int) -> list[Scope]:
        """Where several lambdas share the line, those that have all that the compiled one does."""
        scopes = [scope for scope in self.written if line in scope.lines]
        if len(scopes) > 1:
            scopes = [scope for scope in scopes if self._explains_all(scope)] or scopes
            scopes = [scope for scope in scopes if scope.node.type != "method_reference"] or scopes
        return scopes or self.generated(line)

    def generated(self, line: int | None) -> list[Scope]:
        """The header of its class, if a compiler may have written the method and given it this line."""
        headers = self._file.scopes.headers(self._method.holder)
        own = [each for each in headers if line is None or line in each.lines]
        if line is not None and self._is_generated_anywhere(line):
            return own or headers[:1]
        seen = [each for line in self._seen.values() for wants in line.values() for each in wants]
        is_bridge = any(each.callee and each.callee.name == self._method.name for each in seen)
        # A first tier's compilation shows no call, so then only the line and a namesake tell.
        is_bridge |= bool(line and self.written) and all(each == Wanted() for each in seen)
        if is_bridge or _GENERATED.fullmatch(self._method.name) or _SYNTHETIC.match(self._method.name):
            return own
        return [
            each
            for each in own
            if each.node.type == "record_declaration" or (not self.written and is_annotated(each.node))
        ]

    def _is_generated_anywhere(self, line: int) -> bool:
        code = self._file.text.line(line).lstrip()
        if line == 1 and (not code or code.startswith(_BEFORE_ANY_TYPE)):
            return True  # Eclipse's compiler gives this line to what has none.
        if self._file.is_rewritten and (
            "@" in code or self._file.scopes.is_on_field(self._method.holder, line)
        ):
            return True
        is_switch_table = self._method.name == "<clinit>" and self._method.holder.rpartition("$")[2].isdigit()
        return not self.written and (is_switch_table or bool(_SYNTHETIC.match(self._method.name)))

    def _explains_all(self, scope: Scope) -> bool:
        return all(
            line in scope.lines and not any(self._lacks([scope], line, wants) for wants in by_index.values())
            for line, by_index in self._seen.items()
        )

    def _lacks(self, scopes: list[Scope], line: int, wants: list[Wanted]) -> bool:
        return all(
            not is_spelled(self._file, line, each) and self._is_missing(scopes, line, each) for each in wants
        )

    def lacks(self, scopes: list[Scope], line: int, bci: int, wanted: Wanted) -> bool:
        """A chain may have a frame that is no call, such as that of a method reference, so others count."""
        others = self._seen.get(line, {}).get(bci, []) if bci >= 0 else []
        wants = [each for each in others if each != Wanted()]
        return all(self._is_missing(scopes, line, each) for each in (wanted, *wants))

    def _is_missing(self, scopes: list[Scope], line: int, wanted: Wanted) -> bool:
        def has(lines: Lines) -> bool:
            return any(wanted in wants for wants in lines.get(line, {}).values())

        sampled = self._method in self._instructions.sampled and has(self._seen) and not has(self._compiled)
        return is_missing(self._file, scopes, line, wanted, sampled=sampled)

    @cached_property
    def has_moved(self) -> bool:
        """A line may have the right kind of expression by chance, but then the method's other lines don't."""
        for line, by_index in self._seen.items():
            scopes = self.covering(line)
            if scopes and scopes[0].name == CLASS:
                continue
            if is_out_of_place(self._file, scopes, line, self._seen):
                return True
            for wants in by_index.values():
                if self._lacks(scopes, line, wants) and any(
                    is_elsewhere(self._file, scopes, w) for w in wants
                ):
                    return True
        return False

    def fits(self) -> bool:
        return not self.has_moved and not any(
            self._lacks(self.covering(line), line, wants) and not self._file.is_rewritten
            for line, by_index in self._seen.items()
            for wants in by_index.values()
        )


class JavaLocator:
    """Locates the frames that one run has in one file. A `trusted` text is known to be what was compiled."""

    def __init__(self, text: Text, file_name: str, instructions: Instructions, *, trusted: bool) -> None:
        self._text = text
        self._file_name = file_name
        self._instructions = instructions
        self._trusted = trusted
        self._methods: dict[Method, _CompiledMethod] = {}

    def misfits(self) -> int:
        """How many of the run's methods don't fit this text."""
        return sum(not self._compiled(method).fits() for method in self._instructions.methods())

    def locate_function(self, frame: HostFrame) -> Located | None:
        compiled = self._compiled(frame.method)
        scopes = compiled.written if frame.line is None else compiled.covering(frame.line)
        if any(scope.name == "<init>" for scope in scopes):  # Initializers are part of each constructor.
            constructors = [scope for scope in compiled.written if scope.is_constructor]
            scopes = [scope for scope in scopes if scope.is_constructor] or constructors or scopes
        if len(scopes) > 1:
            scopes = [scope for scope in scopes if scope.takes_exactly(frame.method)] or scopes
        if len(scopes) != 1 and frame.line is None:
            scopes = compiled.generated(None)
        if len(scopes) == 1:
            return Located.on(self._file.outline(scopes[0]))
        span = self._line(frame.line) if frame.line and (scopes or self._is_unchecked(compiled)) else None
        return Located.on(Outline(span, span)) if span else None

    def locate(self, frame: HostFrame, wanted: Wanted) -> Located | None:
        """None where the text is seen to have changed."""
        line, wanted = frame.line, essential(wanted)
        if line is None:
            return self.locate_function(frame)
        compiled = self._compiled(frame.method)
        scopes = compiled.covering(line)
        if not self._is_unchecked(compiled) and self._has_changed(compiled, scopes, line, frame.bci, wanted):
            return None
        if scopes and scopes[0].name == CLASS:
            return Located.on(self._file.outline(scopes[0]))
        for_scope = {scope: compiled.chooser(scope).sources(line, frame.bci, wanted) for scope in scopes}
        found = [(scope, operations) for scope, operations in for_scope.items() if operations]
        if len(found) == 1 and (shown := _one_expression(found[0][1])):
            return Located(
                self._file.tree.span(*shown), Precision.EXPRESSION, self._file.outline(found[0][0])
            )
        span = self._line(line)
        if span is None:
            return None
        return Located(span, Precision.LINE, self._file.outline(scopes[0]) if scopes else None)

    def _is_unchecked(self, compiled: _CompiledMethod) -> bool:
        """A method that is not found may be in a part that the grammar can't parse."""
        return self._trusted or (not compiled.written and self._file.tree.root.has_error)

    def _has_changed(
        self, compiled: _CompiledMethod, scopes: list[Scope], line: int, bci: int, wanted: Wanted
    ) -> bool:
        if not scopes or compiled.has_moved:
            return True
        if scopes[0].name == CLASS:
            return False
        return not self._file.has_code(line) or (
            compiled.lacks(scopes, line, bci, wanted) and not self._file.is_rewritten
        )

    def _line(self, line: int) -> Span | None:
        is_blank_but_sure = self._trusted and 1 <= line <= len(self._text.lines)
        return self._text.line_span(line) or (Span(line, 1, line, 1) if is_blank_but_sure else None)

    @cached_property
    def _file(self) -> JavaFile:
        return JavaFile(self._text, self._file_name)

    def _compiled(self, method: Method) -> _CompiledMethod:
        if method not in self._methods:
            self._methods[method] = _CompiledMethod(self._file, method, self._instructions)
        return self._methods[method]


def _one_expression(operations: list[Operation]) -> tuple[Node, Node] | None:
    """Calls of one chain that can't be told apart are underlined together."""
    first, last = operations[0], operations[-1]
    if len({each.shown for each in operations}) == 1:
        return first.shown
    if all(each.act in _OF_CALLS and each.node.start_byte == last.node.start_byte for each in operations):
        return first.shown[0], last.shown[1]
    return None
