"""A worker process for asyncio code: hovers and layouts."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from irlsp.index.workers import Worker

GRACE_SECONDS = 0.5
"""A cancelled call may finish within this time, which keeps the process and what it has loaded."""

T = TypeVar("T")


class Background:
    """Runs calls one after another, in a process that lives on between them."""

    def __init__(self) -> None:
        self._worker = Worker()
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._lock = threading.Lock()
        self._running: object | None = None
        self._closed = False

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Raises what the function raises, or `WorkerLostError`. Cancelling it ends the call."""
        loop = asyncio.get_running_loop()
        ticket = object()
        try:
            return await loop.run_in_executor(self._queue, self._call, ticket, function, arguments)
        except asyncio.CancelledError:
            loop.call_later(GRACE_SECONDS, self._end, ticket)
            raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._worker.kill()
        self._queue.shutdown(cancel_futures=True)
        self._worker.close()

    def _call(self, ticket: object, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        with self._lock:
            if self._closed:
                raise asyncio.CancelledError
            self._running = ticket
            self._worker.send(function, *arguments)
        try:
            result: T = self._worker.receive()
            return result
        finally:
            with self._lock:
                self._running = None

    def _end(self, ticket: object) -> None:
        if self._running is not ticket:
            return
        with self._lock:
            if self._running is ticket:
                self._worker.kill()
