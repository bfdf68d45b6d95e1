"""The viewer's page in real Chromium: a saved one, or one that a real server answers as in a webview."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests import tools
from tests.server.editor import PATIENCE, RequestError
from tests.vscode.editor import OFFLINE

WEBVIEW_API = """
window.acquireVsCodeApi = () => ({
  getState: () => JSON.parse(sessionStorage.state ?? "null") ?? undefined,
  setState: (state) => (sessionStorage.state = JSON.stringify(state)),
  postMessage: async (message) => {
    const reply = await window.toHost(message);
    if (reply) window.postMessage(reply, "*");
  },
});
"""


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tools.chromium(), args=OFFLINE)


class Tab:
    def __init__(self, browser, **options):
        self.page = browser.new_page(**{"viewport": {"width": 1200, "height": 800}} | options)
        self.page.set_default_timeout(PATIENCE * 1000)
        self.complaints = []
        """Script errors, policy violations, and anything fetched from elsewhere."""
        self.sent = []
        self.answering = True
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("request", lambda made: made.is_navigation_request() or self.complaints.append(made.url))

    def __call__(self, selector, **filters):
        return self.page.locator(selector, **filters)

    def open_saved(self, file):
        self.page.goto(file.as_uri())
        return self.settled()

    def open_served(self, editor, target, folder, view=None):
        def host(message):
            self.sent.append(message)
            if message["type"] == "ready":
                shown = (message.get("state") or {}).get("target", target)
                return shown and {"type": "show", "target": shown}
            if message["type"] != "request" or not self.answering:
                return None
            try:
                answer = {"result": editor.request("irlsp/view", message["params"])}
            except RequestError as error:
                answer = {"error": str(error)}
            return {"type": "response", "id": message["id"], **answer}

        self.page.expose_function("toHost", host)
        self.page.add_init_script(WEBVIEW_API)
        file = folder / "webview.html"
        file.write_text(
            editor.request("irlsp/viewerPage", {"nonce": "abc123", "view": view}), encoding="utf-8"
        )
        self.page.goto(file.as_uri())
        return self.settled() if target else self

    def tell(self, **message):
        self.page.evaluate("message => window.postMessage(message, '*')", message)

    def settled(self):
        expect(self("body")).not_to_have_attribute("data-state", "busy")
        return self

    def press(self, key):
        self.page.keyboard.press(key)
        return self.settled()

    def node(self, text):
        return self("#picture .node").filter(has_text=text).first

    def heard(self, kind):
        """The last message of this type that the page sent its host, once there is one."""
        for _ in range(PATIENCE * 20):
            if found := [message for message in self.sent if message["type"] == kind]:
                return found[-1]
            self.page.wait_for_timeout(50)
        raise AssertionError(f"no {kind} was sent")
