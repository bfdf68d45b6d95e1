"""The server's state. It handles no message: each feature registers its own."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer

from irlsp import __version__
from irlsp.compilers import ClassPath
from irlsp.results.current import Results
from irlsp.server.analyser import Analyser, Outdated
from irlsp.server.digest_cache import DigestCache
from irlsp.server.markup import unlinked
from irlsp.server.positions import Positions
from irlsp.server.protocol import Protocol, plain_converter
from irlsp.settings import Settings, load_settings
from irlsp.sources.as_run import RunText
from irlsp.sources.workspace import Sources

T = TypeVar("T")


class Server(LanguageServer):
    hang_up: Callable[[], None]
    """Ends the conversation, as the end of the input does."""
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
        self.digests = DigestCache()
        self.settings_errors: list[str] = []
        self.failures: list[str] = []
        """Our own faults in the latest analysis."""
        self.counts: dict[Path, int] = {}
        """Of the findings that each file shows."""
        self.was_shut_down = False
        self.on_open: list[Callable[[], object]] = []
        self.on_start: list[Callable[[], Awaitable[None]]] = []
        self.on_settings: list[Callable[[Settings], None]] = []
        self.on_outdated: list[Callable[[Outdated], Awaitable[None]]] = []
        self.on_stop: list[Callable[[], None]] = [self.digests.close]
        self._options: Mapping[str, Any] = {}
        self._section: Mapping[str, Any] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def open_workspace(self, folder: Path, options: object) -> None:
        self.root = folder.resolve()
        self._options = options if isinstance(options, dict) else {}
        settings, self.settings_errors = load_settings(self.root, self._options)
        self.analyser = Analyser(self.root, settings)
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self.positions = Positions(folder, encoding, lambda file: self.sources.text(file))

    def configure(self, section: object) -> None:
        self._section = section if isinstance(section, dict) else {}
        self.reload_settings()

    def reload_settings(self) -> None:
        settings, self.settings_errors = load_settings(self.root, self._options, self._section)
        self.analyser.configure(settings)
        for listener in self.on_settings:
            listener(settings)

    @property
    def settings(self) -> Settings:
        return self.analyser.settings

    @property
    def sources(self) -> Sources:
        return self.analyser.results.sources

    @property
    def results(self) -> Results:
        return self.analyser.results

    @property
    def classes(self) -> ClassPath:
        return self.analyser.indexed.classes

    def texts_of(self, dump: str) -> Mapping[str, RunText]:
        """Those that the dump's run was placed against."""
        runs = (run.analysis for run in self.results.newest.runs)
        return next((run.files.texts for run in runs if dump in run.paths), {})

    def notify_plainly(self, method: str, params: object) -> None:
        assert isinstance(self.protocol, Protocol)
        self.protocol.notify_plainly(method, params)

    def client_offers(self, extension: str) -> bool:
        experimental = self.client_capabilities.experimental
        return isinstance(experimental, dict) and bool(experimental.get(extension))

    def client_supports(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    def window_show_message(self, params: types.ShowMessageParams) -> None:
        """Any message may quote a dump, pygls's own reports of errors too."""
        super().window_show_message(types.ShowMessageParams(params.type, unlinked(params.message)))

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A task that lives until it is done or the server stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        while self.on_stop:
            self.on_stop.pop()()
