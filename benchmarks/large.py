"""A large Java project, Eclipse's compiler compiling itself, at the command line and in the editor.

python -m benchmarks.large [WORKSPACE] [--parts report,editor,runs,live]

Figures are the CPU time of all of irlsp's processes, over that of one expat pass over the run's log.
"""

import argparse
import itertools
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import psutil

from benchmarks.hotspot import EXPAT
from benchmarks.measure import verdict
from tests import tools
from tests.command import IRLSP
from tests.paths import ROOT
from tests.server.editor import VS_CODE, Editor

ECJ = "org.eclipse.jdt:ecj:3.40.0"
SOURCES = "src/main/java/org/eclipse/jdt"
PROGRAM = [
    *("-cp", "target/classes", "org.eclipse.jdt.internal.compiler.batch.Main"),
    *("-17", "-nowarn", "-proc:none", "-d", "none", "-repeat", "8"),
    *(f"{SOURCES}/internal", f"{SOURCES}/core/compiler"),
]
TYPED_IN = f"{SOURCES}/internal/compiler/parser/Parser.java"
"""The longest file: 14,000 lines."""
ROUNDS = 3
KEYSTROKES = 20
COLD_SECONDS = 600
"""How long reading and analysing a run may take on a busy machine."""
PARTS = ("report", "editor", "runs", "live")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, nargs="?", default=ROOT / "build" / "large")
    parser.add_argument("--parts", default=",".join(PARTS))
    arguments = parser.parse_args()
    root = arguments.workspace.resolve()
    if not root.exists():
        _make(root)
    (log,) = root.glob(".irlsp/dumps/*/*.log")
    baseline = statistics.median(_cpu([sys.executable, "-c", EXPAT, log], root) for _ in range(ROUNDS))
    print(f"{log.stat().st_size / 1e6:.0f} MB of log: one expat pass takes {baseline:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IRLSP_CACHE_DIR"] = str(Path(scratch, "cache"))
        parts = {"report": _report, "editor": _editor, "runs": _five_runs, "live": _live}
        for name in arguments.parts.split(","):
            parts[name](root, baseline)


def _make(root: Path) -> None:
    print(f"Making the workspace, for a few minutes, in {root}", flush=True)
    for classifier, folder in (("sources", "src/main/java"), ("", "target/classes")):
        with zipfile.ZipFile(_jar(classifier)) as jar:
            jar.extractall(
                root / folder, [name for name in jar.namelist() if not name.startswith("META-INF")]
            )
    subprocess.run([*IRLSP, "run", "--", tools.jdk(17), *PROGRAM], cwd=root, capture_output=True, check=False)


def _jar(classifier: str) -> Path:
    folder = tools.TOOLS / "jars" / f"ecj-{classifier}"
    artifact = ":".join(filter(None, [ECJ, "jar", classifier]))
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
    copy = [tools.program("mvn"), "-B", "-q", goal, f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    subprocess.run(copy, check=True)
    return next(folder.glob("*.jar"))


def _show(what: str, seconds: list[float], baseline: float, target: float) -> None:
    low, middle, high = (each / baseline for each in (min(seconds), statistics.median(seconds), max(seconds)))
    print(f"{what}: {middle:.3g} ({low:.3g} to {high:.3g}); {verdict(middle, target)}", flush=True)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _cpu(command: list[str | Path], root: Path) -> float:
    before = _children_cpu()
    subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return _children_cpu() - before


def _empty_cache() -> None:
    shutil.rmtree(os.environ["IRLSP_CACHE_DIR"], ignore_errors=True)


def _report(root: Path, baseline: float) -> None:
    cold, warm = [], []
    for _ in range(ROUNDS):
        _empty_cache()
        cold.append(_cpu([*IRLSP, "report"], root))
        warm.append(_cpu([*IRLSP, "report"], root))
    _show("report, empty cache", cold, baseline, 6)
    _show("report, warm cache", warm, baseline, 1)


def _server_cpu(editor: Editor) -> float:
    total = 0.0
    for process in editor.processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _settle(editor: Editor) -> float:
    """Waits until the server is idle, and gives its CPU time so far."""
    before = -1.0
    while (now := _server_cpu(editor)) - before > 0.02:
        before = now
        time.sleep(0.5)
    return now


def _as_an_editor_would(editor: Editor, name: str) -> None:
    """After each change, VS Code asks for the lenses, and for the hints in view."""
    editor.ask("codeLens", name)
    view = {"start": {"line": 1000, "character": 0}, "end": {"line": 1150, "character": 0}}
    editor.ask("inlayHint", name, range=view)


def _editor(root: Path, baseline: float) -> None:
    _cpu([*IRLSP, "report"], root)
    starts = []
    for round_ in range(ROUNDS):
        with Editor(root, capabilities=VS_CODE) as editor:
            text = editor.open(TYPED_IN)
            editor.indexed()
            _as_an_editor_would(editor, TYPED_IN)
            starts.append(_settle(editor))
            if round_ == ROUNDS - 1:
                _show("editor start, warm cache", starts, baseline, 3)
                _typing(editor, text, baseline)


def _typing(editor: Editor, text: str, baseline: float) -> None:
    def cost(act: Callable[[int], object]) -> list[float]:
        costs = []
        for round_ in range(ROUNDS):
            before, started = _settle(editor), time.monotonic()
            for count in range(KEYSTROKES):
                act(round_ * KEYSTROKES + count + 1)
                time.sleep(0.15)
            costs.append((_settle(editor) - before - idle * (time.monotonic() - started)) / KEYSTROKES)
        return costs

    def type_in(name: str, content: Callable[[int], str]) -> Callable[[int], None]:
        def act(count: int) -> None:
            editor.edit(name, content(count))
            _as_an_editor_would(editor, name)

        return act

    before = _settle(editor)
    time.sleep(5)
    idle = (_server_cpu(editor) - before) / 5
    print(f"idle: {idle:.1%} of a core, which the next figures leave out")
    # A new line near the top moves every finding, lens and hint of the file.
    moved = type_in(TYPED_IN, lambda count: text.replace("\nimport", "\n" * count + "\nimport", 1))
    _show("one keystroke in a file with findings", cost(moved), baseline, 0.05)
    editor.open("Other.java", "")
    _show("one in an unrelated file", cost(type_in("Other.java", lambda count: "x" * count)), baseline, 0.01)
    other = editor.root / "notes.txt"
    _show("a write to an unrelated file", cost(lambda count: other.write_text("x" * count)), baseline, 0.01)
    other.unlink()
    editor.edit(TYPED_IN, text)
    with _hovering(editor, text, "while typing"):
        for count in range(2 * KEYSTROKES):
            editor.edit(TYPED_IN, text + " " * count)
            time.sleep(0.15)


@contextmanager
def _hovering(editor: Editor, text: str, when: str) -> Iterator[None]:
    """In turn on a finding and on any word."""
    chance, done, times = random.Random(0), threading.Event(), []
    lines = enumerate(text.splitlines())
    words = [
        {"line": at, "character": word.start()} for at, line in lines for word in re.finditer(r"\w+", line)
    ]

    def hover() -> None:
        for on_finding in itertools.cycle([True, False]):
            if done.wait(0.1):
                return
            findings = [each["range"]["start"] for each in editor.shown(TYPED_IN)]
            position = chance.choice(findings if on_finding and findings else words)
            started = time.monotonic()
            editor.ask("hover", TYPED_IN, position=position)
            times.append(1000 * (time.monotonic() - started))

    thread = threading.Thread(target=hover)
    thread.start()
    yield
    done.set()
    thread.join()
    p95 = sorted(times)[int(0.95 * len(times))]
    print(f"hover p95 {when}: {p95:.0f} ms in {len(times)} requests; {verdict(p95, 50)}", flush=True)


@contextmanager
def _copy(root: Path, *, with_runs: bool) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        ignored = shutil.ignore_patterns(*([] if with_runs else [".irlsp"]))
        yield shutil.copytree(root, Path(scratch, "copy"), ignore=ignored, copy_function=os.link)


def _five_runs(root: Path, _: float) -> None:
    with _copy(root, with_runs=True) as copy:
        (run,) = (path.parent for path in copy.glob(".irlsp/dumps/*/run.json"))
        with Editor(copy, capabilities=VS_CODE) as editor:
            editor.open(TYPED_IN)
            each = editor.indexed(patience=COLD_SECONDS).status["dumps"]
            for count in range(2, 6):
                arriving = shutil.copytree(run, copy / ".arriving")
                arriving.rename(run.with_name(f"{run.name}{count}"))
                editor.indexed(count * each, COLD_SECONDS)
            _as_an_editor_would(editor, TYPED_IN)
            editor.request("irlsp/runs", {})
            _settle(editor)
            megabytes = sum(process.memory_info().rss for process in editor.processes) / 1e6
    print(f"memory with five runs: {megabytes:.0f} MB; {verdict(megabytes, 500)}", flush=True)


def _live(root: Path, _: float) -> None:
    """A log made by hand, so that the server does all the reading, and then the same log finished."""
    flags = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=hotspot.log"]
    costs = []
    with _copy(root, with_runs=False) as copy:
        for is_live, hovers in ((True, False), (False, False), (True, True)):
            _empty_cache()
            if is_live:
                (copy / "hotspot.log").unlink(missing_ok=True)
            with Editor(copy, capabilities=VS_CODE) as editor:
                text = editor.open(TYPED_IN)
                editor.indexed(patience=COLD_SECONDS)
                if is_live:
                    with _hovering(editor, text, "during a live run") if hovers else nullcontext():
                        subprocess.run(
                            [tools.jdk(17), *flags, *PROGRAM], cwd=copy, capture_output=True, check=False
                        )
                    time.sleep(2)
                costs.append(_settle(editor))
            if len(costs) == 2:
                ratio = costs[0] / costs[1]
                print(
                    f"following a live log: {ratio:.2f} times a finished one; {verdict(ratio, 1.5)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
