from irlsp.findings import wording
from irlsp.findings.refusals import explained
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.frames import HostFrame
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Compiler, Kind, Why

_BOUNDARY_ADVICE = {
    Reader.GUEST: "The runtime does this operation in general-purpose code. "
    "If it shows in a profile, do it less often.",
    Reader.IMPLEMENTER: "If this is the common case, add a specialization that handles it "
    "before the @TruffleBoundary.",
}
# Words of Truffle's reasons, and what helps against each.
_GUEST_ADVICE = {
    "recursive": "Recursion is inlined only a level or two deep: use a loop if the call itself costs much.",
    "budget": "Move the callee's rare paths into a function of their own, so that its usual path is smaller.",
}


def _explain(scene: Scene) -> Explanation | None:
    cause, anchor = scene.cause, scene.work.anchor
    if anchor and isinstance(anchor.frame, HostFrame) and is_lambda(anchor.frame.method.holder):
        return None  # the call from a lambda's generated class to its body is not the reader's
    callees = wording.listed(scene.callees) or "a function"
    what = f"calls {callees} without inlining{scene.amount()}"
    if cause and cause.why is Why.BOUNDARY:
        why = "It is behind a Truffle boundary, where the compiler stops specializing."
        return Explanation(what, why, _BOUNDARY_ADVICE.get(scene.reader, ""))
    # The first tier does not try to inline.
    idle = scene.work.first_tier or scene.work.doubtful
    if cause and cause.refusal:
        why, advice = explained(cause.refusal, scene, in_library=bool(anchor and anchor.callee))
        return Explanation(what, why, advice, harmless=idle)
    reason = cause.detail if cause else ""
    why = wording.sentence(f"The compiler's reason: {reason}") if reason else ""
    if not reason and scene.work.compiler is Compiler.GRAAL and not scene.work.ahead_of_time:
        why = "Graal's graphs don't give the reason. Its inlining log does, which `irlsp run` records."
    advice = next((advice for word, advice in _GUEST_ADVICE.items() if word in reason), "")
    return Explanation(what, why, advice, harmless=idle)


RULE = WorkRule(
    name="not-inlined",
    severity="information",
    meaning="A direct or boundary call stayed a call.",
    noun=("call not inlined", "calls not inlined"),
    costs={Kind.DIRECT_CALL: 4},
    explain=_explain,
)
