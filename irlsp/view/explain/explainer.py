"""Joins what a worker reads of a compilation with the sources, the findings and the machine code."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress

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
from irlsp.sources.place import Place, Precision
from irlsp.view.assembly.availability import identity, log_of, only_recorded
from irlsp.view.assembly.lister import list_code
from irlsp.view.choose import ViewError, choose_name
from irlsp.view.editions import Edition, current_edition
from irlsp.view.explain import tracked
from irlsp.view.explain.code import code_step
from irlsp.view.explain.decisions import decisions
from irlsp.view.explain.expression import Expression, Spot, expression_at, line_at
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
        """A line without nodes may be a function's first, or have machine code that a log doesn't explain."""
        for compiled in candidates[: self.TRIED]:
            edition = current_edition(compiled.dump, self._classes)
            expression = await self.expression(spot, compiled, edition)
            if expression and (timeline := await self._timeline(compiled, edition, expression, candidates)):
                return timeline
        if functions := await asyncio.to_thread(of_line, self._results, spot.file, spot.line):
            return functions
        if candidates and (steps := await self._code(candidates[0], line := line_at(spot, self._results))):
            return self._titled(candidates[0], line, steps, [])
        raise NoNodesError(self.why_none(spot, candidates))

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

    async def expression(
        self, spot: Spot, compiled: Compiled, edition: Edition, phase: int | None = None
    ) -> Expression | None:
        """With a phase, only a few graphs are read."""
        results, unit = self._results, compiled.compilation.unit
        origins = await self._run(tracked.origins, edition, unit, spot.file.name, phase)
        return await asyncio.to_thread(
            lambda: expression_at(spot, origins, self._findings(compiled), results, self._run_of(compiled))
        )

    async def _timeline(
        self, compiled: Compiled, edition: Edition, expression: Expression, candidates: Sequence[Compiled]
    ) -> Timeline | None:
        compilation, place = compiled.compilation, expression.place
        dumped = await self._run(tracked.extent, edition, compilation.unit)
        findings = (each for each in await asyncio.to_thread(self._findings, compiled) if not each.mirror)
        reasons = {node: each.why for each in findings if each.why for node in each.evidence[0].nodes}
        job = steps_of if dumped.has_graphs else decisions
        steps = await self._run(job, edition, compilation.unit, expression.followed, reasons)
        if not dumped.has_graphs:
            steps += _logged_later(expression.findings)
        if not steps:
            return None
        if steps[-1].change is not Change.REMOVED or place.precision is not Precision.EXPRESSION:
            steps += await self._code(compiled, place)

        notes = [*dumped.problems, *compilation.advice]
        if others := {each.compilation.name for each in candidates} - {compilation.name}:
            notes.append(f"It is also compiled as part of {wording.listed(sorted(others))}.")
        timeline = self._titled(compiled, place, steps, notes)
        if not dumped.has_all_phases and any(each.between for each in steps):
            timeline.only = printable(_as_pattern(compiled))
        return timeline

    async def _code(self, compiled: Compiled, place: Place) -> list[Step]:
        if log_of(compiled):
            with suppress(DumpError):  # `irlsp asm` says what is wrong with the code
                listed = await list_code(self._results, self._entries, *identity(compiled), self._run)
                return await asyncio.to_thread(lambda: list(code_step(listed, place)))
        return []

    def _titled(self, compiled: Compiled, place: Place, steps: list[Step], notes: list[str]) -> Timeline:
        column = f":{place.span.column}" if place.span and place.precision is Precision.EXPRESSION else ""
        return Timeline(
            printable(" ".join(self._results.sources.excerpt(place).split()), 120),
            printable(f"{place.name}:{place.line}{column}"),
            printable(f"{compiled.compilation.name}, {dated_name(compiled)}"),
            *identity(compiled),
            steps,
            [printable(each) for each in notes],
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
            functions = self._results.functions_in(spot.file)
            if functions and all(each.only_recorded for each in functions):
                return only_recorded(self._results.sources.name(spot.file), "graphs")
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
