"""From a click to the picture, with the real server and the viewer's page in Chromium.

    python -m benchmarks.viewer [WORKSPACE] [--rounds N] [--views neighbourhood,blocks]

The graphs are real: Graal compiles generated methods of about 2,000 and 30,000 nodes. A workspace that is
named keeps them for the next time.
"""

import argparse
import statistics
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.measure import verdict
from irlsp.compilers import open_dump
from irlsp.ir.sites import Kind
from irlsp.view.choose import choose
from tests import tools
from tests.programs import javac
from tests.server.editor import VS_CODE, Editor
from tests.view.browser import Tab, chromium

STEPS = {"medium": 80, "huge": 1200}
"""Each method calls, and so inlines, `step` this often."""
TARGET_SECONDS = {("medium", "neighbourhood"): 0.5, ("huge", "neighbourhood"): 0.5, ("medium", "blocks"): 2.0}
PROGRAM = """
public class Big {
    static Object sink;
    static final int[] data = new java.util.Random(1).ints(4096).toArray();

    static int step(int x, int k) {
        int value = data[(x + k) & 4095];
        if ((value & 4) == 0) {
            sink = new int[] {x, value};
            return x * 31 + value;
        }
        return x ^ value >>> 3;
    }
%s
    public static void main(String[] arguments) {
        for (int i = 0; i < 30000; i++) {
            sink = medium(i) + huge(i);
        }
    }
}
"""
FLAGS = [
    "-Xbatch",
    "-XX:-DontCompileHugeMethods",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,Big::main",
    "-Dgraal.MaximumDesiredSize=1000000",
    "-Dgraal.MaximumInliningSize=1000000",
    "-Dgraal.Dump=:1",
    "-Dgraal.TrackNodeSourcePosition=true",
    "-Dgraal.MethodFilter=Big.medium,Big.huge",
    "-Dgraal.DumpPath=graal_dumps",
]

Click = tuple[float, float]
"""Seconds on the clock, and of the server's CPU time."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, nargs="?")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--views", default="neighbourhood,blocks")
    arguments = parser.parse_args()
    clicks = defaultdict(list)
    waits = []
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        root = (arguments.workspace or Path(scratch)).resolve()
        if not (root / "graal_dumps").is_dir():
            _compile(root)
        targets = {name: _target(root, name) for name in STEPS}
        cases = product(range(arguments.rounds), STEPS, arguments.views.split(","), ("at once", "at leisure"))
        for _, name, view, when in cases:
            target = targets[name] if view == "neighbourhood" else {**targets[name], "nodes": []}
            with Editor(root, capabilities=VS_CODE, env={"IRLSP_CACHE_DIR": f"{root}/cache"}) as editor:
                first, again, wait = _measure(Tab(browser), editor, target, is_patient=when == "at leisure")
            clicks[name, view, when].append(first)
            clicks[name, view, "again"].append(again)
            waits.append(wait)

    for (name, view, when), samples in clicks.items():
        wall, cpu = zip(*samples, strict=True)
        target = TARGET_SECONDS.get((name, view))
        judged = f"  {verdict(statistics.median(wall), target)}" if target else ""
        print(f"{name:7} {view:14} {when:11} {_spread(wall)}, the server's CPU {_spread(cpu)}{judged}")
    print(f"slowest answer to another request meanwhile: {max(waits) * 1000:.0f} ms")


def _spread(seconds: tuple[float, ...]) -> str:
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def _compile(root: Path) -> None:
    methods = "".join(
        f"    static int {name}(int x) {{\n"
        + "".join(f"        x = step(x, {number});\n" for number in range(steps))
        + "        return x;\n    }\n"
        for name, steps in STEPS.items()
    )
    root.mkdir(parents=True, exist_ok=True)
    (root / "Big.java").write_text(PROGRAM % methods)
    javac(tools.graal23_java(), root, ["Big.java"])
    command = [tools.graal23_java(), *FLAGS, "-cp", "classes", "Big"]
    subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)


def _target(root: Path, method: str) -> dict:
    """What a lens on an allocation in the method would open."""
    file = max(root.glob(f"graal_dumps/*{method}*.bgv"))
    dump = open_dump(file)
    _, phase = choose(dump, None, None)
    nodes = [node.id for node in dump.graph(phase.index).nodes.values() if node.work is Kind.ALLOCATION]
    return {"dump": str(file), "nodes": [nodes[len(nodes) // 2]]}


def _measure(tab: Tab, editor: Editor, target: dict, is_patient: bool) -> tuple[Click, Click, float]:
    """The first click has a new server. A patient user clicks once that has done what it does unasked."""
    tab.open_served(editor.indexed(), None, editor.root)
    editor.open("Big.java")
    used = -1.0
    while is_patient and used + 0.02 < (used := _cpu(editor)):
        time.sleep(1)
    done = threading.Event()
    waits = [0.0]

    def ask_meanwhile() -> None:
        while not done.wait(0.05):
            started = time.perf_counter()
            editor.ask("codeLens", "Big.java")
            waits.append(time.perf_counter() - started)

    asker = threading.Thread(target=ask_meanwhile)
    asker.start()
    first = _click(tab, editor, target)
    done.set()
    asker.join()
    expect(tab("#phase option").first).to_contain_text("call")
    again = _click(tab, editor, target)
    tab.page.close()
    return first, again, max(waits)


def _cpu(editor: Editor) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in editor.processes)


def _click(tab: Tab, editor: Editor, target: dict) -> Click:
    """Until the picture is painted."""
    used = _cpu(editor)
    seconds = tab.page.evaluate(
        """target => new Promise((resolve, reject) => {
            const started = performance.now();
            new MutationObserver((_, observer) => {
                const { state } = document.body.dataset;
                if (state === "failed") reject(new Error(document.getElementById("problem").textContent));
                if (state !== "ready") return;
                observer.disconnect();
                requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - started) / 1000)));
            }).observe(document.body, { attributes: true });
            window.postMessage({ type: "show", target }, "*");
        })""",
        target,
    )
    return seconds, _cpu(editor) - used


if __name__ == "__main__":
    main()
