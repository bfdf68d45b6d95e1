import re

from irlsp.findings import wording
from irlsp.findings.escapes import how_it_escapes
from irlsp.findings.jdk import IF_UNUSED, TEXT, library_advice, where_it_is_made
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.frames import HostFrame
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Kind, Why

_CONVENTION = "Truffle passes arguments in an array, which only inlining the call removes."

_CONTAINER = re.compile(r"java\.[\w.]+(List|Map|Set|Deque|Builder)$")
_KEPT = "If it need not outlive the call, keep it in a local variable."
_NO_CAUSE = "It goes away only where the compiler sees every use of it: follow where it goes."

# Nothing here may break a program: an object that others hold on to can't be shared or reused.
_ADVICE: dict[Why | None, str] = {
    Why.STORED_IN_FIELD: f"{_KEPT} Otherwise it is needed, and only making fewer helps.",
    Why.STORED_IN_ARRAY: f"{_KEPT} If it only carries a few values, store those in arrays of their own.",
    Why.PASSED_TO_CALL: "Pass the values that the callee needs instead, or make it small enough to inline.",
    Why.RETURNED: "It goes away only in callers that inline this method and don't keep the result: "
    "see what they do with it.",
    Why.THROWN: "Signal an expected outcome with a return value: most of the cost is the stack trace.",
    Why.MERGED: "Carry its fields in local variables through the branch or loop, and create it afterwards.",
    Why.HELD_BY_OBJECT: "It goes away together with the object that holds it: start with that one.",
    Why.NOT_REPLACEABLE: "Use local variables, or a short array of constant length with constant indexes.",
    Why.BOXED_VECTOR: "Keep vectors in local variables of one method, with a static final species. "
    "Store and pass their lanes in arrays, with `intoArray` and `fromArray`.",
    None: _NO_CAUSE,
}
_FOREIGN_CALLEE = "That method is not yours to change, so the object stays for as long as it is passed there."
_GUEST_ADVICE: dict[Why | None, str] = {
    Why.STORED_IN_FIELD: f"{_KEPT} If nothing else holds the old object, update that one in place.",
    Why.PASSED_TO_CALL: "Move this operation out of the hot path, if its result does not change.",
    Why.GUEST_ARGUMENT: "Keep the callee small and call the same function here, so that it is inlined.",
    Why.RETURNED: "It goes away in callers that inline this function and don't keep the result: "
    "keep the function small.",
    Why.THROWN: "Signal an expected outcome with a return value instead of an exception.",
    Why.MERGED: "If a variable carries it around a loop or out of a branch, carry its parts instead. "
    "If not, the runtime needs it: do this less often.",
    Why.NOT_REPLACEABLE: "The runtime needs it for this operation: do it less often.",
    Why.HELD_BY_OBJECT: _ADVICE[Why.HELD_BY_OBJECT],
    None: _NO_CAUSE,
}
_IMPLEMENTER_ADVICE: dict[Why | None, str] = _ADVICE | {
    Why.PASSED_TO_CALL: "Pass its fields across the @TruffleBoundary instead, "
    "or add a specialization that keeps the common case in compiled code.",
    Why.GUEST_ARGUMENT: "Call through a @Cached DirectCallNode, so that the callee can be inlined.",
    Why.RETURNED: "It goes away where the call is inlined: call through a @Cached DirectCallNode.",
    Why.THROWN: "Use a preallocated ControlFlowException, and catch it within the same compilation.",
    Why.MERGED: "Profile the branch, so that one side is compiled, or create the object after the merge.",
}
_BY_READER = {Reader.JAVA: _ADVICE, Reader.GUEST: _GUEST_ADVICE, Reader.IMPLEMENTER: _IMPLEMENTER_ADVICE}
_ALIKE: dict[Why | None, Why] = {Why.STORED_IN_ARRAY: Why.STORED_IN_FIELD, Why.GUEST_RESULT: Why.RETURNED}


def _explain(scene: Scene) -> Explanation:
    if scene.cause and scene.cause.why is Why.BOXED_VECTOR:
        leaves = (
            f"it {scene.cause.detail}{scene.where}" if scene.cause.detail else "it is needed as an object"
        )
        return Explanation(
            what=f"boxes {wording.an_instance(scene.work.subject)}{scene.amount()}",
            why=f"The vector can't stay in a register, since {leaves}. Its box is an object and an array.",
            advice=_ADVICE[Why.BOXED_VECTOR],
            link="leaves its register here",
        )
    inside = scene.work.measure and scene.work.measure.inside
    objects = scene.instances or ["an object"]
    made = f"inside {scene.inside}" if inside and len(inside.types) > 2 else wording.listed(objects)
    # How an object escapes within the very call that makes it is the library's affair.
    escape = "" if inside and scene.through == scene.inside else _why(scene)
    return Explanation(
        what=f"allocates {made}{scene.amount()}",
        why=" ".join(filter(None, [where_it_is_made(scene), escape])),
        advice=library_advice(scene) or _advice(scene),
        link="" if inside and not escape else "escapes here",
    )


def _advice(scene: Scene) -> str:
    subjects, cause = scene.work.subjects, scene.cause
    why = cause.why if cause and not scene.work.only_passed else None
    if any(subject.endswith("Exception") for subject in subjects):
        why = Why.THROWN  # whatever becomes of its stack trace
    elif scene.reader is Reader.JAVA:
        if any(map(is_lambda, subjects)):
            return "A lambda that captures nothing is created only once: pass it its values as arguments."
        if "java.lang.String" in subjects:
            return TEXT
        if cause and why is Why.PASSED_TO_CALL and (scene.through or scene.run.is_foreign(cause.detail)):
            is_container = any(map(_CONTAINER.match, subjects))
            return IF_UNUSED if is_container else _FOREIGN_CALLEE
        if why is Why.STORED_IN_ARRAY and scene.through:
            return _KEPT
        frame = scene.work.anchor and scene.work.anchor.frame
        if why is Why.STORED_IN_FIELD and isinstance(frame, HostFrame) and frame.method.name == "<init>":
            return IF_UNUSED
    advice = _BY_READER[scene.reader]
    return advice.get(why) or advice.get(_ALIKE.get(why)) or advice[None]


def _why(scene: Scene) -> str:
    cause, subject = scene.cause, scene.work.subject
    if cause and cause.why is Why.NOT_REPLACEABLE:
        reason = f": {cause.detail}" if cause.detail else ""
        return f"It does not escape, but the compiler can't split it into its fields{reason}."
    escape = how_it_escapes(scene)
    if not escape:
        return ""
    inside = scene.work.measure and scene.work.measure.inside
    several = len(inside.types if inside else scene.instances) > 1 and not is_lambda(subject)
    it = f"The {scene.an_instance(subject).partition(' ')[2]}" if several else "It"
    forced = cause and cause.why is Why.GUEST_ARGUMENT and subject == "java.lang.Object[]"
    return f"{it} {escape}.{f' {_CONVENTION}' if forced else ''}"


RULE = WorkRule(
    name="allocation",
    severity="warning",
    meaning="An object or array survived escape analysis.",
    noun=("allocation", "allocations"),
    costs={Kind.ALLOCATION: 10},
    explain=_explain,
)
