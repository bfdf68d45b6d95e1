"""Drives real VS Code (code-server in Chromium) as a user does."""

import json
import os
import re
import subprocess
import sysconfig
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect, sync_playwright

from tests import tools
from tests.waiting import PATIENCE_SECONDS, wait_until

INSTALLED = Path(sysconfig.get_path("scripts"), "irlsp")
QUIET = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "extensions.ignoreRecommendations": True,
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "terminal.integrated.gpuAcceleration": "off",
    "terminal.integrated.stickyScroll.enabled": False,
    "workbench.hover.delay": 3_600_000,  # A tooltip would cover what is clicked next.
    "workbench.quickOpen.closeOnFocusLost": False,  # An editor that loads late takes the focus.
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIRST_WAIT_SECONDS = 15

# A browser now and then loses a gesture. A wrong result is an AssertionError, and gets no second try.
drives_vscode = [pytest.mark.live, pytest.mark.flaky(reruns=1, only_rerun="TimeoutError")]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class Editor:
    def __init__(self, page, address):
        self.page = page
        self.address = address
        self._box = page.locator(".quick-input-widget")
        self._status_bar = page.locator(".monaco-workbench .statusbar")
        self.status = page.locator('[id="irlsp.irlsp.status"]')
        self.notifications = page.locator(".notifications-toasts")
        self.terminal = page.locator(".terminal-wrapper.active .xterm")
        self.hover = page.locator(".monaco-hover:not(.workbench-hover):visible")
        self.warnings = page.locator(".squiggly-warning")
        self.viewer = page.frame_locator("iframe.webview.ready:visible").frame_locator("#active-frame")

    def open(self, workspace, file=None):
        """Loads a folder, a `.code-workspace` file or an empty window. `file` may end in `:line:column`."""
        query = (
            {"ew": "true"}
            if workspace is None
            else {"folder" if workspace.is_dir() else "workspace": workspace}
        )
        if file:
            uri = f"vscode-remote://{urlsplit(self.address).netloc}{quote(str(file), safe='/:')}"
            query["payload"] = json.dumps([["gotoLineMode", "true"], ["openFile", uri]])
        self.page.goto(f"{self.address}?{urlencode(query)}")
        self._status_bar.wait_for()
        if "workspace" in query:
            # In a browser, VS Code starts from its cached copy of a workspace file, at first none, and can
            # miss the arrival of the real one. It caches that all the same.
            folder = self.page.locator(".explorer-folders-view .monaco-list-row").first
            if not _appears(folder, _FIRST_WAIT_SECONDS):
                repeat(self.page.reload, until=folder)

    def reload(self):
        """VS Code restores no editors while the address names a file to open."""
        self.page.evaluate("history.replaceState(null, '', location.href.replace(/&payload=[^&]*/, ''))")
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")

    def command(self, title):
        self._search(f">{title}", title)

    def full_hover(self):
        """Of the finding at the cursor. A hover that comes before its graph was read has no nodes."""

        def has_nodes():
            self.page.keyboard.press("Escape")
            expect(self.hover).to_have_count(0)
            self.command("Show or Focus Hover")
            expect(self.hover).to_contain_text("Show graph")
            return "never null" in self.hover.inner_text()

        wait_until(has_nodes)
        return self.hover

    def go_to_file(self, file):
        self._search(str(file), file.name)

    def move_cursor(self, line, column):
        self.page.locator(".view-lines").first.click()
        self._search(f":{line}:{column}", f"line {line}")

    def _search(self, typed, wanted):
        """While a window starts, its search box can lose what was typed."""

        def type_it():
            if self._box.is_visible():
                self._box.locator("input:visible").last.press("Escape")
            self.page.locator(".command-center-center").click()
            self._box.locator("input:visible").last.fill(typed)

        repeat(type_it, until=self._choice(wanted))
        self.pick(wanted)

    def pick(self, text):
        self._choice(text).click()

    def _choice(self, text):
        return self._box.locator(".monaco-list-row", has_text=text).first

    def open_viewer(self, lens):
        """VS Code drops a click on a lens that it is just replacing, as it does soon after a start."""
        repeat(lens.click, until=self.page.get_by_role("tab", name=re.compile("irlsp (Graph|Assembly)")))

    def answer(self, prompt, text):
        expect(self._box).to_contain_text(prompt)
        self._box.locator("input:visible").last.fill(text)
        self.page.keyboard.press("Enter")

    def finish_task(self):
        expect(self.terminal).to_contain_text("Terminal will be reused")
        self.terminal.click()
        self.page.keyboard.press("Enter")
        expect(self.terminal).to_be_hidden()

    def code(self, text):
        """The first token that reads `text`, among the lines on the screen."""
        return self.page.locator(".view-line").get_by_text(text).first

    def selection(self, tab):
        """The status bar's words for the selection, which it has only for the editor with the focus."""
        self.page.locator(".selected-text").first.wait_for()
        self.page.get_by_role("tab", name=tab).click()
        return self.page.locator('[id="status.editor.selection"]')

    def lens(self, text):
        return self.page.locator(".codelens-decoration a", has_text=text).first

    def row(self, text):
        return self.page.locator(".sidebar .monaco-list-row", has_text=text).first


def repeat(gesture, until):
    """Does as a user would whose click or keys were lost, and waits longer each time."""
    waits = count(_FIRST_WAIT_SECONDS, _FIRST_WAIT_SECONDS)

    def works():
        gesture()
        return _appears(until, next(waits))

    wait_until(works)


def _appears(locator, seconds):
    try:
        locator.wait_for(timeout=seconds * 1000)
    except PlaywrightTimeoutError:
        return False
    return True


@contextmanager
def vscode(home, vsix, settings, *, trusting=True, env=None, **page_options):
    """An editor with only this extension, which keeps all its state in `home`."""
    for scope, chosen in (("User", QUIET), ("Machine", settings)):
        (home / scope).mkdir(parents=True)
        (home / scope / "settings.json").write_text(json.dumps(chosen))
    (home / "config.yaml").write_text("auth: none\n")
    command = [*tools.code_server(), "--config", home / "config.yaml", "--user-data-dir", home]
    command += ["--extensions-dir", home / "extensions"]
    # With a login shell to ask, VS Code would take PATH from this machine's profile.
    apart = {"EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(home), "SHELL": str(tools.program("false"))}
    env = os.environ | apart | (env or {})
    subprocess.run([*command, "--install-extension", vsix], env=env, check=True, capture_output=True)

    command += [
        "--bind-addr",
        "127.0.0.1:0",
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-proxy",
    ]
    command += ["--disable-workspace-trust"] if trusting else []
    log = home / "server.log"
    with log.open("wb") as output:
        server = psutil.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        address = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text()))[0]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=tools.chromium(), args=OFFLINE)
            page = browser.new_page(**{"viewport": {"width": 1500, "height": 900}} | page_options)
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            yield Editor(page, address)
    finally:
        _end(server)


def _end(server):
    for process in [*server.children(recursive=True), server]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    server.wait()
