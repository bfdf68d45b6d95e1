"""Truffle's engine: when it compiles, and the traces that say why code was thrown away."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from irlsp.launch import flags, instrument
from irlsp.launch.graal import Release
from irlsp.launch.model import Plan, Request

TRACE_FILE = "truffle.trace"
INTERPRETER_ONLY = (
    "This JVM can't compile Truffle languages: it needs GraalVM, or -XX:+EnableJVMCI with Graal on "
    "--upgrade-module-path, and a truffle-runtime jar of the same release."
)
FELL_BACK = (
    "Truffle only interpreted, or was never started. To compile, it needs a truffle-runtime jar and "
    "a Graal compiler of one release, on a JDK that suits them. Its own warning says what it lacks."
)
_NO_AGENT = (
    "this command's JVM may not load irlsp's instrument, so the program won't wait for its compilations, "
    "and nothing is traced or measured. Put `irlsp run --` right before a `java` that has java.instrument"
)

TRANSFERS = "engine.TraceTransferToInterpreter=true"
TRACES = (
    "engine.TraceCompilation=true",
    "engine.TraceAssumptions=true",
    TRANSFERS,
    "engine.CompilationFailureAction=Print",
)
# The first tier only shortens the warm-up, which it can't do for a program that waits for it.
# The threshold is the last tier's own.
_WAIT = (
    "engine.BackgroundCompilation=false",
    "engine.MultiTier=false",
    "engine.SingleTierCompilationThreshold=10000",
)
# Python imports in Python. To compile that takes longer than most programs' own code.
_IMPORTING = ("_find_and_load", "find_spec", "_load_unlocked", "_gcd_import", "_handle_fromlist")
ANY_COMPILERS_OPTION = "engine.CompileOnly"
"""An engine that lacks this only interprets."""
_SKIP_START_UP = f"{ANY_COMPILERS_OPTION}={','.join(f'~{name}' for name in _IMPORTING)}"
_LOG_OPTIONS = ("log.", "engine.Trace", "engine.CompilationFailureAction", "engine.CompilationStatistic")


def options(request: Request, release: Release | None, theirs: Sequence[str], plan: Plan) -> list[str]:
    """As `group.Name=value`. An engine with no compiler refuses to start with any of them."""
    chosen = [_SKIP_START_UP]
    if release:
        chosen.append(f"{'compiler' if release >= (23, 1) else 'engine'}.NodeSourcePositions=true")
    in_background = flags.settings(theirs).get("engine.BackgroundCompilation") == "true"
    if request.wait and plan.benchmarks is None and not in_background:
        chosen += _WAIT
    if any(name.startswith(_LOG_OPTIONS) for name in flags.settings(theirs)):
        plan.notes.append("your own Truffle log options are kept, so no trace says why code was recompiled")
        return chosen
    return [*chosen, *TRACES, f"log.file={request.folder / TRACE_FILE}"]


def jvm_flags(
    request: Request, release: Release | None, javas: Collection[Path], theirs: Sequence[str], plan: Plan
) -> list[str]:
    """Only a running JVM knows whether its Truffle can compile, so our agent hands the options on there."""
    agent = instrument.flags(request, javas, theirs)
    if not agent:
        plan.notes.append(_NO_AGENT)
        return []
    return [
        *agent,
        *sampling(request),
        *as_properties(options(request, release, theirs, plan), prefix=flags.HELD_BACK),
    ]


def sampling(request: Request) -> list[str]:
    """For a JVM that has our agent."""
    return ["-Dirlsp.sample=true"] if request.scratch else []


def as_properties(chosen: Iterable[str], prefix: str = "") -> list[str]:
    return [f"-D{prefix}polyglot.{option}" for option in ["engine.AllowExperimentalOptions=true", *chosen]]


def fell_back(plan: Plan, folder: Path) -> bool:
    """An engine that was given our options opens its log at once."""
    words = [*plan.command, *plan.variables.values()]
    held_back = any(f"-D{flags.HELD_BACK}polyglot.log.file=" in word for word in words)
    return held_back and not (folder / TRACE_FILE).exists()
