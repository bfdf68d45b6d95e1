from irlsp.findings import wording
from irlsp.findings.advice import advice_on_object
from irlsp.findings.escapes import how_it_escapes
from irlsp.findings.fate import End
from irlsp.findings.hidden_causes import hidden_cause
from irlsp.findings.jdk import where_it_is_made
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.hidden_classes import is_lambda
from irlsp.ir.sites import Kind, Why

_CONVENTION = "Truffle passes arguments in an array, which only inlining the call removes."

_KEPT = "If it need not outlive the call, keep it in a local variable."
_HELD = "It goes away together with the object that holds it: start with that one."
_THROWN = "Signal an expected outcome with a return value: most of the cost is the stack trace."
_VECTOR = (
    "Keep vectors in local variables of one method, with a static final species. "
    "Store and pass their lanes in arrays, with `intoArray` and `fromArray`."
)

# Nothing here may break a program: an object that others hold on to can't be shared or reused.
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
    Why.HELD_BY_OBJECT: _HELD,
    None: "",
}
_IMPLEMENTER_ADVICE: dict[Why | None, str] = {
    Why.STORED_IN_FIELD: "It is needed for as long as it is kept there.",
    Why.HELD_BY_OBJECT: _HELD,
    Why.NOT_REPLACEABLE: "Where it holds a few values, use local variables.",
    None: "",
    Why.PASSED_TO_CALL: "Pass its fields across the @TruffleBoundary instead, "
    "or add a specialization that keeps the common case in compiled code.",
    Why.GUEST_ARGUMENT: "Call through a @Cached DirectCallNode, so that the callee can be inlined.",
    Why.RETURNED: "It goes away where the call is inlined: call through a @Cached DirectCallNode.",
    Why.THROWN: "Use a preallocated ControlFlowException, and catch it within the same compilation.",
    Why.MERGED: "Profile the branch, so that one side is compiled, or create the object after the merge.",
}
_BY_READER = {Reader.GUEST: _GUEST_ADVICE, Reader.IMPLEMENTER: _IMPLEMENTER_ADVICE}
_ALIKE: dict[Why | None, Why] = {Why.STORED_IN_ARRAY: Why.STORED_IN_FIELD, Why.GUEST_RESULT: Why.RETURNED}


def _explain(scene: Scene) -> Explanation:
    if scene.cause and scene.cause.why is Why.BOXED_VECTOR:
        leaves = (
            f"it {scene.cause.detail}{scene.where}" if scene.cause.detail else "it is needed as an object"
        )
        return Explanation(
            what=f"boxes {wording.an_instance(scene.work.subject)}{scene.amount()}",
            why=f"The vector can't stay in a register, since {leaves}. Its box is an object and an array.",
            advice=_VECTOR,
            link="leaves its register here",
        )
    inside = scene.work.measure and scene.work.measure.inside
    objects = scene.instances or ["an object"]
    listed = wording.listed(objects, joint="or" if scene.work.makes_one_of_several else "and")
    made = f"inside {scene.inside}" if inside and len(inside.types) > 2 else listed
    is_told = not ((inside and _is_librarys_affair(scene)) or _is_in_own_builder(scene))
    escape = f"{_why(scene)} {hidden_cause(scene).why}".strip() if is_told else ""
    return Explanation(
        what=f"allocates {made}{scene.amount()}",
        why=" ".join(filter(None, [where_it_is_made(scene), escape])),
        advice=_advice(scene),
        link="" if inside and not escape else "escapes here",
    )


def _is_librarys_affair(scene: Scene) -> bool:
    """The cause is that of an object within the call, and says nothing of the call's result."""
    if scene.cause and scene.cause.why is Why.NOT_REPLACEABLE:
        return True
    # One expression can be several calls to a class, as a `+` is to StringBuilder.
    same_class = scene.through.partition(".")[0] == scene.inside.partition(".")[0]
    return scene.through == scene.inside or (same_class and scene.quote == f"`{scene.code.expression}`")


def _is_in_own_builder(scene: Scene) -> bool:
    """What the hidden StringBuilder of a `+` is passed to says nothing of the text."""
    in_builder = scene.cause and scene.cause.detail.startswith("java.lang.StringBuilder.<init>")
    return bool(in_builder and "+" in scene.code.expression and "StringBuilder" not in scene.code.expression)


def _advice(scene: Scene) -> str:
    subjects, cause = scene.work.subjects, scene.cause
    why = cause.why if cause and not scene.work.only_passed else None
    if any(subject.endswith("Exception") for subject in subjects):
        why = Why.THROWN  # whatever becomes of its stack trace
    elif cause and cause.in_handler:
        return hidden_cause(scene).advice
    if scene.reader is Reader.JAVA:
        return _THROWN if why is Why.THROWN else advice_on_object(scene, why)
    advice = _BY_READER[scene.reader]
    return advice.get(why) or advice.get(_ALIKE.get(why)) or advice[None]


def _why(scene: Scene) -> str:
    cause, subject = scene.cause, scene.work.subject
    if cause and cause.why is Why.NOT_REPLACEABLE:
        reason = f": {cause.detail}" if cause.detail else ""
        # The bytecode shows the obstacle, but not all the ways out.
        if cause.inferred or scene.fate.end in (End.KEPT, End.RESULT):
            return f"The compiler can't split it into its fields{reason}."
        return f"It does not escape, but the compiler can't split it into its fields{reason}."
    escape = how_it_escapes(scene)
    if not escape:
        return ""
    inside = scene.work.measure and scene.work.measure.inside
    is_alone = [name for name, _ in inside.types] == [subject] if inside else len(scene.instances) <= 1
    it = "It" if is_alone or is_lambda(subject) else f"The {scene.an_instance(subject).partition(' ')[2]}"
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
