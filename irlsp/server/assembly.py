"""The viewer's machine code: what its page asks, and which function a cursor means."""

import asyncio
from pathlib import Path

import msgspec
from lsprotocol import types

from irlsp.findings.model import Function
from irlsp.ir.dump import DumpError
from irlsp.server.core import Server
from irlsp.server.graph_requests import Cursor, FindLines, FindSource, ListCode
from irlsp.sources.place import breadth, covers
from irlsp.view.assembly.availability import why_none, with_code
from irlsp.view.assembly.lister import Listed, list_code
from irlsp.view.viewer import Runner, Target


class Assemblies:
    def __init__(self, server: Server, run: Runner) -> None:
        self._server = server
        self._run = run
        self._last: tuple[Target, Listed] | None = None

    async def answer(self, request: ListCode) -> object:
        """The page's numbers of lines are those of the last listing, whatever has been read since."""
        positions = self._server.positions
        is_known = type(request) is not ListCode and self._last and self._last[0] == request.target
        listed = self._last[1] if self._last and is_known else await self.listed(request.target)
        follow = listed.run.follower.follow
        match request:
            case FindSource(_, line):
                return positions.location(follow(listed.places[line])) if line < len(listed.places) else None
            case FindLines(_, cursor):
                wanted = positions.file(cursor.uri), cursor.position.line + 1
                places = await asyncio.to_thread(lambda: list(map(follow, listed.places)))
                return [
                    at for at, each in enumerate(places) if each.span and (each.file, each.line) == wanted
                ]
        self._last = request.target, listed
        return msgspec.to_builtins(listed.listing)

    async def listed(self, target: Target) -> Listed:
        results, entries = self._server.results, self._server.analyser.indexed.entries
        return await list_code(results, entries, target.dump, target.unit or 0, self._run)

    async def target_at(self, cursor: Cursor) -> Target:
        file = self._server.positions.file(cursor.uri)
        position = types.Position(cursor.position.line, cursor.position.character)
        function = await asyncio.to_thread(function_at, self._server, file, position) if file else None
        if function is None:
            raise DumpError(
                "There is no machine code to show: no dump has a compiled function at the cursor."
            )
        for compiled in with_code(function):
            return Target(compiled.dump, compiled.compilation.unit)
        raise DumpError(why_none(function))


def function_at(server: Server, file: Path, position: types.Position) -> Function | None:
    """The innermost that the dumps know."""
    point = server.positions.point(file, position)
    around = [
        (breadth(outline.extent), each)
        for each in server.results.functions_in(file)
        if point and (outline := each.place.function)
        if covers(outline.extent, point) or outline.header.line == point.line
    ]
    return min(around, key=lambda pair: pair[0])[1] if around else None
