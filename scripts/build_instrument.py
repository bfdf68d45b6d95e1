"""Builds the Truffle instrument's jar from `instrument/`: `python -m scripts.build_instrument`.

The jar is committed, so that installing irlsp needs no JDK. The same sources give the same bytes.
"""

import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

from irlsp.compilers.graal.tables import INSTRUMENT
from tests import tools

SOURCES = Path(__file__).parent.parent / "instrument"
MANIFEST = b"Manifest-Version: 1.0\r\nPremain-Class: irlsp.instrument.Agent\r\n\r\n"


def build() -> bytes:
    javac = [str(tools.jdk(25).with_name("javac")), "-proc:none", "-encoding", "UTF-8", "-g:source"]
    truffle = tools.search_path(tools.maven_jars(*tools.TRUFFLE))
    sources = sorted(SOURCES.rglob("*.java"))
    agent = [each for each in sources if each.stem == "Agent"]
    rest = [each for each in sources if each not in agent]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*javac, "-d", folder, "--release", "8", "-Xlint:-options", *agent], check=True)
        subprocess.run([*javac, "-d", folder, "--release", "17", "-cp", truffle, *rest], check=True)
        classes = {
            each.relative_to(folder).as_posix(): each.read_bytes() for each in Path(folder).rglob("*.class")
        }
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        for name, content in [("META-INF/MANIFEST.MF", MANIFEST), *sorted(classes.items())]:
            entry = zipfile.ZipInfo(name)  # dated 1980, and not compressed: zlib's output varies
            entry.create_system = 0
            archive.writestr(entry, content)
    return jar.getvalue()


if __name__ == "__main__":
    INSTRUMENT.write_bytes(build())
