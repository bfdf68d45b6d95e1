"""Finds the nodes that the expression at a point became."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from irlsp.findings.model import Compiled, Evidence
from irlsp.ir.frames import Span
from irlsp.ir.graph import Role
from irlsp.server.core import Server
from irlsp.server.digest import Digest, NodeNote
from irlsp.server.digest_cache import CAPACITY
from irlsp.server.positions import breadth, covers
from irlsp.sources.place import Place, Precision
from irlsp.sources.workspace import Sources

MAX_GRAPHS = 3
"""How many compilations one point is looked for in."""


class Expression(NamedTuple):
    place: Place
    evidence: Evidence
    notes: list[NodeNote]


def register(server: Server) -> None:
    reading: asyncio.Task[None] | None = None

    async def read_ahead() -> None:
        nonlocal reading
        if reading:
            reading.cancel()
        reading = server.spawn(_read_ahead(server))

    server.on_snapshot.append(read_ahead)
    server.on_open.append(lambda: server.spawn(server.digests.warm_up()))


async def nodes_at(server: Server, file: Path, point: Span) -> Evidence | None:
    """With no ids where the point is in a compiled function but became no node."""
    if found := await expression_at(server, file, point):
        return found.evidence
    return next((Evidence(compiled, ()) for compiled in await _compiled_at(server, file, point)), None)


async def expression_at(server: Server, file: Path, point: Span) -> Expression | None:
    for compiled in (await _compiled_at(server, file, point))[:MAX_GRAPHS]:
        digest = await server.digests.get(compiled, server.classes, file.name)
        if digest and (
            found := await asyncio.to_thread(_innermost, point, file, digest, compiled, server.sources)
        ):
            return found
    return None


async def _compiled_at(server: Server, file: Path, point: Span) -> list[Compiled]:
    regions = await server.snapshot.regions(file)
    return [region.compiled for region in regions if covers(region.span, point)]


def _innermost(
    point: Span, file: Path, digest: Digest, compiled: Compiled, sources: Sources
) -> Expression | None:
    around: dict[Place, set[int]] = {}
    for (frame, wanted), ids in digest.origins.items():
        if sources.origin(frame, compiled.compilation).file == file:
            place = sources.place(frame, compiled.compilation, wanted)
            if place.precision is not Precision.FUNCTION and covers(place.span, point):
                around.setdefault(place, set()).update(ids)
    if not around:
        return None
    innermost = min(around, key=lambda place: breadth(place.span))
    # A Java guard has only its line, and would be out of reach where one expression fills that.
    on_line = {id_ for place, ids in around.items() if place.precision is Precision.LINE for id_ in ids}
    notes = [
        note
        for note in digest.notes.values()
        if note.id in around[innermost] or (note.id in on_line and note.role is Role.GUARD)
    ]
    return Expression(innermost, Evidence(compiled, tuple(note.id for note in notes)), notes)


async def _read_ahead(server: Server) -> None:
    """Reads the open files' graphs before a hover asks, those behind findings first."""
    snapshot = server.snapshot
    files = [file for file in reversed(server.analyser.buffers) if snapshot.knows(file)]
    wanted = [
        (evidence.compiled, file)
        for file in files
        for finding in snapshot.findings.get(file, ())
        for evidence in finding.evidence[:1]
    ]
    for file in files:
        wanted += [(region.compiled, file) for region in await snapshot.regions(file)]
    distinct = {(compiled.dump, compiled.compilation.unit, file): compiled for compiled, file in wanted}
    for (_, _, file), compiled in list(distinct.items())[: CAPACITY - MAX_GRAPHS]:
        await server.digests.get(compiled, server.classes, file.name)
