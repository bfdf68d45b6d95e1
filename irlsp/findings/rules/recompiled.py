import re
from collections import Counter

from irlsp.findings import wording
from irlsp.findings.rule import Explanation, FunctionRule, Reader
from irlsp.findings.work import is_observed
from irlsp.grouping import grouped
from irlsp.ir.frames import NOWHERE, Position
from irlsp.ir.sites import Compiler, EventKind
from irlsp.runs.history import History

_NEW_TO_NODE = re.compile(r"^a case that was new to \S+$")
_TOO_MANY = 5
"""Compilations in one tier. A few are normal while profiles settle."""

_ADVICE = {
    Reader.JAVA: "Let the warm-up cover all the branches and classes that the method meets, "
    "or split it by case.",
    Reader.GUEST: "Keep the types and object shapes that it sees stable, "
    "and don't redefine the globals, classes or methods that it uses.",
    Reader.IMPLEMENTER: "Look for a node that invalidates without moving to a more general state, "
    "or an Assumption that is made again each time.",
}


def _explain(history: History, reader: Reader) -> Explanation | None:
    done = [
        each.compilation
        for each in history.compilations
        if each.compilation.failure is None and each.compilation.compiler is not Compiler.C1
    ]
    series = grouped(done, lambda each: (each.run, each.target, each.tier, each.osr))
    count = max(map(len, series), default=0)
    if count < _TOO_MANY:
        return None
    causes: list[tuple[str, Position]] = [
        *((event.reason, event.position) for event in history.events if event.kind is EventKind.INVALIDATED),
        *((site.subject, site.position) for each in done for site in each.sites if is_observed(site)),
    ]
    if reader is Reader.GUEST:
        causes = [(_NEW_TO_NODE.sub("a type or case that it had not met", each), at) for each, at in causes]
        causes = [(each, at if at.guest else NOWHERE) for each, at in causes]  # not the interpreter's line
    reasons = Counter(reason for reason, _ in causes if reason).most_common()
    places = Counter(position for _, position in causes if position != NOWHERE).most_common(1)
    named = wording.listed([f"{reason} ({wording.times(seen)})" for reason, seen in reasons])
    return Explanation(
        what=f"was compiled {count} times in one run",
        why=f"Its code was thrown away because of: {named}."
        if named
        else "Its code was thrown away each time. `irlsp run` records the reasons.",
        advice=_ADVICE[reader],
        link="invalidated here",
        passing=history.settles and reader is not Reader.JAVA,
        position=places[0][0] if places else NOWHERE,
    )


RULE = FunctionRule(
    name="recompiled",
    severity="warning",
    meaning="One function is compiled again and again in a run, beyond its tiers.",
    noun=("recompiled often", "recompiled often"),
    explain=_explain,
)
