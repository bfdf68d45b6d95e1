"""The server's state. It handles no message: each feature registers its own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

from irlsp import __version__
from irlsp.findings.model import Analysis
from irlsp.ir.sites import Summary
from irlsp.server.analyser import Analyser
from irlsp.server.positions import Positions
from irlsp.server.protocol import Protocol, plain_converter
from irlsp.server.snapshot import Snapshot
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources

logger = logging.getLogger(__name__)


class Server(LanguageServer):
    # These are set by `open_workspace`, when the editor has said where it is.
    root: Path
    analyser: Analyser
    positions: Positions

    def __init__(self) -> None:
        super().__init__(
            "irlsp",
            __version__,
            # pygls's incremental edits split lines at form feeds and U+2028, where editors do not.
            types.TextDocumentSyncKind.Full,
            protocol_cls=Protocol,
            converter_factory=plain_converter,
        )
        self.on_snapshot: list[Callable[[], Awaitable[None]]] = []
        self.on_stop: list[Callable[[], None]] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def open_workspace(self) -> None:
        folders = [self.workspace.root_uri, *(folder.uri for folder in self.workspace.folders.values())]
        from pygls.uris import to_fs_path

        folder = Path(next((path for uri in folders if uri and (path := to_fs_path(uri))), Path.cwd()))
        self.root = folder.resolve()
        self.analyser = Analyser(self.root, Settings())
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self.positions = Positions(folder, encoding, lambda file: self.sources.text(file))

    @property
    def settings(self) -> Settings:
        return self.analyser.settings

    @property
    def sources(self) -> Sources:
        return self.analyser.sources

    @property
    def snapshot(self) -> Snapshot:
        return self.analyser.snapshot

    @property
    def analysis(self) -> Analysis:
        return self.snapshot.analysis

    @property
    def summaries(self) -> Sequence[Summary]:
        return self.snapshot.summaries

    async def settled(self, uri: str) -> Path | None:
        """The document's file, once the snapshot has seen its last edit."""
        file = self.positions.file(uri)
        if file:
            await self.analyser.settled(file)
        return file

    def client_offers(self, extension: str) -> bool:
        experimental = self.client_capabilities.experimental
        return isinstance(experimental, dict) and bool(experimental.get(extension))

    def client_supports(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        while self.on_stop:
            self.on_stop.pop()()
