"""The viewer: the commands that open it, and the requests of its page and of the side bar."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from lsprotocol import types

from irlsp.index.background import Background
from irlsp.index.discovery import real_path
from irlsp.index.workers import WorkerLostError
from irlsp.ir.dump import DumpError
from irlsp.runs.history import Compiled
from irlsp.server.analyser import Outdated
from irlsp.server.assembly import Assemblies
from irlsp.server.commands import EXPLAIN, SHOW_ASSEMBLY, SHOW_GRAPH
from irlsp.server.core import Server
from irlsp.server.explain import Cursors
from irlsp.server.graph_requests import (
    Count,
    Cursor,
    Describe,
    Draw,
    Explain,
    Index,
    ListCode,
    Locate,
    Open,
    Request,
)
from irlsp.server.nodes import slowest_graph
from irlsp.view import jobs
from irlsp.view.editions import require_unchanged
from irlsp.view.pages import assembly_page, page, saved_assembly, saved_page
from irlsp.view.records import Json
from irlsp.view.runs import compilations_beside, run_tree
from irlsp.view.viewer import Target, Viewer

_ASSEMBLY = "assembly"
_FAILURES = (DumpError, OSError, WorkerLostError, msgspec.ValidationError)


def register(server: Server) -> None:
    graphs = _Graphs(server)
    server.on_outdated.append(graphs.prepare)
    server.on_stop.append(graphs.close)

    @server.command(SHOW_GRAPH)
    async def show_graph(*arguments: Any) -> None:
        try:
            await graphs.show(arguments[0] if arguments else None)
        except _FAILURES as error:
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, _explain(error)))

    @server.command(SHOW_ASSEMBLY)
    async def show_assembly(*arguments: Any) -> None:
        try:
            await graphs.show_assembly(arguments[0] if arguments else None)
        except _FAILURES as error:
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, _explain(error)))

    @server.command(EXPLAIN)
    async def explain(*arguments: Any) -> None:
        try:
            await graphs.explain(msgspec.convert(arguments[0] if arguments else None, Cursor))
        except _FAILURES as error:
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, _explain(error)))

    @server.feature("irlsp/view")
    async def view(params: Json) -> Json:
        try:
            return {"answer": await graphs.answer(msgspec.convert(params, Request, str_keys=True))}
        except _FAILURES as error:
            return {"problem": _explain(error)}

    @server.feature("irlsp/viewerPage")
    def viewer_page(params: Json) -> str:
        return (assembly_page if params.get("view") == _ASSEMBLY else page)(params["nonce"])

    @server.feature("irlsp/runs")
    async def runs(params: Json) -> list[Json]:
        return await asyncio.to_thread(lambda: run_tree(server.results.all_functions))


class _Graphs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._worker = Background()
        # Counting one late phase can take seconds, which no click should wait for.
        self._counter = Background()
        self._viewer = Viewer(server, self._worker.run, lambda place: server.positions.location(place))
        self._cursors = Cursors(server, self._viewer)
        # The graph that is read ahead has its own worker, so that a click on another need not wait for it.
        self._slow_worker = Background()
        self._slow_viewer = Viewer(
            server, self._slow_worker.run, lambda place: server.positions.location(place)
        )
        self._assemblies = Assemblies(server, self._worker.run)
        self._pages: tempfile.TemporaryDirectory[str] | None = None
        self._prepared = False
        self._read_for: Path | None = None
        self._read: Compiled | None = None

    async def prepare(self, outdated: Outdated) -> None:
        """Starts the worker once an open file has something to click on, and has it read a slow graph."""
        server = self._server
        clickable = any(map(server.results.knows, server.analyser.buffers))
        if clickable and server.client_offers("irlspViewer") and not self._prepared:
            self._prepared = True
            server.spawn(self._worker.run(jobs.warm_up))
        known = (file for file in reversed(server.analyser.buffers) if server.results.knows(file))
        newest = next(known, None)
        is_news = outdated.everything or newest != self._read_for
        if newest and is_news and self._prepared and server.analyser.indexed.complete:
            self._read_for = newest
            server.spawn(self._read_ahead(newest))

    async def _read_ahead(self, file: Path) -> None:
        """Only one, since such a graph takes hundreds of megabytes."""
        target = await asyncio.to_thread(slowest_graph, self._server, file)
        if target and target != self._read:
            self._read = target
            with suppress(*_FAILURES):
                await self._slow_viewer.read_ahead(Target(target.dump, target.compilation.unit))

    def close(self) -> None:
        self._worker.close()
        self._slow_worker.close()
        self._counter.close()
        if self._pages:
            self._pages.cleanup()

    async def show(self, argument: object) -> None:
        if isinstance(argument, dict) and "uri" in argument:
            target, remark = await self._cursors.nodes(msgspec.convert(argument, Cursor))
            if remark:
                self._server.window_show_message(types.ShowMessageParams(types.MessageType.Info, remark))
        else:
            target = self._on_disk(msgspec.convert(argument, Target))
        if self._server.client_offers("irlspViewer"):
            self._server.protocol.notify("irlsp/openViewer", {"target": msgspec.to_builtins(target)})
        else:
            await self._show_in_browser(
                "graph", await saved_page(Viewer(self._server, self._worker.run), target)
            )

    async def show_assembly(self, argument: object) -> None:
        if isinstance(argument, dict) and "uri" in argument:
            target = await self._assemblies.target_at(msgspec.convert(argument, Cursor))
        else:
            target = self._on_disk(msgspec.convert(argument, Target))
        if self._server.client_offers("irlspViewer"):
            shown = {"target": msgspec.to_builtins(target), "view": _ASSEMBLY}
            self._server.protocol.notify("irlsp/openViewer", shown)
        else:
            await self._show_in_browser(
                _ASSEMBLY, saved_assembly((await self._assemblies.listed(target)).listing)
            )

    async def explain(self, cursor: Cursor) -> None:
        """The viewer asks for the timeline itself, so that its Cancel button ends the work."""
        if self._server.client_offers("irlspViewer"):
            target = msgspec.to_builtins(await self._cursors.function(cursor))
            shown = {"target": {**target, "explain": msgspec.to_builtins(cursor)}}
            self._server.protocol.notify("irlsp/openViewer", shown)
        else:
            await self._show_file("explanation.txt", await self._cursors.text(cursor), "Open the explanation")

    async def answer(self, request: Request) -> object:
        if isinstance(request, Explain):
            return await self._cursors.answer(request.cursor, request.within)
        if isinstance(request, ListCode):
            return await self._assemblies.answer(request)
        if isinstance(request, Open):
            return await self._open(self._on_disk(request.target))
        shown = request.shown
        require_unchanged(shown.edition)
        viewer = self._viewer_of(shown.edition.path)
        match request:
            case Draw(_, options, chosen, before, rules):
                return await viewer.picture(shown, options, chosen, before, rules)
            case Describe(_, node):
                return (await viewer.panels(shown, [node]))[0]
            case Index():
                return await viewer.run(jobs.index, shown)
            case Count(_, phases):
                return await self._counter.run(jobs.counts, shown.edition, phases)
            case Locate(_, cursor):
                return await Cursors(self._server, viewer).nodes_in(cursor, shown)
        return None

    def _viewer_of(self, dump: str) -> Viewer:
        return self._slow_viewer if self._read and self._read.dump == dump else self._viewer

    async def _open(self, target: Target) -> Json:
        opened = await self._viewer_of(target.dump).open(target)
        if target.unit is not None or len(opened["compilations"]) == 1:
            functions = await asyncio.to_thread(lambda: self._server.results.all_functions)
            history = compilations_beside(functions, target.dump, opened["shown"]["unit"])
            opened["compilations"] = history or opened["compilations"]
        return opened

    async def _show_in_browser(self, what: str, html: str) -> None:
        await self._show_file(f"{what}.html", html, f"Open the {what} in a browser")

    async def _show_file(self, name: str, content: str, otherwise: str) -> None:
        self._pages = self._pages or tempfile.TemporaryDirectory(prefix="irlsp-")
        file = Path(self._pages.name) / name
        file.write_text(content, encoding="utf-8")
        if self._server.client_supports("window.show_document.support"):
            request = types.ShowDocumentParams(
                file.as_uri(), external=file.suffix == ".html", take_focus=True
            )
            if (await self._server.window_show_document_async(request)).success:
                return
        message = f"{otherwise}: {file}"
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))

    def _on_disk(self, target: Target) -> Target:
        """Spelled as the index has it: an editor may go through a link, or give a drive in lower case."""
        server = self._server
        if any(entry.path == target.dump for entry in server.analyser.indexed.entries):
            return target
        file = server.positions.file(target.dump) if target.dump.startswith("file:") else None
        return msgspec.structs.replace(target, dump=str(file or real_path(server.root / target.dump)))


def _explain(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return f"{Path(error.filename or 'The dump').name} was deleted."
    return f"The graph could not be drawn: {error}." if isinstance(error, WorkerLostError) else str(error)
