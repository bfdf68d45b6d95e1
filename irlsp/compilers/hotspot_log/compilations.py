"""What a summary keeps of one task."""

from functools import lru_cache

from msgspec.structs import replace

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.classes import Classes, bare_frame
from irlsp.compilers.hotspot_log.exceptions import with_traces
from irlsp.compilers.hotspot_log.sites import sites
from irlsp.compilers.hotspot_log.vectors import is_vector_operation
from irlsp.compilers.wrappers import as_its_body
from irlsp.formats.hotspot_log.scan import Task, Trap
from irlsp.formats.records import class_name
from irlsp.ir.frames import Method, Position
from irlsp.ir.hidden_classes import is_hidden, is_lambda
from irlsp.ir.sites import Cause, Compilation, Compiler, Event, EventKind, Kind, Run, Site, Tier, Why

_TRIVIAL_BYTES = 5
_INFERRED = "The log has no machine code, so what survived is inferred. `irlsp run` asks for the code."
_NO_BYTECODE = "Some class files are missing or differ from those that ran: see the classPath setting."


@lru_cache(maxsize=2**14)
def parse_method(text: str) -> Method:
    """From `demo.Cases escapes (I)I`. Other languages than Java allow spaces in a method's name."""
    holder, _, rest = text.partition(" ")
    name, _, descriptor = rest.rpartition(" (")
    return Method(class_name(holder), name, f"({descriptor}")


@lru_cache(maxsize=2**14)
def method_name(text: str) -> str:
    return str(bare_frame(parse_method(text), 0).method)


def outline(task: Task, index: int, run: Run, started: float, classes: Classes) -> Compilation:
    """All that the task's first and last tags tell. That is all there is to say of C1's."""
    method = parse_method(task.method)
    first_tier = task.compiler == "C1"
    return Compilation(
        unit=index,
        compiler=Compiler.C1 if first_tier else Compiler.C2,
        id=task.id,
        run=run,
        time=started + task.finished,
        name=method_name(task.method),
        function=bare_frame(method, 0)
        if classes.in_jdk(method.holder)
        else classes.frame(method, task.length, 0),
        tier=Tier.FIRST if first_tier else Tier.LAST,
        osr=task.osr_bci is not None,
        target="" if task.osr_bci is None else str(task.osr_bci),
        phase=index,
        judged=first_tier and task.failure is None,
        failure=task.failure,
        settled=task.level == 1,
        size=None if is_hidden(method.holder) else classes.method_size(task.length),
    )


def judge(compilation: Compilation, root: Activation, classes: Classes) -> Compilation | None:
    """None for generated code in which nothing has a source."""
    parsed = [root, *root.inlined()]
    own = [each for each in parsed if not each.in_jdk and not is_hidden(each.method.holder)]
    lacking = [
        each.method.holder
        for each in parsed
        if not each.body and classes.lacks(each.method.holder) and not _is_trivial(each)
    ]
    is_mendable = any(map(classes.can_be_supplied, lacking))
    # Only the code shows whether a vector is boxed.
    unseen = not root.has_code and any(
        call.intrinsic and is_vector_operation(call) for each in parsed for call in each.scope.calls.values()
    )
    named = (each for each in parsed[1:] if not (each.in_jdk and is_hidden(each.method.holder)))
    judged = replace(
        compilation,
        judged=True,
        sites=with_traces(sites(root, classes), classes),
        inlined=tuple(dict.fromkeys(each.frames(0)[0] for each in named)),
        advice=(_NO_BYTECODE,) * is_mendable + (_INFERRED,) * (not root.has_code),
        assumed_layout=classes.layout if classes.layout.assumed else None,
        incomplete=bool(lacking) or unseen,
    )
    if not is_hidden(root.method.holder):
        return judged
    judged = replace(judged, target=root.method.holder)
    makers = (site.position.host[0] for site in judged.sites if site.kind in (Kind.BOX, Kind.ALLOCATION))
    adapts = any(is_lambda(frame.method.holder) for frame in makers)
    return as_its_body(judged, classes.in_jdk) if own or (adapts and not root.in_jdk) else None


def _is_trivial(activation: Activation) -> bool:
    """The JDK's getters and bare constructors hide nothing, and nearly all code inlines one."""
    return activation.in_jdk and activation.scope.logged.length <= _TRIVIAL_BYTES


def too_large(method: Method, length: int, run: Run, classes: Classes) -> Event:
    frame, size = classes.frame(method, length, 0), classes.method_size(length)
    return Event(EventKind.TOO_LARGE, run, str(frame.method), position=Position((frame,)), size=size)


def trap_site(trap: Trap, count: int, classes: Classes) -> Site:
    frames = tuple(classes.frame(parse_method(method), length, bci) for method, length, bci in trap.frames)
    cause = Cause(Why.TRAP_HIT, trap.action)
    return Site(Kind.DEOPT, Position(frames), trap.reason, cause=cause, count=count)
