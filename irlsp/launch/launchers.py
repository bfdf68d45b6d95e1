"""The launchers of Truffle languages: `graalpy`, `js` and `truffleruby`."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from irlsp.launch import flags, graal, instrument, process, truffle, versions
from irlsp.launch.model import Plan, Request
from irlsp.launch.versions import Launcher

_VARIABLES = ("GRAAL_PYTHON_ARGS", "GRAAL_PYTHON_VM_ARGS", "TRUFFLERUBYOPT")
_NATIVE = (
    "this is a native launcher, whose dumps seldom have node positions, so findings are on their functions, "
    "and nothing is measured. The language's JVM build gives expressions"
)
_CHOOSES_RUNTIME = re.compile(
    r"--(jvm|native)|--vm\.(Xint|D(truffle|polyglotimpl)\..*|XX:.*(JVMCI|Compiler|JIT))"
)
_NAMED_FOLDER = re.compile(r"""([^\s"'=]+)[/\\](?:graalpy|truffleruby)\b(?![/\\-])""")
_EXPERIMENTAL = "--experimental-options"
_NAME = re.compile(r"(?:--vm\.-?(?:D(?:jdk\.)?graal\.)?|--)([\w.-]+)")
_DO_NOTHING = "--version:graalvm"
"""Every launcher checks its options first, and then ends without starting its language."""
_REFUSALS = 3


def plan(request: Request, launcher: Launcher) -> Plan:
    planned = Plan(list(request.command))
    theirs = [*flags.inherited(request.environment, *_VARIABLES), *request.command[1:]]
    ours = _flags(request, launcher, theirs, planned)
    if process.is_refused(request.program, ours):
        planned.notes.append("a batch file can't be given this folder's path, so nothing is dumped")
    else:
        planned.command[1:1] = ours
    if request.phases == "regalloc":
        planned.notes.append(graal.NO_REGISTERS)
    if flags.settings(theirs).get("engine.Compilation") == "false":
        planned.obstacles.append("Leave out --engine.Compilation=false, which turns the compiler off.")
    return planned


def reach(request: Request, script: str, planned: Plan) -> bool:
    """Under `pytest` or `bundle exec`, say. A native launcher is no JVM, and reads only its own variable."""
    named = _NAMED_FOLDER.findall(script)
    path = os.pathsep.join([*named, str(request.program.parent), request.environment.get("PATH", "")])
    reached = False
    for name in ("graalpy", "truffleruby"):
        found = shutil.which(name, path=path)
        if found and (launcher := versions.of_launcher(Path(found), request.environment)):
            reached = True
            variable = _variable(name, launcher.release)
            theirs = flags.inherited(request.environment, variable)
            ours = _flags(replace(request, program=Path(found)), launcher, theirs, planned)
            value = _joined(name, ours, request.environment.get(variable, ""))
            if value is None:
                planned.obstacles.append(
                    f"{variable} can't carry this folder's path: put `irlsp run --` right before {name}."
                )
            else:
                planned.variables[variable] = value
    return reached


def _variable(name: str, release: graal.Release) -> str:
    """From 25.0, GRAAL_PYTHON_ARGS goes after the script's name, and so to the script."""
    if name == "truffleruby":
        return "TRUFFLERUBYOPT"
    return "GRAAL_PYTHON_VM_ARGS" if release >= (25, 0) else "GRAAL_PYTHON_ARGS"


def _joined(name: str, ours: Sequence[str], theirs: str) -> str | None:
    """TruffleRuby only splits at spaces. GraalPy knows quotes, drops backslashes and expands `$$`."""
    if os.name == "nt":
        ours = [flag.replace("\\", "/") for flag in ours]
    if re.search(r"\s" if name == "truffleruby" else r'["\\$\v]', "".join(ours)):
        return None
    if theirs.startswith("\v"):  # how GraalPy passes options to its subprocesses
        return "\v".join(["", *ours]) + theirs
    quoted = (f'"{flag}"' if name == "graalpy" and re.search(r"[\s']", flag) else flag for flag in ours)
    return " ".join([*quoted, theirs]).strip()


def _flags(request: Request, launcher: Launcher, theirs: Sequence[str], planned: Plan) -> list[str]:
    native = "--native" in theirs or (launcher.native and "--jvm" not in theirs)
    if native:
        planned.notes.append(_NATIVE)
    agent = [] if native else instrument.launcher_flags(request.program, theirs)
    # A native launcher would print each transfer to the terminal. By 24.2 a JVM traces them only if its
    # first engine did, and the launcher makes one of its own, which only our agent reaches.
    traces_transfers = not native and (bool(agent) or launcher.release < (24, 0))

    def spelled(request: Request, planned: Plan) -> list[str]:
        compiler = graal.options(request, java=False, guest=True)
        engine = truffle.options(request, launcher.release, theirs, planned)
        early = (
            truffle.as_properties([truffle.TRANSFERS], flags.HELD_BACK) if truffle.TRANSFERS in engine else []
        )
        return [
            _EXPERIMENTAL,
            *agent,
            *(f"--vm.{flag[1:]}" for flag in [*truffle.sampling(request), *early] if agent),
            *(f"--vm.D{graal.prefix(launcher.release)}.{option}" for option in compiler),
            *(f"--{option}" for option in engine if traces_transfers or option != truffle.TRANSFERS),
        ]

    with tempfile.TemporaryDirectory(prefix="irlsp-", ignore_cleanup_errors=True) as folder:
        trial = spelled(replace(request, folder=Path(folder)), Plan([], benchmarks=planned.benchmarks))
        taken = {_name(flag) for flag in _taken(request, trial, theirs)}
    wanted = spelled(request, planned)
    if refused := [name for name in map(_name, wanted) if name not in taken]:
        planned.notes.append(
            f"{request.program.name} doesn't start with these, so they are left out: {', '.join(refused)}"
        )
    ours = [flag for flag in wanted if _name(flag) in taken]
    planned.waits = flags.waits([*ours, *theirs], guest=True)
    return flags.merge(ours, theirs, planned)


def _taken(request: Request, ours: list[str], theirs: Sequence[str]) -> list[str]:
    """Those that the launcher starts with. They vary with its build, and with whether it can compile."""
    if process.is_refused(request.program, ours):
        return ours
    deciding = [flag for flag in theirs if _CHOOSES_RUNTIME.fullmatch(flag)]
    deciding = [flag for flag in deciding if not process.is_refused(request.program, [flag])]
    for attempt in range(_REFUSALS + 2):
        complaint = versions.refusal(request.program, [*ours, *deciding, _DO_NOTHING], request.environment)
        if complaint is None:
            return ours
        # Each refusal names one option, and may then suggest others.
        names = {_name(flag): flag for flag in ours if flag != _EXPERIMENTAL}
        words = re.findall(r"\w+(?:\.\w+)*", re.sub(r"D(jdk\.)?graal\.|vm\.", " ", complaint))
        named = next((names[word] for word in words if word in names), None)
        if named and attempt < _REFUSALS and _name(named) != truffle.ANY_COMPILERS_OPTION:
            ours = [flag for flag in ours if flag != named]
        else:
            ours = [flag for flag in ours if flag.startswith("--vm.D")]
    return []


def _name(flag: str) -> str:
    """As a launcher's complaint has it: `engine.MultiTier`, `DumpPath`."""
    match = _NAME.match(flag)
    return match[1] if match else flag
