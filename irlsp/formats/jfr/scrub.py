"""Copies a recording without what may be secret.

All recordings of a VM share their events, so ours also holds those that a user's own asks for.
"""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from irlsp.formats.jfr.file import chunks
from irlsp.formats.stream import CutError

_SECRET = (
    "jdk.InitialEnvironmentVariable",
    "jdk.InitialSystemProperty",
    "jdk.InitialSecurityProperty",
    "jdk.SecurityPropertyModification",
    "jdk.JVMInformation",
    "jdk.StringFlag",
    "jdk.JavaAgent",
    "jdk.NativeAgent",
    "jdk.SystemProcess",
    "jdk.ProcessStart",
)


def copy(source: Path, target: BinaryIO) -> None:
    """Of a killed VM's last chunk, what was flushed is kept. Raises `DumpError` on damage."""
    with suppress(CutError):
        for chunk in chunks(source):
            target.write(chunk.without_texts_of(_SECRET))
