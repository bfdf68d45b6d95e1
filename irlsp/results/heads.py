"""Tells the function that a line declares from those that are only written on it, such as its lambdas.

One that was never compiled is in no dump, so only the text shows that it is there.
"""

import re
from posixpath import splitext

from irlsp.findings.model import Function
from irlsp.sources.text import Text

_NO_CODE = r"""(?P<skipped>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?\*/|\b(?:new|record)\s+[\w$.]+)"""
_NAME = r"(?<![\w$])(?!(?:if|for|while|switch|catch|try|synchronized|await)\b)(?P<name>[\w$]+)\s*"
_DECLARING = r"""(?=\(\s*(?:[)@]|[^"()]*[\w>\].]\s+[\w$]))"""  # an enum's constant has arguments instead
_PARAMETERS = r"\((?:[^()]|\([^()]*\))*\)\s*(?:throws\b[^{;]*)?\{"
_DEF = r"\bdef\s+(?P<name>[^\s(]+)"
_HEADS = {
    suffix: re.compile(f"{_NO_CODE}|{head}")
    for suffixes, head in (
        ([".java"], f"{_NAME}{_DECLARING}{_PARAMETERS}|->"),
        ([".js", ".mjs", ".cjs", ".sl"], rf"\bfunction\b[^(]*|{_NAME}{_PARAMETERS}|=>"),
        ([".kt", ".kts"], r"\bfun\s+(?P<name>[^(]+)"),
        ([".py"], rf"{_DEF}|\blambda\b"),
        ([".rb", ".scala", ".groovy"], _DEF),
    )
    for suffix in suffixes
}
_NAMELESS = re.compile(
    r"lambda\$|\$lambda|\$anonfun\$|\$\d+\.invoke$|_closure\d|^block\b|<(?:lambda|module)>"
)


def leads_its_line(function: Function, text: Text) -> bool:
    place = function.place
    header = place.function.header if place.function else place.span
    heads = _HEADS.get(splitext(place.name)[1])
    if header is None or heads is None:
        return True
    first = next((each for each in heads.finditer(text.line(header.line)) if not each["skipped"]), None)
    if first is None:
        return True
    # A lambda may be placed on its whole line, and then only its name tells.
    return header.column <= first.end() and not (first["name"] and _NAMELESS.search(function.short_name))
