from irlsp.findings import wording
from irlsp.findings.jdk import library_advice
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.sites import Kind

_GUEST_CALL_ADVICE = {
    Reader.GUEST: "Let each call site see only one or two functions: "
    "choose with a branch and call each by name, or move the choice out of the loop.",
    Reader.IMPLEMENTER: "Add a specialization that guards on a @Cached call target, with a DirectCallNode, "
    "or raise its limit; report polymorphism, so that the caller is split.",
}
_METHOD_CALL_ADVICE = {
    Reader.JAVA: "Let this call site see at most two classes: give the common class a call site of its own, "
    "or group the objects by class.",
    Reader.GUEST: "Use values of one type here, so that the runtime can specialize the operation.",
    Reader.IMPLEMENTER: "Make the receiver a compile-time constant (a final, @Child or @Cached field), "
    "or profile its class.",
}


def _explain(scene: Scene) -> Explanation:
    methods = [wording.member(subject) for subject in scene.work.subjects]
    receivers = scene.work.sites[0].receivers
    if not scene.work.subject:
        return Explanation(
            what=f"makes an indirect call{scene.amount()}",
            why="The function that is called here varies, so it can't be inlined, "
            "and its arguments are passed on the heap.",
            advice=_GUEST_CALL_ADVICE.get(scene.reader, ""),
        )
    runtime = " in the language runtime" if scene.reader is Reader.GUEST else ""
    return Explanation(
        what=f"calls {wording.listed(methods)}{runtime} indirectly{scene.amount()}",
        why=_why(receivers),
        advice=library_advice(scene) or _METHOD_CALL_ADVICE[scene.reader],
        unprofiled=scene.reader is Reader.JAVA and not receivers,
    )


def _why(receivers: tuple[tuple[str, float], ...]) -> str:
    if not receivers:
        return "The compiler can't tell the receiver's class, so it can't inline the method."
    ranked = sorted(receivers, key=lambda receiver: -receiver[1])
    seen = [f"{wording.class_name(name)} {wording.share(share)}" for name, share in ranked[:4]]
    rest = 1 - sum(share for _, share in ranked[:4])
    if rest >= 0.01:
        seen.append(f"others {wording.share(rest)}")
    if len(seen) == 1:
        return f"The profile has one receiver ({seen[0]}), but the compiler did not rely on it."
    return f"The receiver's class varies, so the method is not inlined: {', '.join(seen)}."


RULE = WorkRule(
    name="indirect-call",
    severity="warning",
    meaning="A call's target is not known: virtual, interface, or a Truffle indirect call.",
    noun=("indirect call", "indirect calls"),
    costs={Kind.INDIRECT_CALL: 12},
    explain=_explain,
)
