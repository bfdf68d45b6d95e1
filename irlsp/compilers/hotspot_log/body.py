"""A method's bytecode, as blocks and the instructions that do work."""

from bisect import bisect_left
from functools import cached_property
from itertools import zip_longest

from irlsp.compilers.hotspot_log.values import Values, trace_values
from irlsp.formats import bytecode as op
from irlsp.formats.bytecode import Instruction
from irlsp.formats.classfile import ClassFile, ClassFormatError, Code, Member
from irlsp.formats.hotspot_log.task import Scope
from irlsp.ir.frames import HostFrame, Method, type_name
from irlsp.ir.hidden_classes import is_linker

_NO_FALL_THROUGH = op.EXITS | {op.GOTO, op.GOTO_W, *op.SWITCHES}
_MAX_HANDLERS = 200


class Body:
    """The constructor raises `ClassFormatError` on damage; nothing else does."""

    def __init__(self, method: Method, file: ClassFile, code: Code) -> None:
        self.method = method
        self._file = file
        self._code = code
        self._frames: dict[int, HostFrame] = {}
        self.instructions = {instruction.bci: instruction for instruction in op.decode(code.bytecode)}
        self.members: dict[int, Member] = {}
        """The field or method that an instruction names."""
        self.allocations: dict[int, str] = {}
        """The type that an instruction allocates."""
        self.constructors: dict[int, int] = {}
        """The constructor call of each `new`."""
        self.calls: list[int] = []
        self.locks: list[int] = []
        self._resolve()
        self.blocks: dict[int, list[Instruction]] = {}
        self.successors: dict[int, list[int]] = {}
        """A conditional jump's target comes first. Exception handlers are no block's successors."""
        self.block_of: dict[int, int] = {}
        self._split()

    def frame(self, bci: int) -> HostFrame:
        if bci not in self._frames:
            self._frames[bci] = HostFrame(self.method, bci, self._file.source_file, self._code.line(bci))
        return self._frames[bci]

    @cached_property
    def predecessors(self) -> dict[int, list[int]]:
        predecessors: dict[int, list[int]] = {start: [] for start in self.blocks}
        for start, targets in self.successors.items():
            for target in targets:
                predecessors[target].append(start)
        return predecessors

    @cached_property
    def values(self) -> Values:
        try:
            return trace_values(self.blocks, self.successors, self.members, self._file.integer, self.catchers)
        except ClassFormatError:
            return Values()

    @cached_property
    def catchers(self) -> dict[int, list[int]]:
        """For each call that is guarded, the exception handlers that it may end in."""
        catchers: dict[int, list[int]] = {}
        for guarded, handler in self._code.handlers[:_MAX_HANDLERS]:
            calls = self.calls[bisect_left(self.calls, guarded.start) : bisect_left(self.calls, guarded.stop)]
            for bci in calls if handler in self.blocks else ():
                catchers.setdefault(bci, []).append(handler)
        return catchers

    @cached_property
    def returns(self) -> list[int]:
        """Of an object."""
        return [block[-1].bci for block in self.blocks.values() if block[-1].opcode == op.ARETURN]

    def agrees_with(self, scope: Scope) -> bool:
        """Whether every call, branch and removal that the log records is here, at the same index."""
        for bci, call in scope.calls.items():
            member, callee = self.members.get(bci), call.targets[0].callee.method
            if member is None or self.instructions[bci].opcode != call.opcode:
                return False
            linked_by_vm = is_linker(callee.holder)
            if not linked_by_vm and (member.name, member.descriptor) != (callee.name, callee.descriptor):
                return False
            if member.name == "<init>" and member.holder != callee.holder:
                return False
        for bci, (target, _, _) in scope.branches.items():
            if bci not in self.instructions or self.instructions[bci].targets != (target,):
                return False
        return all(removal.bci < 0 or removal.bci in self.instructions for removal in scope.removals)

    def _resolve(self) -> None:
        unconstructed: list[int] = []
        for bci, opcode, operand, _, _ in self.instructions.values():
            if opcode < op.GETSTATIC:
                continue
            if opcode in op.INVOKES:
                self.calls.append(bci)
            if opcode < op.INVOKEDYNAMIC:
                self.members[bci] = member = self._file.member(operand)
                if member.name == "<init>" and unconstructed:
                    self.constructors[unconstructed.pop()] = bci
            elif opcode == op.INVOKEDYNAMIC:
                self.members[bci] = self._file.call_site(operand)
            elif opcode == op.NEWARRAY:
                self.allocations[bci] = op.ARRAY_ELEMENTS.get(operand, "?") + "[]"
            elif opcode in (op.NEW, op.ANEWARRAY, op.MULTIANEWARRAY):
                name = java_type(self._file.class_name(operand))
                self.allocations[bci] = name + "[]" * (opcode == op.ANEWARRAY)
                if opcode == op.NEW:
                    unconstructed.append(bci)
            elif opcode == op.MONITORENTER:
                self.locks.append(bci)

    def _split(self) -> None:
        targets = {target for instruction in self.instructions.values() for target in instruction.targets}
        ended = True
        for instruction in self.instructions.values():
            bci, opcode, _, jumps, _ = instruction
            if ended or bci in targets:
                start = bci
                block = self.blocks[start] = []
            block.append(instruction)
            self.block_of[bci] = start
            ended = bool(jumps) or opcode in op.EXITS
        for start, after in zip_longest(self.blocks, list(self.blocks)[1:]):
            last = self.blocks[start][-1]
            onward = [] if after is None or last.opcode in _NO_FALL_THROUGH else [after]
            self.successors[start] = [*last.targets, *onward]


def java_type(class_name: str) -> str:
    """Class files and logs write an array class as a descriptor."""
    return type_name(class_name) if class_name.startswith("[") else class_name
