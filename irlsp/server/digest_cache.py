"""The last few graphs that hovers asked for, read in a worker process."""

import asyncio
import logging
from collections import OrderedDict

from irlsp.index.background import Background
from irlsp.index.workers import WorkerLostError
from irlsp.ir.dump import DumpError
from irlsp.runs.history import Compiled
from irlsp.server.analyser import Indexed
from irlsp.server.digest import Digest, read_digest

CAPACITY = 32

logger = logging.getLogger(__name__)


class DigestCache:
    def __init__(self) -> None:
        self._worker = Background()
        self._cache: OrderedDict[object, asyncio.Task[Digest | None]] = OrderedDict()

    async def get(
        self, compiled: Compiled, indexed: Indexed, file_name: str, later_phase: int | None = None
    ) -> Digest | None:
        """Of the judged graph by default. None where there is none, or it can't be read just now."""
        compilation = compiled.compilation
        phase = compilation.phase if later_phase is None else later_phase
        if phase is None:
            return None
        # The run and the time tell a dump from one that took its name.
        key = (compiled.dump, phase, compilation.run, compilation.id, compilation.time, file_name)
        if key not in self._cache:
            entries = (each for each in indexed.entries if each.path == compiled.dump)
            reading = next(((each.files[0], each.checksum) for each in entries), None)
            self._cache[key] = asyncio.create_task(
                self._read(key, compiled.dump, indexed.classes, reading, phase, file_name)
            )
        self._cache.move_to_end(key)
        if len(self._cache) > CAPACITY:
            self._cache.popitem(last=False)
        # A hover is cancelled as soon as the mouse moves, and the next will want the same graph.
        return await asyncio.shield(self._cache[key])

    async def _read(self, key: object, dump: str, *arguments: object) -> Digest | None:
        try:
            return await self._worker.run(read_digest, dump, *arguments)
        except (DumpError, LookupError, OSError, WorkerLostError) as error:
            logger.info("No nodes for hovers from %s: %s", dump, error)
            self._cache.pop(key, None)
            return None

    def close(self) -> None:
        self._worker.close()
