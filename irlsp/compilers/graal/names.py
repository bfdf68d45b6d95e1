"""Guest functions' names."""

import re

from irlsp.compilers.graal import graalpy

_CHANGING = re.compile(
    r"^Isolated: | <split-\w+>| ?<OSR(?:@\d+)?>|@[0-9a-f]{5,8}\b| at (?:0x)?[0-9a-f]{5,8}(?=>)"
)
_LOOP = re.compile(r"\S*Repeating\S* (.+?:\d+)~? .*<OSR>")
_REGEX = re.compile(r"tregex (.*?)(?: TRegex \w+: .*)?", re.DOTALL)
_NESTED_ROOT = re.compile(r"[A-Z]\w*Node[._$]([A-Z][A-Za-z]*?)(?:Root)?Node@[0-9a-f]{1,8}(?: ?<split-\w+>)?")
"""A root that has no name but its class's, as those of JavaScript's generators and promises."""
_WERE_SPACES = re.compile(r"(?<=^<bytecode)_|_(?=<split-)|_at_(?=(?:0x)?[0-9a-f]{5,8}>)")


def plain_name(name: str) -> str:
    """A call target's name, without the addresses and split numbers that change from run to run."""
    if loop := _LOOP.fullmatch(name):
        return f"loop at {loop[1]}"
    if regex := _REGEX.fullmatch(name):
        return f"regular expression {_CHANGING.sub('', regex[1])}"
    if root := _NESTED_ROOT.fullmatch(name):
        return f"<{' '.join(re.findall('[A-Z]+[a-z]*', root[1])).lower()}>"
    return graalpy.function_name(name) or _CHANGING.sub("", name)


def is_regex(name: str) -> bool:
    return _REGEX.fullmatch(name) is not None


def with_known_spaces(group_name: str) -> str:
    """A group's name has underscores for spaces and dots. These are the ones that `plain_name` needs."""
    return _WERE_SPACES.sub(lambda match: match[0].replace("_", " "), group_name)
