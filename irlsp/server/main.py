"""Puts the features together and runs the server."""

import asyncio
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


def serve(incoming: int, outgoing: BinaryIO) -> int:
    """Returns the exit status that LSP asks for: 0 only after a `shutdown`."""
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each cancel that comes too late
    # This is how long a request waits for a busy analysis, each time that it passes between threads.
    sys.setswitchinterval(0.0005)
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    gc.freeze()
    with suppress(SystemExit):  # pygls's answer to `exit`
        asyncio.run(converse(server, incoming, outgoing))
    return 0 if server.was_shut_down else 1
