"""Puts the features together and runs the server."""

from typing import BinaryIO

from irlsp.server.core import Server

FEATURES = ()


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> int:
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    server.start_io(incoming, outgoing)
    return 0
