"""`irlsp serve`: the language server, on standard input and output."""

import argparse
import os
import sys
from typing import BinaryIO


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default, for clients that insist on it")
    # Some clients add this of their own accord. `initialize` names the same process.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    incoming, outgoing = _claim_standard_streams()
    from irlsp.server.main import serve

    return serve(incoming, outgoing)


def _claim_standard_streams() -> tuple[int, BinaryIO]:
    """Moves the protocol to descriptors of its own, out of reach of `print`, C libraries and workers."""
    incoming = os.dup(sys.stdin.fileno())
    outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return incoming, outgoing
