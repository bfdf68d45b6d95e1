"""Pairs each expression of one side with its like on the other, wherever it has moved or is inlined."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property

from irlsp.findings.model import SEVERITIES
from irlsp.grouping import grouped
from irlsp.results.diff.edits import EditedLines
from irlsp.results.diff.side import Reported, Side, Stretch, file_name, steady


class Compared:
    """The findings of one rule and range: one for each compiled function that has the work."""

    def __init__(self, findings: list[Reported]) -> None:
        self.findings = sorted(findings, key=_clearest_first)
        self.first = first = self.findings[0]
        self.file = file_name(first.path)
        self.text = "".join((first.ran.expression or "").split())
        self.subjects = {steady(each.subject or "") for each in findings}
        self.share = sum(each.bytes_share or 0 for each in findings if not each.earlier_run)
        """Of the bytes of its side's newest run."""

    @cached_property
    def compiled(self) -> dict[str, Reported]:
        """By function, those that the dumps show to be more than a hint."""
        counted = (each for each in self.findings if each.level != "hint" or not each.is_graded)
        return {steady(each.function): each for each in reversed(list(counted))}

    @cached_property
    def functions(self) -> set[str]:
        """Those that it is written in, or compiled into."""
        return {steady(name) for each in self.findings for name in (each.function, each.written_in) if name}

    @property
    def stretch(self) -> Stretch:
        ran, line = self.first.ran, self.first.ran.line or 0
        return ran.path or self.first.path or "", line, line + (ran.expression or "").count("\n")


Pair = tuple[Compared | None, Compared | None]
"""The old and the new."""


def expressions(side: Side) -> list[Compared]:
    """Warnings come first, so that they get their partners first."""

    def key(each: Reported) -> Hashable:
        ran = each.ran
        return each.rule, each.path, ran.line or each.function, each.column, ran.expression or each.subject

    found = map(Compared, grouped((each for each in side.findings if not each.mirror), key))
    return sorted(found, key=lambda each: _clearest_first(each.first))


def pairs(
    old: list[Compared],
    new: list[Compared],
    old_edits: EditedLines,
    *,
    old_text_known: bool,
    by_subject: bool,
) -> list[Pair]:
    """With `by_subject`, an expression that was rewritten and does the same work is still the same."""
    went, came = dict.fromkeys(old), dict.fromkeys(new)
    found: list[Pair] = []

    def pair(key: Callable[[Compared], Hashable], fits: Callable[[Compared, Compared], object]) -> None:
        waiting: dict[Hashable, list[Compared]] = defaultdict(list)
        for each in went:
            waiting[each.first.rule, key(each)].append(each)
        for after in list(came):
            partners = waiting[after.first.rule, key(after)]
            if before := next((each for each in partners if fits(each, after)), None):
                partners.remove(before)
                del went[before], came[after]
                found.append((before, after))

    def on_one_line(before: Compared, after: Compared) -> bool:
        path, line, _ = before.stretch
        now = old_edits.other_line(path, line) if old_edits.exact else line
        return now == after.first.ran.line and (old_edits.exact or in_one_function(before, after))

    def in_one_function(before: Compared, after: Compared) -> bool:
        return bool(before.functions & after.functions)

    def may_have_moved(before: Compared) -> bool:
        """Or else it is a twin, which the new run happens not to show."""
        stretch = before.stretch
        return not old_edits.exact or old_edits.touch(stretch) or stretch[0] in old_edits.renamed

    def does_the_same(before: Compared, after: Compared) -> bool:
        is_rewritten = by_subject and may_have_moved(before)
        has_texts = old_text_known and before.text and after.text
        is_near = in_one_function(before, after) or on_one_line(before, after)
        return bool(before.subjects & after.subjects) and is_near and (is_rewritten or not has_texts)

    def has_moved(before: Compared, after: Compared) -> bool:
        return bool(after.text) and may_have_moved(before)

    # The closest likeness first.
    pair(lambda each: (each.file, each.text or each.first.subject, each.first.column), on_one_line)
    pair(lambda each: (each.file, each.text or each.first.subject), on_one_line)
    pair(
        lambda each: (each.file, each.text),
        lambda old, new: has_moved(old, new) and in_one_function(old, new),
    )
    pair(lambda each: (each.file, each.text), has_moved)
    pair(lambda each: each.file, does_the_same)
    pair(lambda each: each.text, lambda old, new: has_moved(old, new) and old.subjects & new.subjects)
    return [*found, *((each, None) for each in went), *((None, each) for each in came)]


def _clearest_first(finding: Reported) -> tuple[int, float, float]:
    return SEVERITIES.index(finding.level), -(finding.bytes_share or 0), -(finding.frequency or 0)
