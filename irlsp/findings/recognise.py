"""Finds the idiom that a piece of work is a case of."""

from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import astuple

from irlsp.findings import wording
from irlsp.findings.rule import Reader, Scene
from irlsp.findings.work import Work
from irlsp.idioms import Idiom, Objection, Sign, idioms_of, pattern
from irlsp.ir.frames import GuestFrame, HostFrame, Method
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.sites import CALL_KINDS, Kind

_MAIN_TYPE = 0.2
"""The share of a call's bytes from which a type counts."""
_FOLDERS = {"js": "javascript"}
_KINDS = (Kind.ALLOCATION, Kind.BOX, Kind.DIRECT_CALL, Kind.INDIRECT_CALL, Kind.FRAME)


class _Facts(NamedTuple):
    """What the dumps and samples say, named as in `Sign`. Many pieces of work share them."""

    languages: tuple[str, ...]
    kind: Kind
    calls: tuple[str, ...]
    through: tuple[str, ...]
    type: tuple[str, ...]
    cause: tuple[str, ...]
    goes_to: tuple[str, ...]
    in_loop: bool


class Recognised(NamedTuple):
    idiom: Idiom | None = None
    instead: str = ""
    """Where there is none, the advice of what ruled one out."""


def recognise(scene: Scene) -> Recognised:
    work = scene.work
    if scene.reader is Reader.IMPLEMENTER or work.place.library or work.kind not in _KINDS:
        return Recognised()
    instead = ""
    for idiom, sign, objections in _candidates(_facts(scene)):
        if _shows(sign, scene):
            objection = next((each for each in objections if _shows(each, scene)), None)
            if objection is None:
                return Recognised(idiom)
            instead = instead or objection.instead
    return Recognised(instead=instead)


def _shows(sign: Sign, scene: Scene) -> bool:
    """What is this work's own. Its source is read only for an idiom that fits the facts."""
    work, code = scene.work, scene.code
    frame = work.anchor and work.anchor.frame
    method = frame.method.qualified_name if sign.method and isinstance(frame, HostFrame) else ""
    return bool(
        (not sign.array_bytes or sign.array_bytes[0] <= _array_bytes(work) <= sign.array_bytes[1])
        and (not sign.method or pattern(sign.method).fullmatch(method))
        and (not sign.text or pattern(sign.text).search(code.expression))
        and (not sign.line or pattern(sign.line).search(code.lines))
        and (not sign.around or pattern(sign.around).search(code.function))
        and (not sign.lead or pattern(sign.lead).search(code.lead))
        and (not sign.then or pattern(sign.then).search(code.rest))
        and (not sign.fate or pattern(sign.fate).fullmatch(scene.fate.end))
        and (not sign.holder or pattern(sign.holder).fullmatch(scene.fate.holder))
        and (not sign.used_for or any(map(pattern(sign.used_for).fullmatch, scene.fate.names)))
    )


@lru_cache(maxsize=2**12)
def _candidates(facts: _Facts) -> list[tuple[Idiom, Sign, list[Objection]]]:
    """The best first, each with what its source must show and must not."""
    found = [
        (idiom, sign, [each for each in idiom.unless if _fits(each, facts, any_kind=True)])
        for language in facts.languages
        for idiom in idioms_of(language)
        for sign in idiom.when
        if _fits(sign, facts)
    ]
    own = facts.languages[0]
    return sorted(found, key=lambda each: (each[0].language != own, -each[0].priority, -_stated(each[1])))


def _stated(sign: Sign) -> int:
    return sum(each not in ("", None) for each in astuple(sign))


def _fits(sign: Sign, facts: _Facts, *, any_kind: bool = False) -> bool:
    kind = sign.kind or (".*" if any_kind else "allocation|direct-call" if sign.calls else "allocation")
    asked = (
        (kind, (facts.kind,)),
        (sign.calls, facts.calls),
        (sign.type, facts.type),
        (sign.cause, facts.cause),
        (sign.goes_to, facts.goes_to),
        (sign.through, facts.through),
    )
    return sign.in_loop in (None, facts.in_loop) and all(
        any(map(pattern(wanted).fullmatch, names)) for wanted, names in asked if wanted
    )


def _facts(scene: Scene) -> _Facts:
    work, cause = scene.work, scene.cause
    inside = work.measure.inside if work.measure and work.kind in (Kind.ALLOCATION, Kind.BOX) else None
    is_call = work.kind in CALL_KINDS
    called = tuple(map(wording.as_called, work.subjects)) if is_call else ()
    types = [] if is_call else work.subjects
    if scene.reader is Reader.GUEST:
        calls, through = called, _names(*(each.method for site in work.sites for each in site.position.host))
        types = [*types, *scene.guest_types.values()]
    elif inside:
        calls, through = _names(inside.callee), _names(*inside.methods)
        if work.kind is Kind.ALLOCATION:
            types = [name for name, share in inside.types if share >= min(_MAIN_TYPE, inside.types[0][1])]
    else:
        inner = _inlined(work)
        calls, through = _names(*inner[-1:]) or called, _names(*inner)
    return _Facts(
        languages=_languages(scene),
        kind=work.kind,
        calls=calls,
        through=through + called,
        type=tuple(map(lasting_name, types)),
        cause=(cause.why,) if cause else (),
        goes_to=(cause.detail.partition("(")[0], *_names(scene.cause_in)) if cause else (),
        in_loop=work.loop_depth > 0,
    )


def _array_bytes(work: Work) -> int:
    """0 where it is not known."""
    if work.measure and work.measure.array_bytes:
        return work.measure.array_bytes
    return max((site.size or 0 for site in work.sites if site.subject.endswith("[]")), default=0)


def _inlined(work: Work) -> list[Method]:
    """Innermost first. After `new`, the heaviest site is the object, and only others show its constructor."""
    chains = [work.anchor.chain[: work.anchor.at]] if work.anchor else []
    for site in work.sites:
        host = site.position.host
        chains.append(host[: next((at for at, frame in enumerate(host) if frame in work.frames), 0)])
    return [frame.method for frame in next(filter(None, chains), ()) if isinstance(frame, HostFrame)]


def _names(*methods: Method | None) -> tuple[str, ...]:
    return tuple(wording.as_called(each.qualified_name) for each in dict.fromkeys(methods) if each)


def _languages(scene: Scene) -> tuple[str, ...]:
    """Any language on the JVM calls the JDK, so Java's idioms come after its own."""
    work = scene.work
    if scene.reader is Reader.JAVA:
        return ("kotlin", "java") if PurePath(work.place.name).suffix in (".kt", ".kts") else ("java",)
    frame = work.anchor.frame if work.anchor else work.compilation and work.compilation.function
    language = frame.language.lower() if isinstance(frame, GuestFrame) else ""
    return (_FOLDERS.get(language, language),)
