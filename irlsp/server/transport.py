"""Messages over a pair of pipes.

pygls's own loop hands each header line to a thread and back, which beside a busy analysis is most of
a request's time; and it can't be left while that thread waits for input.
"""

import asyncio
import os
import threading
from contextlib import suppress
from typing import BinaryIO

from pygls.io_ import StdoutWriter, run_async

from irlsp.server.core import Server

CHUNK_BYTES = 2**16


async def converse(server: Server, incoming: int, outgoing: BinaryIO) -> None:
    """Until the input ends, or the server hangs up."""
    reader = asyncio.StreamReader()
    threading.Thread(target=_pump, args=(incoming, reader, asyncio.get_running_loop()), daemon=True).start()
    server.hang_up = reader.feed_eof
    server.protocol.set_writer(StdoutWriter(outgoing))
    reading = run_async(threading.Event(), reader, server.protocol, error_handler=server.report_server_error)
    try:
        with suppress(asyncio.IncompleteReadError, BrokenPipeError):
            await reading
    finally:
        server.stop()


def _pump(incoming: int, reader: asyncio.StreamReader, loop: asyncio.AbstractEventLoop) -> None:
    with suppress(RuntimeError):  # the loop has closed
        with suppress(OSError):
            while chunk := os.read(incoming, CHUNK_BYTES):
                loop.call_soon_threadsafe(reader.feed_data, chunk)
        loop.call_soon_threadsafe(reader.feed_eof)
