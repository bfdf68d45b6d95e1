"""Adds flags to the user's own, in JVM or launcher spelling. The user's always win."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from irlsp.launch.model import Plan

TOOL_OPTIONS = "JAVA_TOOL_OPTIONS"
LAUNCHER_OPTIONS = "JDK_JAVA_OPTIONS"
"""Only the `java` command reads these, and only from JDK 9 on."""
HELD_BACK = "irlsp."
"""Starts a property that our agent sets, without this prefix, once Truffle can compile."""

_SPELLINGS = [
    (re.compile(pattern, re.DOTALL), family)
    for pattern, family in (
        (r"-XX:(?P<value>[+-])(?P<name>\w+)", "vm"),
        (r"-XX:(?!CompileCommand=)(?P<name>\w+)=(?P<value>.*)", "vm"),  # compile commands add up
        (r"-D(?:jdk\.)?graal\.(?P<name>\w+)(?:=(?P<value>.*))?", "graal"),
        (r"(?:-D(?:irlsp\.)?polyglot\.|--)(?:engine|compiler)\.(?P<name>\w+)(?:=(?P<value>.*))?", "engine"),
        (r"(?:-D(?:irlsp\.)?polyglot\.|--)log\.(?P<name>[\w.]+)(?:=(?P<value>.*))?", "log"),
    )
]
_DESTINATIONS = ("vm.LogFile", "vm.PrintIdealGraphFile", "graal.DumpPath")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


def setting(flag: str) -> tuple[str, str] | None:
    """A name that all spellings of the option share, and its value."""
    plain = re.sub(r"^--vm\.", "-", flag)
    for pattern, family in _SPELLINGS:
        if match := pattern.fullmatch(plain):
            value = "true" if match["value"] is None else match["value"]
            return f"{family}.{match['name']}", {"+": "true", "-": "false"}.get(value, value)
    return None


def settings(flags: Iterable[str]) -> dict[str, str]:
    return dict(filter(None, map(setting, flags)))


def waits(flags: Iterable[str], *, guest: bool) -> bool:
    """Whether a program with these flags, of which a later one wins, waits for its compilations."""
    given = settings(
        "-XX:-BackgroundCompilation" if flag in ("-Xbatch", "-Xcomp") else flag for flag in flags
    )
    return given.get("engine.BackgroundCompilation" if guest else "vm.BackgroundCompilation") == "false"


def merge(ours: Iterable[str], theirs: Sequence[str], plan: Plan) -> list[str]:
    """Those of our flags that the user has not set otherwise. The plan is told of the rest."""
    given = {found[0]: (found[1], flag) for flag in theirs if (found := setting(flag))}
    added = []
    named = set()
    for flag in ours:
        name, value = setting(flag) or ("", "")
        their_value, their_flag = given.get(name, (value, ""))
        # Our other flags need their unlock, and the user's own comes after them.
        if their_value == value or name.startswith("vm.Unlock"):
            added.append(flag)
        elif name not in named:
            named.add(name)
            if name in _DESTINATIONS:
                plan.elsewhere.append(their_value)
                plan.notes.append(f"your {their_flag} is kept, so dumps go there and not to a run folder")
            else:
                plan.notes.append(f"your {their_flag} is kept in place of {flag}")
    return added


def can_name(file: Path) -> bool:
    """Whether a JVM would find this file of ours. On Windows its code page may lack the path's letters."""
    return file.is_file() and '"' not in str(file) and (os.name != "nt" or str(file).isascii())


def split_options(text: str) -> list[str]:
    """As the JVM splits its variables: at spaces, with either kind of quotes and no escapes."""
    return [_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", word) for word in _WORD.findall(text)]


def join_options(flags: Iterable[str]) -> str:
    def quoted(flag: str) -> str:
        return '"' + flag.replace('"', '"\'"\'"') + '"' if re.search(r"""[\s"']""", flag) else flag

    return " ".join(map(quoted, flags))


def inherited(environment: Mapping[str, str], *variables: str) -> list[str]:
    """The flags that every JVM takes from the environment, and those in further `variables`."""
    names = (TOOL_OPTIONS, LAUNCHER_OPTIONS, "_JAVA_OPTIONS", *variables)
    return [flag for name in names for flag in split_options(environment.get(name, ""))]


def prepend(plan: Plan, environment: Mapping[str, str], variable: str, text: str) -> None:
    plan.variables[variable] = f"{text} {environment.get(variable, '')}".strip()
