"""Turns a rule's explanation into a finding, with its places, severity and cost."""

from collections.abc import Iterator, Sequence

from irlsp.findings import wording
from irlsp.findings.history import History
from irlsp.findings.model import SEVERITIES, Evidence, Finding, Related
from irlsp.findings.placing import Placer
from irlsp.findings.rule import Explanation, FunctionRule, Reader, Rule, Scene, WorkRule
from irlsp.findings.work import Work
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compilation, Compiler, Kind, Tier
from irlsp.settings import Settings, Severity
from irlsp.sources.place import Place, Precision

_NANOSECONDS_PER_BYTE = 0.25
_OSR_CALLS = 1e-3
"""A function is compiled whole after thousands of calls; one that has only OSR has had few."""
_FUNCTION_COST = 1e15
_FIRST_TIER = (
    "This is a first-tier compilation, which inlines little: the last tier may remove this work. "
    "Run for longer to see."
)
_STALE = "The source has changed since this was compiled: run the program again."


def cost(rule: WorkRule, work: Work) -> float:
    executions = sum((site.frequency or 1) * site.count for site in work.sites)
    per_call = executions * rule.costs[work.site.kind] + (work.bytes_per_call or 0) * _NANOSECONDS_PER_BYTE
    return per_call * (_OSR_CALLS if work.compiled.compilation.osr else 1)


def describe_work(rule: WorkRule, copies: Sequence[Work], splits: int, settings: Settings) -> Finding | None:
    """`copies` is one piece of work as each split has it, the costliest first."""
    work = copies[0]
    compilation, site, place, placer = work.compiled.compilation, work.site, work.place, work.placer
    detailed = placer.reads(library=place.library)
    scene, cause = _scene(work, settings, detailed=detailed)
    explanation = rule.explain(scene)
    if explanation is None:
        return None
    caveat = _caveat(work)
    on_guest = compilation.compiler is Compiler.TRUFFLE and not work.on_interpreter
    return Finding(
        rule=rule.name,
        severity=_severity(rule, explanation, place, settings, "information" if caveat else "error"),
        message=_message(work, explanation.what) + caveat,
        place=place,
        function=function_name(compilation),
        minor=explanation.minor,
        doubtful=work.doubtful,
        subject=site.subject,
        frequency=work.frequency,
        estimated=work.estimated,
        loop_depth=work.loop_depth,
        bytes_per_call=work.bytes_per_call,
        size_unknown=work.has_unknown_size,
        cost=cost(rule, work),
        why=explanation.why,
        advice=explanation.advice,
        notes=tuple(_notes(copies, splits)),
        cause=Related(cause, explanation.link) if cause and explanation.link else None,
        callers=_callers(work) if detailed else (),
        interpreter=placer.interpreter(site) if detailed and on_guest else (),
        receivers=site.receivers,
        evidence=tuple(Evidence(each.compiled, each.nodes) for each in copies),
        mirror=work.mirror,
    )


def describe_function(
    rule: FunctionRule, history: History, placer: Placer, settings: Settings
) -> Finding | None:
    compilation = history.representative
    explanation = rule.explain(history, _reader(compilation, settings))
    if explanation is None:
        return None
    cause = placer.place_cause(placer.anchor(explanation.position.guest or explanation.position.host))
    place = placer.place(None)
    if not place.name:
        place = _traced_place(history, placer, settings) or cause or place
    return Finding(
        rule=rule.name,
        severity=_severity(rule, explanation, place, settings),
        message=f"`{wording.short_name(compilation)}` {explanation.what}",
        place=place,
        function=function_name(compilation),
        cost=_FUNCTION_COST,
        why=explanation.why + (f" It happened{_where(cause, place)}." if cause else ""),
        advice=explanation.advice,
        notes=(_STALE,) if place.stale else (),
        cause=Related(cause, explanation.link) if cause else None,
        evidence=tuple(Evidence(each, ()) for each in history.current[:1]),
    )


def _traced_place(history: History, placer: Placer, settings: Settings) -> Place | None:
    function = history.events[-1].function if history.events and settings.view != "host" else None
    return placer.place_by_name(function, history.name) if function else None


def function_name(compilation: Compilation) -> str:
    label = compilation.run.label
    return f"{compilation.name} [{label}]" if label else compilation.name


def _severity(rule: Rule, said: Explanation, place: Place, settings: Settings, *caps: Severity) -> Severity:
    chosen = settings.severity.get(rule.name, rule.severity)
    if chosen == "off" or place.stale:
        return "hint"
    return max((chosen, said.at_most, "information" if said.minor else "error", *caps), key=SEVERITIES.index)


def _reader(compilation: Compilation, settings: Settings) -> Reader:
    if compilation.compiler is not Compiler.TRUFFLE:
        return Reader.JAVA
    return Reader.GUEST if settings.view == "guest" else Reader.IMPLEMENTER


def _scene(work: Work, settings: Settings, *, detailed: bool) -> tuple[Scene, Place | None]:
    placer, cause = work.placer, work.site.cause
    reader = Reader.IMPLEMENTER if work.on_interpreter else _reader(work.compiled.compilation, settings)
    anchor = None
    if cause and detailed:
        anchor = (
            placer.anchor(cause.position.host)
            if work.on_interpreter
            else placer.program_anchor(cause.position)
        )
    place = placer.place_cause(anchor)
    if anchor is None or place is None:
        return Scene(work=work, reader=reader, cause=cause), None
    scene = Scene(
        work=work,
        reader=reader,
        cause=cause,
        where=_where(place, work.place),
        quote=placer.quote(place),
        through=anchor.callee.method.short_name if anchor.callee else "",
    )
    return scene, place


def _where(cause: Place, finding: Place) -> str:
    if cause.name == finding.name:
        return f" on line {cause.line}"
    return f" at {cause.name.rpartition('/')[2]}:{cause.line}"


def _message(work: Work, what: str) -> str:
    if work.place.precision is Precision.FUNCTION:
        return f"Something in this function {what}"
    quote = work.placer.quote(work.place)
    return f"{quote} {what}" if quote else what[:1].upper() + what[1:]


def _caveat(work: Work) -> str:
    """What keeps the finding from being a warning, to end its message with."""
    if work.compiled.compilation.tier is Tier.FIRST:
        return ", in first-tier code"
    return ", though that is uncertain" if work.doubtful else ""


def _callers(work: Work) -> tuple[Related, ...]:
    placer = work.placer
    callers = placer.callers(work.anchor) if work.anchor else ()
    if work.on_interpreter and (guest := placer.anchor(work.site.position.guest)):
        return (Related(placer.place(guest), "runs this guest code"), *callers)
    return callers


def _notes(copies: Sequence[Work], splits: int) -> Iterator[str]:
    work = copies[0]
    compilation, place = work.compiled.compilation, work.place
    if place.stale:
        yield _STALE
    if compilation.tier is Tier.FIRST:
        yield _FIRST_TIER
    if work.anchor is None:
        yield "The dump gives this work no position, so it is shown on its function."
    elif place.span and place.precision is not Precision.EXPRESSION:
        yield f"The dump does not tell which expression this is, so it is shown on its {place.precision}."
    is_plain = work.on_interpreter or work.site.kind in (Kind.BOX, Kind.UNBOX)
    if work.anchor and work.anchor.callee and not is_plain:
        inner = work.anchor.chain[0]
        if isinstance(inner, HostFrame) and inner.line:
            yield f"It happens in {inner.method.short_name}, which is inlined here."
    if compilation.osr:
        yield "Judged on a loop that was compiled while it ran (OSR): a call here is one entry to that loop."
    elif splits > 1 and compilation.compiler is Compiler.TRUFFLE:
        yield f"Survives in {len(copies)} of the function's {splits} splits."
    yield from dict.fromkeys(note for site in work.sites for note in site.notes)
