import re

from irlsp.findings import wording
from irlsp.findings.rule import Explanation, FunctionRule, Reader
from irlsp.ir.frames import NOWHERE
from irlsp.ir.sites import Compilation, Compiler, EventKind, Tier
from irlsp.runs.history import History, is_final, succeeded

_EXCEPTION_CLASS = re.compile(r"^[\w$]+\.[\w.$]+: (?=\S)")
_TOO_BIG = ("too big", "too large", "too many", "too deep", "out of nodes", "limit")
_ADVICE = {
    Reader.JAVA: "Split the method into smaller ones, or move the construct that the reason names out of it.",
    Reader.GUEST: "Move the hot loop to a small function of its own. "
    "If that fails too, report the reason to the language's maintainers.",
    Reader.IMPLEMENTER: "Put a @TruffleBoundary before recursive or JDK code, "
    "and check that what must be constant in partial evaluation is.",
}
_IMPLEMENTER_ADVICE = {
    "should not be materialized": "The frame reaches a call that is not inlined. Make the nodes that take it "
    "constant, with @Child, @Children and @ExplodeLoop, and pass it across no @TruffleBoundary.",
    "deopt taken too many times": "Make the node move to a more general state when it invalidates.",
}


def _explain(history: History, reader: Reader) -> Explanation | None:
    compilations = [each.compilation for each in history.compilations]
    failed = next((each for at, each in enumerate(compilations) if _stands(each, compilations[:at])), None)
    traced = [event for event in history.events if event.kind is EventKind.FAILED]
    # A trace does not say which compilation failed, so one that may be retried counts only if none succeeded.
    event = (
        traced[-1]
        if traced and (failed or traced[-1].lasting or not any(map(is_final, compilations)))
        else None
    )
    if failed is None and event is None:
        return None
    reason = _EXCEPTION_CLASS.sub("", (failed and failed.failure) or (event and event.reason) or "")
    slower = "keeps its earlier code" if any(map(succeeded, compilations)) else "stays in the interpreter"
    return Explanation(
        # The dump of a compilation that fails late looks like any other.
        what=f"failed to compile, and {slower}" if failed or not compilations else "failed to compile",
        why=wording.sentence(f"The compiler's reason: {reason}")
        if reason
        else "The dump does not record the reason. `irlsp run` does, where the compiler gives one.",
        advice=_advice(reason.lower(), reader),
        link="failed here",
        first_tier=failed is not None and failed.compiler is Compiler.C1,
        position=event.position if event else NOWHERE,
    )


def _advice(reason: str, reader: Reader) -> str:
    if reader is Reader.IMPLEMENTER:
        fitting = (advice for words, advice in _IMPLEMENTER_ADVICE.items() if words in reason)
        return next(fitting, _ADVICE[reader])
    too_big = any(words in reason for words in _TOO_BIG) and "recursive inlining" not in reason
    return "Split it into smaller functions." if too_big else _ADVICE[reader]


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
