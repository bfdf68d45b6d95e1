"""Joins what a worker reads of a compilation with the sources, the findings and the machine code."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from irlsp.compilers import ClassPath
from irlsp.findings import wording
from irlsp.findings.model import Evidence, Finding
from irlsp.index.entry import Entry
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compiler
from irlsp.results.current import Results
from irlsp.results.newest import ShownRun
from irlsp.results.regions import compiled_at, compiled_on
from irlsp.runs.history import Compiled
from irlsp.sources.place import Precision
from irlsp.view import jobs
from irlsp.view.assembly.availability import identity, log_of
from irlsp.view.assembly.lister import list_code
from irlsp.view.choose import ViewError, choose_name
from irlsp.view.editions import Edition, current_edition
from irlsp.view.explain import tracked
from irlsp.view.explain.code import code_step
from irlsp.view.explain.decisions import decisions
from irlsp.view.explain.expression import Expression, Spot, expression_at
from irlsp.view.explain.overview import Overview, of_line
from irlsp.view.explain.telling import steps_of
from irlsp.view.explain.timeline import Change, Step, Timeline
from irlsp.view.picture import printable
from irlsp.view.runs import dated_name
from irlsp.view.viewer import Runner, in_this_process

_LOGGED_LATER = {"spill": ("Register allocation", Change.MOVED), "deopt": ("At run time", Change.CHANGED)}
"""The rules whose findings are no node of a log's inlining tree."""


class NoNodesError(ViewError):
    """Nothing at the spot became a node."""


class Found(NamedTuple):
    compiled: Compiled
    edition: Edition
    expression: Expression


class Explainer:
    TRIED = 4
    """How many compilations a spot is looked for in."""

    def __init__(
        self, results: Results, entries: Sequence[Entry], classes: ClassPath, run: Runner = in_this_process
    ) -> None:
        self._results = results
        self._entries = entries
        self._classes = classes
        self._run = run

    async def explain(self, spot: Spot, function: str | None = None) -> Timeline | list[Overview]:
        return await self.explain_in(spot, await self.candidates(spot, function))

    async def explain_in(self, spot: Spot, candidates: Sequence[Compiled]) -> Timeline | list[Overview]:
        """A line that has only a function's name gives that function's overview."""
        try:
            return await self._timeline(spot, candidates)
        except NoNodesError:
            if functions := await asyncio.to_thread(of_line, self._results, spot.file, spot.line):
                return functions
            raise

    async def candidates(self, spot: Spot, function: str | None = None) -> list[Compiled]:
        """The compilations that hold the spot's code, its own function's first."""
        results = self._results
        # A point before the first word of a function's line, or after its last, is still on that line.
        found = await asyncio.to_thread(
            lambda: (
                (spot.span and compiled_at(results, spot.file, spot.span))
                or compiled_on(results, spot.file, spot.line)
            )
        )
        found = sorted(
            {identity(each): each for each in found}.values(), key=lambda each: not each.compilation.judged
        )
        if found and function is not None:
            name = choose_name((each.compilation.name for each in found), function)
            found = [each for each in found if each.compilation.name == name]
        return found

    async def _find(self, spot: Spot, candidates: Sequence[Compiled]) -> Found:
        for compiled in candidates[: self.TRIED]:
            edition = current_edition(compiled.dump, self._classes)
            if expression := await self.expression(spot, compiled, edition):
                return Found(compiled, edition, expression)
        raise NoNodesError(self.why_none(spot, candidates))

    async def expression(
        self, spot: Spot, compiled: Compiled, edition: Edition, phase: int | None = None
    ) -> Expression | None:
        """With a phase, only a few graphs are read."""
        results, unit = self._results, compiled.compilation.unit
        origins = await self._run(tracked.origins, edition, unit, spot.file.name, phase)
        return await asyncio.to_thread(
            lambda: expression_at(spot, origins, self._findings(compiled), results, self._run_of(compiled))
        )

    async def _timeline(self, spot: Spot, candidates: Sequence[Compiled]) -> Timeline:
        compiled, edition, expression = await self._find(spot, candidates)
        compilation, place = compiled.compilation, expression.place
        units, problems = await self._run(jobs.contents, edition)
        is_log = not any(
            each.is_own_graph for unit in units if unit.index == compilation.unit for each in unit.phases
        )
        every = await asyncio.to_thread(self._findings, compiled)
        reasons = {
            node: each.why
            for each in every
            if each.why and not each.mirror
            for node in each.evidence[0].nodes
        }
        job = decisions if is_log else steps_of
        steps = await self._run(job, edition, compilation.unit, expression.followed, reasons)
        if is_log:
            steps += _logged_later(expression.findings)
        is_gone = bool(steps) and steps[-1].change is Change.REMOVED
        if log_of(compiled) and not (is_gone and place.precision is Precision.EXPRESSION):
            with suppress(DumpError):  # `irlsp asm` says what is wrong with the code
                listed = await list_code(
                    self._results, self._entries, compiled.dump, compilation.unit, self._run
                )
                steps += code_step(listed, place)
        if not steps:
            raise NoNodesError(self.why_none(spot, candidates))

        is_coarse = any(each.between for each in steps) and not await self._run(
            tracked.has_all_phases, edition, compilation.unit
        )
        notes = [printable(each) for each in (*problems, *compilation.advice)]
        if others := [
            each.compilation.name for each in candidates if each.compilation.name != compilation.name
        ]:
            notes.append(printable(f"It is also compiled as part of {wording.listed(sorted(set(others)))}."))
        column = f":{place.span.column}" if place.span and place.precision is Precision.EXPRESSION else ""
        return Timeline(
            printable(" ".join(self._results.sources.excerpt(place).split()), 120),
            printable(f"{place.name}:{place.line}{column}"),
            printable(f"{compilation.name}, {dated_name(compiled)}"),
            compiled.dump,
            compilation.unit,
            steps,
            notes,
            printable(_as_pattern(compiled)) if is_coarse else None,
        )

    def _run_of(self, compiled: Compiled) -> ShownRun:
        """By its dump: the analysis of one compilation by itself has no id of a run."""
        runs = [run for run in self._results.newest.runs if compiled.dump in run.analysis.paths]
        return next((run for run in runs if run.analysis.id == compiled.compilation.run.id), runs[0])

    def _findings(self, compiled: Compiled) -> list[Finding]:
        """Silenced ones too, each with only its nodes in this compilation's judged graph."""
        return [
            replace(finding, evidence=(evidence if evidence.later_phase is None else Evidence(compiled, ()),))
            for row in self._results.newest.rows
            if identity(compiled) in map(identity, row.function.chosen)
            for finding in self._results.findings_of(row)
            for evidence in finding.evidence
            if identity(evidence.compiled) == identity(compiled)
        ]

    def why_none(self, spot: Spot, candidates: Sequence[Compiled]) -> str:
        where = f"{self._results.sources.name(spot.file)}:{spot.line}"
        if self._results.withdrawn_in(spot.file) or any(
            each.edited and each.chosen[:1] == tuple(candidates[:1])
            for each in self._results.functions_in(spot.file)
        ):
            return f"No node comes from {where}, but the source has changed since: run the program again."
        if not candidates:
            return f"No dump has a compiled function at {where}."
        compilation = candidates[0].compilation
        reason = "It may only name a value, be on a path that never ran, or be work that a log doesn't list."
        if compilation.compiler is not Compiler.C2:
            reason = (
                " ".join(compilation.advice) or "It may only name a value, or be on a path that never ran."
            )
        return f"No node of {wording.short_name(compilation)} comes from {where}. {reason}"


def _logged_later(findings: Sequence[Finding]) -> Iterator[Step]:
    for finding in findings:
        if finding.rule in _LOGGED_LATER:
            text = f"{wording.sentence(finding.message)} {finding.why}".strip()
            yield Step(*_LOGGED_LATER[finding.rule], printable(text), [])


def _as_pattern(compiled: Compiled) -> str:
    function = compiled.compilation.function
    return function.method.qualified_name if isinstance(function, HostFrame) else compiled.compilation.name
