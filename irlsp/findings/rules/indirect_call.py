from irlsp.findings import wording
from irlsp.findings.refusals import explained
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.sites import Kind

_MAX_RECEIVERS = 4
_INLINED_RECEIVERS = 2
_NO_OTHERS = 0.01

_SECOND_CLASS = "Only calls on the second class are indirect, because its method is not inlined."
_SHARED = "whose profile is shared by all its callers, so these classes may come from other code."
# Helpers that only guard a call against null.
_DIRECT_FORMS = {
    "kotlin.jvm.internal.Intrinsics.areEqual": "`a.equals(b)` where `a` can't be null",
    "java.util.Objects.equals": "`a == b || (a != null && a.equals(b))`",
    "java.util.Objects.hashCode": "`a == null ? 0 : a.hashCode()`",
    "java.util.Objects.toString": "`a.toString()` after your own test for null",
    "java.lang.String.valueOf": "`a.toString()` after your own test for null",
}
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
    in_library = scene.reader is Reader.JAVA and scene.inside
    advice = "" if in_library else _METHOD_CALL_ADVICE[scene.reader]
    if scene.reader is Reader.GUEST:
        why = "The runtime has no specialized code for the values that come here, so it takes a general path."
        return Explanation(what, why, advice)
    if not receivers:
        why = "The compiler can't tell the receiver's class, so it can't inline the method."
        return Explanation(what, why, advice)
    ranked = sorted(receivers, key=lambda receiver: -receiver[1])[:_MAX_RECEIVERS]
    seen = [f"{wording.class_name(name)} {wording.share(share)}" for name, share in ranked]
    rest = 1 - sum(share for _, share in ranked)
    helper = _helper(scene)
    shared = f" The call is in `{helper.short_name}`, {_SHARED}" if helper else ""
    if scene.cause and scene.cause.refusal:
        refused = explained(scene.cause.refusal, scene, in_library=bool(helper))
        why = f"The profile has {wording.listed(seen)}. {_SECOND_CLASS} {refused.why}"
        return Explanation(what, why + shared, _past(helper) or refused.advice)
    if rest < _NO_OTHERS and len(seen) <= _INLINED_RECEIVERS:
        why = f"The profile has only {wording.listed(seen)}, but the compiler kept the call."
        return Explanation(what, why + shared, _past(helper) if scene.reader is Reader.JAVA else advice)
    seen += [f"others {wording.share(rest)}"] if rest >= _NO_OTHERS else []
    why = f"The receiver's class varies, so the method is not inlined: {', '.join(seen)}."
    return Explanation(what, why + shared, _past(helper) or advice)


def _helper(scene: Scene) -> Method | None:
    """The library's method that holds the call, where the reader's code only inlines that."""
    anchor = scene.work.anchor
    inner = anchor.chain[0] if anchor and anchor.callee and scene.reader is Reader.JAVA else None
    return inner.method if isinstance(inner, HostFrame) and not is_hidden(inner.method.holder) else None


def _past(helper: Method | None) -> str:
    direct = _DIRECT_FORMS.get(helper.qualified_name) if helper else None
    return (
        f"If few classes come to this line, write {direct}, which has a profile of its own." if direct else ""
    )


RULE = WorkRule(
    name="indirect-call",
    severity="warning",
    meaning="A call's target is not known: virtual, interface, or a Truffle indirect call.",
    noun=("indirect call", "indirect calls"),
    costs={Kind.INDIRECT_CALL: 12},
    explain=_explain,
)
