from irlsp.findings import wording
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
# Words of the compilers' reasons, and what helps against each.
_ADVICE_BY_REASON = (
    (
        ("recursi",),
        "Recursion is inlined only a level or two deep: use a loop if the call itself costs much.",
    ),
    (
        ("command", "annotation", "dontinline", "don't inline", "non-inlinable", "directive"),
        "Inlining is switched off for it by a flag or an annotation: remove that if it is not meant.",
    ),
    (("native",), "Native code is never inlined: do more work in each call."),
    (("too deep", "depth"), "The chain of calls is too deep: remove a layer of wrappers above this call."),
    (
        ("big", "large", "size", "budget", "cutoff", "expanded", "limit"),
        "Move the callee's rare paths into a function of their own, so that its hot part is small enough.",
    ),
)
_GENERAL_ADVICE = "This matters if the callee does little, or if it makes its arguments escape."


def _explain(scene: Scene) -> Explanation | None:
    cause, anchor = scene.cause, scene.work.anchor
    if anchor and isinstance(anchor.frame, HostFrame) and is_lambda(anchor.frame.method.holder):
        return None  # the call from a lambda's generated class to its body is not the reader's
    callees = wording.listed(scene.callees) or "a function"
    what = f"calls {callees} without inlining{scene.amount()}"
    if cause and cause.why is Why.BOUNDARY:
        why = "It is behind a Truffle boundary, where the compiler stops specializing."
        return Explanation(what, why, _BOUNDARY_ADVICE.get(scene.reader, _GENERAL_ADVICE))
    reason = cause.detail if cause else ""
    fitting = (advice for words, advice in _ADVICE_BY_REASON if any(word in reason.lower() for word in words))
    why = wording.sentence(f"The compiler's reason: {reason}") if reason else ""
    if not reason and scene.work.compiler is Compiler.GRAAL and not scene.work.ahead_of_time:
        why = "Graal's graphs don't give the reason. Its inlining log does, which `irlsp run` records."
    # The first tier does not try to inline.
    idle = scene.work.first_tier or scene.work.doubtful
    is_foreign = scene.reader is Reader.JAVA and all(map(scene.run.is_foreign, scene.work.subjects))
    advice = _GENERAL_ADVICE if is_foreign else next(fitting, _GENERAL_ADVICE)
    return Explanation(what, why, advice, harmless=idle)


RULE = WorkRule(
    name="not-inlined",
    severity="information",
    meaning="A direct or boundary call stayed a call.",
    noun=("call not inlined", "calls not inlined"),
    costs={Kind.DIRECT_CALL: 4},
    explain=_explain,
)
