"""The dumps that the viewer's tests open, and the command line."""

import struct
import subprocess
import sys

from tests.paths import DATA, EXAMPLES
from tests.server.workspaces import java_dump

JAVA = EXAMPLES / "java"
C2_PHASES = DATA / "java" / "c2-26-phases" / "graphs.xml.gz"
LOG = DATA / "java" / "log-25" / "hotspot.log.gz"
HOSTILE = '</script><img src=x onerror=a()>"\\N&lt;\x1b\x00\n]]>'


def java(method):
    (found,) = (JAVA / "graal_dumps").glob(f"HotSpotCompilation-*.{method}(*")
    return found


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


def irlsp(*words, status=0):
    """What the command printed: its output, or its errors where it is meant to fail."""
    done = subprocess.run(
        [sys.executable, "-m", "irlsp", *map(str, words)], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr if status else done.stdout
