"""What Graal and C2 say of a node, in ordinary words. What has no words here is given back as it is, or as
nothing if it would only be noise: the viewer has every raw form."""

import re

from irlsp.ir.frames import simple_name, without_packages

_GRAAL_OBJECT = re.compile(r"[an](?P<flags>[!#]*) (?P<type>\S+)(?P<null> NULL)?")
_GRAAL_NUMBER = re.compile(r"(?P<type>[if]\d+)(?P<flags>!?)(?: \[(?P<low>\S+?)(?: - (?P<high>\S+?))?\])?")
_C2_OBJECT = re.compile(r"(?:narrowoop: )?(?:instptr:(?P<type>[^\s:]+)|aryptr:(?P<element>[a-z]+)\[|aryptr:)")
_C2_NUMBER = re.compile(r"(?P<type>int|long)(?::(?P<sign>[<>]=)?(?P<low>[^.,]+)(?:\.\.(?P<high>[^,]+))?)?")
_C2_INTERIOR = re.compile(r"(?:\+(?!0\b)\w+|\[\w+\]),iid")
_C2_BOUND = re.compile(r"(?P<name>m(?:in|ax)(?:int|long))?(?P<offset>[-+]?\d{1,20})?")
_LIMITS = {"minint": -(2**31), "maxint": 2**31 - 1, "minlong": -(2**63), "maxlong": 2**63 - 1}
_PRIMITIVES = {
    "i1": "a boolean",
    "i8": "a byte",
    "i16": "a short or char",
    **dict.fromkeys(("i32", "int"), "an int"),
    **dict.fromkeys(("i64", "long"), "a long"),
    **dict.fromkeys(("f32", "float"), "a float"),
    **dict.fromkeys(("f64", "double"), "a double"),
    "bool": "a boolean",
}
_READABLE_BOUND = 10**9
_PROFILE = re.compile(r"(?P<source>\w+) designatedSuccessorProbability: (?P<share>[01]\.\d+(?:E-\d+)?)")
_CHECKS = {
    "the value is null": ("NullCheckException", "null_check"),
    "the value is not null": ("null_assert",),
    "the index is out of bounds": ("BoundsCheckException", "range_check"),
    "the value has another class": (
        *("ClassCastException", "OptimizedTypeCheckViolated", "TypeCheckedInliningViolated"),
        *("class_check", "bimorphic", "speculate_class_check"),
    ),
    "the array can't hold the value": ("ArrayStoreException", "array_check"),
    "the arithmetic overflows or divides by zero": ("ArithmeticException", "div0_check"),
    "a path is taken that never ran before": ("UnreachedCode", "unreached", "unstable_if"),
    "an exception is thrown": ("NotCompiledExceptionHandler",),
    "the loop's counter could overflow": ("LoopLimitCheck", "loop_limit_check"),
    "a check that was moved out of the loop fails": ("predicate", "profile_predicate"),
    "an assumption of the interpreter fails": ("TransferToInterpreter",),
}
_REASONS = {reason: words for words, reasons in _CHECKS.items() for reason in reasons}
_ACTIONS = {
    "None": "the code is kept",
    "RecompileIfTooManyDeopts": "the code is compiled again if that is frequent",
    "InvalidateRecompile": "the code is then compiled again",
    "InvalidateReprofile": "the code is then profiled and compiled again",
    "InvalidateStopCompiling": "the code is then never compiled again",
}
_ESCAPE_STATES = {
    "NoEscape": "does not escape",
    "ArgEscape": "escapes as an argument",
    "GlobalEscape": "escapes globally",
}
_PHRASES = {
    "allocates": "allocates {}",
    "spill copy": "a {}",
    "target": "calls {}",
    "per call": "runs {} per call",
    **dict.fromkeys(("size", "state"), "{}"),
}


def value_words(stamp: str) -> str:
    """`a!# demo.Point` gives `exactly Point, never null`."""
    if found := _GRAAL_OBJECT.match(stamp):
        if found["null"]:
            return "always null"
        return _object(found["type"].strip("-"), "#" in found["flags"], "!" in found["flags"])
    if found := _C2_OBJECT.match(stamp):
        name = found["type"] or (found["element"] and f"{found['element']}[]") or "array"
        if _C2_INTERIOR.search(stamp):
            return f"an address inside {_one(simple_name(name.replace('/', '.')))}"
        # An array of objects holds its element's type, whose flags come first.
        flags = stamp.rpartition("]" if name == "array" else " ")[2]
        is_exact = ":exact" in flags and name != "array"
        return _object(name.replace("/", "."), is_exact, ":NotNull" in flags or ":Constant" in flags)
    found = _GRAAL_NUMBER.match(stamp) or _C2_NUMBER.match(stamp)
    if not found or found["type"] not in _PRIMITIVES:
        return "always null" if stamp.startswith("ptr:null") else _PRIMITIVES.get(stamp, "")
    return _PRIMITIVES[found["type"]] + _bounds(found.groupdict())


def fact_words(name: str, value: str) -> str:
    """Of one of a node's `facts`."""
    if name == "reason" and value in _REASONS:
        return f"leaves the compiled code if {_REASONS[value]}"
    if name == "action" and value in _ACTIONS:
        return _ACTIONS[value]
    if name == "escape state" and value in _ESCAPE_STATES:
        return _ESCAPE_STATES[value]
    if name == "scalar replaceable":
        return "scalar replaceable" if value == "yes" else "not scalar replaceable"
    if name == "tests for":
        return f"tests for {value_words(value).removesuffix(', never null') or value}"
    if name == "profile":
        found = _PROFILE.fullmatch(value)
        if not found or found["source"] == "UNKNOWN":
            return ""
        guessed = "" if found["source"] in ("PROFILED", "ADOPTED") else " (estimated)"
        return f"true {float(found['share']):.1%} of the time{guessed}".replace(".0%", "%")
    if name == "primitive":
        return f"for {_one(value.lower())}"
    if name == "per call":
        count, _, rest = value.partition(" ")
        value = f"{'once' if count == '1' else f'{count} times'} {rest}".strip()
    value = without_packages(value)
    return _PHRASES[name].format(value) if name in _PHRASES else f"{name} {value}"


def _object(type_name: str, is_exact: bool, is_never_null: bool) -> str:
    name = simple_name(type_name) or "Object"
    kind = f"exactly {name}" if is_exact else "any object" if name == "Object" else _one(name)
    return f"{kind}, {'never' if is_never_null else 'may be'} null"


def _one(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def _bounds(parts: dict[str, str | None]) -> str:
    """A bound near the type's own limit says nothing, and is left out."""
    low, high, sign = parts["low"], parts["high"], parts.get("sign")
    if low is None:
        return ""
    if high is None and sign is None:
        return f", always {low}"
    least, most = (None, _bound(low)) if sign == "<=" else (_bound(low), _bound(high))
    if least and most:
        return f" from {least} to {most}"
    return f", at least {least}" if least else f", at most {most}" if most else ""


def _bound(text: str | None) -> str | None:
    found = _C2_BOUND.fullmatch(text or "")
    if not text or not found:
        return None
    value = _LIMITS.get(found["name"], 0) + int(found["offset"] or 0)
    return f"{value:,}" if abs(value) < _READABLE_BOUND else None
