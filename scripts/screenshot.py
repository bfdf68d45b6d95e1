"""Takes the README's picture in real VS Code: `make vsix`, then `python -m scripts.screenshot`."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.files import example
from tests.paths import ROOT
from tests.server.workspaces import CASES
from tests.vscode.editor import INSTALLED, vscode

PICTURE = ROOT / "docs" / "images" / "editor.png"
SETTINGS = {
    "irlsp.serverPath": str(INSTALLED),
    "breadcrumbs.enabled": False,
    "editor.hover.above": False,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "workbench.colorTheme": "Default Dark Modern",
}


def main(vsix: Path) -> None:
    screen = {"viewport": {"width": 1400, "height": 760}, "device_scale_factor": 1.5}
    with (
        tempfile.TemporaryDirectory() as scratch,
        vscode(Path(scratch, "home"), vsix, SETTINGS, **screen) as editor,
    ):
        workspace = example("java", Path(scratch, "java"))
        editor.open(workspace, f"{workspace / CASES}:23:24")
        editor.command("View: Close Primary Side Bar")
        editor.lens("~3 B/call (estimate)").click()
        expect(editor.viewer.locator("body[data-state=ready] .node.finding").first).to_be_visible()
        editor.lens("clean").hover()
        editor.page.mouse.wheel(0, 60)
        editor.command("Show or Focus Hover")
        editor.page.mouse.move(0, 0)
        expect(editor.hover).to_contain_text("Show graph")
        editor.page.screenshot(path=PICTURE, animations="disabled")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist" / "irlsp.vsix")
