"""A small editor that drives the real server over stdio.

It shares no code with the server's LSP library, and takes any byte outside a message for an error.
"""

import itertools
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import psutil

from tests.command import IRLSP, findings

PATIENCE = 120
SERVE = [*IRLSP, "serve", "--stdio"]
CAPABILITIES = {
    "workspace": {
        "configuration": True,
        "didChangeConfiguration": {"dynamicRegistration": True},
        "codeLens": {"refreshSupport": True},
        "inlayHint": {"refreshSupport": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]}},
}
VS_CODE = {"experimental": {"irlspViewer": True, "irlspRun": True}}


class RequestError(Exception):
    pass


class Editor:
    def __init__(
        self, root, options=None, capabilities=None, section=None, env=None, command=SERVE, pid=None
    ):
        self.root = Path(root)
        self.section = section
        self.heard = []
        """Every notification and request from the server, as (time, method, params)."""
        self.diagnostics = {}
        self.status = {}
        self._responses = {}
        self._ids = itertools.count(1)
        self._news = threading.Condition()
        self._writing = threading.Lock()
        self._ended = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, **(env or {})},
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        hello = {
            "processId": pid or os.getpid(),
            "rootUri": self.root.as_uri(),
            "capabilities": {**CAPABILITIES, **(capabilities or {})},
            "initializationOptions": options,
        }
        self.capabilities = self.request("initialize", hello)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.quit()

    def quit(self):
        try:
            if self.process.poll() is None:
                self.request("shutdown")
                self.notify("exit")
                assert self.process.wait(PATIENCE) == 0, self.log
        finally:
            self.process.kill()
        return self.log

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    @property
    def processes(self):
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_bytes(self, body):
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def request(self, method, params=None):
        id_ = next(self._ids)
        self.send(id=id_, method=method, params=params)
        self.until(lambda: id_ in self._responses)
        response = self._responses.pop(id_)
        if "error" in response:
            raise RequestError(response["error"])
        return response["result"]

    def until(self, condition, patience=PATIENCE):
        """Returns the condition's value, once it is true."""
        deadline = time.monotonic() + patience
        with self._news:
            while not (value := condition()):
                assert not self._ended, f"{self._ended}\n{self.log}"
                assert time.monotonic() < deadline, f"waited in vain: {self.status}\n{self.log}"
                self._news.wait(0.05)
        return value

    def indexed(self, dumps=None, patience=PATIENCE):
        """Waits until the server has shown all that it found, or that many dumps."""
        self.until(
            lambda: self.status.get("indexing") is False and dumps in (None, self.status["dumps"]), patience
        )
        return self

    def params_of(self, method):
        return [params for _, each, params in self.heard if each == method]

    def messages(self, method="window/showMessage"):
        return [params["message"] for params in self.params_of(method)]

    def shown(self, name, severity=None):
        found = self.diagnostics.get(self.root / name, [])
        return [each for each in found if severity in (None, each["severity"])]

    def open(self, name, text=None):
        text = (self.root / name).read_bytes().decode() if text is None else text
        document = {
            **self.document(name),
            "languageId": "plaintext",
            "version": next(self._ids),
            "text": text,
        }
        self.notify("textDocument/didOpen", {"textDocument": document})
        return text

    def edit(self, name, text):
        document = {**self.document(name), "version": next(self._ids)}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def close(self, name):
        self.notify("textDocument/didClose", {"textDocument": self.document(name)})

    def document(self, name):
        return {"uri": (self.root / name).as_uri()}

    def ask(self, what, name, **params):
        return self.request(f"textDocument/{what}", {"textDocument": self.document(name), **params})

    def hover(self, name, position):
        found = self.ask("hover", name, position=position)
        return found["contents"]["value"] if found else ""

    def full_hover(self, name, position):
        """Of a finding, once its graph has been read."""
        return self.until(lambda: "- `#" in (hover := self.hover(name, position)) and hover)

    def _listen(self):
        try:
            while header := self.process.stdout.readline():
                length = re.fullmatch(rb"Content-Length: (\d+)\r\n", header)
                assert length, f"not protocol: {header!r}"
                while (header := self.process.stdout.readline()) != b"\r\n":
                    assert header.startswith(b"Content-Type: "), f"not protocol: {header!r}"
                self._hear(json.loads(self.process.stdout.read(int(length[1]))))
            self._ended = "the server ended"
        except (AssertionError, OSError, ValueError) as error:
            self._ended = repr(error)

    def _hear(self, message):
        method, params = message.get("method"), message.get("params")
        if method and "id" in message:
            answers = {"workspace/configuration": [self.section], "window/showDocument": {"success": True}}
            self.send(id=message["id"], result=answers.get(method))
        with self._news:
            if method is None:
                self._responses[message["id"]] = message
            else:
                self.heard.append((time.monotonic(), method, params))
            if method == "textDocument/publishDiagnostics":
                self.diagnostics[file_of(params["uri"])] = params["diagnostics"]
            elif method == "irlsp/status":
                self.status = params
            self._news.notify_all()


def until_ended(processes):
    """An orphan stays a zombie where nothing adopts it, as in a container."""
    deadline = time.monotonic() + PATIENCE
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, f"left running: {process.cmdline()}"
                time.sleep(0.05)


def file_of(uri):
    return Path(url2pathname(urlparse(uri).path))


def reported(root, env=None):
    """What a fresh `irlsp report` puts on a range of the user's files, as (path, rule, line, column)."""
    return {
        (finding["path"], finding["rule"], finding["line"], finding["column"])
        for finding in findings(root, env={**os.environ, **(env or {})})
        if finding["resolved"] and not finding.get("stale") and not finding.get("library")
    }
