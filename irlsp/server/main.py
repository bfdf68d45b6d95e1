"""Puts the features together and runs the server."""

import gc
import logging
import sys
from typing import BinaryIO

from irlsp.server import (
    code_actions,
    configuration,
    diagnostics,
    documents,
    graph,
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
)


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> int:
    """Returns the exit status that LSP asks for: 0 only after a `shutdown`."""
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    # A request passes between threads several times, and each time waits this long for a busy analysis.
    sys.setswitchinterval(0.0005)
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    gc.freeze()
    try:
        server.start_io(incoming, outgoing)
    finally:
        server.stop()
    return 0 if server.was_shut_down else 1
