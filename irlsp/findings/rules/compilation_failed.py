import re

from irlsp.findings import wording
from irlsp.findings.history import History, is_final, succeeded
from irlsp.findings.rule import Explanation, FunctionRule, Reader
from irlsp.ir.frames import NOWHERE
from irlsp.ir.sites import Compilation, Compiler, EventKind, Tier

_EXCEPTION_CLASS = re.compile(r"^[\w$]+\.[\w.$]+: (?=\S)")
_TOO_BIG = ("too big", "too large", "too many", "too deep", "out of nodes", "limit")
_ADVICE = {
    Reader.JAVA: "Split the method into smaller ones, or move the construct that the reason names out of it.",
    Reader.GUEST: "Move the hot loop to a small function of its own. "
    "If that fails too, report the reason to the language's maintainers.",
    Reader.IMPLEMENTER: "Put a @TruffleBoundary before recursive or JDK code, "
    "and check that what must be constant in partial evaluation is.",
}


def _explain(history: History, reader: Reader) -> Explanation | None:
    compilations = [each.compilation for each in history.current]
    failed = next((each for at, each in enumerate(compilations) if _stands(each, compilations[:at])), None)
    traced = [event for event in history.events if event.kind is EventKind.FAILED]
    # A trace does not say which compilation failed, so one that left no dump counts only if none succeeded.
    event = traced[-1] if traced and (failed or not any(map(is_final, compilations))) else None
    if failed is None and event is None:
        return None
    reason = _EXCEPTION_CLASS.sub("", (failed and failed.failure) or (event and event.reason) or "")
    too_big = any(words in reason.lower() for words in _TOO_BIG) and reader is not Reader.IMPLEMENTER
    slower = "keeps its earlier code" if any(map(succeeded, compilations)) else "stays in the interpreter"
    return Explanation(
        what=f"failed to compile, and {slower}",
        why=wording.sentence(f"The compiler's reason: {reason}")
        if reason
        else "The dump does not record the reason. `irlsp run` does, where the compiler gives one.",
        advice="Split it into smaller functions." if too_big else _ADVICE[reader],
        link="failed here",
        at_most="information" if failed and failed.compiler is Compiler.C1 else "error",
        position=event.position if event else NOWHERE,
    )


def _stands(compilation: Compilation, later: list[Compilation]) -> bool:
    """Whether it failed, and no retry made up for it."""
    made_up = succeeded if compilation.tier is Tier.FIRST else is_final
    return compilation.failure is not None and not any(map(made_up, later))


RULE = FunctionRule(
    name="compilation-failed",
    severity="warning",
    meaning="The compiler gave up on the function.",
    noun=("compilation failed", "compilations failed"),
    explain=_explain,
)
