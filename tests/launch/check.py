"""Runs `irlsp` as a user would."""

import json
import os
import subprocess
import sys

IRLSP = [sys.executable, "-m", "irlsp"]


def irlsp(folder, *arguments, env=None, **options):
    command = [*IRLSP, *map(str, arguments)]
    environment = {**os.environ, **(env or {})}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", **options
    )


def runs(folder):
    return sorted(path for path in (folder / ".irlsp" / "dumps").iterdir() if path.is_dir())


def findings(folder, *arguments):
    done = irlsp(folder, "report", "--format", "json", *arguments, check=True)
    return json.loads(done.stdout)["findings"]


def warnings(found):
    return {(each["rule"], each["path"], each["line"]) for each in found if each["severity"] == "warning"}
