"""Numbers and names as the messages say them."""

import re
from collections.abc import Iterable, Sequence

from irlsp.ir.frames import HostFrame, Method, simple_name
from irlsp.ir.hidden_classes import host_class, is_lambda
from irlsp.ir.numbers import number as number
from irlsp.ir.sites import Compilation, Compiler
from irlsp.sources.place import Place

_MAX_LISTED = 3
_KOTLIN_SUFFIXES = re.compile(r"(?<=Kt)__+\w+Kt(?=\.)|\$default$|\$\w+Kt__+\w+Kt$")


def size(count: float, unit: str = "bytes") -> str:
    for limit, prefix in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if count >= limit:
            return f"{number(count / limit)} {prefix}"
    return f"{count:.0f} {unit}" if count >= 10 else f"{number(count)} {unit}"


def share(fraction: float) -> str:
    return f"{number(fraction * 100)}%"


def how_often(frequency: float, unit: str) -> str:
    if frequency < 0.95:
        return f"on {share(frequency)} of {unit}s"
    if frequency < 1.05:
        return f"on every {unit}"
    if 1.95 <= frequency < 2.05:
        return f"twice per {unit}"
    about = "" if abs(float(f"{frequency:.2g}") - frequency) < 0.005 else "about "
    return f"{about}{number(frequency)} times per {unit}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def listed(items: Sequence[str], most: int = _MAX_LISTED, *, joint: str = "and") -> str:
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more"]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def first_few(items: Iterable[str], limit: int) -> list[str]:
    """At most `limit` rows, of which the last counts the rest."""
    rows = list(items)
    return rows if len(rows) <= limit else [*rows[: limit - 1], f"and {len(rows) - limit + 1:,} more"]


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in tuple('aeiou') else 'a'} {noun}"


def an_instance(java_type: str) -> str:
    """`a Point`, `an int[]`, `a lambda`."""
    if is_lambda(java_type):
        return "a capturing lambda"
    return with_article(simple_name(java_type) or "object")


def class_name(java_type: str) -> str:
    """A lambda's class has only a number and an address for a name."""
    return (
        f"a lambda in {simple_name(host_class(java_type))}"
        if is_lambda(java_type)
        else simple_name(java_type)
    )


def member(qualified: str) -> str:
    """`demo.geo.Shape.area` gives `Shape.area`."""
    holder, _, name = qualified.partition("(")[0].rpartition(".")
    return f"{simple_name(holder)}.{name}" if holder else name


def method_name(method: Method) -> str:
    """As its caller knows it: Kotlin's `StringsKt__StringsKt.split$default` is `StringsKt.split`."""
    return as_called(method.short_name)


def as_called(name: str) -> str:
    return _KOTLIN_SUFFIXES.sub("", name)


def short_name(compilation: Compilation) -> str:
    function = compilation.function
    if not isinstance(function, HostFrame):
        return compilation.name
    holder = function.method.holder
    return class_name(holder) if is_lambda(holder) else function.method.short_name


def first_tier(compilations: Iterable[Compilation]) -> str:
    return "C1" if all(each.compiler is Compiler.C1 for each in compilations) else "the first tier"


def assumed_sizes(compilation: Compilation) -> str:
    return f"Sizes assume {compilation.assumed_layout}, as the dump doesn't tell."


def with_fork(function: str, label: str) -> str:
    return f"{function} [{label}]" if label else function


def where(cause: Place, finding: Place) -> str:
    """With a space in front."""
    if cause.name == finding.name:
        return f" on line {cause.line}"
    return f" at {cause.name.rpartition('/')[2]}:{cause.line}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) or not text else ".")
