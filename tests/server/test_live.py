"""The server beside real compilers, and inside a real editor."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import programs, tools
from tests.files import example
from tests.server.editor import PATIENCE
from tests.server.workspaces import CASES, ESCAPES, SHAPES, warnings

pytestmark = pytest.mark.live

COMPILING_SECONDS = 600
STILL_RUNNING = """
public class StillRunning {
    public static void main(String[] arguments) throws Exception {
        demo.Main.main(arguments);
        System.in.read();
    }
}
"""


def test_graalpy_warnings_arrive_and_go_with_the_fix(start, tmp_path):
    root = example("python", tmp_path, dumps=False)
    graalpy = [
        tools.graalpy(),
        "--experimental-options",
        "--engine.NodeSourcePositions",
        "--engine.BackgroundCompilation=false",
        "--engine.CompileOnly=escapes",
        "--vm.Dgraal.Dump=Truffle:1",
        SHAPES,
    ]
    # Without the example's other calls, which would only be interpreted.
    text = (root / SHAPES).read_text(encoding="utf-8").partition("    stays_local(i)\n")[0]
    (root / SHAPES).write_text(text, encoding="utf-8")
    editor = start(root).indexed(0)
    editor.open(SHAPES)

    def lenses():
        return " ".join(lens["command"]["title"] for lens in editor.ask("codeLens", SHAPES))

    subprocess.run(graalpy, cwd=root, check=True, timeout=COMPILING_SECONDS)
    editor.until(lambda: ("allocation", 15) in warnings(editor, SHAPES))

    # The allocation's own text stays, so only the new run can take its warning away.
    fixed = text.replace("    last[0] = v\n", "").replace("return v.x\n", "return v.x < v.y\n")
    editor.edit(SHAPES, fixed)
    (root / SHAPES).write_text(fixed, encoding="utf-8")
    assert "allocation" in lenses()
    subprocess.run(graalpy, cwd=root, check=True, timeout=COMPILING_SECONDS)
    editor.indexed(len(list(root.rglob("*.bgv"))))
    editor.until(lambda: "clean" in lenses())
    editor.until(lambda: not warnings(editor, SHAPES))


@pytest.mark.parametrize("version", [17, 25])
def test_warnings_arrive_from_a_stock_jdk_while_it_runs(start, tmp_path, version):
    root = tmp_path.resolve()
    *arguments, _ = programs.java_example(root)
    (root / "StillRunning.java").write_text(STILL_RUNNING)
    programs.javac(tools.jdk(17), root, ["StillRunning.java"], ["classes"])
    editor = start(root).indexed(0)
    logging = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation"]
    command = [tools.jdk(version), *logging, *arguments, "StillRunning"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE) as vm:
        editor.until(lambda: ESCAPES in warnings(editor), patience=COMPILING_SECONDS)
        assert vm.poll() is None
    assert not [each for each in editor.params_of("window/showMessage") if each["type"] <= 2]


def test_neovim(tmp_path):
    root = example("java", tmp_path / "java")
    result = tmp_path / "seen.json"
    script = Path(__file__).with_name("neovim.lua")
    manual = Path(__file__).parents[2] / "docs" / "editors.md"
    setup = tmp_path / "init.lua"
    setup.write_text(manual.read_text(encoding="utf-8").partition("```lua\n")[2].partition("```")[0])
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        [tools.nvim(), "--clean", "--headless", "-l", script, setup, root / CASES, result],
        env={**os.environ, **homes, "PATH": path},
        cwd=root,
        check=True,
        timeout=4 * PATIENCE,
    )
    seen = json.loads(result.read_text(encoding="utf-8"))
    assert seen["encoding"] == "utf-8"
    assert seen["underlined"] == "new Point(i, i + 1)"
    assert "allocates a Point" in seen["hover"]
    assert "never null" in seen["hover"]
    assert "1 allocation · ~24 B/call (estimate)" in seen["lenses"]
    assert re.search(r"<title>.*Cases\.escapes", seen["page"])
