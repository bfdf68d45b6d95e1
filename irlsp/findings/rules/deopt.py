from irlsp.findings import wording
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.findings.work import is_observed
from irlsp.ir.sites import Kind

# Words of the compilers' reasons, and what each says of the program.
_MEANINGS = (
    (("unstable", "unreached"), "a branch was taken that had not been taken before"),
    (("null",), "a value was null that had not been null before"),
    (("class_check", "classcast", "morphic", "typecheck"), "a class turned up that had not been seen here"),
    (("range", "bounds"), "an index was out of bounds"),
    (("unloaded", "uninitialized", "unresolved"), "a class was not yet loaded or initialized"),
    (("predicate", "loop_limit", "looplimit"), "a check that was moved out of a loop failed"),
    (("div0", "arithmetic"), "an operation overflowed or divided by zero"),
    (("transfertointerpreter",), "the interpreter asks to leave compiled code here"),
)
_ADVICE = {
    Reader.JAVA: "A few during warm-up are normal. If they go on, "
    "let the warm-up cover this case, or handle it with an explicit test.",
    Reader.GUEST: "This path had not run when the function was compiled. "
    "If it runs often, keep the types and shapes of its values stable.",
    Reader.IMPLEMENTER: "Make sure that the node rewrites itself after transferToInterpreterAndInvalidate, "
    "or guard the path with a BranchProfile.",
}
_KEPT = _ADVICE | {
    Reader.GUEST: "The language never compiles this path, which may be an error's: keep it out of hot code.",
    Reader.IMPLEMENTER: "Compile this path: guard it with a BranchProfile, "
    "and put slow work behind a @TruffleBoundary.",
}


def _explain(scene: Scene) -> Explanation:
    reason = scene.work.subject
    meaning = next((text for words, text in _MEANINGS if any(word in reason.lower() for word in words)), "")
    why = f"{meaning} ({reason})" if meaning else f"The compiler's reason: {reason}" if reason else ""
    hits = sum(site.count for site in scene.work.sites if is_observed(site))
    return Explanation(
        what=f"fell back to the interpreter {wording.times(hits)} in this run"
        if hits
        else f"falls back to the interpreter{scene.amount()}",
        why=wording.sentence(why),
        advice=_KEPT[scene.reader] if hits and reason == "TransferToInterpreter" else _ADVICE[scene.reader],
        # One trap is how the JIT learns of a path.
        harmless=hits == 1,
    )


RULE = WorkRule(
    name="deopt",
    severity="information",
    meaning="Compiled code falls back to the interpreter on a path that is not cold.",
    noun=("deoptimization", "deoptimizations"),
    costs={Kind.DEOPT: 5},
    explain=_explain,
)
