from irlsp.findings import wording
from irlsp.findings.jdk import library_advice
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.sites import Kind

_MAX_RECEIVERS = 4
_INLINED_RECEIVERS = 2
_NO_OTHERS = 0.01

_GUEST_CALL_ADVICE = {
    Reader.GUEST: "Let each call site see only one or two functions: "
    "choose with a branch and call each by name, or move the choice out of the loop.",
    Reader.IMPLEMENTER: "Add a specialization that guards on a @Cached call target, with a DirectCallNode, "
    "or raise its limit; report polymorphism, so that the caller is split.",
}
_METHOD_CALL_ADVICE = {
    Reader.JAVA: "Let this call site see at most two classes: give the common class a call site of its own, "
    "or, where their order does not matter, keep the objects apart by class.",
    Reader.GUEST: "Use values of one type here, so that the runtime can specialize the operation.",
    Reader.IMPLEMENTER: "Make the receiver a compile-time constant (a final, @Child or @Cached field), "
    "or profile its class.",
}


def _explain(scene: Scene) -> Explanation:
    receivers = scene.work.sites[0].receivers
    if not scene.work.subject:
        return Explanation(
            what=f"makes an indirect call{scene.amount()}",
            why="The function that is called here varies, so it can't be inlined, "
            "and its arguments are passed on the heap.",
            advice=_GUEST_CALL_ADVICE.get(scene.reader, ""),
        )
    what = f"calls {wording.listed(scene.callees)} indirectly{scene.amount()}"
    if not receivers and scene.work.ahead_of_time:
        why = "Native Image's analysis finds several classes that can come here, and it has no profile."
        return Explanation(what, why, "If one class is common, test for it, and call it through a cast.")
    if scene.reader is Reader.JAVA and not receivers and scene.run.tells_receivers:
        why = "This call had no profile yet when it was compiled, so nothing shows that its receiver varies."
        return Explanation(what, why, "Let the warm-up reach this call more often.", unprofiled=True)
    advice = library_advice(scene) or _METHOD_CALL_ADVICE[scene.reader]
    if scene.reader is Reader.GUEST:
        why = "The runtime has no specialized code for the values that come here, so it takes a general path."
        return Explanation(what, why, advice)
    if not receivers:
        why = "The compiler can't tell the receiver's class, so it can't inline the method."
        return Explanation(what, why, advice)
    ranked = sorted(receivers, key=lambda receiver: -receiver[1])[:_MAX_RECEIVERS]
    seen = [f"{wording.class_name(name)} {wording.share(share)}" for name, share in ranked]
    rest = 1 - sum(share for _, share in ranked)
    if rest < _NO_OTHERS and len(seen) <= _INLINED_RECEIVERS:
        why = f"The profile has only {wording.listed(seen)}, but the compiler kept the call."
        few = "A method that is large, or seldom called, is not inlined: see which holds here."
        return Explanation(what, why, few if scene.reader is Reader.JAVA else advice)
    seen += [f"others {wording.share(rest)}"] if rest >= _NO_OTHERS else []
    why = f"The receiver's class varies, so the method is not inlined: {', '.join(seen)}."
    return Explanation(what, why, advice)


RULE = WorkRule(
    name="indirect-call",
    severity="warning",
    meaning="A call's target is not known: virtual, interface, or a Truffle indirect call.",
    noun=("indirect call", "indirect calls"),
    costs={Kind.INDIRECT_CALL: 12},
    explain=_explain,
)
