"""What a guest program calls the objects and the operations of its interpreter."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from irlsp.ir.frames import REGEX, GuestFrame
from irlsp.ir.sites import INTERNAL, Kind, Site, Why


class _Language(NamedTuple):
    id: str
    package: str
    types: Mapping[str, str]
    """From patterns for a class's simple name, or a primitive. The first that fits wins."""


_WHOLE = "byte|short|int|long"
_STRING = "(Mutable)?TruffleString"
_LANGUAGES = (
    _Language(
        "js",
        "com.oracle.truffle.js.",
        {
            f"{_WHOLE}|float|double|SafeInteger": "number",
            "boolean": "boolean",
            _STRING: "string",
            "BigInt": "bigint",
            "Symbol": "symbol",
            "JSOrdinaryObject": "object",
            "JSArrayObject": "array",
            "JSFunctionObject": "function",
            "JSTypedArrayObject": "typed array",
            "JSArgumentsObject": "arguments object",
            "JSErrorObject|JSException|UserScriptException": "exception",
            "JS(Async)?GeneratorObject": "generator",
            r"JS\w*Iterator\w*Object": "iterator",
            r"JS(\w+)Object": r"\1",
        },
    ),
    _Language(
        "python",
        "com.oracle.graal.python.",
        {
            f"{_WHOLE}|PInt": "int",
            "float|double|PFloat": "float",
            "boolean": "bool",
            f"{_STRING}|PString": "str",
            "PythonObject": "object",
            "PythonClass": "class",
            "P(Builtin)?Function": "function",
            "P(Builtin|Decorated)?Method": "method",
            r"PBaseException\w*|PException": "exception",
            r"P\w*Iter(ator)?|PZip|PMap|PEnumerate": "iterator",
            "P(Int|Big)Range": "range",
            "P(Int|Object)Slice": "slice",
            r"PDict\w*View": "dict view",
            "POrderedDict": "OrderedDict",
            **{
                f"P{name}": name.lower()
                for name in (
                    *("List", "Tuple", "Dict", "DefaultDict", "Set", "FrozenSet", "Deque", "Array"),
                    *("Bytes", "ByteArray", "MemoryView", "Complex", "Generator", "Frame", "Traceback"),
                )
            },
        },
    ),
    _Language(
        "ruby",
        "org.truffleruby.",
        {
            f"{_WHOLE}|RubyBignum": "Integer",
            "float|double": "Float",
            "boolean": "boolean",
            f"{_STRING}|RubyString": "String",
            "RubyBasicObject": "object",
            r"Ruby\w*(Error|Exception)|RaiseException": "exception",
            r"Ruby\w*Range": "Range",
            "Ruby(Array|Hash|Proc|Symbol|Regexp|MatchData|Time|Method|Binding|Class|Module)": r"\1",
        },
    ),
    _Language(
        "sl",
        "com.oracle.truffle.sl.",
        {
            f"{_WHOLE}|SLBigInteger": "number",
            "boolean": "boolean",
            _STRING: "string",
            "SLObject": "object",
            "SLFunction": "function",
        },
    ),
    _Language(REGEX, "com.oracle.truffle.regex.", {"RegexResult": "match", _STRING: "string"}),
)
# By the callee's qualified name.
_OPERATIONS = {
    r"[Rr]eg[Ee]x|\.joni\.": "regular expression",
    r"BigInt|Bignum|\.PInt\.": "big integer",
    r"[Hh]ash(Map|ing|Store)|EconomicMap": "hash table",
    r"String|\.strings\.": "string",
    r"Exception|StackTrace|Traceback|Backtrace": "exception",
    r"Propert|Shape|Location|DynamicObject|Attribute": "property lookup",
}
# Code that makes storage for only one class.
_MAKERS = {
    "com.oracle.truffle.api.strings.": "TruffleString",
    "com.oracle.truffle.js.runtime.array.": "JSArrayObject",
    "com.oracle.graal.python.builtins.objects.list.": "PList",
    "com.oracle.graal.python.nodes.builtins.ListNodes": "PList",
    "com.oracle.graal.python.builtins.objects.common.SequenceStorageNodes$ListGeneralization": "PList",
    "com.oracle.graal.python.builtins.objects.tuple.": "PTuple",
    "org.truffleruby.core.array.": "RubyArray",
    "org.truffleruby.core.hash.": "RubyHash",
}
_NEAR_FRAMES = 8
_OF_TYPES = (Kind.ALLOCATION, Kind.BOX, Kind.UNBOX, Kind.REMOVED_ALLOCATION)


def is_listed(language: str) -> bool:
    return any(each.id == language for each in _LANGUAGES)


def with_guest_names(sites: Sequence[Site], function: GuestFrame | None) -> list[Site]:
    """In a language that is not listed, the interpreter's own names are the best that there are."""
    named = (at for at, each in enumerate(_LANGUAGES) if function and function.language == each.id)
    usual = next(named, _language_of(site.subject for site in sites))
    return [_named(site, usual) for site in sites]


def _named(site: Site, usual: int | None) -> Site:
    is_call = site.is_interpreters_call
    if site.part_of is not None or not site.subject or not (is_call or site.kind in _OF_TYPES):
        return site
    # One language can inline another.
    own = _language_of((site.subject, *(frame.method.holder for frame in reversed(site.position.host))))
    if (language := usual if own is None else own) is None:
        return site
    name = _operation(site.subject) if is_call else _type(language, site.subject)
    is_storage = name == INTERNAL and not is_call
    return replace(site, guest_name=name, guest_owner=_owner(language, site) if is_storage else "")


def _owner(language: int, storage: Site) -> str:
    """By the object that holds it, or else by the code that makes it."""
    held = storage.cause if storage.cause and storage.cause.why is Why.HELD_BY_OBJECT else None
    makers = (frame.method.holder for frame in storage.position.host[:_NEAR_FRAMES])
    made = (type_ for maker in makers for package, type_ in _MAKERS.items() if maker.startswith(package))
    names = (_type(language, each) for each in (*([held.detail] if held else []), *made))
    return next((name for name in names if name != INTERNAL), "")


def _language_of(classes: Iterable[str]) -> int | None:
    known = (at for name in classes for at, each in enumerate(_LANGUAGES) if name.startswith(each.package))
    return next(known, None)


@lru_cache(maxsize=2**10)
def _type(language: int, java_type: str) -> str:
    outer, _, inner = java_type.rpartition(".")[2].partition("$")
    if not java_type.endswith("[]"):
        for pattern, name in _LANGUAGES[language].types.items():
            if match := re.fullmatch(pattern, inner) or re.fullmatch(pattern, outer):
                return match.expand(name)
    return INTERNAL


@lru_cache(maxsize=2**10)
def _operation(callee: str) -> str:
    return next((name for pattern, name in _OPERATIONS.items() if re.search(pattern, callee)), INTERNAL)
