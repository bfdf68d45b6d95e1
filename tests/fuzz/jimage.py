"""Fuzzes the reader of a JDK's runtime image: `python -m tests.fuzz.runner jimage`."""

import contextlib
import struct

from irlsp.formats.classfile import ClassFormatError
from irlsp.formats.jimage import RuntimeImage
from tests.hotspot.support import saved


def seeds():
    """An image of one slot, whose resource serves as the package `a` and as its class `a.a`."""
    location, strings, resource = bytes([3 << 3, 1, 7 << 3, 8, 0]), b"\0a\0", struct.pack("=2I", 0, 1)
    header = struct.pack("=7I2i", 0xCAFEDADA, 1 << 16, 0, 1, 1, len(location), len(strings), -1, 0)
    return [header + location + strings + resource]


def exercise(data):
    with saved("modules", data) as path, contextlib.suppress(ClassFormatError):
        return RuntimeImage(path).read_class("a.a")
