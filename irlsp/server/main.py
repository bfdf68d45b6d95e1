"""Puts the features together and runs the server."""

import asyncio
import ctypes
import gc
import logging
import sys
from contextlib import suppress
from typing import BinaryIO

from irlsp.server import (
    code_actions,
    configuration,
    diagnostics,
    documents,
    graph,
    hot_spots,
    hover,
    indexing,
    inlay_hints,
    lenses,
    lifecycle,
    nodes,
    refresh,
    status,
)
from irlsp.server.core import Server
from irlsp.server.transport import converse

# In the order of their start, and of what they send after an analysis.
FEATURES = (
    lifecycle,
    configuration,
    indexing,
    documents,
    diagnostics,
    refresh,
    status,
    nodes,
    hover,
    lenses,
    inlay_hints,
    code_actions,
    graph,
    hot_spots,
)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK_BYTES = 2**20


def serve(incoming: int, outgoing: BinaryIO) -> int:
    """Returns the exit status that LSP asks for: 0 only after a `shutdown`."""
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each cancel that comes too late
    # This is how long a request waits for a busy analysis, each time that it passes between threads.
    sys.setswitchinterval(0.0005)
    _give_back_large_blocks()
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    gc.freeze()
    with suppress(SystemExit):  # pygls's answer to `exit`
        asyncio.run(converse(server, incoming, outgoing))
    return 0 if server.was_shut_down else 1


def _give_back_large_blocks() -> None:
    """Unless these are set, glibc raises them, and each thread keeps the memory of its largest job."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK_BYTES)
