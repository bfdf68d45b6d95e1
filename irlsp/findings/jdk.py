"""Work that happens inside the JDK, where the reader can only choose another way to call it."""

from irlsp.findings import wording
from irlsp.findings.rule import Reader, Scene
from irlsp.ir.sites import Why

_MAX_TYPES = 3
_LEAST_TYPE = 0.05


def where_it_is_made(scene: Scene) -> str:
    """Where samples show that a call into a library allocates: the types, and the place inside."""
    inside = scene.work.measure and scene.work.measure.inside
    if not inside:
        return ""
    callee, maker = wording.method_name(inside.callee), wording.method_name(inside.maker)
    place = f"`{maker}`" if maker == callee else f"`{maker}`, under `{callee}`"
    (first, largest), *_ = inside.types
    if largest >= 1 - _LEAST_TYPE:
        return f"It is {wording.an_instance(first)} made in {place}."
    main = [each for each in inside.types[:_MAX_TYPES] if each[1] >= min(_LEAST_TYPE, largest)]
    types = wording.listed([f"{wording.class_name(name)} ({wording.share(share)})" for name, share in main])
    return f"Most of it is made in {place}: {types}."


def library_advice(scene: Scene) -> str:
    """Empty where the work is in the reader's own code."""
    if scene.work.anchor is None or not scene.inside or scene.reader is not Reader.JAVA:
        return ""
    # What a factory method makes escapes through the reader's own code, and the rule has advice for that.
    escapes_outside = scene.cause and scene.cause.why is not Why.NOT_REPLACEABLE and not scene.through
    if escapes_outside:
        return ""
    return f"This is the work of `{scene.inside}` itself, so only calling it less or differently can help."
