"""Guest functions' names."""

import re

from irlsp.compilers.graal.positions import INTERPRETERS

_CHANGING = re.compile(
    r"^Isolated: | <split-\w+>| ?<OSR(?:@\d+)?>|@[0-9a-f]{5,8}\b| at (?:0x)?[0-9a-f]{5,8}(?=>)"
)
_LOOP = re.compile(r"\S*Repeating\S* (.+?:\d+)~? .*<OSR>")


def plain_name(name: str) -> str:
    """A call target's name, without the addresses and split numbers that change from run to run."""
    if loop := _LOOP.fullmatch(name):
        return f"loop at {loop[1]}"
    own = (interpreter.function_name(name) for interpreter in INTERPRETERS)
    return next(filter(None, own), None) or _CHANGING.sub("", name)
