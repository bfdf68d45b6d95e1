"""Truffle's engine: node positions, and the traces that say why code was thrown away."""

from collections.abc import Iterable, Sequence

from irlsp.launch import flags
from irlsp.launch.graal import Release
from irlsp.launch.model import Plan, Request

TRACE_FILE = "truffle.trace"
INTERPRETER_ONLY = (
    "This JVM can't compile Truffle languages: it needs GraalVM, or -XX:+EnableJVMCI with Graal on "
    "--upgrade-module-path, and a truffle-runtime jar of the same release."
)

TRACES = (
    "engine.TraceCompilation=true",
    "engine.TraceAssumptions=true",
    "engine.TraceTransferToInterpreter=true",
    "engine.CompilationFailureAction=Print",
)


def options(request: Request, release: Release | None, theirs: Sequence[str], plan: Plan) -> list[str]:
    """As `group.Name=value`. An engine with no compiler refuses to start with any of them."""
    chosen = []
    if release:
        chosen.append(f"{'compiler' if release >= (23, 1) else 'engine'}.NodeSourcePositions=true")
    if request.wait and plan.benchmarks is None:
        chosen.append("engine.BackgroundCompilation=false")
    if any(
        name.startswith(
            ("log.", "engine.Trace", "engine.CompilationFailureAction", "engine.CompilationStatistic")
        )
        for name in flags.settings(theirs)
    ):
        plan.notes.append("your own Truffle log options are kept, so no trace says why code was recompiled")
        return chosen
    return [*chosen, *TRACES, f"log.file={request.folder / TRACE_FILE}"]


def as_properties(chosen: Iterable[str]) -> list[str]:
    return [f"-Dpolyglot.{option}" for option in ["engine.AllowExperimentalOptions=true", *chosen]]
