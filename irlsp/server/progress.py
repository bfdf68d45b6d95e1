"""Shows how far the reading of dumps has come."""

import asyncio
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from irlsp.server.core import Server

REPORT_SECONDS = 0.1


class Progress:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._busy = asyncio.Event()
        self._done = self._total = 0

    def update(self, done: int, total: int) -> None:
        self._done, self._total = done, total
        if done < total:
            self._busy.set()

    async def show(self) -> None:
        while self._server.client_supports("window.work_done_progress"):
            await self._busy.wait()
            try:
                await self._show_until_done()
            except JsonRpcException:
                return  # the editor refused
            self._busy.clear()

    async def _show_until_done(self) -> None:
        progress = self._server.work_done_progress
        token = str(uuid4())
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin("Reading dumps", percentage=0))
        while self._done < self._total:
            report = types.WorkDoneProgressReport(
                message=f"{self._done} of {self._total}", percentage=100 * self._done // self._total
            )
            progress.report(token, report)
            await asyncio.sleep(REPORT_SECONDS)
        progress.end(token, types.WorkDoneProgressEnd())
