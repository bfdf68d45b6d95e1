"""Logs with the machine code of `shop.Orders`.

`python -m tests.view.code_logs NAME JAVA...` records one again. `JAVA` is a JDK 17 or 25 for `jdk-17` and
`jdk-25`, GraalVM 23's with `-XX:-UseJVMCICompiler` for `hsdis`, and an Arm JDK 17, which may be run by
`qemu-aarch64`, for `aarch64`.
"""

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import tools
from tests.paths import DATA

RECORDED = DATA / "assembly"
NAMES = ("jdk-17", "jdk-25", "hsdis", "aarch64")
ORDERS = "src/shop/Orders.java"
SAMPLED = "jdk-17"

_EVENTS = (
    '<configuration version="2.0"><event name="jdk.ExecutionSample"><setting name="enabled">true</setting>'
    '<setting name="period">10 ms</setting></event></configuration>'
)
_FLAGS = (
    "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -XX:+LogCompilation -XX:LogFile=hotspot.log "
    "-XX:CompilerDirectivesFile=print.json -XX:-DisplayVMOutput -XX:+UseG1GC -Xbatch -XX:-TieredCompilation "
    "-XX:CompileCommand=dontinline,shop.Orders::total -XX:CompileCommand=compileonly,shop.*::* -cp classes"
)
_NEEDLESS = re.compile(
    rb"(?m)^(?:<thread_logfile .*|<make_not_compilable .*|(?!java\.class\.path)[\w.]+=.*[/\\].*)\n"
)


def workspace(folder, name):
    for part in ("src", "classes"):
        shutil.copytree(RECORDED / part, folder / part)
    shutil.copytree(RECORDED / name, folder / "compiler_graphs")
    return folder.resolve()


def main(name, *java):
    javac = tools.jdk(17).with_name("javac")
    subprocess.run([javac, "-d", RECORDED / "classes", RECORDED / ORDERS], check=True)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(RECORDED / "classes", folder / "classes")
        (folder / "print.json").write_text('[{"match": "shop/*.*", "c2": {"PrintAssembly": true}}]')
        (folder / "events.jfc").write_text(_EVENTS)
        recording = ["-XX:StartFlightRecording=settings=events.jfc,filename=samples.jfr"] * (name == SAMPLED)
        rounds = "20000000" if recording else "20000"
        subprocess.run([*java, *_FLAGS.split(), *recording, "shop.Orders", rounds], cwd=folder, check=True)
        (RECORDED / name).mkdir(exist_ok=True)
        for file in [folder / "hotspot.log", *folder.glob("*.jfr")]:
            content = file.read_bytes() if file.suffix == ".jfr" else _NEEDLESS.sub(b"", file.read_bytes())
            (RECORDED / name / f"{file.name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
