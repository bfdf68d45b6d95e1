"""Hovers: on a finding, on a compiled function's name, and on any other compiled expression."""

import asyncio
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from irlsp.findings.model import Evidence, Finding
from irlsp.ir.frames import Span
from irlsp.ir.graph import Role
from irlsp.server.core import Server
from irlsp.server.digest import NodeNote
from irlsp.server.hover_text import HoverText
from irlsp.server.markup import Markdown, Plain
from irlsp.server.nodes import nodes_at
from irlsp.server.positions import breadth, covers
from irlsp.sources.place import Place

MAX_FINDINGS = 2
MAX_NODES = 6
PATIENCE_SECONDS = 3
"""After this a hover goes without its nodes' details. The graph is still read, for the next."""


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)


async def hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    file = await server.settled(params.text_document.uri)
    point = (
        server.positions.point(file, params.position) if file and server.snapshot.indexed.summaries else None
    )
    if file is None or point is None:
        return None
    formats = server.client_supports("text_document.hover.content_format") or [Markdown.kind]
    markup = Markdown() if Markdown.kind in formats else Plain()
    hovered = _Hovered(server, file, point, HoverText(markup, server))
    sections = await hovered.findings() or hovered.functions() or await hovered.expression()
    if not sections:
        return None
    range_ = server.positions.range(hovered.place) if hovered.place else None
    return types.Hover(types.MarkupContent(markup.kind, markup.rule.join(sections)), range_)


class _Hovered:
    def __init__(self, server: Server, file: Path, point: Span, text: HoverText) -> None:
        self._server, self._file, self._point, self._text = server, file, point, text
        self._snapshot = server.snapshot
        self._deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        self.place: Place | None = None

    async def findings(self) -> list[str]:
        around = [
            finding
            for finding in self._snapshot.findings.get(self._file, ())
            if covers(finding.place.span, self._point)
        ]
        if not around:
            return []
        self.place = min((finding.place for finding in around), key=lambda place: breadth(place.span))
        shown = [finding for finding in around if finding.place.span == self.place.span][:MAX_FINDINGS]
        return [await self._finding(finding, MAX_NODES // len(shown)) for finding in shown]

    def functions(self) -> list[str]:
        functions = self._snapshot.functions.get(self._file, ())
        named = [function for function in functions if covers(function.place.span, self._point)]
        return [self._text.function(function) for function in named[:MAX_FINDINGS]]

    async def expression(self) -> list[str]:
        hints = [
            hint for hint in self._snapshot.hints.get(self._file, ()) if covers(hint.place.span, self._point)
        ]
        hints.sort(key=lambda hint: breadth(hint.place.span))
        evidence = await self._evidence()
        notes = await self._notes(evidence)
        return [self._text.expression(hints, evidence, notes, MAX_NODES)] if hints or notes else []

    async def _finding(self, finding: Finding, max_nodes: int) -> str:
        """Its own nodes, then the guards of the same expression, which have no other hover."""
        evidence = next(iter(finding.evidence), None)
        notes = await self._notes(evidence)
        other = await self._evidence()
        if evidence and other and other.compiled == evidence.compiled:
            notes += [
                note for note in await self._notes(other) if note.role is Role.GUARD and note not in notes
            ]
        return self._text.finding(finding, notes, max_nodes)

    async def _evidence(self) -> Evidence | None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                return await nodes_at(self._server, self._file, self._point)
        return None

    async def _notes(self, evidence: Evidence | None) -> list[NodeNote]:
        if evidence and evidence.nodes:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._deadline):
                    digest = await self._server.digests.get(
                        evidence.compiled, self._server.classes, self._file.name
                    )
                if digest:
                    return [digest.notes[id_] for id_ in evidence.nodes if id_ in digest.notes]
        return []
