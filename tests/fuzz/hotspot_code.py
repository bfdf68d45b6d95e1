"""Fuzzes the reader of a log's machine code: `python -m tests.fuzz.runner hotspot_code`."""

from contextlib import suppress

from irlsp.compilers.hotspot_log.survivors import survivors
from irlsp.formats.hotspot_log.code import parse_calls, parse_code
from irlsp.formats.hotspot_log.instructions import decode
from irlsp.ir.dump import DumpError
from tests.hotspot.test_code import printed


def seeds():
    return [printed(release, method) for release in (17, 25) for method in ("locks", "callsInLoop")]


def exercise(data):
    for architecture in ("amd64", "aarch64"):
        with suppress(DumpError):
            survivors(parse_calls(data, architecture))
            decode(parse_code(data, architecture))
