"""Chooses among the operations on a line, by all that a run shows of the method."""

from functools import cached_property

from irlsp.ir.frames import Method, parameter_types
from irlsp.sources.instructions import Lines
from irlsp.sources.java.file import JavaFile
from irlsp.sources.java.matching import class_name, fits, pattern_of
from irlsp.sources.java.operations import Act, Operation
from irlsp.sources.java.order import narrow
from irlsp.sources.java.scopes import Scope
from irlsp.sources.java.types import Types, may_be_passed
from irlsp.sources.place import Wanted
from irlsp.sources.tree import parts


class Chooser:
    """For one compiled method in one scope."""

    def __init__(self, file: JavaFile, scope: Scope, seen: Lines) -> None:
        self._file = file
        self._scope = scope
        self._seen = seen
        self._narrowed: dict[range, dict[int, list[int]]] = {}

    def sources(self, line: int, bci: int, wanted: Wanted) -> list[Operation]:
        """The operations that an instruction may have come from, in their order."""
        pattern, lines = pattern_of(wanted), range(line, line + 1)
        if not pattern.needs_types:
            written = self._file.operations(self._scope, lines, typed=False) or []
            found = [each for each in written if line in each.lines and fits(each, pattern.exact)]
            if len(found) == 1 or not pattern.exact:
                return found

        # The order on one line may follow from the lines that its operations share.
        shared = [each.lines for each in self._typed(lines) if line in each.lines and each.subject] or [lines]
        lines = range(min(each.start for each in shared), max(each.stop for each in shared))
        operations = self._typed(lines)
        others = self._seen.get(line, {}).get(bci, []) if bci >= 0 else []
        own = self._choices(operations, line, [wanted]) or self._choices(operations, line, others)
        own = own or self._guesses(operations, line, wanted)
        if len(own) > 1:
            allowed = self._narrow(lines).get(bci, own)
            own = [index for index in own if index in allowed] or own
        found = [operations[index] for index in own]
        return [each for each in found if self._is_likely(each)] or found

    def _typed(self, lines: range) -> list[Operation]:
        return self._file.operations(self._scope, lines, typed=True) or []

    def _narrow(self, lines: range) -> dict[int, list[int]]:
        if lines not in self._narrowed:
            operations = self._typed(lines)
            choices, descriptors = {}, {}
            for line in lines:
                for bci, wants in self._seen.get(line, {}).items():
                    if bci >= 0 and (indexes := self._choices(operations, line, wants)):
                        choices[bci] = indexes
                        descriptors[bci] = max(
                            each.callee.descriptor if each.callee else "" for each in wants
                        )
                    elif bci >= 0 and (indexes := self._guesses(operations, line, wants[0], every=True)):
                        choices[bci] = indexes
            self._narrowed[lines] = narrow(choices, operations, descriptors)
        return self._narrowed[lines]

    def _choices(self, operations: list[Operation], line: int, wants: list[Wanted]) -> list[int]:
        """The indexes of the operations on the line that fit all that is known of an instruction."""
        found: list[int] = []
        for wanted in wants:
            exact = pattern_of(wanted).exact
            own = [at for at, each in enumerate(operations) if line in each.lines and fits(each, exact)]
            if len(own) > 1 and (callee := wanted.callee) and callee.descriptor:
                types = self._file.types(self._scope)
                own = [at for at in own if _may_call(operations[at], callee, types)] or own
            found = [at for at in found if at in own] or found or own
        return found

    def _guesses(
        self, operations: list[Operation], line: int, wanted: Wanted, every: bool = False
    ) -> list[int]:
        """Where the line lacks its name: the same elsewhere in the statement, or what may hide it."""
        pattern = pattern_of(wanted)
        if pattern.may_be_unwritten:
            return []
        # Compilers differ in which line of a statement they give an instruction.
        found = [
            at for at, each in enumerate(operations) if each.name and (each.act, each.name) in pattern.exact
        ]
        for loose in pattern.loose:
            if every or not found:
                found += [
                    at for at, each in enumerate(operations) if line in each.lines and fits(each, loose)
                ]
        return sorted(set(found))

    def _is_likely(self, operation: Operation) -> bool:
        if operation.act is not Act.VARARGS:
            return operation.likely
        arguments = parts(operation.node.child_by_field_name("arguments"))
        if arguments and arguments[-1].type == "array_creation_expression":
            return False
        return operation.likely or operation.name in self._take_arrays

    @cached_property
    def _take_arrays(self) -> set[str]:
        """The names of the callees whose last parameter is an array."""
        callees = (each.callee for line in self._seen.values() for wants in line.values() for each in wants)
        return {
            class_name(callee.holder) if callee.name == "<init>" else callee.name
            for callee in callees
            if callee and "".join(parameter_types(callee.descriptor)).endswith("[]")
        }


def _may_call(operation: Operation, callee: Method, types: Types) -> bool:
    """Whether the arguments fit the descriptor. A constructor may take more than it is seen to be given."""
    if operation.act is not Act.CALL or operation.name != callee.name or operation.subject is None:
        return True
    arguments, taken = (
        parts(operation.subject.child_by_field_name("arguments")),
        parameter_types(callee.descriptor),
    )
    if taken and taken[-1].endswith("[]"):
        return len(arguments) >= len(taken) - 1
    return len(arguments) == len(taken) and all(map(may_be_passed, map(types.of, arguments), taken))
