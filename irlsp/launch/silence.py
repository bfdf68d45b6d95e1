"""Why a run shows nothing, and what to try."""

import os
from collections.abc import Sequence

from irlsp.formats import tiers
from irlsp.ir.frames import HostFrame, in_jdk
from irlsp.ir.sites import Compilation, Tier
from irlsp.launch import hotspot, truffle
from irlsp.launch.model import Plan, Request

_BY_HAND = """\
To dump by hand, give the program's JVM one of these, then run `irlsp report`:
  any JDK:  -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation
  Graal:    -Djdk.graal.Dump=:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
  Truffle:  -Djdk.graal.Dump=Truffle:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
Up to GraalVM 23.1 the prefix is -Dgraal. A language's launcher takes --vm.D in place of -D."""
_SHELL_OPERATORS = ("&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1")
_SHELL = 'cmd /c "..."' if os.name == "nt" else "sh -c '...'"
_WARM_UP = "A function is optimized after 10,000 to 20,000 calls or turns of its loops: give it more work."


def explain(request: Request, plan: Plan, status: int, compilations: Sequence[Compilation]) -> str | None:
    """None where some of the user's code was optimized."""
    if any(map(_is_optimized_user_code, compilations)):
        return None
    if cause := plan.cause or _cause(request, plan, status):
        # Where there are compilations, the report has said it in full.
        said = any(each.run.limit for each in compilations)
        return f"none of your code was optimized. {cause.partition('. ')[0] + '.' if said else cause}"
    reasons = list(plan.obstacles)
    if status:
        reasons.append(f"The command ended with status {status}, perhaps before its code was hot.")
    if request.only:
        reasons.append(f"Check that --only {','.join(request.only)} names a function that is hot.")
    listed = "".join(f"\n- {reason}" for reason in [*reasons, _WARM_UP])
    if compilations:
        return f"none of your code was optimized.{listed}"
    return f"nothing was compiled, or no dump was written.{listed}\n{_BY_HAND}"


def _cause(request: Request, plan: Plan, status: int) -> str:
    if truffle.fell_back(plan, request.folder):
        return truffle.FELL_BACK
    operator = next((word for word in request.command if word in _SHELL_OPERATORS), None)
    if operator and status:
        return (
            f"{request.program.name} got `{operator}` as an argument, since no shell runs the command. "
            f"Give irlsp only the command that runs the program, or put the whole line in {_SHELL}."
        )
    limit = hotspot.limit_of_logs(request.folder)
    return limit and tiers.explained(limit)


def _is_optimized_user_code(compilation: Compilation) -> bool:
    function = compilation.function
    is_jdks = isinstance(function, HostFrame) and in_jdk(function.method.holder)
    return compilation.tier is not Tier.FIRST and not is_jdks
