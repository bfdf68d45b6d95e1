"""Says how a value escapes, for the rules about objects, boxes and frames."""

import re

from irlsp.findings import wording
from irlsp.findings.rule import Reader, Scene
from irlsp.ir.sites import Cause, Why

_ASSIGNMENT = re.compile(r"^(`[^(=]+?)\s*[-+*/|&]?=[^=>].*")
_ENDINGS = {
    Why.PASSED_TO_CALL: ", and that call is not inlined",
    Why.GUEST_ARGUMENT: ", and that call is not inlined",
    Why.MERGED: ", where branches or loop iterations join",
}


def how_it_escapes(scene: Scene) -> str:
    """A clause such as `is stored in Cases.sink on line 13`, or nothing where the dump doesn't show it."""
    cause = scene.cause
    clause = _clause(cause, scene) if cause else ""
    if not cause or not clause:
        return ""
    says_more = scene.through and scene.reader is not Reader.GUEST and f"`{scene.through}`" not in clause
    through = f" inside `{scene.through}`" if says_more else ""
    inferred = " (inferred from the bytecode)" if cause.inferred else ""
    ending = "" if scene.work.only_passed else _ENDINGS.get(cause.why, "")
    if cause.is_box_cache:
        ending = ", which come from its cache"
    elif cause.why is Why.MERGED and cause.detail:
        ending = ", a call that sees more than one class"
    handler = ", in an exception handler" * cause.in_handler
    return f"{clause}{through}{scene.where}{handler}{ending}{inferred}"


def _clause(cause: Cause, scene: Scene) -> str:
    # The interpreter's fields and methods mean nothing to someone who writes the guest language.
    guest = scene.reader is Reader.GUEST
    name = f"`{wording.member(cause.detail)}`" if cause.detail and not guest else ""
    target = "" if scene.through else _ASSIGNMENT.sub(r"\1`", scene.quote)
    if target.endswith(")`") and not name and cause.why in (Why.STORED_IN_FIELD, Why.STORED_IN_ARRAY):
        return f"is stored by {target}"
    match cause.why:
        case Why.STORED_IN_FIELD:
            return f"is stored in {name or target or ('a variable or object' if guest else 'a field')}"
        case Why.STORED_IN_ARRAY:
            return f"is stored in {target or ('a collection or object' if guest else 'an array')}"
        case Why.PASSED_TO_CALL:
            return f"is passed to {name or ('the language runtime' if guest else 'a method')}"
        case Why.GUEST_ARGUMENT:
            return f"is passed to {f'`{cause.detail}`' if cause.detail else 'a function'}"
        case Why.RETURNED | Why.GUEST_RESULT:
            return "is returned"
        case Why.THROWN:
            return "is thrown"
        case Why.MERGED if name:
            return f"is merged with the other results of {name}"
        case Why.MERGED:
            return "is merged with another value"
        case Why.HELD_BY_OBJECT:
            holder = "another object" if guest or not cause.detail else wording.an_instance(cause.detail)
            return f"escapes as part of {holder}"
    return ""
