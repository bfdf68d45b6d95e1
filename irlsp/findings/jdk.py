"""Work that happens inside the JDK, where the reader can only choose another way to call it."""

import re

from irlsp.findings import wording
from irlsp.findings.rule import Reader, Scene
from irlsp.findings.work import HEAP_KINDS
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Why

_MAX_TYPES = 3
_LEAST_TYPE = 0.05

TEXT = "New text always allocates: build it only where it is needed."
IF_UNUSED = "If it often stays empty or unused, create it only when it is first needed."
_OPTIONAL = "Test for null where this is hot, in place of an Optional."
_BUILDER = r"lang\.(Abstract)?StringBu(ilder|ffer)\."
_COLLECTION = r"util\.(concurrent\.)?\w*(List|Deque|Queue|Map|Set|Vector)\."

# The method that the reader calls, one beneath it that does much of the work, and what to do. Both are
# patterns for what follows `java.`, and the first row that fits wins. Advice must keep what the code does.
_ADVICE = (
    (
        r"lang\.String\.(split|matches|replaceAll|replaceFirst)|util\.regex\.Pattern\.(compile|matches)",
        r"util\.regex\.",
        "This compiles its pattern on every call. If that is constant, keep it in a static final Pattern.",
    ),
    (
        r"util\.regex\.Pattern\.matcher",
        "",
        "Where one loop matches many texts, create the Matcher before it, and reset that for each text.",
    ),
    (
        r"lang\.String\.format|io\.Print\w+\.(printf|format)|util\.Formatter\.",
        "",
        "This parses its format on every call. Where nothing is padded or localized, join the parts with +.",
    ),
    (
        r"util\.(stream\.|\w+\.stream$)",
        "",
        "A stream builds its pipeline on every use: write a loop where this is hot.",
    ),
    (
        r"util\.ArrayList\.iterator",
        "",
        "Loop by index, if this is always an ArrayList and does not change meanwhile.",
    ),
    (
        _COLLECTION + "(add|put|offer|push|compute|merge|grow|resize)",
        r".*\.(grow|resize)$",
        "This is the collection making room. Give it its expected size when you create it.",
    ),
    (
        _BUILDER + "(append|insert)",
        r".*\.ensureCapacity",
        "This is the builder making room. Give it its expected length when you create it.",
    ),
    (f"({_BUILDER}|{_COLLECTION})<init>", "", IF_UNUSED),
    (
        r"lang\.String\.(substring|subSequence)",
        "",
        "Each substring is a copy. Where it is only read, pass the string with a start and an end instead.",
    ),
    (rf"lang\.(StringConcatHelper\.|\w+\.toString$)|{_BUILDER}", "", TEXT),
    (r"math\.Big", "", "Each result is a new object. Use long arithmetic where the values are sure to fit."),
)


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
    anchor, measure = scene.work.anchor, scene.work.measure
    if anchor is None or not scene.inside or scene.reader is not Reader.JAVA:
        return ""
    if "java.util.Optional" in scene.work.subjects:
        return _OPTIONAL
    if measure and measure.inside:
        callee, inner = measure.inside.callee, measure.inside.methods
    else:
        inner = [frame.method for frame in anchor.chain[: anchor.at] if isinstance(frame, HostFrame)]
        callee = inner[-1]
    for called, beneath, advice in _ADVICE if scene.work.kind in HEAP_KINDS else ():
        if re.match(rf"java\.({called})", callee.qualified_name) and any(
            re.match(rf"java\.{beneath}", method.qualified_name) for method in inner
        ):
            return advice
    # What a factory method makes escapes through the reader's own code, and the rule has advice for that.
    escapes_outside = scene.cause and scene.cause.why is not Why.NOT_REPLACEABLE and not scene.through
    return "" if escapes_outside else f"This is the work of `{scene.inside}`: see if fewer calls would do."
