"""Runs `irlsp` as a user would."""

import json
import subprocess
import sys

IRLSP = [sys.executable, "-m", "irlsp"]

# What is planted in the tiny language, in its program and in its interpreter.
TINY_GUEST = {
    ("boxing", "program.tiny", 8),
    ("indirect-call", "program.tiny", 16),
    ("frame-escape", "program.tiny", 20),
}
TINY_HOST = {
    ("boxing", "src/tiny/RememberNode.java", 17),
    ("indirect-call", "src/tiny/ApplyNode.java", 21),
    ("frame-escape", "src/tiny/CaptureNode.java", 18),
}


def irlsp(folder, *arguments, **options):
    command = [*IRLSP, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **options)


def runs(folder):
    return sorted(path for path in (folder / ".irlsp" / "dumps").iterdir() if path.is_dir())


def findings(folder, *arguments):
    done = irlsp(folder, "report", "--format", "json", *arguments, check=True)
    return json.loads(done.stdout)["findings"]


def warnings(found):
    return {(each["rule"], each["path"], each["line"]) for each in found if each["severity"] == "warning"}
