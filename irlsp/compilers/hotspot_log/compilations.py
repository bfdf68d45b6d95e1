"""What a summary keeps of one task."""

from functools import lru_cache

from msgspec.structs import replace

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.classes import Classes, bare_frame, is_hidden
from irlsp.compilers.hotspot_log.sites import inlined, sites
from irlsp.formats.hotspot_log.scan import Task, Trap
from irlsp.ir.frames import HostFrame, Method, Position, in_jdk
from irlsp.ir.sites import Cause, Compilation, Compiler, Kind, Run, Site, Tier, Why

_TRIVIAL_BYTES = 5
_NO_BYTECODE = "Some class files are missing or differ from those that ran: see the classPath setting."


@lru_cache(maxsize=2**14)
def parse_method(text: str) -> Method:
    """From `demo.Cases escapes (I)I`. Other languages than Java allow spaces in a method's name."""
    holder, _, rest = text.partition(" ")
    name, _, descriptor = rest.rpartition(" (")
    return Method(holder, name, f"({descriptor}")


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
        function=bare_frame(method, 0) if in_jdk(method.holder) else classes.frame(method, task.length, 0),
        tier=Tier.FIRST if first_tier else Tier.LAST,
        osr=task.osr_bci is not None,
        target="" if task.osr_bci is None else str(task.osr_bci),
        phase=index,
        judged=first_tier and task.failure is None,
        failure=task.failure,
    )


def judge(compilation: Compilation, root: Activation, classes: Classes) -> Compilation | None:
    """None for generated code that inlines nothing with a source."""
    callees = list(inlined(root))
    written = [each for each in (root, *callees) if not is_hidden(each.method.holder)]
    lacking = any(
        each.body is None and classes.lacks(each.method.holder) for each in written if not _is_trivial(each)
    )
    judged = replace(
        compilation,
        judged=True,
        sites=sites(root, classes),
        inlined=tuple(dict.fromkeys(each.frames(0)[0] for each in written if each is not root)),
        advice=(_NO_BYTECODE,) * lacking,
        incomplete=lacking,
    )
    if not is_hidden(root.method.holder):
        return judged
    bodies = [each for each in written if each.caller is root and not each.in_jdk]
    if "$$Lambda" in root.method.holder and len(bodies) == 1:
        return _as_its_body(judged, root, bodies[0].frames(0)[0])
    return replace(judged, target=root.method.holder) if any(not each.in_jdk for each in written) else None


def _is_trivial(activation: Activation) -> bool:
    """The JDK's getters and bare constructors hide nothing, and nearly all code inlines one."""
    return activation.in_jdk and activation.scope.logged.length <= _TRIVIAL_BYTES


def _as_its_body(compilation: Compilation, proxy: Activation, body: HostFrame) -> Compilation:
    """A lambda's class only forwards to a method with a source, so this is one more copy of that method."""
    own = []
    for site in compilation.sites:
        frames = site.position.host[:-1]
        if not frames or frames[-1].method != body.method:
            if site.kind not in (Kind.BOX, Kind.ALLOCATION):
                continue
            frames = (replace(body, bci=-1),)  # the class boxes or constructs on the method's behalf
        cause = site.cause and replace(site.cause, position=Position(site.cause.position.host[:-1]))
        own.append(replace(site, position=Position(frames), cause=cause, part_of=None))
    return replace(
        compilation,
        name=str(body.method),
        function=body,
        target=proxy.method.holder,
        sites=tuple(own),
        inlined=tuple(frame for frame in compilation.inlined if frame != body),
    )


def trap_site(trap: Trap, count: int, classes: Classes) -> Site:
    frames = tuple(classes.frame(parse_method(method), length, bci) for method, length, bci in trap.frames)
    cause = Cause(Why.TRAP_HIT, trap.action)
    return Site(Kind.DEOPT, Position(frames), trap.reason, cause=cause, count=count)
