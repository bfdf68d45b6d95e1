"""Work that happens inside the JDK, where the reader can only choose another way to call it."""

from irlsp.findings import wording
from irlsp.findings.rule import Reader, Scene
from irlsp.ir.frames import HostFrame

_MAX_TYPES = 3
_LEAST_TYPE = 0.05

_STREAMS = "A stream builds its pipeline on every use: write a loop where this is hot."
_GROWTH = "Give the collection its expected size when you create it, or reuse one."
TEXT = "Building text always allocates: build it only when it is needed, or append to one StringBuilder."
_ITERATOR = "Loop by index over a List, or let this loop see only one class of collection."
_OPTIONAL = "Test for null where this is hot, in place of an Optional."
_REGEX = "Compile the pattern once, into a static final Pattern, and use that."
_MATCHER = "Keep one Matcher for each thread and reset it, or test simple cases without a pattern."
_FORMAT = "Formatting parses its format on every call: join the parts with + or a StringBuilder."
_BIG = "Use long or double arithmetic where the values fit."

# The start of a method's qualified name, and what to do about its work. The first match wins.
_ADVICE = (
    (("java.util.regex.Pattern.compile",), _REGEX),
    (("java.util.regex.Pattern.matcher",), _MATCHER),
    (("java.util.Formatter.",), _FORMAT),
    (("java.util.stream.", "java.util.Collection.stream", "java.util.Arrays.stream"), _STREAMS),
    (("java.util.ArrayList.grow", "java.util.ArrayDeque.grow", "java.util.HashMap.resize"), _GROWTH),
    (("java.lang.StringConcatHelper.", "java.lang.AbstractStringBuilder.", "java.lang.StringBuilder."), TEXT),
    (("java.math.",), _BIG),
)


def where_it_is_made(scene: Scene) -> str:
    """Where samples show that a call into a library allocates: the types, and the place inside."""
    inside = scene.work.measure and scene.work.measure.inside
    if not inside:
        return ""
    callee, maker = inside.callee.short_name, inside.maker.short_name
    place = f"`{maker}`" if maker == callee else f"`{maker}`, under `{callee}`"
    main = [
        (name, share) for name, share in inside.types[:_MAX_TYPES] if share >= _LEAST_TYPE
    ] or inside.types[:1]
    if main[0][1] >= 1 - _LEAST_TYPE:
        return f"It is {wording.an_instance(main[0][0])} made in {place}."
    types = wording.listed([f"{wording.class_name(name)} ({wording.share(share)})" for name, share in main])
    return f"Most of it is made in {place}: {types}."


def library_advice(scene: Scene) -> str:
    """Empty where the work is in the reader's own code."""
    anchor, measure = scene.work.anchor, scene.work.measure
    if anchor is None or not scene.inside or scene.reader is not Reader.JAVA:
        return ""
    inlined = [frame.method for frame in anchor.chain[: anchor.at] if isinstance(frame, HostFrame)]
    inner = measure.inside.methods if measure and measure.inside else inlined
    if inner[-1].name == "iterator":
        return _ITERATOR
    if "java.util.Optional" in scene.work.subjects:
        return _OPTIONAL
    names = [method.qualified_name for method in inner]
    fitting = (advice for starts, advice in _ADVICE if any(name.startswith(starts) for name in names))
    # What a factory method makes escapes through the reader's own code, and the rule has advice for that.
    escapes_outside = scene.cause and not scene.through
    general = f"This is the work of `{scene.inside}`: call it less often, or keep its result."
    return next(fitting, "" if escapes_outside else general)
