"""From `initialize` to the end, with or without a `shutdown`."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.uris import to_fs_path

from irlsp.server.core import Server

EDITOR_CHECK_SECONDS = 1

logger = logging.getLogger(__name__)


def register(server: Server) -> None:
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.SHUTDOWN)(shutdown)


def initialize(server: Server, params: types.InitializeParams) -> None:
    uris = [server.workspace.root_uri, *(folder.uri for folder in params.workspace_folders or ())]
    folders = (Path(path) for uri in uris if uri and (path := to_fs_path(uri)))
    server.open_workspace(next(folders, Path.cwd()), params.initialization_options)
    server.spawn(_keep_analysing(server))
    server.spawn(_keep_showing(server))
    # A server in a container can't see its editor, and has only the end of its input to go by.
    with suppress(psutil.Error):
        if params.process_id and params.process_id > 0:
            server.spawn(_end_with(psutil.Process(params.process_id), server))


async def initialized(server: Server, params: types.InitializedParams) -> None:
    for start in server.on_start:
        await start()


def shutdown(server: Server, params: None) -> None:
    server.was_shut_down = True
    server.stop()


async def _keep_analysing(server: Server) -> None:
    while True:
        failure = await _survive(server.analyser.analyse_when_due())
        if failure != server.failures:
            server.failures = failure
            server.analyser.report_again()


async def _keep_showing(server: Server) -> None:
    while True:
        outdated = await server.analyser.outdated()
        for listener in server.on_outdated:
            server.failures = await _survive(listener(outdated)) or server.failures


async def _survive(step: Awaitable[None]) -> list[str]:
    try:
        await step
    except Exception as error:
        logger.exception("The analysis failed")
        return [f"Results may be out of date, after an internal error: {error!r}"]
    return []


async def _end_with(editor: psutil.Process, server: Server) -> None:
    """For an editor that dies while a child of its own holds our input open."""
    with suppress(psutil.Error):
        while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(EDITOR_CHECK_SECONDS)
    server.hang_up()
