"""Hovers: on a finding, on a compiled function's name, and on any other compiled expression."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from irlsp.findings.model import Finding
from irlsp.ir.frames import Span
from irlsp.ir.graph import Role
from irlsp.results.merge import for_editor
from irlsp.server.core import Server
from irlsp.server.digest import NodeNote
from irlsp.server.hover_text import HoverText
from irlsp.server.markup import Markdown, Plain
from irlsp.server.nodes import expression_at, has_large_dump
from irlsp.server.positions import innermost_first
from irlsp.sources.place import Place, Precision

MAX_FINDINGS = 2
PATIENCE_SECONDS = 2
"""After this a finding is shown without its nodes' details. The graph is still read, for the next hover."""
BUSY_PATIENCE_SECONDS = 0.015
"""No hover waits for a graph while dumps are read, which takes every core, or for one of a large dump."""

T = TypeVar("T")


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)


async def hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    file = server.positions.file(params.text_document.uri)
    point = server.positions.point(file, params.position) if file else None
    if file is None or point is None:
        return None
    hovered = _Hovered(server, file, point)
    return await hovered.findings() or await hovered.functions() or await hovered.expression()


class _Hovered:
    def __init__(self, server: Server, file: Path, point: Span) -> None:
        self._server, self._file, self._point = server, file, point
        self._results = server.results
        self._busy = server.analyser.is_busy or has_large_dump(server, file)
        patience = BUSY_PATIENCE_SECONDS if self._busy else PATIENCE_SECONDS
        self._deadline = asyncio.get_running_loop().time() + patience
        formats = server.client_supports("text_document.hover.content_format") or [Markdown.kind]
        self._markup = (Markdown if Markdown.kind in formats else Plain)(server.positions.uri)
        self._text = HoverText(self._markup, server)

    async def findings(self) -> types.Hover | None:
        on_line = await asyncio.to_thread(self._results.findings_on, self._file, self._point.line)
        findings = for_editor(on_line, self._results.settings)
        # A function's name has its summary to show, which matters more than a hint with no place of its own.
        around = innermost_first(filterfalse(_is_unplaced_hint, findings), self._point)
        if not around:
            return None
        place = around[0].place
        shown = [finding for finding in around if finding.place.span == place.span][:MAX_FINDINGS]
        return self._hover(place, self._text.findings([(each, await self._notes(each)) for each in shown]))

    async def functions(self) -> types.Hover | None:
        functions = await asyncio.to_thread(self._results.functions_on, self._file, self._point.line)
        named = innermost_first(functions, self._point)
        return self._hover(named[0].place, self._text.functions(named)) if named else None

    async def expression(self) -> types.Hover | None:
        placing = asyncio.to_thread(self._results.hints_in, self._file)
        hints = innermost_first(await (self._in_time(placing) if self._busy else placing) or (), self._point)
        search = expression_at(self._server, self._file, self._point)
        found = await (self._in_time(search) if self._busy else search)
        subject = hints[0] if hints else found
        return self._hover(subject.place, self._text.expression(hints, found)) if subject else None

    async def _notes(self, finding: Finding) -> list[NodeNote]:
        """Its own nodes, then the guards at the same place, which have no other hover."""
        if not finding.evidence:
            return []
        server, evidence = self._server, finding.evidence[0]
        reading = server.digests.get(
            evidence.compiled, server.analyser.indexed, self._file.name, evidence.later_phase
        )
        digest = await self._in_time(reading)
        if digest is None:
            return []
        found = await self._in_time(expression_at(server, self._file, self._point))
        is_same_graph = found and (found.evidence.compiled, found.evidence.phase) == (
            evidence.compiled,
            evidence.phase,
        )
        nearby = found.notes if found and is_same_graph else []
        ids = dict.fromkeys([*evidence.nodes, *(note.id for note in nearby if note.role is Role.GUARD)])
        return [digest.notes[id_] for id_ in ids if id_ in digest.notes]

    async def _in_time(self, work: Awaitable[T | None]) -> T | None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                return await work
        return None

    def _hover(self, place: Place, text: str) -> types.Hover:
        content = types.MarkupContent(self._markup.kind, text)
        return types.Hover(content, self._server.positions.range(place))


def _is_unplaced_hint(finding: Finding) -> bool:
    return finding.severity == "hint" and finding.place.precision is Precision.FUNCTION
