"""A JVM compiler's reasons not to inline a call, in plain words, and what helps against each.

C2's are from `bytecodeInfo.cpp` and `callGenerator.cpp`, and Graal's from `InliningData` and
`GreedyInliningPolicy`.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from irlsp.findings import wording
from irlsp.findings.rule import Scene
from irlsp.ir.frames import simple_name
from irlsp.ir.method_sizes import Size
from irlsp.ir.sites import Refusal


class _Edit(Enum):
    """What must be the reader's own code for a piece of advice to be possible."""

    CALLEE = auto()
    CALLER = auto()
    NOTHING = auto()


class _Reason(NamedTuple):
    pattern: str
    meaning: str
    advice: str = ""
    edit: _Edit = _Edit.NOTHING


class Words(NamedTuple):
    why: str
    advice: str


_SHRINK = "Move the rare paths of {callee} into a method of their own, so that its usual path is smaller."
_WARM_UP = "If the call is frequent later on, let the warm-up reach it too."
_SPLIT_CALLER = "Move the hot loop into a small method of its own, which starts with a new budget."

# The first that is found in the compiler's words applies.
_REASONS = (
    _Reason(
        "hot method too big",
        "{callee} is too big to inline, even where it is called often{over_hot}",
        _SHRINK,
        _Edit.CALLEE,
    ),
    _Reason(
        "^too big",
        "the call did not count as hot, and such a call inlines only a very small method{over_cold}",
        _WARM_UP,
    ),
    _Reason(
        "already compiled into a big method",
        "{callee} had been compiled by itself, and its machine code is too big to inline{over_code}",
        "What it inlines counts too. " + _SHRINK,
        _Edit.CALLEE,
    ),
    _Reason(
        "already compiled into a medium method",
        "the call did not count as hot, and for that {callee} has too much machine code{over_cold_code}",
        _WARM_UP,
    ),
    _Reason(
        "never executed|call site not reached",
        "{callee} had never been called here when its caller was compiled",
        _WARM_UP,
    ),
    _Reason(
        "MinInliningThreshold|low call site frequency|too cold to inline",
        "{callee} had been called too seldom when its caller was compiled",
        _WARM_UP,
    ),
    _Reason(
        "unloaded signature classes",
        "the signature of {callee} names {unloaded}, which had not been loaded for that method's class",
        "Load {unloaded} before the code gets hot, as by naming its class literal in a static initializer.",
        _Edit.CALLEE,  # a library's method may name a class that is not public
    ),
    _Reason(
        "failed initial checks|not initialized|is not resolved",
        "the class of {callee} was not yet loaded and initialized when the caller was compiled",
        "If this work runs under a static initializer, do it after that has ended.",
    ),
    _Reason(
        "recursive",
        "the call is recursive, and only its first levels are inlined",
        "If each call does little, use a loop.",
        _Edit.CALLEE,
    ),
    _Reason(
        "inlining too deep|MaxForceInlineLevel",
        "too many inlined calls already lead here (-XX:MaxInlineLevel)",
        "Remove a layer of wrappers above this call.",
        _Edit.CALLER,
    ),
    _Reason(
        "DesiredMethodLimit|NodeCountInliningCutoff|MaximumDesiredSize",
        "the compiled method had already inlined as much as it may",
        _SPLIT_CALLER,
        _Edit.CALLER,
    ),
    _Reason(
        "disallowed by|excluded by",
        "a -XX:CompileCommand flag or a compiler directive forbids inlining {callee}",
    ),
    _Reason("inline by annotation", "an annotation that is for the JDK's own use forbids inlining {callee}"),
    _Reason(
        "non-inlinable", "a flag such as -XX:CompileCommand, or an annotation, forbids inlining {callee}"
    ),
    _Reason("not an accessor", "the VM ran with -XX:-Inline", "Leave that flag out."),
    _Reason(
        "native method",
        "{callee} is native, so there is no bytecode to inline",
        "If you can, do more work in each call.",
        _Edit.CALLEE,
    ),
    _Reason(
        "(receiver|member_name) not constant",
        "the method handle is not a constant, so the compiler can't see its target",
        "If it is always the same handle, keep it in a static final field.",
        _Edit.CALLER,
    ),
    _Reason("signatures mismatch", "the types of the method handle's target don't fit the call"),
    _Reason("exception method", "an exception's methods are inlined only into the compiled method itself"),
    _Reason("abstract method", "{callee} is abstract, so there is no bytecode to inline"),
    _Reason("changes current thread", "{callee} switches between a virtual thread and its carrier"),
    _Reason("unbalanced monitors", "the compiler can't pair the locks of {callee} with their unlocks"),
    _Reason("not compilable|cannot be parsed", "the compiler can't compile {callee} at all"),
    _Reason(
        "less optimistic optimizations",
        "{callee} has deoptimized so often that Graal assumes less of it than of its caller",
    ),
    _Reason(
        "too large previous low-level graph",
        "{callee} had been compiled by itself, and came out too big to inline",
        "What it inlines counts too. " + _SHRINK,
        _Edit.CALLEE,
    ),
    _Reason(
        "invoke probability is too high", "{callee} makes so many calls that inlining it would gain little"
    ),
    _Reason(
        "relevance-based",
        "{callee} is too big for a call that runs this often{over_nodes}",
        _SHRINK,
        _Edit.CALLEE,
    ),
    _Reason("no type profile|no types in profile", "the call had no profile when it was compiled", _WARM_UP),
    _Reason("remaining after filtering|polymorphic", "the call reaches too many different methods"),
    _Reason(
        "none is logged",
        "Graal logs no reason, which as a rule means that {callee} or its caller is too big",
        "If it is long, move its rare paths into a method of their own.",
        _Edit.CALLEE,
    ),
)
_NODES = re.compile(r"nodes=(\d{1,9}) > (\d{1,9})")
_FAR = 3
"""Times a limit. So big a method won't get under it, and does enough to be worth its call."""
_OUR_OWN_WORDS = ("none is logged",)


def explained(refusal: Refusal, scene: Scene, *, in_library: bool) -> Words:
    """`in_library` tells that the call itself is not in the reader's code."""
    known = next((each for each in _REASONS if re.search(each.pattern, refusal.reason)), None)
    if known is None:
        return Words(wording.sentence(f"The compiler's reason: {refusal.reason}"), "")
    facts = _facts(refusal)
    quoted = "" if known.pattern in _OUR_OWN_WORDS else f' ("{refusal.reason.partition(" (")[0]}")'
    meaning, colon, numbers = known.meaning.format_map(facts).partition(": ")
    impossible = {_Edit.CALLEE: scene.run.is_foreign(refusal.callee), _Edit.CALLER: in_library}
    is_futile = impossible.get(known.edit) or (_SHRINK in known.advice and _is_far_too_big(refusal.size))
    return Words(
        wording.sentence(f"{meaning}{quoted}{colon}{numbers}"),
        "" if is_futile else known.advice.format_map(facts),
    )


def _is_far_too_big(size: Size | None) -> bool:
    if size is None:
        return False
    sizes = (size.bytecode, size.limits.inlined), (size.machine_code, size.limits.machine_code)
    return any(own and limit and own > _FAR * limit for own, limit in sizes)


def _facts(refusal: Refusal) -> dict[str, str]:
    unloaded = wording.listed([f"`{simple_name(name)}`" for name in refusal.unloaded])
    nodes = _NODES.search(refusal.reason)
    facts = dict.fromkeys(("over_hot", "over_cold", "over_code", "over_cold_code"), "") | {
        "callee": f"`{wording.member(refusal.callee)}`",
        "unloaded": unloaded or "a class",
        "over_nodes": f": it has {nodes[1]} nodes, and the limit here is {nodes[2]}" if nodes else "",
    }
    if size := refusal.size:
        limits = size.limits
        facts["over_hot"] = _over("it", size.bytecode, limits.inlined, "FreqInlineSize")
        facts["over_cold"] = _over(facts["callee"], size.bytecode, limits.seldom_inlined, "MaxInlineSize")
        if size.machine_code and limits.machine_code and size.machine_code > limits.machine_code // 4:
            has = f": it has about {size.machine_code:,} bytes, and this VM's limit is"
            if size.machine_code > limits.machine_code:
                facts["over_code"] = f"{has} {limits.machine_code:,} (-XX:InlineSmallCode)"
            facts["over_cold_code"] = f"{has} {limits.machine_code // 4:,} (a quarter of -XX:InlineSmallCode)"
    return facts


def _over(method: str, size: int, limit: int | None, flag: str) -> str:
    has = f": {method} has {size:,} bytes of bytecode"
    if limit is None or size <= limit:
        return has
    return f"{has}, {size - limit:,} over this VM's limit of {limit:,} (-XX:{flag})"
