"""Feeds the analysis from the index, which calls back from a thread of its own."""

import asyncio

from irlsp.index.live import Changes, LiveIndex
from irlsp.server.analyser import Indexed
from irlsp.server.core import Server
from irlsp.server.progress import Progress


def register(server: Server) -> None:
    server.on_start.append(lambda: _Feed(server).start())


class _Feed:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._loop = asyncio.get_running_loop()
        self._progress = Progress(server)
        self._index = LiveIndex(server.root, server.settings, self._changed, self._progressed)

    async def start(self) -> None:
        server = self._server
        server.on_settings.append(self._index.configure)
        server.on_open.append(self._follow_open_files)
        server.on_stop.append(self._index.stop)
        server.spawn(self._progress.show())
        self._follow_open_files()
        self._index.start()

    def _follow_open_files(self) -> None:
        analyser = self._server.analyser
        self._index.prefer(list(analyser.buffers))
        self._index.include(analyser.recordings)

    def _changed(self, changes: Changes) -> None:
        index, analyser = self._index, self._server.analyser
        if changes.sources:
            self._loop.call_soon_threadsafe(analyser.reread, changes.sources)
        if changes.dumps:
            indexed = Indexed(index.entries(), index.problems(), index.classes, not index.indexing)
            self._loop.call_soon_threadsafe(analyser.update, indexed)
        if changes.settings:
            self._loop.call_soon_threadsafe(self._server.reload_settings)

    def _progressed(self, done: int, total: int) -> None:
        self._loop.call_soon_threadsafe(self._progress.update, done, total)
