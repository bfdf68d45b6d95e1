"""Has a rule put a piece of work into words, and makes a finding of those and the facts."""

from collections.abc import Iterator

from msgspec.structs import replace

from irlsp.findings import wording
from irlsp.findings.advice import IN_LIBRARY
from irlsp.findings.code import Code
from irlsp.findings.guest_words import guest_types, main_type
from irlsp.findings.model import Evidence, Finding, Function, Related
from irlsp.findings.recognise import recognise
from irlsp.findings.rule import FunctionRule, Reader, RunFacts, Scene, WorkRule
from irlsp.findings.steps.anchor import Anchor, Placer
from irlsp.findings.steps.gather import without_sites
from irlsp.findings.work import HEAP_KINDS, Measure, Work
from irlsp.ir.frames import Frame, HostFrame
from irlsp.ir.sites import Compiler, Kind
from irlsp.runs.history import History
from irlsp.settings import View
from irlsp.sources.place import Place, Precision, Wanted

_FUNCTION_COST = 1e30
"""Without samples, a finding about a whole function ranks above all work."""
_MAX_RELATED = 8
_MAX_QUOTE = 48
_FIRST_TIER = "This is a first-tier compilation, which inlines little: the last tier may remove this work."
_UNOPTIMIZED = "Nothing shows this work in optimized code, so it may be only warm-up."
_REFUTED = "It has no samples, though it ran often enough for many, so its values are probably all cached."
_UNMEASURED = Measure()


def phrase_work(
    rule: WorkRule, work: Work, function: Function, calls: float, placer: Placer, view: View, run: RunFacts
) -> Finding | None:
    """`calls` is how often the function is likely to be called."""
    detailed = placer.reads(library=work.place.library)
    scene, cause = _scene(work, function, placer, view, run, detailed=detailed)
    said = rule.explain(scene)
    if said is None:
        return None
    idiom, instead = recognise(scene)
    if idiom:
        said = replace(said, why=f"{said.why} {idiom.why}".strip(), advice=idiom.fix)
    elif instead:
        said = replace(said, advice=instead)
    elif work.place.library and said.advice:
        said = replace(said, advice=IN_LIBRARY)
    measure = work.measure or _UNMEASURED
    is_removed = bool(work.removed_by) and not measure.confirmed
    frame = work.anchor and work.anchor.frame
    on_guest = work.compiler is Compiler.TRUFFLE and not work.on_interpreter
    return Finding(
        rule=rule.name,
        message=_message(work, said.what, placer) + _caveat(work, run) + _share(work, function),
        place=work.place,
        function=wording.with_fork(work.compilation.name if work.compilation else function.name, work.label),
        written_in=frame.method.qualified_name if isinstance(frame, HostFrame) else "",
        owner=work.owner,
        subject=work.subject,
        guest_type=main_type(work, scene.guest_types),
        why=said.why,
        advice="Nothing to do while its callers inline it." if is_removed else said.advice,
        idiom=idiom.name if idiom else "",
        notes=tuple(_notes(work, run)),
        cause=Related(cause, said.link) if cause and said.link else None,
        cause_kind=work.cause.why if work.cause else None,
        cause_detail=work.cause.detail if work.cause else "",
        in_callee=bool(work.anchor and work.anchor.callee) and work.kind is not Kind.BOX,
        callers=_callers(work, placer) if detailed else (),
        hot_callers=tuple(_hot_callers(measure, placer)),
        interpreter=_interpreter(work, placer) if detailed and on_guest else (),
        receivers=work.sites[0].receivers if work.sites else (),
        evidence=work.evidence,
        mirror=work.mirror,
        frequency=work.frequency,
        estimated=work.estimated,
        loop_depth=work.loop_depth,
        bytes_per_call=work.bytes_per_call,
        size_unknown=work.size_unknown,
        cost=work.nanoseconds(rule.costs[work.kind]) * calls,
        bytes_share=measure.bytes_share,
        time_share=measure.time_share,
        by_bytes=work.kind in HEAP_KINDS,
        importance=measure.importance,
        samples=measure.samples,
        size_measured=work.size_measured,
        sampled_only=work.compilation is None,
        benchmarked=bool(work.compilation and work.compilation.benchmark),
        minor=said.minor,
        harmless=said.harmless,
        first_tier=work.first_tier,
        doubtful=work.doubtful,
        unprofiled=said.unprofiled,
        only_uninlined=bool(work.removed_by),
        confirmed=measure.confirmed,
        refuted=measure.refuted,
    )


def phrase_function(
    rule: FunctionRule, history: History, function: Function, owner: int, placer: Placer, view: View
) -> Finding | None:
    run = history.chosen[0].compilation.run if history.chosen else history.events[0].run
    # Only Truffle's trace names a function that has neither a compilation nor a frame.
    traced = None if history.function else Compiler.TRUFFLE
    compiler = history.chosen[0].compilation.compiler if history.chosen else traced
    said = rule.explain(history, _reader(compiler, view))
    if said is None:
        return None
    cause = placer.place_cause(placer.anchor(said.position.guest or said.position.host))
    place = function.place if function.place.name else cause or function.place
    return Finding(
        rule=rule.name,
        message=f"`{function.short_name}` {said.what}"
        if function.short_name
        else f"This function {said.what}",
        place=place,
        function=wording.with_fork(function.name, run.label),
        owner=owner,
        cost=0 if said.passing else _FUNCTION_COST,
        why=said.why + (f" It happened{wording.where(cause, place)}." if cause else ""),
        advice=IN_LIBRARY if place.library else said.advice,
        cause=Related(cause, said.link) if cause else None,
        evidence=tuple(Evidence(without_sites(each), ()) for each in history.compilations[:1]),
        first_tier=said.first_tier,
    )


def _reader(compiler: Compiler | None, view: View) -> Reader:
    if compiler is not Compiler.TRUFFLE:
        return Reader.JAVA
    return Reader.GUEST if view == "guest" else Reader.IMPLEMENTER


def _scene(
    work: Work, function: Function, placer: Placer, view: View, run: RunFacts, *, detailed: bool
) -> tuple[Scene, Place | None]:
    cause = work.cause
    reader = Reader.IMPLEMENTER if work.on_interpreter else _reader(work.compiler, view)
    anchor = None
    if cause and detailed:
        anchor = placer.program_anchor(cause.position, None if work.on_interpreter else work.compiler)
    place = placer.place_cause(anchor)
    types = guest_types(work, _expression(work.place, placer)) if work.compiler is Compiler.TRUFFLE else {}
    code = Code(work.place, placer.sources.text(work.place.name))
    scene = Scene(
        work=work, function=function, reader=reader, run=run, code=code, cause=cause, guest_types=types
    )
    if anchor is None or place is None:
        return scene, None
    scene = replace(
        scene,
        where=wording.where(place, work.place),
        quote=_quote(place, placer),
        through=wording.method_name(anchor.callee.method) if anchor.callee else "",
        cause_in=anchor.callee.method if anchor.callee else None,
    )
    return scene, place


def _expression(place: Place, placer: Placer) -> str:
    is_read = place.precision is Precision.EXPRESSION and placer.reads(library=place.library)
    return placer.sources.excerpt(place) if is_read else ""


def _quote(place: Place, placer: Placer) -> str:
    """The expression in backticks, where it is known and short."""
    text = _expression(place, placer)
    return f"`{text}`" if 0 < len(text) <= _MAX_QUOTE and "\n" not in text and "`" not in text else ""


def _message(work: Work, what: str, placer: Placer) -> str:
    if work.place.precision is Precision.FUNCTION:
        return f"Something in this function {what}"
    quote = _quote(work.place, placer)
    return f"{quote} {what}" if quote else what[:1].upper() + what[1:]


def _caveat(work: Work, run: RunFacts) -> str:
    """What keeps the finding from being a warning, to end its message with."""
    sampled = ", with the optimizing compiler off" if run.limit else ", perhaps only while warming up"
    early = ", in first-tier code" if work.compilation else sampled
    caveat = early if work.first_tier else ""
    if work.confirmed:
        return caveat
    is_uncertain = work.doubtful or (work.measure or _UNMEASURED).refuted
    caveat = caveat or (", though that is uncertain" if is_uncertain else "")
    return caveat + (", but only where it is not inlined" if work.removed_by else "")


def _share(work: Work, function: Function) -> str:
    if not (work.measure and work.measure.importance):
        return ""
    if (share := work.measure.function_share) is not None:
        return f": `{function.short_name}` takes {wording.share(share)} of the time" if share else ""
    whole = "all bytes" if work.kind in HEAP_KINDS else "the time"
    return f": {wording.share(work.measure.importance)} of {whole}"


def _callers(work: Work, placer: Placer) -> tuple[Related, ...]:
    chain, start = (work.anchor.chain, work.anchor.at + 1) if work.anchor else ((), 0)
    outer = [at for at in range(start, len(chain)) if chain[at].line][:_MAX_RELATED]
    callers = tuple(Related(placer.place(Anchor(chain, at)), _inlined(chain[at])) for at in outer)
    if work.on_interpreter and (guest := placer.anchor(work.sites[0].position.guest)):
        return (Related(placer.place(guest), "runs this guest code"), *callers)
    return callers


def _inlined(caller: Frame) -> str:
    return f"inlined into {caller.method.short_name}" if isinstance(caller, HostFrame) else "inlined here"


def _hot_callers(measure: Measure, placer: Placer) -> Iterator[Related]:
    for frame, callee, share in measure.callers:
        place = placer.sources.place(frame, Wanted(callee=callee))
        yield Related(place, f"{wording.share(share)} from {frame.method.short_name}")


def _interpreter(work: Work, placer: Placer) -> tuple[Related, ...]:
    frames = work.sites[0].position.host
    return tuple(
        Related(placer.place(Anchor(frames, at), work.kind, work.subject), frame.method.short_name)
        for at, frame in enumerate(frames[:_MAX_RELATED])
    )


def _notes(work: Work, run: RunFacts) -> Iterator[str]:
    compilation, place, anchor = work.compilation, work.place, work.anchor
    if work.removed_by and not work.confirmed:
        reason = "Judged in the last tier of the" if work.first_tier else "Removed in all the compiled"
        yield f"{reason} callers that inline it: {work.removed_by}."
    yield from work.notes
    if work.measure and work.measure.refuted:
        yield _REFUTED
    if work.first_tier:
        sampled = f"Without {run.limit}, the compiler may remove this work." if run.limit else _UNOPTIMIZED
        yield _FIRST_TIER if compilation else sampled
    if anchor is None:
        yield "The dump gives this work no position, so it is shown on its function."
    elif place.span and place.precision is not Precision.EXPRESSION:
        yield f"The dump does not tell which expression this is, so it is shown on its {place.precision}."
    if compilation is None:
        return
    is_plain = work.on_interpreter or work.kind in (Kind.BOX, Kind.UNBOX)
    if anchor and anchor.callee and not is_plain and not (work.measure and work.measure.inside):
        inner = anchor.chain[0]
        if isinstance(inner, HostFrame) and inner.line:
            yield f"It happens in {inner.method.short_name}, which is inlined here."
    if compilation.osr:
        yield "Judged on a loop that was compiled while it ran (OSR): a call here is one entry to that loop."
    elif work.splits > 1 and compilation.compiler is Compiler.TRUFFLE:
        yield f"Survives in {len(work.evidence)} of the function's {work.splits} splits."
    if compilation.assumed_layout and work.bytes_per_call and not work.size_measured:
        yield wording.assumed_sizes(compilation)
    # A doubtful site's notes give the doubt, which samples settle.
    sites = (site for site in work.sites if not (site.doubtful and work.confirmed))
    yield from dict.fromkeys(note for site in sites for note in site.notes)
