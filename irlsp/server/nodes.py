"""Finds the nodes that the expression at a point became."""

import asyncio
from pathlib import Path

from irlsp.findings.model import Compiled, Evidence
from irlsp.ir.frames import Span
from irlsp.server.core import Server
from irlsp.server.digest import Digest
from irlsp.server.digests import CAPACITY
from irlsp.server.positions import breadth, covers
from irlsp.sources.place import Precision
from irlsp.sources.workspace import Sources

MAX_GRAPHS = 3
"""How many compilations one point is looked for in."""


def register(server: Server) -> None:
    reading: asyncio.Task[None] | None = None

    async def read_ahead() -> None:
        nonlocal reading
        if reading:
            reading.cancel()
        reading = server.spawn(_read_ahead(server))

    server.on_snapshot.append(read_ahead)


async def nodes_at(server: Server, file: Path, point: Span) -> Evidence | None:
    """With no ids where the point is in a compiled function but became no node."""
    snapshot = server.snapshot
    regions = await asyncio.to_thread(snapshot.regions, file)
    around = [region.compiled for region in regions if covers(region.span, point)]
    for compiled in around[:MAX_GRAPHS]:
        digest = await server.digests.get(compiled, server.classes, file.name)
        if digest and (
            ids := await asyncio.to_thread(_ids_at, point, file, digest, compiled, server.sources)
        ):
            return Evidence(compiled, ids)
    return Evidence(around[0], ()) if around else None


def _ids_at(point: Span, file: Path, digest: Digest, compiled: Compiled, sources: Sources) -> tuple[int, ...]:
    found: dict[Span | None, set[int]] = {}
    for (frame, wanted), ids in digest.origins.items():
        if sources.origin(frame).file == file:
            place = sources.place(frame, compiled.compilation, wanted)
            if place.precision is not Precision.FUNCTION and covers(place.span, point):
                found.setdefault(place.span, set()).update(ids)
    innermost = found[min(found, key=breadth)] if found else set()
    return tuple(id_ for id_ in digest.notes if id_ in innermost)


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
        wanted += [(region.compiled, file) for region in await asyncio.to_thread(snapshot.regions, file)]
    distinct = {(compiled.dump, compiled.compilation.unit, file): compiled for compiled, file in wanted}
    for (_, _, file), compiled in list(distinct.items())[: CAPACITY - MAX_GRAPHS]:
        await server.digests.get(compiled, server.classes, file.name)
