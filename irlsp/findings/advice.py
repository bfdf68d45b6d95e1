"""What to do about an object on the JVM that is no idiom, where more is known than how it escapes.

Nothing here may break a program or ask for the impossible: an object that others hold on to can't be shared
or reused, and a library can't be edited.
"""

import re
from collections.abc import Iterable

from irlsp.findings import wording
from irlsp.findings.jdk import library_advice
from irlsp.findings.rule import Scene
from irlsp.findings.work import Work
from irlsp.idioms import IT
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Cause, Kind, Why
from irlsp.sources.place import Place

FEWER = "only making fewer or smaller ones helps"
IN_LIBRARY = "This code is a library's: the only thing to change is how your own code calls it."

_KEEPS = (Why.STORED_IN_FIELD, Why.STORED_IN_ARRAY, Why.HELD_BY_OBJECT)
_MAKES_TEXT = re.compile(
    r"String(Builder|Buffer|Writer|ConcatHelper)?\..*|(Integer|Long|Double|Float)\.toString"
)
_COLLECTS = re.compile(r"java\.util\..*\.(add|put|push|offer|set)\w*")
_TEXT_KEPT = (
    "The text is kept, so it needs a String. If much of it is never read, make it only when asked for."
)
_TEXT = (
    "New text needs a String if it is kept. Where it is only compared or written out, "
    "use what it is made from instead."
)
_TEXT_RETURNED = "The String is this method's result, so it is needed: only fewer calls help."
_FOREIGN_CALLEE = "That method is not yours to change, so the object stays for as long as it is passed there."
_LAZY = "If its owner often has no use for it, create it when it is first needed."
# With arguments, to make it later could give another object.
_STARTS_EMPTY = re.compile(r"(new )?[A-Z]\w*(<[^()]*>)? ?\(\)")
_CONTAINER = re.compile(r".*\[\]|java\.util\.\w*(List|Map|Set|Deque)|java\.lang\.StringBuilder")
_DECLARES_ARRAY = re.compile(r"(\[\] \w+|\w \w+\[\]|\bva[lr] \w+) ?=")
_HANDS_ON = re.compile(rf"(=|\breturn) ?{IT} ?[;}}]|\bnew (?!String\b)[\w.<>]+\([^;]*{IT} ?[,)]")
_SCRATCH = (
    "Write straight into the result if you can. Otherwise keep one array for each thread and use it again, "
    "if each use ends before the next begins, and none counts on its length or on its being zeroed."
)


def keepers(works: Iterable[Work]) -> dict[Place, Cause]:
    """What keeps an expression's objects. That shows only in callers that inline the expression."""
    kept = (each for each in works if each.kind is Kind.ALLOCATION)
    by_weight = sorted(kept, key=lambda each: each.measure.bytes_share if each.measure else 0)
    return {each.place: each.cause for each in by_weight if each.cause and each.cause.why in _KEEPS}


def particular_advice(scene: Scene, why: Why | None) -> str:
    """Empty where the advice for `why` is all there is to say."""
    keeper = scene.run.keepers.get(scene.work.place)
    if _is_text(scene):
        # What is stored within the library's call is only the String's own array.
        is_kept = keeper and keeper.detail.partition(".")[0] != "java"
        return _TEXT_KEPT if is_kept else _TEXT_RETURNED if _is_result(scene) else _TEXT
    if why is Why.PASSED_TO_CALL and _is_collected(scene):
        return f"What a collection keeps is needed: {FEWER}."
    if in_library := library_advice(scene):
        return in_library
    match why:
        case Why.RETURNED if keeper:
            return f"Where a caller keeps it{_where_kept(keeper)} it is needed, and {FEWER}."
        case Why.RETURNED if _CONTAINER.fullmatch(scene.work.subject):
            return f"It is this method's result: {FEWER}, unless callers can pass in their own to be filled."
        case Why.PASSED_TO_CALL if scene.cause and (
            scene.through or scene.run.is_foreign(scene.cause.detail)
        ):
            return _FOREIGN_CALLEE
        case Why.PASSED_TO_CALL if scene.cause and scene.cause.detail == f"{scene.work.subject}.<init>":
            return "It can be removed only where its constructor is inlined: see why that call is not."
        case Why.STORED_IN_FIELD | Why.STORED_IN_ARRAY | Why.HELD_BY_OBJECT if scene.through:
            return f"`{scene.through}` keeps it, so it is needed there: {FEWER}."
        case Why.STORED_IN_FIELD | Why.HELD_BY_OBJECT if _is_part_of_this(scene):
            if _can_wait(scene):
                return f"{_LAZY} Otherwise only making fewer owners helps."
            return "It is a part of the object under construction, so only making fewer of those helps."
        case Why.HELD_BY_OBJECT if scene.cause and _is_own_class(scene.cause.detail, scene):
            return _advice_on_part(scene, scene.cause.detail)
        case Why.NOT_REPLACEABLE if _is_array(scene) and not _is_scratch(scene):
            return f"It is handed on, so other code may hold on to it: {FEWER}."
        case Why.NOT_REPLACEABLE if scene.cause and "length is not a constant" in scene.cause.detail:
            return _SCRATCH
        case Why.NOT_REPLACEABLE if not _is_array(scene):
            return "If the object that holds it is only a temporary wrapper, use this one directly."
    return ""


def _advice_on_part(scene: Scene, holder: str) -> str:
    subject = scene.work.subject
    if subject == holder:
        return (
            "These link to each other, so each is needed while the chain is. "
            "For very many, keep their fields in arrays, and link them by index."
        )
    needed = f"It is needed for as long as the {wording.class_name(holder)} holds it"
    if scene.inside or not _is_own_class(subject, scene):
        return f"{needed}. {_LAZY}" if _can_wait(scene) else f"{needed}: {FEWER}."
    return f"{needed}. If it only carries a few fixed values, make those fields of its holder."


def _where_kept(keeper: Cause) -> str:
    if keeper.why is Why.HELD_BY_OBJECT and keeper.detail:
        return f", as in {wording.an_instance(keeper.detail)},"
    return f", as in `{wording.member(keeper.detail)}`," if keeper.detail else ","


def _is_text(scene: Scene) -> bool:
    """The expression's own result, and not a String that a library makes on the way to something else."""
    has_string = "java.lang.String" in scene.work.subjects
    if not scene.inside:
        return has_string
    return bool(_MAKES_TEXT.fullmatch(scene.inside)) and (has_string or scene.inside.endswith(".toString"))


def _is_result(scene: Scene) -> bool:
    return f"return {scene.code.expression};" in scene.code.lines


def _can_wait(scene: Scene) -> bool:
    """It starts out empty, and the code that makes it does not go on to use it."""
    return bool(_STARTS_EMPTY.fullmatch(scene.code.expression)) and IT not in scene.code.rest


def _is_scratch(scene: Scene) -> bool:
    """An array that does not escape one compilation may still be a field of an object that doesn't either."""
    return bool(_DECLARES_ARRAY.search(scene.code.lines)) and not _HANDS_ON.search(scene.code.rest)


def _is_collected(scene: Scene) -> bool:
    return bool(scene.cause and not scene.through and _COLLECTS.match(scene.cause.detail))


def _is_array(scene: Scene) -> bool:
    return scene.work.subject.endswith("[]")


def _is_own_class(name: str, scene: Scene) -> bool:
    return bool(name) and not name.endswith("[]") and not scene.run.is_foreign(f"{name}.<init>")


def _is_part_of_this(scene: Scene) -> bool:
    """A constructor makes it for the object that it constructs."""
    frame = scene.work.anchor and scene.work.anchor.frame
    return isinstance(frame, HostFrame) and frame.method.name == "<init>"
