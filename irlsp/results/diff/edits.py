"""Tells which code differs between two sides."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Protocol

from irlsp.grouping import grouped
from irlsp.results.diff.baseline import DIGEST_LENGTH, NO_CODE
from irlsp.results.diff.side import Side, Stretch, file_name, steady


class EditedLines(Protocol):
    """Seen from one side: all lines and paths are that side's."""

    exact: bool
    """If not, an edit may go unnoticed, and `has_new_code` is no sharper than `touch`."""
    none: bool
    """The code is known to be the same."""
    renamed: set[str]
    """The files that the other side has under another name, and not only in another folder."""

    def touch(self, stretch: Stretch) -> bool:
        """Whether code was added, changed or deleted there."""

    def has_new_code(self, stretch: Stretch) -> bool:
        """Whether it has a line that the other side has nowhere to spare, so that it did not just move."""

    def other_line(self, path: str, line: int) -> int | None:
        """Where the other side has an unedited line, if that is known."""


def edits_in(side: Side, other: Side) -> EditedLines:
    return _ByDigests(side, other) if side.sources and other.sources else _ByShifts(side, other)


class _ByDigests:
    exact = True

    def __init__(self, side: Side, other: Side) -> None:
        self._lines: dict[str, dict[int, int]] = {}
        """For each edited file, from its unedited lines to the other side's."""
        self._same: set[str] = set()
        partners = _partners(side.sources, other.sources)
        self.renamed = {path for path, there in partners.items() if file_name(path) != file_name(there)}
        self._added: dict[str, dict[int, str]] = defaultdict(dict)
        self._deleted_before: dict[str, list[int]] = defaultdict(list)
        deleted: Counter[str] = Counter()
        left = [other.sources[path] for path in other.sources.keys() - partners.values()]
        alone = []
        for path, text in side.sources.items():
            if path not in partners:
                alone.append(path)
            elif (before := other.sources[partners[path]]) == text:
                self._same.add(path)
            else:
                deleted.update(self._compare(path, _code(text), _code(before)))
        self.none = not (any(self._added.values()) or deleted)
        # A run keeps only the files that it compiled or sampled, so only an edit makes a lone one new.
        if not self.none:
            self._added |= {path: _code(side.sources[path]) for path in alone}
            deleted.update(digest for text in left for digest in _code(text).values())
        added = Counter(digest for lines in self._added.values() for digest in lines.values())
        self._new = set(added - deleted)

    def touch(self, stretch: Stretch) -> bool:
        path, first, last = stretch
        return any(first <= line <= last for line in self._added.get(path, ())) or any(
            first < line <= last for line in self._deleted_before.get(path, ())
        )

    def has_new_code(self, stretch: Stretch) -> bool:
        path, first, last = stretch
        added = self._added.get(path, {})
        return any(first <= line <= last and digest in self._new for line, digest in added.items())

    def other_line(self, path: str, line: int) -> int | None:
        return line if path in self._same else self._lines.get(path, {}).get(line)

    def _compare(self, path: str, own: dict[int, str], other: dict[int, str]) -> Iterator[str]:
        """Gives the lines that only the other side has."""
        lines, other_lines, mapping = list(own), list(other), self._lines.setdefault(path, {})
        matcher = SequenceMatcher(None, list(own.values()), list(other.values()))
        for tag, start, end, other_start, other_end in matcher.get_opcodes():
            if tag == "equal":
                mapping.update(zip(lines[start:end], other_lines[other_start:other_end], strict=True))
                continue
            self._added[path] |= {line: own[line] for line in lines[start:end]}
            self._deleted_before[path] += lines[start : start + 1] if tag == "delete" else ()
            yield from (other[line] for line in other_lines[other_start:other_end])


def _partners(own: Mapping[str, str], other: Mapping[str, str]) -> dict[str, str]:
    """Each file's path on the other side. One that has moved is known by its name or by its code."""
    found = {path: path for path in own if path in other}
    left = {path: text for path, text in other.items() if path not in own}
    likenesses: list[Callable[[str, str], Hashable]] = [
        lambda path, text: (file_name(path), text),
        lambda path, _: file_name(path),
        lambda _, text: text,
    ]
    for likeness in likenesses:
        alike = defaultdict(list)
        for path, text in left.items():
            alike[likeness(path, text)].append(path)
        for path, text in own.items():
            if path not in found and len(candidates := alike[likeness(path, text)]) == 1:
                found[path] = candidates.pop()
                del left[found[path]]
    return found


def _code(digests: str) -> dict[int, str]:
    """By line, for those that have any code."""
    each = (digests[at : at + DIGEST_LENGTH] for at in range(0, len(digests), DIGEST_LENGTH))
    return {line: digest for line, digest in enumerate(each, 1) if digest != NO_CODE}


class _ByShifts:
    """Without digests: lines were added or deleted between two landmarks that moved by different amounts."""

    exact = none = False

    def __init__(self, side: Side, other: Side) -> None:
        own, others = _landmarks(side), _landmarks(other)
        self.renamed: set[str] = set()
        self._shifts: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for key in own.keys() & others.keys():
            self._shifts[key[0]].append((own[key], own[key] - others[key]))
        for shifts in self._shifts.values():
            shifts.sort()

    def touch(self, stretch: Stretch) -> bool:
        path, first, last = stretch
        shifts = [(0, 0), *self._shifts.get(file_name(path), ())]
        start = max(bisect_right(shifts, first, key=lambda each: each[0]) - 1, 0)
        end = bisect_left(shifts, last + 1, key=lambda each: each[0])
        return len({shift for _, shift in shifts[start : end + 1]}) > 1

    def has_new_code(self, stretch: Stretch) -> bool:
        return self.touch(stretch)

    def other_line(self, path: str, line: int) -> int | None:
        return None


def _landmarks(side: Side) -> dict[tuple[str, str], int]:
    """The lines of functions, by file and name. Lambdas are numbered, and so can't be told apart."""
    placed = [each for each in side.functions or () if each.resolved]
    namesakes = grouped(placed, lambda each: (file_name(each.path), steady(each.function)))
    return {
        (file_name(first.path), first.function): first.line
        for first, *others in namesakes
        if first.line and not others and steady(first.function) == first.function
    }
