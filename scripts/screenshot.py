"""Takes the manual's pictures in real VS Code: `make vsix`, then `python -m scripts.screenshot`."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests import programs, tools
from tests.command import irlsp
from tests.files import example
from tests.paths import EXAMPLES, ROOT
from tests.server.workspaces import CASES
from tests.vscode.editor import INSTALLED, Editor, vscode

IMAGES = ROOT / "docs" / "images"
SETTINGS = {
    "irlsp.serverPath": str(INSTALLED),
    "breadcrumbs.enabled": False,
    "editor.hover.above": False,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "workbench.colorTheme": "Default Dark Modern",
}


def readme(editor: Editor, scratch: Path) -> None:
    workspace = example("java", scratch / "java")
    _open(editor, workspace, f"{CASES}:23:24")
    _show_graph(editor, "~3 B/call (estimate)")
    editor.lens("clean").hover()
    editor.page.mouse.wheel(0, 60)
    _take(editor, "editor.png")


def java_walkthrough(editor: Editor, scratch: Path) -> None:
    workspace = shutil.copytree(EXAMPLES / "access-log" / "src", scratch / "access-log" / "src").parent
    programs.javac(tools.jdk(25), workspace, ["src/AccessLog.java"])
    irlsp(workspace, "run", "--", tools.jdk(25), "-cp", "classes", "AccessLog")
    _open(editor, workspace, "src/AccessLog.java:14:33")
    _take(editor, "java-walkthrough.png")


def truffle_walkthrough(editor: Editor, scratch: Path) -> None:
    workspace, jars = (
        shutil.copytree(EXAMPLES / "orders", scratch / "orders"),
        tools.maven_jars(*tools.GRAALJS),
    )
    programs.javac(tools.jdk(25), workspace, [EXAMPLES / "javascript" / "RunJs.java"], jars)
    java = [*tools.graal25_java(jit=False), *programs.truffle_options([*jars, "classes"])]
    irlsp(workspace, "run", "--", *java, "RunJs", "orders.js")
    _open(editor, workspace, "orders.js:4:57")
    _show_graph(editor, "allocation")
    _take(editor, "truffle-walkthrough.png")


def _open(editor: Editor, workspace: Path, place: str) -> None:
    editor.open(workspace, f"{workspace / place}")
    editor.command("View: Close Primary Side Bar")
    expect(editor.warnings.first).to_be_visible()


def _show_graph(editor: Editor, lens: str) -> None:
    editor.open_viewer(editor.lens(lens))
    expect(editor.viewer.locator("body[data-state=ready] .node.finding").first).to_be_visible()


def _take(editor: Editor, name: str) -> None:
    editor.command("Show or Focus Hover")
    editor.page.mouse.move(0, 0)
    expect(editor.hover).to_contain_text("Show graph")
    editor.page.screenshot(path=IMAGES / name, animations="disabled")


def main(vsix: Path) -> None:
    screen = {"viewport": {"width": 1400, "height": 760}, "device_scale_factor": 1.5}
    with (
        tempfile.TemporaryDirectory() as scratch,
        vscode(Path(scratch, "home"), vsix, SETTINGS, **screen) as editor,
    ):
        for take in (readme, java_walkthrough, truffle_walkthrough):
            take(editor, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist" / "irlsp.vsix")
