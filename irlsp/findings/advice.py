"""What to do about an object on the JVM that is no idiom, by what becomes of it.

Nothing here may break a program or ask for the impossible: an object that others hold on to can't be shared
or reused, and a library can't be edited. Where nothing shows a fix, there is only the fact, or nothing.
"""

import re
from collections.abc import Iterable

from irlsp.findings import wording
from irlsp.findings.fate import End
from irlsp.findings.hidden_causes import hidden_cause
from irlsp.findings.jdk import library_advice
from irlsp.findings.rule import Scene
from irlsp.findings.work import Work
from irlsp.idioms import IT
from irlsp.ir.frames import HostFrame, return_type
from irlsp.ir.sites import Cause, Kind, Why
from irlsp.sources.place import Place

IN_LIBRARY = "This code is a library's: the only thing to change is how your own code calls it."

_KEEPS = (Why.STORED_IN_FIELD, Why.STORED_IN_ARRAY, Why.HELD_BY_OBJECT)
_TEXT = {"java.lang.String", "java.lang.StringBuilder", "byte[]", "char[]"}
_COLLECTS = re.compile(r"java\.util\..*\.(add|put|push|offer|set)\w*")
# With arguments, to make it later could give another object.
_STARTS_EMPTY = re.compile(r"(new )?[A-Z]\w*(<[^()]*>)? ?\(\)")
_FEW_VALUES = 40
"""Bytes, of an object or array that a few variables could stand for."""
_FEW_USES = 2
_MOST = 0.95
_BUILDER = re.compile(r"new String(Builder|Buffer|Writer)\b")
_FACTORY = re.compile(r".*\.(of|valueOf|copyOf|create|from|wrap|allocate|new[A-Z]\w*)")
_COMPARES = re.compile(r"equals\w*|(starts|ends)With|isEmpty|length|charAt")
_COPY_OUT = {"new String", "arraycopy", "fill"}
_NUMBERS_IN_FIELD = re.compile(r"^(this\.)?\w+ ?= ?new (int|long|double|float|boolean) ?\[[^\]]*\][ {;]")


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
        return f"{_where_it_stays(scene)} {_as_part(scene)}".strip()
    return f"{_what_becomes_of_it(scene)} {_without_it(scene, why)}".strip()


def _what_becomes_of_it(scene: Scene) -> str:
    fate = scene.fate
    is_builder = _BUILDER.match(scene.code.expression)
    it = f"the {fate.holder} that holds it" if fate.holder else "its text" if is_builder else "it"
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
    """Never "it is needed": what is kept may be a needless copy, or never be read."""
    fate = scene.fate
    if fate.end is End.KEPT:
        return f"No compiler can remove it: {_what_becomes_of_it(scene)}"
    if fate.giver:
        return f"It goes into the result of `{fate.giver}`."
    return f"It is a part of each {fate.holder}."


def _without_it(scene: Scene, why: Why | None) -> str:
    """For an object that nothing keeps."""
    fate, made = scene.fate, _made(scene)
    if fate.end is End.REPLACED:
        return f"Let the loop work in place, on its own copy of the data, and make one {made} at the end."
    if fate.end is End.APPENDED and not fate.holder:
        if not ("+" in scene.code.expression or _is_built(scene)):
            return ""
        return f"Let `{fate.giver}` write there itself." if fate.giver else "Append its parts one by one."
    if _is_text(scene):
        is_compared = fate.names and not fate.holder and all(map(_COMPARES.fullmatch, fate.names))
        return "Test the text that it is made from instead." if is_compared else ""
    if fate.holder:
        return _as_part(scene)
    if scene.work.subject.endswith("[]"):
        return _as_scratch(scene)
    hidden = hidden_cause(scene).advice
    if hidden and why is not Why.PASSED_TO_CALL:
        return hidden
    # With no arguments it is no carrier of values, but has a state that changes.
    if not _is_small(scene) or _STARTS_EMPTY.fullmatch(scene.code.expression):
        return ""
    if fate.giver and not _FACTORY.fullmatch(fate.giver):
        is_direct = fate.depth == 1 and len(fate.names) <= _FEW_USES
        return f"A variant of `{fate.giver}` that does this itself needs no {made}." if is_direct else ""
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
        return f"No compiler can remove it while {holder} holds it. {_as_part(scene)}".strip()
    if why is Why.PASSED_TO_CALL and scene.cause and _COLLECTS.match(scene.cause.detail):
        return "No compiler can remove it while the collection holds it."
    if why is not Why.PASSED_TO_CALL or scene.cause is None:
        return hidden_cause(scene).advice
    is_own = scene.inside or scene.cause.detail == f"{scene.work.subject}.<init>"
    is_foreign = not is_own and (scene.through or scene.run.is_foreign(scene.cause.detail))
    return "It is needed for that call, which is not yours to change." if is_foreign else ""


def _as_part(scene: Scene) -> str:
    """Where it is made for a field."""
    code, frame = scene.code, scene.work.anchor and scene.work.anchor.frame
    if _NUMBERS_IN_FIELD.search(code.lines) and _is_small(scene):
        return "The array is mostly header: if it never has more than a few numbers, fields can hold them."
    is_constructor = isinstance(frame, HostFrame) and frame.method.name == "<init>"
    if is_constructor and _STARTS_EMPTY.fullmatch(code.expression) and IT not in code.rest:
        return "If its owner often has no use for it, create it when it is first needed."
    return ""


def _as_scratch(scene: Scene) -> str:
    """Only an array that never leaves its method, and whose length doesn't count, can be used again."""
    fate, code = scene.fate, scene.code
    if fate.giver or not code.expression.startswith("new ") or not set(fate.names) <= _COPY_OUT:
        return ""
    if re.search(rf"(: ?{IT}|\({IT}) ?\)", code.rest):  # read to its end
        return ""
    if scene.work.subject.endswith("[][]") or _is_small(scene):  # Its rows may be kept.
        return ""
    return "A caller that makes many calls can pass in one scratch array, to be cleared and used again."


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


def _is_small(scene: Scene) -> bool:
    work = scene.work
    size = (work.measure and work.measure.array_bytes) or (work.sites and work.sites[0].most_size)
    return bool(size and size <= _FEW_VALUES and not scene.inside)


def _is_built(scene: Scene) -> bool:
    return bool(_BUILDER.match(f"new {scene.inside}") or _BUILDER.match(scene.code.expression))


def _is_text(scene: Scene) -> bool:
    return "java.lang.String" in scene.work.subjects or "String" in scene.inside


def _made(scene: Scene) -> str:
    return scene.fate.holder or ("String" if _is_text(scene) else wording.class_name(scene.work.subject))
