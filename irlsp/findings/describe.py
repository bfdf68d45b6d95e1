"""Turns a rule's explanation into a finding, with its places, severity and cost."""

from collections.abc import Iterator, Sequence

from irlsp.findings import wording
from irlsp.findings.history import History
from irlsp.findings.model import SEVERITIES, Evidence, Finding, Related
from irlsp.findings.placing import Placer
from irlsp.findings.rule import Explanation, FunctionRule, Reader, Rule, Scene, WorkRule
from irlsp.findings.work import Work
from irlsp.ir.frames import HostFrame, Position
from irlsp.ir.sites import Compilation, Compiler, Kind, Run, Tier
from irlsp.settings import Settings, Severity
from irlsp.sources.place import Place, Precision

_NANOSECONDS_PER_BYTE = 0.25
_FUNCTION_COST = 1e15
_FIRST_TIER = (
    "This is a first-tier compilation, which inlines little: the last tier may remove this work. "
    "Run for longer to see."
)
_STALE = "The source has changed since this was compiled: run the program again."


def milder(*severities: Severity) -> Severity:
    return max(severities, key=SEVERITIES.index)


def function_name(compilation: Compilation) -> str:
    label = compilation.run.label
    return f"{compilation.name} [{label}]" if label else compilation.name


class Describer:
    def __init__(self, placer: Placer, settings: Settings) -> None:
        self._placer = placer
        self._settings = settings

    def work(self, rule: WorkRule, copies: Sequence[Work], splits: int) -> Finding:
        """`copies` is one piece of work as each split has it, the costliest first."""
        work = copies[0]
        compilation, site, place = work.compiled.compilation, work.site, work.place
        detailed = not self._placer.is_folded(place)
        scene, cause = self._scene(work, detailed)
        explanation = rule.explain(scene)
        first_tier = compilation.tier is Tier.FIRST
        on_guest = compilation.compiler is Compiler.TRUFFLE and not work.on_interpreter
        return Finding(
            rule=rule.name,
            severity=self._severity(rule, explanation, place, "information" if first_tier else "error"),
            message=self._message(work, explanation.what) + (", in first-tier code" if first_tier else ""),
            place=place,
            function=function_name(compilation),
            noun=explanation.noun or rule.noun,
            subject=site.subject,
            frequency=work.frequency,
            estimated=work.estimated,
            loop_depth=work.loop_depth,
            bytes_per_call=work.bytes_per_call,
            cost=cost(rule, work),
            why=explanation.why,
            advice=explanation.advice,
            notes=tuple(_notes(copies, splits)),
            cause=Related(cause, explanation.link) if cause and explanation.link else None,
            callers=self._callers(work) if detailed else (),
            interpreter=self._placer.interpreter(site, compilation) if detailed and on_guest else (),
            receivers=site.receivers,
            evidence=tuple(Evidence(each.compiled, each.nodes) for each in copies),
            mirror=work.mirror,
        )

    def function(self, rule: FunctionRule, history: History, place: Place | None) -> Finding | None:
        compilation = history.current[0].compilation if history.current else _traced(history)
        explanation = rule.explain(history, self._reader(compilation, None))
        if explanation is None:
            return None
        cause = self._cause_of_function(explanation.position, compilation)
        place = place or cause or Place("", None, Precision.FUNCTION)
        where = f" It happened{_where(cause, place)}." if cause else ""
        return Finding(
            rule=rule.name,
            severity=self._severity(rule, explanation, place),
            message=f"`{wording.short_name(compilation)}` {explanation.what}",
            place=place,
            function=function_name(compilation),
            noun=explanation.noun or rule.noun,
            cost=_FUNCTION_COST,
            why=explanation.why + where,
            advice=explanation.advice,
            notes=(_STALE,) if place.stale else (),
            cause=Related(cause, explanation.link) if cause else None,
            evidence=tuple(Evidence(each, ()) for each in history.current[:1]),
        )

    def _cause_of_function(self, position: Position, compilation: Compilation) -> Place | None:
        found = self._placer.cause(position, compilation, guest=bool(position.guest))
        return found[0] if found else None

    def _severity(self, rule: Rule, explanation: Explanation, place: Place, *caps: Severity) -> Severity:
        chosen = self._settings.severity.get(rule.name, rule.severity)
        if chosen == "off" or place.stale:
            return "hint"
        return milder(chosen, explanation.at_most, *caps)

    def _reader(self, compilation: Compilation, work: Work | None) -> Reader:
        if compilation.compiler is not Compiler.TRUFFLE:
            return Reader.JAVA
        if self._settings.view != "auto":
            return Reader.GUEST if self._settings.view == "guest" else Reader.IMPLEMENTER
        sites = work.sites if work else compilation.sites[:20]
        owns_interpreter = any(self._placer.is_users(frame) for site in sites for frame in site.position.host)
        return Reader.IMPLEMENTER if owns_interpreter or (work and work.on_interpreter) else Reader.GUEST

    def _scene(self, work: Work, detailed: bool) -> tuple[Scene, Place | None]:
        compilation, cause = work.compiled.compilation, work.site.cause
        reader = self._reader(compilation, work)
        guest = compilation.compiler is Compiler.TRUFFLE and not work.on_interpreter
        found = self._placer.cause(cause.position, compilation, guest=guest) if cause and detailed else None
        if found is None:
            return Scene(work=work, reader=reader, cause=cause), None
        place, anchor = found
        scene = Scene(
            work=work,
            reader=reader,
            cause=cause,
            where=_where(place, work.place),
            quote=self._placer.quote(place),
            through=anchor.callee.method.short_name if anchor.callee else "",
        )
        return scene, place

    def _message(self, work: Work, what: str) -> str:
        if work.place.precision is Precision.FUNCTION:
            return f"Something in this function {what}"
        quote = self._placer.quote(work.place)
        return f"{quote} {what}" if quote else what[:1].upper() + what[1:]

    def _callers(self, work: Work) -> tuple[Related, ...]:
        compilation = work.compiled.compilation
        callers = self._placer.callers(work.anchor, compilation) if work.anchor else ()
        if work.on_interpreter and (guest := self._placer.anchor(work.site.position.guest)):
            return (Related(self._placer.place(guest, compilation), "runs this guest code"), *callers)
        return callers


def cost(rule: WorkRule, work: Work) -> float:
    executions = sum((site.frequency or 1) * site.count for site in work.sites)
    return executions * rule.costs[work.site.kind] + (work.bytes_per_call or 0) * _NANOSECONDS_PER_BYTE


def _notes(copies: Sequence[Work], splits: int) -> Iterator[str]:
    work = copies[0]
    compilation = work.compiled.compilation
    if work.place.stale:
        yield _STALE
    if compilation.tier is Tier.FIRST:
        yield _FIRST_TIER
    if work.anchor is None:
        yield "The dump gives this work no position, so it is shown on its function."
    elif work.place.precision is Precision.FUNCTION:
        yield "The dump does not tell which expression this is, so it is shown on its function."
    elif work.place.precision is Precision.LINE and work.place.span:
        yield "The dump does not tell which expression this is, so it is shown on its line."
    if work.anchor and work.anchor.callee and work.site.kind not in (Kind.BOX, Kind.UNBOX):
        inner = work.anchor.chain[0]
        if isinstance(inner, HostFrame) and inner.line:
            yield f"It happens in {inner.method.short_name}, which is inlined here."
    if compilation.osr:
        yield "Judged on a loop that was compiled while it ran (OSR): a call here is one entry to that loop."
    elif splits > 1:
        yield f"Survives in {len(copies)} of the function's {splits} splits."
    yield from dict.fromkeys(note for site in work.sites for note in site.notes)


def _where(cause: Place, finding: Place) -> str:
    if cause.name == finding.name:
        return f" on line {cause.line}"
    return f" at {cause.name.rpartition('/')[2]}:{cause.line}"


def _traced(history: History) -> Compilation:
    """Stands in for the compilation of a function that only a Truffle trace names."""
    return Compilation(0, Compiler.TRUFFLE, 0, Run(""), 0, history.name, None, judged=False)
