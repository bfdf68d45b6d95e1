"""Arranges a compilation's instructions under their source lines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile

from irlsp.findings import wording
from irlsp.findings.model import Finding
from irlsp.findings.rule import WorkRule
from irlsp.findings.rules import RULES
from irlsp.formats.hotspot_log import code
from irlsp.formats.hotspot_log.instructions import UNKNOWN, Flow, Instruction
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import CALL_KINDS, Kind, Site
from irlsp.view.assembly.flow import purpose_of
from irlsp.view.assembly.lines import Lines
from irlsp.view.assembly.listing import Choice, Group, Heading, Listing, Marked, Row, Stretch
from irlsp.view.assembly.reading import Read
from irlsp.view.picture import printable

_HOTTEST = 5
_SMALLEST_FOLD = 3
_COMMENTS = {"poll": "safepoint poll", "poll_return": "safepoint poll"}
_CALL_WORDS = {"virtual_call": "indirect call of", "optimized virtual_call": "calls", "static_call": "calls"}

_Bytecodes = tuple[tuple[str, int], ...]
"""A chain as both the code and a site can tell it: each frame's method name and bytecode index."""


def arrange(
    read: Read, lines: Lines, findings: Sequence[Finding], title: str, choices: list[Choice]
) -> Listing:
    """The findings are placed in the run's text."""
    stretches = _Arranger(read, lines, findings).stretches()
    samples = 0
    for chain, count in read.samples.chains:
        samples += count
        for index in set(map(lines.of, chain)):
            lines.lines[index].samples += count
    sampled = (at for at, line in enumerate(lines.lines) if line.samples)
    hottest = sorted(sampled, key=lambda at: (not lines.lines[at].text, -lines.lines[at].samples))
    marked = _mark(stretches, lines, findings)
    own = [each for each in read.instructions if each.address < read.stubs] or read.instructions
    facts = [next(each.label for each in choices if each.shown), printable(read.architecture)]
    facts += [f"{own[-1].end - own[0].address:,} bytes", wording.counted(len(own), "instruction")]
    notes = _notes(read, samples, own)
    return Listing(
        title,
        " · ".join(filter(None, facts)),
        notes,
        choices,
        lines.lines,
        samples,
        hottest[:_HOTTEST],
        marked,
        stretches,
    )


def _notes(read: Read, samples: int, own: Sequence[Instruction]) -> list[str]:
    notes = []
    if total := read.samples.of_run:
        notes.append(f"It has {samples:,} of the {total:,} execution samples in {read.samples.window}.")
    if inliners := read.samples.inliners:
        names = wording.listed([name for name, _ in inliners.most_common()])
        notes.append(printable(f"Another {inliners.total():,} fell into its inlined copies, in {names}."))
    if any(each.mnemonic == UNKNOWN and each.address not in read.cold for each in own):
        notes.append(
            f"The disassembler does not know the instructions at {UNKNOWN}, and may misread the next."
        )
    return notes


def _mark(stretches: Sequence[Stretch], lines: Lines, findings: Sequence[Finding]) -> list[Marked]:
    """Each finding and each count of samples is told at one heading, which is not folded if that can be."""
    groups = [
        group for stretch in sorted(stretches, key=lambda each: bool(each.fold)) for group in stretch.groups
    ]
    headings = [(heading, group) for group in groups for heading in group.headings]
    for heading in {heading.line: heading for heading, _ in reversed(headings)}.values():
        heading.first = True
    marked = []
    for index, finding in enumerate(findings):
        own = [pair for pair in headings if _is_on(finding, pair[0].line, lines)]
        working = (heading for heading, group in own if any(row.rule == finding.rule for row in group.rows))
        best = next(working, own[0][0] if own else None)
        if best:
            best.findings.append(index)
        marked.append(Marked(finding.rule, printable(finding.message), best.line if best else None))
    return marked


def _is_on(finding: Finding, line: int, lines: Lines) -> bool:
    place, found = lines.places[line], finding.place
    first, last = (found.span.line, found.span.end_line) if found.span else (found.line, found.line)
    return place.name == found.name and bool(place.line and first and last and first <= place.line <= last)


def _of_code(chain: Iterable[code.Place]) -> _Bytecodes:
    return tuple((each.name, each.bci) for each in chain)


def _of_site(chain: Iterable[HostFrame]) -> _Bytecodes:
    return tuple((each.method.name, each.bci) for each in chain)


class _Arranger:
    def __init__(self, read: Read, lines: Lines, findings: Sequence[Finding]) -> None:
        self._read = read
        self._lines = lines
        self._start = read.instructions[0].address
        targets = {each.target for each in read.instructions if each.flow is not Flow.CALL}
        labelled = (each.address for each in read.instructions if each.address in targets)
        self._labels = {address: f"L{number}" for number, address in enumerate(labelled, 1)}
        sites = read.compilation.sites
        self._callees = {
            _of_site(each.position.host): each.subject for each in sites if each.kind in CALL_KINDS
        }
        self._work = {
            _of_site(site.position.host): (finding.rule, site.kind)
            for finding in reversed(findings)
            for site in self._sites_of(finding)
        }

    def stretches(self) -> list[Stretch]:
        found = []
        for is_folded, parts in groupby(self._parts(), lambda part: part[0]):
            instructions = [each for _, part in parts for each in part]
            found.append(Stretch(self._groups(instructions), self._fold(instructions) if is_folded else ""))
        return found

    def _parts(self) -> Iterator[tuple[bool, list[Instruction]]]:
        """Each says whether it is folded. Padding is too short for that."""
        for is_cold, run in groupby(self._read.instructions, lambda each: each.address in self._read.cold):
            part = list(run)
            yield is_cold and len(part) >= _SMALLEST_FOLD, part

    def _sites_of(self, finding: Finding) -> list[Site]:
        rule, lines = RULES.get(finding.rule), self._lines
        kinds = rule.costs.keys() - {Kind.SPILL} if isinstance(rule, WorkRule) else ()
        nodes = {node for evidence in finding.evidence for node in evidence.nodes}
        on_line = [
            site
            for site in self._read.compilation.sites
            if site.kind in kinds and finding.evidence
            if any(_is_on(finding, lines.of(frame), lines) for frame in site.position.host)
        ]
        return [site for site in on_line if nodes.intersection(site.nodes)] or on_line

    def _groups(self, instructions: Sequence[Instruction]) -> list[Group]:
        groups: list[Group] = []
        before: list[int] = []
        for chain, own in groupby(instructions, self._chain):
            shared = len(
                list(takewhile(lambda pair: pair[0] == pair[1], zip(before, chain[:-1], strict=False)))
            )
            headings = [Heading(line, depth) for depth, line in enumerate(chain) if depth >= shared]
            # Of the frames that have no source, the outermost and the innermost say enough.
            bare = [not self._lines.lines[each.line].text for each in headings]
            inner = {at for at in range(1, len(bare) - 1) if all(bare[at - 1 : at + 2])}
            kept = [each for at, each in enumerate(headings) if at not in inner]
            groups.append(Group(chain, kept, list(map(self._row, own))))
            before = chain
        return groups

    def _chain(self, instruction: Instruction) -> list[int]:
        return [self._lines.of_printed(each) for each in reversed(instruction.chain)]

    def _row(self, instruction: Instruction) -> Row:
        target = self._labels.get(instruction.target or 0, "")
        far = f"{instruction.target:#x}" if instruction.target is not None and not target else ""
        rule, kind = self._work.get(_of_code(instruction.chain), ("", None))
        is_call = instruction.flow is Flow.CALL and instruction.relocation in _CALL_WORDS
        return Row(
            instruction.address - self._start,
            printable(instruction.mnemonic),
            printable(instruction.operands) + far,
            self._labels.get(instruction.address, ""),
            target,
            printable(self._comment(instruction), 120),
            rule if is_call or kind not in CALL_KINDS else "",
        )

    def _comment(self, instruction: Instruction) -> str:
        relocation, symbol = instruction.relocation, instruction.symbol
        if relocation in _CALL_WORDS:
            callee = self._callees.get(_of_code(instruction.chain))
            name = wording.member(callee) if callee else instruction.bytecode.partition(" ")[2]
            words = [f"{_CALL_WORDS[relocation]} {name or 'a Java method'}"]
        elif relocation == "runtime_call":
            words = [
                symbol.removeprefix("Stub<").partition("(")[0].removesuffix(">") or "a routine of the VM"
            ]
        elif relocation in ("metadata", "oop"):
            words = [symbol.partition("{0x")[0].replace("'", "").replace("/", ".").strip()]
        else:
            words = [_COMMENTS.get(relocation, "")]
        return "; ".join(filter(None, [self._read.sections.get(instruction.address, ""), *words]))

    def _fold(self, instructions: Sequence[Instruction]) -> str:
        purposes = Counter(
            filter(None, (purpose_of(each) for each in instructions if each.address < self._read.stubs))
        )
        words = [
            f"{purpose} ({count})" if count > 1 else purpose for purpose, count in purposes.most_common()
        ]
        words += ["exception"] * any("rethrow" in each.symbol for each in instructions)
        words += ["stubs"] * (instructions[-1].address >= self._read.stubs)
        return wording.counted(len(instructions), "cold instruction") + (
            f": {', '.join(words)}" if words else ""
        )
