"""Finds the nodes that the expression at a point became."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from irlsp.findings.details import MAX_INLINERS
from irlsp.findings.model import Evidence
from irlsp.ir.frames import Span
from irlsp.ir.graph import Role
from irlsp.ir.sites import Compiler
from irlsp.results.current import Results
from irlsp.results.regions import compiled_at, compiled_in
from irlsp.runs.history import Compiled
from irlsp.server.analyser import Outdated
from irlsp.server.core import Server
from irlsp.server.digest import Digest, NodeNote
from irlsp.server.digest_cache import CAPACITY
from irlsp.sources.place import Place, Precision, breadth, covers

LARGE_SUMMARY_BYTES = 4 * 2**20
SLOW_DUMP_BYTES = range(4 * 2**20, 256 * 2**20)
"""A larger one costs too much to read for a click that may never come."""


class Expression(NamedTuple):
    place: Place
    evidence: Evidence
    notes: list[NodeNote]


def register(server: Server) -> None:
    reading: asyncio.Task[None] | None = None
    read_for: set[Path] = set()

    async def read_ahead(outdated: Outdated) -> None:
        nonlocal reading, read_for
        if outdated.everything or server.analyser.buffers.keys() - read_for:
            read_for = set(server.analyser.buffers)
            if reading:
                reading.cancel()
            reading = server.spawn(_read_ahead(server))

    server.on_outdated.append(read_ahead)


def has_large_dump(server: Server, file: Path) -> bool:
    """Whether a graph of the file may take seconds to reach."""
    large = {entry.path for entry in server.analyser.indexed.entries if entry.size > LARGE_SUMMARY_BYTES}
    return bool(large) and any(
        large.intersection(run.analysis.paths) for run, _ in server.results.names(file)
    )


def slowest_graph(server: Server, file: Path) -> Compiled | None:
    """Of the file's functions, the one whose dump is largest, if that would keep a click waiting."""
    sizes = {
        entry.path: entry.files[0].stamp.size for entry in server.analyser.indexed.entries if entry.files
    }
    # Only Graal gives each compilation a file of its own.
    compiled = (
        each
        for function in server.results.functions_in(file)
        for each in function.chosen[:1]
        if each.compilation.compiler in (Compiler.GRAAL, Compiler.TRUFFLE)
        and sizes.get(each.dump, 0) in SLOW_DUMP_BYTES
    )
    return max(compiled, key=lambda each: sizes[each.dump], default=None)


async def expression_at(server: Server, file: Path, point: Span) -> Expression | None:
    for compiled in (await _compiled_at(server, file, point))[:MAX_INLINERS]:
        digest = await server.digests.get(compiled, server.analyser.indexed, file.name)
        if digest and (
            found := await asyncio.to_thread(_innermost, point, file, digest, compiled, server.results)
        ):
            return found
    return None


async def _compiled_at(server: Server, file: Path, point: Span) -> list[Compiled]:
    return await asyncio.to_thread(compiled_at, server.results, file, point)


def _innermost(
    point: Span, file: Path, digest: Digest, compiled: Compiled, results: Results
) -> Expression | None:
    run = results.run_of(compiled)
    names = {name for each, name in results.names(file) if each is run}
    around: dict[Place, set[int]] = {}
    for (frame, wanted), ids in digest.origins.items():
        if run.follower.as_run.origin(frame).name in names:
            place = results.place(run, frame, wanted)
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
    """Reads the open files' graphs before a hover asks. Those of a large dump wait until one does."""
    results = server.results
    files = [file for file in reversed(server.analyser.buffers) if not has_large_dump(server, file)]
    wanted = {
        (compiled.dump, compiled.compilation.unit, file): compiled
        for file in files
        for compiled in await asyncio.to_thread(compiled_in, results, file)
    }
    for (_, _, file), compiled in list(wanted.items())[: CAPACITY - MAX_INLINERS]:
        await server.digests.get(compiled, server.analyser.indexed, file.name)
