"""What a run's record says of its command. Arguments can hold secrets, and run folders get copied."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from irlsp.formats.kept import digest_of
from irlsp.launch.java_line import JavaLine
from irlsp.runs import build_tools

_GOAL = re.compile(r"[A-Za-z:][\w:.-]*")
_TAKES_NO_VALUE = re.compile(r"-[qBoUeX]|--(quiet|offline|batch-mode|no-daemon)|-[DP].+|.*=.*")


def command_key(command: Sequence[str], only: Sequence[str], root: Path) -> str:
    here = Path.cwd()
    folder = Path(os.path.relpath(here, root)) if here.drive == root.drive else here
    return digest_of(ascii((list(command), folder.as_posix(), sorted(only))).encode())[:32]


def is_java(command: Sequence[str]) -> bool:
    return Path(command[0]).stem.lower() in ("java", "javaw")


def java_line(command: Sequence[str]) -> JavaLine | None:
    """None where the command is not `java` itself."""
    return JavaLine(command[1:], os.environ) if is_java(command) else None


def title(command: Sequence[str]) -> str:
    """The program, and the one word that says what it runs: a class, a goal or a file."""
    program = Path(command[0])
    if line := java_line(command):
        words = [f"-jar {Path(jar).name}" for jar in line.values("-jar")]
        words += [*line.values("-m", "--module"), Path(line.main).name]
    elif build_tools.named(program.stem) or program.stem == "make":
        words = [
            word
            for before, word in pairwise(command)
            if _GOAL.fullmatch(word) and (not before.startswith("-") or _TAKES_NO_VALUE.fullmatch(before))
        ]
        words = [word for word in words if word != "clean"]
    else:
        words = [file.name for file in named_files(command)]
    return " ".join([program.name, *words[:1]]).strip().encode(errors="replace").decode()


def named_files(command: Sequence[str]) -> list[Path]:
    return [Path(word).absolute() for word in command[1:] if os.path.isfile(word)]  # noqa: PTH113 (never raises)
