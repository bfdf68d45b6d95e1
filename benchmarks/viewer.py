"""From a click to the picture, with the real server and the viewer's page in Chromium.

    python -m benchmarks.viewer [--rounds N]

The graphs are real: Graal compiles generated methods of about 2,000 and 30,000 nodes.
"""

import argparse
import statistics
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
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
TARGET_SECONDS = {("medium", "neighbourhood"): 0.5, ("medium", "blocks"): 2.0}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        root = Path(scratch).resolve()
        _compile(root)
        targets = {name: _target(root, name) for name in STEPS}
        seconds = defaultdict(list)
        captions = {}
        waits = []
        for _ in range(rounds):
            for name, target in targets.items():
                for view in ("neighbourhood", "blocks"):
                    shown = target if view == "neighbourhood" else {**target, "nodes": []}
                    with Editor(
                        root, capabilities=VS_CODE, env={"IRLSP_CACHE_DIR": f"{root}/cache"}
                    ) as editor:
                        first, again, captions[name, view], wait = _measure(Tab(browser), editor, shown)
                    seconds[name, view, "first click"].append(first)
                    seconds[name, view, "again"].append(again)
                    waits.append(wait)

    for (name, view, when), samples in seconds.items():
        median, target = statistics.median(samples), TARGET_SECONDS.get((name, view))
        judged = f"  {verdict(median, target)}" if target else ""
        print(f"{view:14} {captions[name, view]:22} {when:12} {median:5.2f} s{judged}")
    print(f"slowest answer to another request meanwhile: {max(waits) * 1000:.0f} ms")


def _compile(root: Path) -> None:
    methods = "".join(
        f"    static int {name}(int x) {{\n"
        + "".join(f"        x = step(x, {number});\n" for number in range(steps))
        + "        return x;\n    }\n"
        for name, steps in STEPS.items()
    )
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


def _measure(tab: Tab, editor: Editor, target: dict) -> tuple[float, float, str, float]:
    """The first click has a new server, which has not read the graph. The page is loaded, but empty."""
    editor.open("Big.java")
    tab.open_served(editor.indexed(), None, editor.root)
    time.sleep(2)  # a user reads the lens first
    done = threading.Event()
    waits = [0.0]

    def ask_meanwhile() -> None:
        while not done.wait(0.05):
            started = time.perf_counter()
            editor.ask("codeLens", "Big.java")
            waits.append(time.perf_counter() - started)

    asker = threading.Thread(target=ask_meanwhile)
    asker.start()
    first = _click(tab, target)
    done.set()
    asker.join()
    expect(tab("#phase option:not(:has-text('call'))")).to_have_count(0)
    again = _click(tab, target)
    caption = tab("#caption").inner_text()
    tab.page.close()
    return first, again, caption, max(waits)


def _click(tab: Tab, target: dict) -> float:
    """Until the picture is painted."""
    return tab.page.evaluate(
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


if __name__ == "__main__":
    main()
