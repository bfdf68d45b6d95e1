"""Says whether work that only the new side shows is the code's doing.

Two runs of one large program differ in what is inlined where, what reaches the last tier and what is just
hot enough. So new work fails only with evidence: an edit, or a cause that no compiler's choice explains.
"""

from irlsp.findings.model import WARNINGS
from irlsp.findings.rules import RULES
from irlsp.findings.steps.measure.tally import ENOUGH_SAMPLES
from irlsp.ir.sites import Why
from irlsp.results.diff.edits import EditedLines
from irlsp.results.diff.matching import Compared
from irlsp.results.diff.side import Reported, Side
from irlsp.results.diff.totals import is_same_work
from irlsp.settings import Settings

_CLEARLY_HOT = 5
"""Times the hot threshold. Less may have been under it in the old run."""
_LARGE_SHARE = 0.05
"""Of the bytes. So much new allocation fails whatever caused it."""
_WHATEVER_IS_INLINED = {
    Why.STORED_IN_FIELD,
    Why.STORED_IN_ARRAY,
    Why.THROWN,
    Why.NOT_REPLACEABLE,
    Why.HOLDS_ITSELF,
    Why.BOUNDARY,
}


class Gate:
    def __init__(self, old: Side, new: Side, edits: EditedLines, settings: Settings) -> None:
        self._old = old
        self._new = new
        self._edits = edits
        self._settings = settings
        self.strict = old.summary.small_program and new.summary.small_program
        """A small program compiles the same way each time, so each new warning counts."""

    def culprit(self, before: Compared | None, after: Compared) -> Reported | None:
        """The finding that fails, if any does."""
        warnings = [each for each in after.compiled.values() if each.level in WARNINGS]
        if before and any(each.level in WARNINGS or not each.is_graded for each in before.findings):
            is_large_now = self._was_small_and_is_large(before, after)
            return after.first if is_large_now else self._in_another_function(before, after)
        if self.strict and warnings:
            return after.first
        if before and before.share and before.share >= after.share / 2:
            return None  # the old run did that work too, though its dumps were not sure of it
        if self._is_measured_and_new(before, after):
            return after.first
        return next((each for each in warnings if self._is_the_codes_doing(each, before, after)), None)

    def _was_small_and_is_large(self, before: Compared, after: Compared) -> bool:
        """Work that was too small to be warned of is new to the user, though the old dumps had it."""
        old, new = self._old.summary, self._new.summary
        if not (old.samples and all(each.small for each in before.findings if each.level in WARNINGS)):
            return False
        # A share also rises when other work goes.
        growth = (new.whole_bytes or 0) / old.whole_bytes if old.whole_bytes and is_same_work(old, new) else 1
        is_shown = any(each.severity in WARNINGS for each in after.findings)
        return is_shown and after.share >= _LARGE_SHARE and before.share < after.share * growth / 2

    def _in_another_function(self, before: Compared, after: Compared) -> Reported | None:
        """Work that was a warning already is new to a function that was rid of it, and now has it too."""
        added = [each for name, each in after.compiled.items() if name not in before.compiled]
        if len(after.compiled) <= len(before.compiled):
            return None
        for finding in added:
            if finding.level in WARNINGS and self._old.has_optimized(finding.function):
                if self.strict and not self._edits.exact:
                    return finding
                is_linked = any(map(self._edits.has_new_code, finding.ran.links))
                if is_linked and (self._edits.exact or finding.cause_kind in _WHATEVER_IS_INLINED):
                    return finding
        return None

    def _is_measured_and_new(self, before: Compared | None, after: Compared) -> bool:
        """Samples are proof of allocation on a path that is too cold for the dumps to count."""
        first = after.first
        if self._settings.severity.get(first.rule, RULES[first.rule].severity) not in WARNINGS:
            return False
        is_shown = any(each.severity in WARNINGS for each in after.findings)
        if self.strict and not is_shown:
            return False
        if not self.strict and after.share >= _LARGE_SHARE and self._old.summary.samples and is_shown:
            return True
        is_real = any(each.severity != "hint" or each.small for each in after.findings)
        is_sampled = after.share * (self._new.summary.samples or 0) >= ENOUGH_SAMPLES
        is_new = before is None and self._edits.exact and self._edits.has_new_code(after.stretch)
        return is_real and is_sampled and is_new

    def _is_the_codes_doing(self, finding: Reported, before: Compared | None, after: Compared) -> bool:
        edits = self._edits
        if finding.rule == "compilation-failed" or (before is None and edits.has_new_code(after.stretch)):
            return True
        is_hot = finding.frequency is None or finding.frequency >= _CLEARLY_HOT * self._settings.hot_threshold
        was_doubted = before is not None and bool(before.compiled)
        if was_doubted or not (is_hot and self._old.has_judged(finding)):
            return is_hot and any(map(edits.has_new_code, finding.ran.links))
        if any(map(edits.touch, finding.ran.functions)):
            return True
        return not edits.none and finding.cause_kind in _WHATEVER_IS_INLINED and not finding.in_callee
