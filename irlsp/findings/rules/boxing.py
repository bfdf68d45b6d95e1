import re

from irlsp.findings import wording
from irlsp.findings.escapes import how_it_escapes
from irlsp.findings.jdk import library_advice, where_it_is_made
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.layout import BOXED
from irlsp.ir.sites import Kind, Why
from irlsp.sources.place import Precision

_ADVICE = {
    Reader.JAVA: "Keep the value primitive: use a primitive field, array, collection or stream.",
    Reader.GUEST: "Keep the number in a local variable, "
    "or store it where only numbers of that one type are kept.",
    Reader.IMPLEMENTER: "Give the node that takes the value a primitive specialization, "
    "and keep it in a primitive frame slot, field or array.",
}
_IF_ONE_TYPE = "If only this type is kept there"
_JAVA_ADVICE: dict[Why | None, str] = {
    Why.STORED_IN_FIELD: f"{_IF_ONE_TYPE}, use a primitive field, or a collection made for primitives.",
    Why.STORED_IN_ARRAY: f"{_IF_ONE_TYPE}, use a primitive array, or a collection made for primitives.",
    Why.PASSED_TO_CALL: "Use or add an overload or functional interface that takes the primitive.",
    Why.RETURNED: "Return the primitive, if the result always is one. "
    "The box also goes away in callers that inline this method.",
    Why.MERGED: "Give the variable the primitive type, and box once after the branch or loop.",
}
_GUEST_MERGED = (
    "Keep the variable to one type of number, and out of closures. "
    "In place of a built-in such as `reduce` or `min`, try a plain loop or comparison."
)
_COLLECTION = re.compile(r"\w*(Map|List|Set|Queue|Deque)\.")
_INLINE = {
    Reader.GUEST: "Only inlining removes the box: keep the called function small, "
    "and call the same function from each call site.",
    Reader.IMPLEMENTER: "Only inlining removes the box, not a specialization: "
    "call through a @Cached DirectCallNode, and see why the call was not inlined.",
}
_FORCED: dict[Why | None, str] = {Why.GUEST_ARGUMENT: "passes arguments", Why.GUEST_RESULT: "returns results"}


def _explain(scene: Scene) -> Explanation | None:
    values = wording.listed(scene.instances) or "a primitive"
    why = scene.cause.why if scene.cause else None
    forced = f"Truffle's calling convention {_FORCED[why]} as objects." if why in _FORCED else ""
    advice = _advice(scene, why)
    if scene.work.kind is Kind.UNBOX:
        # Nothing can be done about a function's own arguments, or about what has no place.
        harmless = why is Why.GUEST_ARGUMENT or scene.work.place.precision is Precision.FUNCTION
        if harmless and scene.reader is Reader.GUEST:
            return None
        return Explanation(
            what=f"unboxes {values}{scene.amount()}",
            why=forced or "The value arrives boxed, so it has to be loaded from the heap.",
            advice=advice if forced else "This costs little by itself: look at where the value is boxed.",
            harmless=harmless,
            minor=True,
        )
    escape = how_it_escapes(scene)
    inside = scene.work.measure and scene.work.measure.inside
    # That a box is made in `valueOf` says nothing.
    made = where_it_is_made(scene) if inside and inside.callee.holder not in BOXED else ""
    return Explanation(
        what=f"boxes {values}{scene.amount()}",
        why=f"The value {escape}. {forced}".strip() if escape else made,
        advice=(made and library_advice(scene)) or advice,
        link="needs the box",
    )


def _advice(scene: Scene, why: Why | None) -> str:
    reader = scene.reader
    if scene.cause and scene.cause.is_box_cache:
        why = None
    if why is Why.GUEST_ARGUMENT and scene.cause and scene.cause.detail == scene.function.name:
        return "Only inlining removes the box, and recursion can't be inlined to the end: use a loop."
    if reader is Reader.GUEST and why is Why.MERGED:
        return _GUEST_MERGED
    if reader is Reader.JAVA and scene.cause and _COLLECTION.match(scene.through or scene.cause.detail):
        return "Use an array, or a collection made for primitives."
    if reader is Reader.JAVA and why is Why.PASSED_TO_CALL and _is_foreign(scene):
        return (
            "That method takes an object. Only an overload for the primitive, if it has one, avoids the box."
        )
    if reader is Reader.JAVA and why is Why.MERGED and scene.cause and scene.cause.detail:
        return "Use a method or functional interface that returns the primitive."
    if reader is Reader.JAVA and why is Why.RETURNED and scene.code.function.startswith("@Override"):
        return "It is needed for the result, whose type is that of the overridden method."
    if reader is Reader.JAVA:
        return _JAVA_ADVICE.get(why, _ADVICE[reader])
    return _INLINE[reader] if why in _FORCED else _ADVICE[reader]


def _is_foreign(scene: Scene) -> bool:
    return bool(scene.through or (scene.cause and scene.run.is_foreign(scene.cause.detail)))


RULE = WorkRule(
    name="boxing",
    severity="warning",
    meaning="A primitive is boxed on the heap.",
    noun=("box", "boxes"),
    costs={Kind.BOX: 10, Kind.UNBOX: 1},
    explain=_explain,
)
