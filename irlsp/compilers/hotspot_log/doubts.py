"""Work that is in the compiled code as far as the log shows, and still may never happen."""

from irlsp.compilers.hotspot_log.causes import only_for_its_length, only_in_removed_objects
from irlsp.compilers.hotspot_log.draft import Draft
from irlsp.formats.bytecode import SWITCHES
from irlsp.ir.sites import CALL_KINDS, Kind

NESTED_ESCAPE_ANALYSIS = 19
"""The first release that removes, and logs, an object that only a removed one held."""
_NEARLY_ALWAYS = 0.9


def doubt_about(work: Draft, release: int) -> str:
    """The reason, as a sentence, or nothing."""
    is_object = work.kind in (Kind.ALLOCATION, Kind.BOX)
    if not work.weight.frequency or not (is_object or work.kind in CALL_KINDS):
        return ""
    unlogged = is_object and release < NESTED_ESCAPE_ANALYSIS and not work.activation.root.has_code
    if unlogged and only_in_removed_objects(work.activation, work.bci):
        return f"Only a removed object holds it. JDK {release} may drop it without a word in the log."
    # The call of the slow path stays, for a negative or huge length, so the machine code seems to have it.
    if is_object and work.subject.endswith("[]") and only_for_its_length(work.activation, work.bci):
        return "Only its length is read, so C2 may check that and make no array."
    return work.doubt or _guessed_branch(work) or _borrowed_profile(work)


def _guessed_branch(work: Draft) -> str:
    activation = work.activation
    guesses = activation.weights.guesses_before(work.bci) if activation.weights else []
    if any(opcode in SWITCHES for opcode in guesses):
        return "The log has no counts for this arm of the switch: it may seldom run."
    call = activation.scope.calls.get(work.bci)
    uncounted = activation.body is None and (call is None or call.count < 0) and work.weight.estimated
    if (guesses or uncounted) and activation.caller:
        return f"It is on a branch of {activation.method.short_name} that ran too seldom to be counted."
    return ""


def _borrowed_profile(work: Draft) -> str:
    """`ArrayList.add` has one profile for all lists, those that grow and those that never do."""
    entry = work.activation
    while entry.caller and entry.caller.in_jdk:
        entry = entry.caller
    if not work.activation.in_jdk or entry.caller is None:
        return ""
    # The call's own count can't show that the profile is this caller's: the two are read at different times.
    if work.weight.frequency < _NEARLY_ALWAYS * entry.entered.frequency:
        return f"It is on a branch of {entry.method.short_name}, whose counts are shared by all callers."
    return ""
