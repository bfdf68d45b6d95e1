"""Why a run shows nothing, and what to try."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from irlsp.formats import tiers
from irlsp.ir.frames import Frame, HostFrame, in_jdk
from irlsp.ir.sites import Compilation, Summary, Tier
from irlsp.launch import hotspot, survivors, truffle
from irlsp.launch.model import Plan, Request

_BY_HAND = """\
To dump by hand, give the program's JVM one of these, then run `irlsp report`:
  any JDK:  -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation
  Graal:    -Djdk.graal.Dump=:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
  Truffle:  -Djdk.graal.Dump=Truffle:1 -Djdk.graal.PrintGraph=File -Djdk.graal.TrackNodeSourcePosition=true
Up to GraalVM 23.1 the prefix is -Dgraal. A language's launcher takes --vm.D in place of -D."""
_SHELL_OPERATORS = ("&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1")
_SHELL = 'cmd /c "..."' if os.name == "nt" else "sh -c '...'"
_LEFT_RUNNING = "The command left a process running. If that is your program, have the command wait for it."
_WARM_UP = "A function is optimized after 10,000 to 20,000 calls or turns of its loops: give it more work."


class Silence(NamedTuple):
    text: str
    is_all: bool = False
    """A report would only tell of the JVM's own start."""


def explain(request: Request, plan: Plan, status: int, summaries: Sequence[Summary]) -> Silence | None:
    """None where some of the user's code was optimized."""
    compilations = [each for summary in summaries for each in summary.compilations]
    if any(each.tier is not Tier.FIRST and _is_users(each.function) for each in compilations):
        return None
    if status and _saw_only_the_jdk(request, summaries) and not _misplaced_operator(request):
        # Code that ran for a moment leaves no trace, so this can't say that none did.
        return Silence(
            f"the program failed with status {status} before any of its own code was seen to run.", True
        )
    return Silence(_reasons(request, plan, status, compilations))


def _saw_only_the_jdk(request: Request, summaries: Sequence[Summary]) -> bool:
    """Samples would show the user's code, and so would a log, unless `--only` or a flag limits it."""
    sampled = [frame for summary in summaries if summary.profile for frame in summary.profile.frames]
    compilations = [each for summary in summaries for each in summary.compilations]
    logged = not request.only and hotspot.logs(request.folder) and not hotspot.limit_of_logs(request.folder)
    return bool(sampled or logged) and not any(
        map(_is_users, [*sampled, *(each.function for each in compilations)])
    )


def _reasons(request: Request, plan: Plan, status: int, compilations: Sequence[Compilation]) -> str:
    if cause := plan.cause or _cause(request, plan, status):
        # The report explains the flag that limited a compilation, and no other cause.
        limit = next((each.run.limit for each in compilations if each.run.limit), "")
        if limit and cause == tiers.explained(limit):
            return f"none of your code was optimized. The VM ran with {limit}."
        return f"none of your code was optimized. {cause}"
    reasons = list(plan.obstacles)
    if status:
        reasons.append(f"The command ended with status {status}, perhaps before its code was hot.")
    if survivors.needed([request.folder]):
        reasons.append(_LEFT_RUNNING)
    if request.only:
        reasons.append(f"Check that --only {','.join(request.only)} names a function that is hot.")
    listed = "".join(f"\n- {reason}" for reason in [*reasons, _WARM_UP])
    if compilations:
        return f"none of your code was optimized.{listed}"
    return f"nothing was compiled, or no dump was written.{listed}\n{_BY_HAND}"


def _cause(request: Request, plan: Plan, status: int) -> str:
    if truffle.fell_back(plan, request.folder):
        return truffle.FELL_BACK
    operator = _misplaced_operator(request)
    if operator and status:
        return (
            f"{request.program.name} got `{operator}` as an argument, since no shell runs the command. "
            f"Give irlsp only the command that runs the program, or put the whole line in {_SHELL}."
        )
    limit = hotspot.limit_of_logs(request.folder)
    return limit and tiers.explained(limit)


def _misplaced_operator(request: Request) -> str | None:
    return next((word for word in request.command if word in _SHELL_OPERATORS), None)


def _is_users(frame: Frame | None) -> bool:
    if not isinstance(frame, HostFrame):
        return True
    return bool(frame.method.holder) and not in_jdk(frame.method.holder)
