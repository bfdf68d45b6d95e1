"""Joins a run's samples to its work, by method and bytecode index."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from math import inf

from irlsp.findings.model import range_key
from irlsp.findings.steps.anchor import Anchor, Placer
from irlsp.findings.steps.inlining import Caller, Callers
from irlsp.findings.steps.measure.cached_boxes import CachedBoxes
from irlsp.findings.steps.measure.per_call import PerCall
from irlsp.findings.steps.measure.recording import may_be_warm_up, take_cause_from
from irlsp.findings.steps.measure.sizes import Sizes, calls_at
from irlsp.findings.steps.measure.stacks import callers_of, inside_of, outer_stacks, usual_array_bytes
from irlsp.findings.steps.measure.tally import (
    ENOUGH_SAMPLES,
    Hit,
    Sampled,
    Tally,
    count_of,
    subject_of,
    weight_of,
)
from irlsp.findings.work import HEAP_KINDS, Inside, Measure, Work
from irlsp.grouping import grouped
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Cause, Compilation, Kind, Why
from irlsp.runs.contents import RunContents
from irlsp.runs.history import finished, is_final
from irlsp.sources.place import Place, Precision, as_dumped

_TELLING = 30
"""Samples. A type that has none of so many is not what its expression mostly makes."""
_TOO_LOW = 1.25
"""An estimate that is short by this factor has missed something."""
_SMALL_OBJECT = 256
"""Bytes. The last tier removes nothing that is much larger."""
_TAKES_TIME = (Kind.INDIRECT_CALL, Kind.LOCK, Kind.DIRECT_CALL, Kind.SPILL, Kind.DEOPT)
"""Where an instruction has several kinds of work, its time goes to the first of these."""

_Instruction = tuple[str, Method, int]


class Join:
    def __init__(self, run: RunContents, tally: Tally, callers: Callers, placer: Placer) -> None:
        self._run = run
        self._tally = tally
        self._callers = callers
        self._placer = placer
        self.warm_up_bytes = tally.linking_bytes
        self.bytes_in: Counter[Method] = Counter()
        self.time_in: Counter[Method] = Counter()
        self.slow_time_in: Counter[Method] = Counter()
        """Samples of each method from before the last tier had it."""
        self._optimized: dict[str, dict[Method, Compilation]] = defaultdict(dict)
        for each in reversed([each.compilation for each in run.chosen]):
            if isinstance(each.function, HostFrame) and is_final(each):
                self._optimized[each.run.label][each.function.method] = each
        self._sizes = {label: Sizes(optimized) for label, optimized in self._optimized.items()}
        self._per_call = PerCall(tally)
        self._at: dict[_Instruction, list[Work]] = defaultdict(list)
        self._ranges: dict[Hashable, list[Work]] = defaultdict(list)

    def join(self, found: list[Work], owner_of: Callable[[HostFrame], int]) -> list[Work]:
        """Gives each piece its `measure`, and adds those that only samples show."""
        for work in found:
            work.measure = Measure()
            self._ranges[work.label, work.kind, range_key(work.place)].append(work)
            for frame in work.frames:
                self._at[work.label, frame.method, frame.bci].append(work)
        placed = []
        for sampled in filter(self._is_wanted, self._tally.allocations):
            known = [work for work in self._works_at(sampled) if work.kind is sampled.kind]
            if self._is_warm_up(sampled, known):
                self.warm_up_bytes += weight_of(sampled.hits)
            else:
                placed.append((sampled, known[0].place if known else self._place(sampled)))
        exact = {_on_line(*each): each[1] for each in placed if each[1].precision is Precision.EXPRESSION}
        expressions: dict[Hashable, list[Sampled]] = defaultdict(list)
        for sampled, place in placed:
            # They would be shown as one in any case, and so must be counted as one.
            if place.precision is not Precision.EXPRESSION:
                place = exact.get(_on_line(sampled, place), place)
            key: Hashable = sampled.label, sampled.kind, range_key(place)
            if not self._ranges[key]:
                self._ranges[key].append(self._sampled_work(sampled, place, owner_of(sampled.frame)))
            self._at[_instruction(sampled)] += self._ranges[key]
            expressions[key].append(sampled)
            self.bytes_in[sampled.frame.method] += weight_of(sampled.hits)
        for key, own in expressions.items():
            self._share_bytes(self._ranges[key], own)
        self._share_time()
        cached = CachedBoxes(self._tally, self._run.profiles)
        for works in self._ranges.values():
            for work in cached.refuted(works):
                assert work.measure
                work.measure.refuted = True
        return [work for works in self._ranges.values() for work in works]

    def _is_wanted(self, sampled: Sampled) -> bool:
        record = self._run.record
        return record is None or record.wants(sampled.frame.method.qualified_name)

    def _works_at(self, sampled: Sampled) -> list[Work]:
        return self._at.get(_instruction(sampled), [])

    def _place(self, sampled: Sampled) -> Place:
        origin = self._placer.origin(sampled.frame)
        if origin.file is None:
            return Place(origin.name, *as_dumped(sampled.frame))
        return self._placer.sources.place(sampled.frame, sampled.wanted)

    def _is_warm_up(self, sampled: Sampled, known: Sequence[Work]) -> bool:
        """Whether the last tier removed the work, and the samples are from before that."""
        holders = self._holders(sampled)
        keepers = [each for each in holders if not each.removes(sampled.frame)]
        removed = [finished(each.compilation) for each in holders if each not in keepers]
        if not removed:
            return False
        inlined_away = {id(work.compilation) for work in known if work.removed_by}
        lasting = {
            function.method
            for each in keepers
            if id(each.compilation) not in inlined_away
            and isinstance(function := each.compilation.function, HostFrame)
        }
        since = max(removed)
        late = count_of([hit for hit in sampled.hits if hit.time > since or hit.root in lasting])
        return late < min(ENOUGH_SAMPLES, count_of(sampled.hits) / 2)

    def _holders(self, sampled: Sampled) -> list[Caller]:
        return self._callers.holding(sampled.frame, sampled.label)

    def _sampled_work(self, sampled: Sampled, place: Place, owner: int) -> Work:
        sample, stack = sampled.heaviest
        assert sampled.kind
        subjects: Counter[str] = Counter()
        for hit in sampled.hits:
            subjects[subject_of(hit.sample)] += hit.sample.weight
        removable = (not stack.at or sampled.kind is Kind.BOX) and (sample.size or 0) <= _SMALL_OBJECT
        unoptimized = not self._holders(sampled) if self._run.chosen else may_be_warm_up(sampled.hits)
        return Work(
            kind=sampled.kind,
            place=place,
            anchor=Anchor(stack.frames(0, stack.at + 1), stack.at),
            owner=owner,
            label=sampled.label,
            subjects=[subject for subject, _ in subjects.most_common()],
            cause=self._cold_cause(sampled),
            first_tier=removable and (unoptimized or bool(self._run.limit)),
            measure=Measure(),
        )

    def _cold_cause(self, sampled: Sampled) -> Cause | None:
        """A site that seemed too cold to report may still tell why its object is kept."""
        frame = sampled.frame
        root = self._optimized[sampled.label].get(sampled.heaviest.root)
        holders = sorted(self._holders(sampled), key=lambda each: each.compilation is not root)
        causes = (
            site.cause
            for holder in holders[:1]
            for site in holder.compilation.sites
            if site.kind is sampled.kind
            and any((each.method, each.bci) == (frame.method, frame.bci) for each in site.position.host[:1])
        )
        return next(filter(None, causes), None)

    def _share_bytes(self, works: list[Work], instructions: Sequence[Sampled]) -> None:
        hits = [hit for sampled in instructions for hit in sampled.hits]
        main = max(instructions, key=lambda each: weight_of(each.hits))
        count, importance = count_of(hits), weight_of(hits) / self._tally.bytes
        inside, array_bytes = inside_of(hits), usual_array_bytes(hits)
        callers = callers_of(hits, self._placer) if count >= ENOUGH_SAMPLES else []
        sizes = self._sizes.get(main.label) or Sizes({})
        each = sizes.of_one_execution(main.hits)
        # The code of a `finally` is there once for each way out, and each execution takes one of them.
        copies = [sampled for sampled in instructions if sampled.wanted == main.wanted]
        each = each and each * weight_of(hits) / sum(weight_of(copy.hits) for copy in copies)
        parts = {id(work): own for work, own in _divided(works, hits)}
        for work in works:
            own = parts.get(id(work), [])
            # What happened before the code was compiled settles no doubt about that code.
            since = work.compilation.time if work.compilation and work.doubtful else 0
            confirmed = count_of([hit for hit in own if hit.time >= since]) >= ENOUGH_SAMPLES
            share = weight_of(own) / self._tally.bytes
            work.measure = Measure(share, 0, importance, count, confirmed, each, inside, callers, array_bytes)
            work.measure.stacks = partial(outer_stacks, hits)
            if work.cause is None:
                take_cause_from(main.heaviest.stack, work)
            if confirmed and inside and count >= _TELLING and not _shows(inside, work):
                # The compiler has put other objects in the place of the dump's, as when it joins strings.
                work.subjects, work.cause = [name for name, _ in inside.types], None
                work.size_unknown = True
            if (confirmed or work.compilation is None) and not self._count(work, main, copies, own):
                self._settle(work, main, copies, each)

    def _count(self, work: Work, main: Sampled, copies: Sequence[Sampled], own: Sequence[Hit]) -> bool:
        """As `_settle`, but by its function's calls. False where those can't be counted."""
        compilation = work.compilation or self._optimized[work.label].get(main.frame.method)
        amount = self._per_call.amount(compilation, own) if compilation else None
        if compilation is None or amount is None:
            return False
        if _is_better(amount.bytes, work):
            work.frequency = min(amount.frequency, _calls(compilation, copies) or inf)
            work.bytes_per_call, work.size_unknown, work.size_measured = amount.bytes, False, True
        return True

    def _settle(self, work: Work, main: Sampled, copies: Sequence[Sampled], each: float | None) -> None:
        """Puts what was measured in the place of what the dump could only guess."""
        compilation = work.compilation or self._optimized[work.label].get(main.frame.method)
        runs = None
        if each and compilation and not (compilation.osr and work.compilation is None):
            is_direct = not main.heaviest.stack.at
            runs = work.frequency_of_each if is_direct else _calls(compilation, copies)
        if each and runs and _is_better(each * runs, work):
            work.frequency, work.bytes_per_call = runs, each * runs
            work.size_unknown, work.size_measured = False, True
        elif work.doubtful:
            work.frequency = work.bytes_per_call = None

    def _share_time(self) -> None:
        total = self._tally.execution_samples
        timed: dict[Hashable, list[Hit]] = defaultdict(list)
        for sampled in self._tally.executions:
            method = sampled.frame.method
            self.time_in[method] += weight_of(sampled.hits)
            self.slow_time_in[method] += weight_of([hit for hit in sampled.hits if self._is_slow(hit)])
            if work := min(self._works_at(sampled), key=_claim_to_time, default=None):
                timed[work.label, work.kind, range_key(work.place)] += sampled.hits
        for key, hits in timed.items():
            works = self._ranges[key]
            for work, own in _divided(works, hits):
                assert work.measure
                work.measure.time_share = weight_of(own) / total
            if works[0].kind not in HEAP_KINDS:
                callers = callers_of(hits, self._placer) if count_of(hits) >= ENOUGH_SAMPLES else []
                for measure in filter(None, (work.measure for work in works)):
                    measure.importance, measure.samples = weight_of(hits) / total, count_of(hits)
                    measure.callers = callers

    def _is_slow(self, hit: Hit) -> bool:
        compilation = self._optimized[hit.stack.profile.run.label].get(hit.root)
        return compilation is None or hit.time < compilation.time


def _calls(compilation: Compilation, copies: Sequence[Sampled]) -> float:
    return sum(calls_at(compilation, each.frame) or 0 for each in copies)


def _is_better(measured: float, work: Work) -> bool:
    """Samples that come to far less than a lower bound have missed a part."""
    enough = 0 if work.doubtful else 1 / _TOO_LOW if work.size_unknown else _TOO_LOW
    return measured > enough * (work.bytes_per_call or 0)


def _on_line(sampled: Sampled, place: Place) -> Hashable:
    return sampled.label, sampled.kind, place.name, place.line, sampled.wanted.subject


def _instruction(sampled: Sampled) -> _Instruction:
    return sampled.label, sampled.frame.method, sampled.frame.bci


def _shows(inside: Inside, work: Work) -> bool:
    is_box = work.kind is Kind.BOX or (work.cause is not None and work.cause.why is Why.BOXED_VECTOR)
    return is_box or any(name in work.subjects for name, _ in inside.types)


def _claim_to_time(work: Work) -> tuple[int, int]:
    """One cause, one warning: a call that allocates much is not also reported for its time."""
    if work.kind in HEAP_KINDS:
        return (1 if work.measure and work.measure.samples >= ENOUGH_SAMPLES else 3), 0
    order = _TAKES_TIME.index(work.kind) if work.kind in _TAKES_TIME else len(_TAKES_TIME)
    return (0 if work.kind is Kind.INDIRECT_CALL else 2), order


def _divided(works: Sequence[Work], hits: Sequence[Hit]) -> Iterator[tuple[Work, list[Hit]]]:
    """Each sample goes to the function whose code was running, or else to the expression's own."""
    by_root = {
        function.method: work
        for work in works
        if work.compilation and isinstance(function := work.compilation.function, HostFrame)
    }
    rest = min(works, key=lambda work: (bool(work.removed_by), bool(work.anchor and work.anchor.is_inlined)))
    for own in grouped(hits, lambda hit: id(by_root.get(hit.root, rest))):
        yield by_root.get(own[0].root, rest), own
