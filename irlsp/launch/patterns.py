"""`--only`, in the pattern language of each compiler."""

import re


class PatternError(ValueError):
    """The message is for the user."""


def parse(text: str) -> list[str]:
    patterns = [pattern.strip().replace("::", ".") for pattern in text.split(",")]
    if not all(re.fullmatch(r"[^\s~(),;]*[^\s~(),;.]", pattern) for pattern in patterns):
        raise PatternError(f"--only {text!r}: expected names such as fib, Cases.escapes or demo.Cases.*")
    return patterns


def _class_and_method(pattern: str) -> tuple[str, str]:
    holder, _, last = pattern.rpartition(".")
    return (pattern, "*") if last[0].isupper() else (holder or "*", last)


def graal_method(pattern: str) -> str:
    holder, method = _class_and_method(pattern)
    # `demo.*` is a package, though Graal would take it for a class.
    is_package = method == "*" and holder.rpartition(".")[2].islower()
    return f"{holder}.*.*" if is_package and not holder.endswith("*") else f"{holder}.{method}"


def hotspot_method(pattern: str) -> str:
    """HotSpot knows a star only at either end of a name, so one in the middle stands for all the rest."""
    holder, _, method = graal_method(pattern).rpartition(".")
    qualified = "." in holder or holder.startswith("*")
    return "::".join(
        re.sub(r"(?<=.)\*.*", "*", name) for name in (holder if qualified else f"*{holder}", method)
    )


def guest_function(pattern: str) -> str:
    """Languages decorate names, as in `<bytecode fib at 6f210cf8>`, and Graal writes `_` for a dot."""
    return f"*{pattern.replace('.', '_').strip('*')}*"
