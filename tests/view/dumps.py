"""The dumps that the viewer's tests open."""

import struct

from tests.files import java_dump
from tests.paths import DATA, EXAMPLES

JAVA = EXAMPLES / "java"
C2_PHASES = DATA / "java" / "c2-26-phases" / "graphs.xml.gz"
LOG = DATA / "java" / "log-25" / "hotspot.log.gz"
HOSTILE = '</script><img src=x onerror=a()>"\\N&lt;\x1b\x00\n]]>'


def hostile_dump(folder):
    """A real dump whose start node and first phase have a hostile name, and whose 1.0 is NaN."""
    content = java_dump("escapesSometimes")
    for name in ("Start", "After parsing"):
        assert _string(name) in content
        content = content.replace(_string(name), _string(HOSTILE))
    one, nan = (b"\x03" + struct.pack(">d", value) for value in (1.0, float("nan")))
    assert one in content
    file = folder / "hostile.bgv"
    file.write_bytes(content.replace(one, nan))
    return file


def _string(text):
    return struct.pack(">i", len(text.encode())) + text.encode()
