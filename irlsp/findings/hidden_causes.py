"""Words for the causes of an allocation on C2 that its source doesn't show."""

from irlsp.findings import wording
from irlsp.findings.refusals import Words, explained
from irlsp.findings.rule import Scene
from irlsp.ir.sites import Why

_HANDLER = (
    "A handler that is compiled needs the object, even if it never runs. "
    "A try-with-resources and a `finally` each have a hidden one."
)
_NEWER_JDK = "From JDK 22 on, C2 leaves out a handler that has never run."
_ONLY_VALUES = (
    "Let the handler use only the object's values, as with a `finally` that passes them to a static method."
)
_ONE_CLASS = (
    "Let this call see one class, or test for the class and use the result in each branch. "
    "From JDK 22 on, C2 can often split such merged objects."
)
_NOT_ITSELF = "If it is short-lived, let `null` stand for the object itself."
_ONE_WAY = (
    "If both are short-lived, let only one hold the other, and pass that one as an argument. "
    "An inner class holds its outer object unless it is static."
)


def hidden_cause(scene: Scene) -> Words:
    """What to add to the clause that says how the object escapes. Either part may be empty."""
    cause, editable = scene.cause, not scene.through
    if cause is None:
        return Words("", "")
    if cause.in_handler:
        editable &= not (cause.detail and scene.run.is_foreign(cause.detail))
        return Words(_HANDLER, f"{_ONLY_VALUES} {_NEWER_JDK}" if editable else _NEWER_JDK)
    if cause.why is Why.HOLDS_ITSELF:
        through = f" through {wording.an_instance(cause.detail)}" if cause.detail else ""
        why = (
            f"It holds a reference to itself{through}{scene.where}, "
            "and C2 can't split such an object into its fields (inferred from the bytecode)."
        )
        return Words(why, (_ONE_WAY if cause.detail else _NOT_ITSELF) * editable)
    if cause.why is Why.MERGED and cause.detail:
        return Words("", _ONE_CLASS * editable)
    if cause.refusal and editable and not scene.run.is_foreign(cause.refusal.callee):
        return explained(cause.refusal, scene, in_library=False)
    return Words("", "")
