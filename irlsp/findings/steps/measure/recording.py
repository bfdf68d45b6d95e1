"""What a recording tells by itself, where no dump does."""

from collections.abc import Sequence

from irlsp.findings.steps.measure.tally import ENOUGH_SAMPLES, AnchoredStack, Hit, count_of
from irlsp.findings.work import Work
from irlsp.ir.sites import Why

_WARM_UP_SECONDS = 2
"""Code that allocates enough to matter is optimized within this time."""
_TO_THE_END = 0.8


def may_be_warm_up(hits: Sequence[Hit]) -> bool:
    """Whether nothing shows that the last tier keeps the work: it ran in slower code, or it soon stopped."""
    profile = hits[0].stack.profile
    finished = {each.method: each.time for each in reversed(profile.optimized) if not each.osr}
    after = [hit for hit in hits if hit.root in finished and hit.sample.time > finished[hit.root]]
    if count_of(after) >= ENOUGH_SAMPLES:
        return False
    first, last = hits[0].sample.time, hits[-1].sample.time
    end = max(samples[-1].time for samples in (profile.allocations, profile.executions) if samples)
    stopped = last - first < min(_WARM_UP_SECONDS, _TO_THE_END * (end - first))
    return stopped or all(hit.unoptimized for hit in hits)


def take_cause_from(stack: AnchoredStack, work: Work) -> None:
    """The cause that the method's own bytecode shows. Only the compiler's events tell what was inlined."""
    work.cause = cause = stack.profile.causes.get(stack.indexes[stack.at])
    if cause and cause.why is Why.PASSED_TO_CALL:
        call = cause.position.host[0]
        not_inlined = (each for each in stack.profile.not_inlined if each.bci == call.bci)
        call_kept = next((each for each in not_inlined if each.caller == call.method), None)
        work.only_passed = call_kept is None
        if call_kept:
            work.notes += (f"The compiler did not inline {call_kept.callee.short_name}: {call_kept.reason}.",)
