"""The launchers of Truffle languages: `graalpy`, `js` and `truffleruby`."""

from collections.abc import Sequence

from irlsp.launch import flags, graal, instrument, truffle
from irlsp.launch.model import Plan, Request

VARIABLES = {"graalpy": "GRAAL_PYTHON_ARGS", "truffleruby": "TRUFFLERUBYOPT"}
"""Where a launcher takes further options from."""

# These languages start up in their own code. To wait for its compilation, and to dump it, takes minutes.
_IMPORTING = ("_find_and_load", "find_spec", "_load_unlocked", "_gcd_import", "_handle_fromlist")
SKIP_START_UP = (
    "engine.FirstTierCompilationThreshold=2000",
    f"engine.CompileOnly={','.join(f'~{name}' for name in _IMPORTING)}",
)


def plan(request: Request, release: graal.Release) -> Plan:
    planned = Plan(list(request.command))
    theirs = [*flags.inherited(request.environment, *VARIABLES.values()), *request.command[1:]]
    planned.command[1:1] = launcher_flags(request, release, theirs, planned)
    planned.command[1:1] = instrument.launcher_flags(request.program, theirs)
    if not request.only:
        planned.notes.append("to dump every hot function can take minutes: --only NAME is much faster")
    if request.phases == "regalloc":
        planned.notes.append(graal.NO_REGISTERS)
    if flags.settings(theirs).get("engine.Compilation") == "false":
        planned.obstacles.append("Leave out --engine.Compilation=false, which turns the compiler off.")
    return planned


def launcher_flags(
    request: Request, release: graal.Release, theirs: Sequence[str], planned: Plan
) -> list[str]:
    compiler = graal.options(request, java=False, guest=True)
    engine = [*truffle.options(request, release, theirs, planned), *SKIP_START_UP]
    ours = [
        "--experimental-options",
        *(f"--vm.D{graal.prefix(release)}.{option}" for option in compiler),
        *(f"--{option}" for option in engine),
    ]
    planned.waits = flags.waits([*ours, *theirs], guest=True)
    return flags.merge(ours, theirs, planned)
