"""Why an object is kept, as far as one method shows it. A recording doesn't tell what else was inlined."""

from collections.abc import Iterator

from irlsp.compilers.hotspot_log.allocations import boxed_primitive
from irlsp.compilers.hotspot_log.body import Body
from irlsp.compilers.hotspot_log.causes import strongest_cause
from irlsp.compilers.hotspot_log.values import Source, Value
from irlsp.formats import bytecode as op
from irlsp.formats.classfile import ClassFile
from irlsp.ir.frames import Method, Position
from irlsp.ir.sites import Cause, Why


def cause_in_method(body: Body, file: ClassFile, bci: int) -> Cause | None:
    """None where the instruction makes no object, or the method shows no way out for it."""
    if not _made(body, file, bci):
        return None
    return strongest_cause(_causes(body, file, bci))


def _made(body: Body, file: ClassFile, bci: int) -> str | None:
    """The type that an instruction allocates."""
    member = body.members.get(bci)
    if member is None:
        return body.allocations.get(bci)
    instruction = body.instructions[bci]
    if instruction.opcode != op.INVOKEDYNAMIC:
        return member.holder if boxed_primitive(Method(*member)) else None
    # A record's own `toString`, `hashCode` and `equals` are given methods too.
    captures = not member.descriptor.startswith("()")
    is_lambda = captures and not member.descriptor.endswith(("Ljava/lang/String;", "I", "Z"))
    return f"{file.name}$$Lambda" if is_lambda and file.implementation(instruction.operand) else None


def _causes(body: Body, file: ClassFile, bci: int) -> Iterator[Cause]:
    for at, slot in body.values.uses.get((Source.RESULT, bci), ()):
        if use := _use(body, file, at, slot):
            yield Cause(*use, Position((body.frame(at),)), inferred=True)


def _use(body: Body, file: ClassFile, bci: int, slot: int) -> tuple[Why, str] | None:
    opcode, operands = body.instructions[bci].opcode, body.values.operands[bci]
    member = body.members.get(bci)
    name = f"{member.holder}.{member.name}" if member else ""
    if opcode == op.PUTSTATIC:
        return Why.STORED_IN_FIELD, name
    if opcode == op.PUTFIELD and slot == 1 and operands[0] != operands[1]:
        return _held(body, operands[0]) or (Why.STORED_IN_FIELD, name)
    if opcode == op.AASTORE and slot == 2:
        return _held(body, operands[0]) or (Why.STORED_IN_ARRAY, "")
    if opcode == op.ATHROW:
        return Why.THROWN, ""
    if opcode == op.ARETURN:
        return Why.RETURNED, ""
    if opcode == op.INVOKEDYNAMIC:
        return (Why.HELD_BY_OBJECT, made) if (made := _made(body, file, bci)) else None
    if opcode in op.INVOKES and member and (member.name, slot) != ("<init>", 0):
        return Why.PASSED_TO_CALL, name
    return None


def _held(body: Body, holder: Value) -> tuple[Why, str] | None:
    """Where the holder is made in this method too."""
    (source, bci), *others = holder
    if others or source is not Source.RESULT or bci not in body.allocations:
        return None
    return Why.HELD_BY_OBJECT, body.allocations[bci]
