"""What to do about an object on the JVM that is no idiom, by what becomes of it.

Nothing here may break a program or ask for the impossible: an object that others hold on to can't be shared
or reused, and a library can't be edited. Where nothing shows a fix, there is only the fact, or nothing.
"""

import re
from collections.abc import Iterable

from irlsp.findings import shape, wording
from irlsp.findings.fate import End, Fate, Store
from irlsp.findings.hidden_causes import hidden_cause
from irlsp.findings.jdk import library_advice
from irlsp.findings.kept import FOR_ITERATOR, for_copy, for_kept, for_part
from irlsp.findings.rule import Scene
from irlsp.findings.work import Work
from irlsp.ir.frames import only_in_jdk, return_type
from irlsp.ir.sites import Cause, Kind, Why
from irlsp.sources.place import Place

IN_LIBRARY = "This code is a library's: the only thing to change is how your own code calls it."

_KEEPS = (Why.STORED_IN_FIELD, Why.STORED_IN_ARRAY, Why.HELD_BY_OBJECT)
_TEXT = {"java.lang.String", "java.lang.StringBuilder", "byte[]", "char[]"}
_COLLECTS = re.compile(r"java\.util\..*\.(add|put|push|offer|set)\w*")
_FEW_USES = 2
_MOST = 0.95
_FACTORY = re.compile(r".*\.(of|valueOf|copyOf|create|from|wrap|allocate|new[A-Z]\w*)")
_WITHER = re.compile(r".*\.with[A-Z]\w*")
_PARSES = re.compile(r"parse(Int|Long)")
_COMPARES = re.compile(r"equals\w*|(starts|ends)With|isEmpty|length|charAt")


def keepers(works: Iterable[Work]) -> dict[Place, Cause]:
    """What keeps an expression's objects. That shows only in callers that inline the expression."""
    kept = (each for each in works if each.kind is Kind.ALLOCATION)
    by_weight = sorted(kept, key=lambda each: each.measure.bytes_share if each.measure else 0)
    return {each.place: each.cause for each in by_weight if each.cause and each.cause.why in _KEEPS}


def advice_on_object(scene: Scene, why: Why | None) -> str:
    if scene.work.place.library:
        return IN_LIBRARY if why else ""
    if not _is_calls_result(scene) and (in_library := library_advice(scene)):
        return in_library
    if why is Why.HOLDS_ITSELF:
        return hidden_cause(scene).advice
    fate = scene.fate
    # The compiler has seen a store that the source did not show.
    is_stored = why in (Why.STORED_IN_FIELD, Why.STORED_IN_ARRAY) and not scene.through
    if fate.end is End.UNKNOWN or (is_stored and fate.end not in (End.KEPT, End.RESULT)):
        return _by_cause(scene, why)
    if fate.end in (End.KEPT, End.RESULT):
        return f"{_where_it_stays(scene)} {for_kept(scene, fate)}".strip()
    return f"{_what_becomes_of_it(scene)} {_without_it(scene, why)}".strip()


def _what_becomes_of_it(scene: Scene) -> str:
    fate = scene.fate
    it = (
        f"the {fate.holder} that holds it" if fate.holder else "its text" if shape.is_builder(scene) else "it"
    )
    names = wording.listed([f"`{name}`" for name in fate.names if name != "length"], _FEW_USES)
    does = f"only uses {it} for {names}" if names else f"uses {it} and drops it"
    match fate.end:
        case End.KEPT:
            does = f"keeps {it} in {names}" if names else f"keeps {it}"
        case End.REPLACED:
            does = f"puts a new {_made(scene)} in {names} on each turn of a loop"
        case End.APPENDED:
            does = f"only appends {it} to other text"
    part = f", for {wording.share(fate.share)} of these bytes" if fate.share and fate.share < _MOST else ""
    return f"`{fate.function}` {does} ({fate.file.rpartition('/')[2]}:{fate.line}{part})."


def _where_it_stays(scene: Scene) -> str:
    fate = scene.fate
    if fate.end is End.KEPT:
        return _what_becomes_of_it(scene)
    if fate.giver:
        return f"It goes into the result of `{fate.giver}`."
    return "" if shape.owner(scene) else f"It is a part of each {fate.holder}."


def _without_it(scene: Scene, why: Why | None) -> str:
    """For an object that nothing keeps."""
    fate, made = scene.fate, _made(scene)
    if fate.end is End.REPLACED:
        return f"Let the loop work in place, on its own copy of the data, and make one {made} at the end."
    if fate.end is End.APPENDED and not fate.holder:
        if not ("+" in scene.code.expression or shape.is_built(scene)):
            return ""
        return f"Let `{fate.giver}` write there itself." if fate.giver else "Append its parts one by one."
    if shape.is_text(scene) or shape.is_builder(scene):
        if any(map(_PARSES.fullmatch, fate.names)) and shape.is_built(scene):
            return "If only the number is wanted, add up the digits as they come, and check for overflow."
        is_compared = fate.names and not fate.holder and all(map(_COMPARES.fullmatch, fate.names))
        return "Test the text that it is made from instead." if is_compared else ""
    if shape.is_copy(scene):
        return for_copy(scene)
    if shape.is_iterator(scene):
        return FOR_ITERATOR
    if fate.holder:
        fill = f"If nothing keeps that {made}, a variant of `{fate.giver}` can fill one that is passed in."
        return for_part(scene) or (fill if fate.giver else "")
    if shape.is_recursive(scene) and not (fate.giver or shape.is_few_values(scene)):
        return "If the method calls itself while this is in use, each level needs its own."
    if shape.is_array(scene):
        return _as_scratch(scene)
    hidden = hidden_cause(scene).advice
    if hidden and why is not Why.PASSED_TO_CALL:
        return hidden
    if scene.inside:
        return ""
    if _WITHER.fullmatch(fate.giver):
        return (
            f"Each such step makes a new {made}. If the steps and their start never vary, keep the result. "
            "Otherwise take several steps in one."
        )
    if not shape.is_few_values(scene):
        return (
            "If nothing keeps it, and it can be reset, a caller that makes many calls can pass in one "
            "for all of them. Otherwise each use needs its own."
        )
    if fate.giver and not _FACTORY.fullmatch(fate.giver):
        if fate.end is End.DROPPED and fate.depth == 1 and len(fate.names) <= _FEW_USES:
            return f"A variant of `{fate.giver}` that does this itself needs no {made}."
        return f"It only carries a few values: get those without `{fate.giver}`, and pass them on one by one."
    if why is Why.MERGED:
        return "Carry its values in local variables through the branch or loop."
    values = "Keep its few values in local variables, and pass the values instead."
    return f"{values} Or get the call inlined. {hidden}" if hidden else values


def _by_cause(scene: Scene, why: Why | None) -> str:
    """Where the source did not show what becomes of it."""
    cause = scene.cause if why in _KEEPS else scene.run.keepers.get(scene.work.place)
    # What is stored within the library's call is only the result's own array.
    if cause and not (scene.inside and cause.detail.startswith("java.")):
        if cause.why is Why.HELD_BY_OBJECT:
            holder = wording.an_instance(cause.detail)
        elif keeper := scene.through or wording.member(cause.detail):
            holder = f"`{keeper}`"
        else:
            holder = "the array" if cause.why is Why.STORED_IN_ARRAY else "the field"
        advice = for_kept(scene, _as_fate(scene, cause))
        return f"No compiler can remove it while {holder} holds it. {advice}".strip()
    if why is Why.PASSED_TO_CALL and scene.cause and _COLLECTS.match(scene.cause.detail):
        advice = for_kept(scene, Fate(End.KEPT, store=Store.ELEMENT))
        return f"No compiler can remove it while the collection holds it. {advice}".strip()
    if why is not Why.PASSED_TO_CALL or scene.cause is None:
        return hidden_cause(scene).advice
    is_own = scene.inside or scene.cause.detail == f"{scene.work.subject}.<init>"
    is_foreign = not is_own and (scene.through or scene.run.is_foreign(scene.cause.detail))
    return "It is needed for that call, which is not yours to change." if is_foreign else ""


def _as_fate(scene: Scene, cause: Cause) -> Fate:
    """The compiler's cause tells of one store, but not whether a field is one that other threads read."""
    if cause.why is Why.HELD_BY_OBJECT and not only_in_jdk(cause.detail):
        return Fate(End.KEPT, holder=wording.class_name(cause.detail))
    is_element = cause.why is Why.STORED_IN_ARRAY or (
        scene.cause_in and _COLLECTS.match(scene.cause_in.qualified_name)
    )
    return Fate(End.KEPT, store=Store.ELEMENT if is_element else Store.UNKNOWN)


def _as_scratch(scene: Scene) -> str:
    """For an array that is only read. The walk is no proof of that, so the advice has it as a condition."""
    has_rows = scene.work.subject.endswith("[][]")  # which may be kept
    if has_rows or not scene.code.expression.startswith(("new ", "{")):
        return ""
    reuse = (
        "If nothing keeps it, a caller that makes many calls can pass in one array, cleared and used again."
    )
    if shape.has_fixed_length(scene):
        return reuse
    return f"{reuse} That one may be longer, so go by a count, and not to its end."


def _is_calls_result(scene: Scene) -> bool:
    """Whether a library makes these objects to return them, and not for its own use."""
    measure, anchor = scene.work.measure, scene.work.anchor
    inside = measure and measure.inside
    callee = inside.callee if inside else anchor and anchor.callee and anchor.callee.method
    if not callee:
        return True
    made = {name for name, share in inside.types if share > 1 - _MOST} if inside else set(scene.work.subjects)
    returned = return_type(callee.descriptor)
    is_text = returned in ("java.lang.String", "java.lang.CharSequence") and made <= _TEXT
    is_joined = callee.holder.startswith("java.lang.String") and "+" in scene.code.expression
    may_be_subtype = "." in returned and returned != "java.lang.Object"  # which is any generic result
    is_only = len(made) == 1 and may_be_subtype and not (inside and inside.maker != callee)
    is_maker = callee.name == "<init>" or bool(_FACTORY.fullmatch(callee.short_name))
    return is_maker or returned in made or is_only or is_text or is_joined


def _made(scene: Scene) -> str:
    return scene.fate.holder or shape.made_type(scene)
