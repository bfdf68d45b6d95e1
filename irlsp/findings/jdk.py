"""Advice for work that happens inside the JDK, where the reader can only choose another way to call it."""

from irlsp.findings.rule import Reader, Scene
from irlsp.ir.frames import HostFrame

_STREAMS = "A stream builds its pipeline on every use: write a loop where this is hot."
_GROWTH = "Give the collection its expected size when you create it, or reuse one."
TEXT = "Building text always allocates: build it only when it is needed, or append to one StringBuilder."
_ITERATOR = "Loop by index over a List, or let this loop see only one class of collection."
_OPTIONAL = "Test for null where this is hot, in place of an Optional."
_BIG = "Use long or double arithmetic where the values fit."

# The start of a method's qualified name, and what to do about its work. The first match wins.
_ADVICE = (
    (("java.util.stream.", "java.util.Collection.stream", "java.util.Arrays.stream"), _STREAMS),
    (("java.util.ArrayList.grow", "java.util.ArrayDeque.grow", "java.util.HashMap.resize"), _GROWTH),
    (("java.lang.StringConcatHelper.", "java.lang.AbstractStringBuilder.", "java.lang.StringBuilder."), TEXT),
    (("java.math.",), _BIG),
)


def library_advice(scene: Scene) -> str:
    """Empty where the work is in the reader's own code."""
    anchor = scene.work.anchor
    if anchor is None or not scene.inside or scene.reader is not Reader.JAVA:
        return ""
    inner = [frame.method for frame in anchor.chain[: anchor.at] if isinstance(frame, HostFrame)]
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
