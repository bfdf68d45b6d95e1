"""Why a run shows nothing, and what to try."""

from collections.abc import Sequence

from irlsp.ir.frames import HostFrame, in_jdk
from irlsp.ir.sites import Compilation, Tier
from irlsp.launch import truffle
from irlsp.launch.model import Plan, Request

_BY_HAND = """\
To dump by hand, give the program's JVM one of these, then run `irlsp report`:
  any JDK:  -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation
  Graal:    -Djdk.graal.Dump=:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
  Truffle:  -Djdk.graal.Dump=Truffle:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
Up to GraalVM 23.1 the prefix is -Dgraal. A language's launcher takes --vm.D in place of -D."""
_WARM_UP = "A function is optimized after 10,000 to 20,000 calls or turns of its loops: give it more work."


def explain(request: Request, plan: Plan, status: int, compilations: Sequence[Compilation]) -> str | None:
    """None where some of the user's code was optimized."""
    if any(map(_is_optimized_user_code, compilations)):
        return None
    reasons = list(plan.obstacles)
    if truffle.fell_back(plan, request.folder):
        reasons.append(truffle.FELL_BACK)
    if status:
        reasons.append(f"The command ended with status {status}, perhaps before its code was hot.")
    if request.only:
        reasons.append(f"Check that --only {','.join(request.only)} names a function that is hot.")
    listed = "".join(f"\n- {reason}" for reason in [*reasons, _WARM_UP])
    if compilations:
        return f"none of your code was optimized.{listed}"
    return f"nothing was compiled, or no dump was written.{listed}\n{_BY_HAND}"


def _is_optimized_user_code(compilation: Compilation) -> bool:
    function = compilation.function
    is_jdks = isinstance(function, HostFrame) and in_jdk(function.method.holder)
    return compilation.tier is not Tier.FIRST and not is_jdks
