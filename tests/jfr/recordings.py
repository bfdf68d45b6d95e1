"""Records `Till`. `python -m tests.jfr.recordings [NAME...]` makes tests/data/jfr again."""

import gzip
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests import tools
from tests.paths import DATA

PROGRAMS = Path(__file__).parent / "programs"
RECORDED = DATA / "jfr"

TLAB = {
    "ObjectAllocationInNewTLAB": {"stackTrace": "true"},
    "ObjectAllocationOutsideTLAB": {"stackTrace": "true"},
    "ExecutionSample": {"period": "10 ms"},
    "JVMInformation": {"period": "beginChunk"},
}
THROTTLED = {"ObjectAllocationSample": {"stackTrace": "true", "throttle": "1000/s"}}
COMPILER = {"Compilation": {"threshold": "0 ms"}, "CompilerInlining": {}}
CPU_TIME = {"CPUTimeSample": {"stackTrace": "true", "throttle": "10ms"}}


def build(folder):
    javac = [tools.jdk(17).with_name("javac"), "-encoding", "UTF-8"]
    subprocess.run(
        [*javac, "--release", "11", "-d", folder / "classes", PROGRAMS / "shop/Till.java"], check=True
    )
    subprocess.run([*javac, "-d", folder / "reference", PROGRAMS / "Reference.java"], check=True)


def run_till(folder, release, flags, milliseconds):
    """Gives the bytes that the VM counted. All paths are relative, since a recording holds the flags."""
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", *flags, "-cp", "classes"]
    command = [tools.jdk(release), *flags, "shop.Till", str(milliseconds)]
    return int(subprocess.check_output(command, cwd=folder, text=True).split()[-1])


def with_jfr(folder, release, events, *flags, milliseconds=1200):
    """Leaves `till.jfr`. A second recording, which ends first, makes the VM start new chunks."""
    settings = (
        f'<event name="jdk.{event}">'
        + "".join(
            f'<setting name="{name}">{value}</setting>' for name, value in {"enabled": "true", **more}.items()
        )
        + "</event>"
        for event, more in events.items()
    )
    (folder / "till.jfc").write_text(f'<configuration version="2.0">{"".join(settings)}</configuration>')
    start = "-XX:StartFlightRecording=settings=till.jfc"
    recordings = [f"{start},filename=till.jfr", f"{start},duration=1s,filename=other.jfr"]
    return run_till(
        folder, release, ["-XX:-ResizeTLAB", "-XX:TLABSize=32k", *recordings, *flags], milliseconds
    )


def with_async_profiler(folder, release, options, milliseconds=1000):
    """Leaves `till.jfr`."""
    machine = "arm64" if platform.machine() == "aarch64" else "x64"
    library = {"linux": f"linux-{machine}", "darwin": "macos"}.get(sys.platform)
    if library is None:
        pytest.skip("async-profiler runs only on Linux and macOS")
    with zipfile.ZipFile(tools.maven_jars(tools.ASYNC_PROFILER)[0]) as jar:
        jar.extract(f"{library}/libasyncProfiler.so", folder)
    agent = f"-agentpath:./{library}/libasyncProfiler.so=start,{options},jfr,file=till.jfr"
    return run_till(folder, release, [agent], milliseconds)


def reference(folder, recording):
    """What the JDK's own reader finds in it."""
    command = [tools.jdk(25), "-cp", folder / "reference", "Reference", recording]
    return subprocess.check_output(command, encoding="utf-8")


def main():
    private = "jfropts=15"  # no properties, libraries, or facts of the machine
    makers = {
        "jdk-11": lambda folder: with_jfr(folder, 11, TLAB),
        "jdk-17": lambda folder: with_jfr(folder, 17, TLAB | COMPILER),
        "jdk-25": lambda folder: with_jfr(folder, 25, TLAB | THROTTLED),
        "throttled": lambda folder: with_jfr(folder, 25, THROTTLED | CPU_TIME),
        "async-profiler": lambda folder: with_async_profiler(folder, 17, f"event=itimer,alloc=64k,{private}"),
        "short": lambda folder: with_async_profiler(folder, 17, f"alloc=64k,{private}", milliseconds=60),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        shutil.copytree(folder / "classes", RECORDED / "classes", dirs_exist_ok=True)
        for name in sys.argv[1:] or makers:
            makers[name](folder)
            made = {
                "jfr": (folder / "till.jfr").read_bytes(),
                "tsv": reference(folder, folder / "till.jfr").encode(),
            }
            for ending, content in made.items():
                (RECORDED / f"{name}.{ending}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
