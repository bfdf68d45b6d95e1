"""Evidence that a method has moved or changed since it was compiled. A failure to place is none."""

from irlsp.sources.instructions import Lines
from irlsp.sources.java.file import JavaFile
from irlsp.sources.java.matching import fits, pattern_of
from irlsp.sources.java.operations import INFERRED, Act
from irlsp.sources.java.scopes import CLASS, Scope
from irlsp.sources.place import Wanted


def is_out_of_place(file: JavaFile, scopes: list[Scope], line: int, seen: Lines) -> bool:
    """Whether no instruction can have this line. `scopes` are those of the method that cover it."""
    code = file.text.line(line).lstrip()
    if not scopes or not code or (code[0] in "/*" and not file.has_code(line)):
        return True
    is_before_code = max(seen[line]) >= 0 and all(line < scope.first_code_line for scope in scopes)
    return is_before_code and not file.is_rewritten


def is_spelled(file: JavaFile, line: int, wanted: Wanted) -> bool:
    """A quick look, which spares most lines `is_missing`."""
    spelled, code = pattern_of(wanted).spelled, file.text.line(line)
    return bool(spelled) and spelled in code and "->" not in code


def is_missing(file: JavaFile, scopes: list[Scope], line: int, wanted: Wanted, *, sampled: bool) -> bool:
    """Whether the line's statements have nothing that could be this work."""
    pattern = pattern_of(wanted)
    # Samples also see what the VM allocates as it loads a class or a constant, on any line.
    by_vm = (
        sampled
        and not wanted.callee
        and (wanted.subject.endswith("[]") or wanted.subject.startswith("java.lang."))
    )
    if pattern.may_be_unwritten or by_vm:
        return False
    for scope in scopes:
        for typed in (False, True):
            operations = file.operations(scope, range(line, line + 1), typed=typed)
            if operations is None or scope.name == CLASS or scope.node.has_error:
                return False
            on_line = [each for each in operations if line in each.lines]
            possible = (pattern.exact, *pattern.loose) if sampled else (pattern.exact,)
            if any(fits(each, named) for named in possible for each in on_line):
                return False
        # What was only inferred may have been inferred wrongly.
        if not pattern.spelled and any(each.act not in INFERRED for each in on_line):
            return False
    return True


def is_elsewhere(file: JavaFile, scopes: list[Scope], wanted: Wanted) -> bool:
    """Whether the method spells this work out on any line."""
    exact = pattern_of(wanted).exact
    acts = (Act.CALL,) if wanted.callee else (Act.NEW, Act.ARRAY)
    return any(
        each.name and each.act in acts and (each.act, each.name) in exact
        for scope in scopes
        for each in file.operations(scope, scope.lines, typed=False) or []
    )
