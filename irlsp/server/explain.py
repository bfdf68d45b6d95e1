"""What a cursor means in the graphs: its nodes in one phase, and its timeline through all."""

import asyncio
from typing import NamedTuple

import msgspec
from lsprotocol import types

from irlsp.server.core import Server
from irlsp.server.graph_requests import Cursor
from irlsp.view.assembly.availability import identity
from irlsp.view.choose import ViewError
from irlsp.view.editions import current_edition
from irlsp.view.explain import tracked
from irlsp.view.explain.explainer import Explainer, NoNodesError
from irlsp.view.explain.expression import Spot
from irlsp.view.explain.overview import of_line
from irlsp.view.explain.text import overview_lines, timeline_lines
from irlsp.view.explain.timeline import Timeline
from irlsp.view.jobs import Shown
from irlsp.view.viewer import Target, Viewer


class Pointed(NamedTuple):
    target: Target
    remark: str = ""
    """Why the target has no nodes."""


class Cursors:
    def __init__(self, server: Server, viewer: Viewer) -> None:
        self._server = server
        self._viewer = viewer

    async def function(self, cursor: Cursor) -> Target:
        """Reads no dump."""
        for compiled in await self._explainer().candidates(self._spot(cursor)):
            return Target(compiled.dump, compiled.compilation.unit)
        raise ViewError("There is nothing to explain: no dump has a compiled function at the cursor.")

    async def nodes(self, cursor: Cursor) -> Pointed:
        """In the judged graph; or, if the compiler had removed them by then, in the last that has them."""
        explainer, spot = self._explainer(), self._spot(cursor)
        candidates = await explainer.candidates(spot)
        if not candidates:
            raise ViewError("There is no graph to show: no dump has a compiled function at the cursor.")
        for compiled in candidates[: explainer.TRIED]:
            compilation, edition = compiled.compilation, current_edition(compiled.dump, self._server.classes)
            if expression := await explainer.expression(spot, compiled, edition, compilation.phase):
                seen = await self._viewer.run(
                    tracked.last_seen, edition, compilation.unit, expression.followed
                )
                if seen:
                    return Pointed(Target(compiled.dump, compilation.unit, *seen))
        whole = Target(candidates[0].dump, candidates[0].compilation.unit, candidates[0].compilation.phase)
        if await asyncio.to_thread(of_line, self._server.results, spot.file, spot.line):
            return Pointed(whole)
        return Pointed(whole, f"{explainer.why_none(spot, candidates)} The whole function is shown.")

    async def nodes_in(self, cursor: Cursor, shown: Shown) -> tuple[int, ...]:
        """The compilation that is shown need not be the one that findings come from."""
        edition, unit = shown.edition, shown.unit
        results, _ = await self._viewer.results_of(edition.path, unit)
        compiled = next((each for row in results.newest.all_rows for each in row.function.history), None)
        explainer = Explainer(results, (), edition.classes, self._viewer.run)
        try:
            found = compiled and await explainer.expression(
                self._spot(cursor), compiled, edition, shown.phase
            )
        except NoNodesError:
            return ()
        return (
            await self._viewer.run(tracked.nodes_in, edition, unit, found.followed, shown.phase)
            if found
            else ()
        )

    async def answer(self, cursor: Cursor, within: Target | None) -> dict[str, object]:
        explainer, spot = self._explainer(), self._spot(cursor)
        candidates = await explainer.candidates(spot)
        if within:
            shown = (each for row in self._server.results.newest.rows for each in row.function.chosen)
            candidates[:0] = [each for each in shown if identity(each) == (within.dump, within.unit)][:1]
        explained = await explainer.explain_in(spot, candidates)
        return {
            "timeline" if isinstance(explained, Timeline) else "functions": msgspec.to_builtins(explained)
        }

    async def text(self, cursor: Cursor) -> str:
        explained = await self._explainer().explain(self._spot(cursor))
        lines = timeline_lines(explained) if isinstance(explained, Timeline) else overview_lines(explained)
        return "".join("".join(text for text, _ in line) + "\n" for line in lines)

    def _explainer(self) -> Explainer:
        server = self._server
        return Explainer(server.results, server.analyser.indexed.entries, server.classes, self._viewer.run)

    def _spot(self, cursor: Cursor) -> Spot:
        positions = self._server.positions
        file = positions.file(cursor.uri)
        start, end = (
            file and positions.point(file, types.Position(each.line, each.character))
            for each in (cursor.position, cursor.end or cursor.position)
        )
        if not (file and start and end):
            raise NoNodesError("No dump has a compiled function at the cursor.")
        return Spot(
            file, start.line, msgspec.structs.replace(start, end_line=end.line, end_column=end.column)
        )
