"""Runs `Survivors.java`. `python -m tests.hotspot.survivors 17 21 25` records its logs again."""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import tools
from tests.hotspot.support import LOGGING, PROGRAMS, javac
from tests.paths import DATA

RECORDED = DATA / "survivors"
RELEASES = (17, 21, 25)
CASES = [*re.findall(r'case "(\w+)"', (PROGRAMS / "Survivors.java").read_text()), "allocatesInLoop"]

_VECTORS = "--add-modules=jdk.incubator.vector"
_FLAGS = (
    "-XX:+DebugNonSafepoints -XX:CompilerDirectivesFile=print.json -XX:-DisplayVMOutput -Xlog:os=error "
    "-Xbatch -Xmx1g -XX:+UseG1GC -XX:CompileCommand=dontinline,Survivors::* -cp classes"
)
# Other tasks, and lines that hold a path or say nothing of use.
_NEEDLESS = re.compile(
    rb"(?s:<task (?![^>]*method='Survivors (?!run|main))[^>]*>.*?</task>\n)"
    rb"|(?m:^(?:<(?:thread_logfile|task_queued|nmethod|make_not_\w+|writer|blob|/blob|sect) ?.*"
    rb"|[\w.]+=.*[/\\].*)\n)"
)
_FIRST_TIER = re.compile(rb"(?s)<task [^>]*level='[123]'[^>]*>.*?</task>\n")


def record(release):
    (RECORDED / f"jdk-{release}").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "classes").symlink_to(RECORDED / "classes")
        (folder / "print.json").write_text('[{"match": "Survivors.*", "c2": {"PrintAssembly": true}}]')
        command = [tools.jdk(release), _VECTORS, *LOGGING, *_FLAGS.split(), "Survivors", *CASES]
        (RECORDED / f"jdk-{release}/bytes.txt").write_bytes(subprocess.check_output(command, cwd=folder))
        log = _FIRST_TIER.sub(b"", _NEEDLESS.sub(b"", (folder / "hotspot.log").read_bytes()))
        (RECORDED / f"jdk-{release}/hotspot.log.gz").write_bytes(gzip.compress(log, mtime=0))


if __name__ == "__main__":
    javac(PROGRAMS / "Survivors.java", RECORDED / "classes", _VECTORS)
    for each in sys.argv[1:]:
        record(int(each))
