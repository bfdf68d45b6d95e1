"""Which compilations have machine code, and what to say of those that have none."""

from pathlib import Path

from irlsp.findings.model import Function
from irlsp.ir.frames import only_in_jdk
from irlsp.ir.sites import Compiler
from irlsp.runs.history import Compiled, succeeded
from irlsp.runs.record import GRAAL_CODE


def log_of(compiled: Compiled) -> Path | None:
    compilation, dump = compiled.compilation, Path(compiled.dump)
    if compilation.compiler is Compiler.GRAAL and compilation.failure is None:
        log = dump.with_name(GRAAL_CODE.replace("%p", f"pid{compilation.run.process}"))
        return log if compilation.run.process.isdecimal() and log.is_file() else None
    return dump if compilation.has_code else None


def identity(compiled: Compiled) -> tuple[str, int]:
    return compiled.dump, compiled.compilation.unit


def with_code(function: Function) -> list[Compiled]:
    """Of the run that is shown: those that its findings come from first, then the newest."""
    runs = {each.compilation.run.id for each in function.chosen}
    own = (each for each in function.history if each.compilation.run.id in runs and log_of(each))
    if only_in_jdk(function.name):  # Graal's code of these is not asked for
        own = (each for each in own if each.compilation.has_code)
    chosen = set(map(identity, function.chosen))
    return sorted(own, key=lambda each: identity(each) not in chosen)


def only_recorded(what: str, lacking: str) -> str:
    return f"Only a recording shows {what}, and a recording has no {lacking}. Use `irlsp run -- java ...`."


def why_none(function: Function) -> str:
    name = function.short_name
    if function.only_recorded:
        return only_recorded(name, "machine code")
    compilers = {each.compilation.compiler for each in function.history if succeeded(each.compilation)}
    if Compiler.TRUFFLE in compilers:
        return f"{name} is a guest function, and irlsp shows machine code only for JVM methods."
    if compilers - {Compiler.C1}:
        return (
            f"The dumps hold no machine code of {name}. `irlsp run -- java ...` has a stock JDK or Graal "
            "print it, from JDK 17 on, unless a flag of your own is in the way."
        )
    if function.inlined_into:
        return f"{name} has no optimized code of its own. Look at {function.inlined_into}, which inlines it."
    return f"The last tier did not compile {name} by itself, so there is no optimized code of it to show."
