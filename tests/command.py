"""Runs `irlsp` as a user would."""

import json
import subprocess
import sys

IRLSP = [sys.executable, "-m", "irlsp"]


def irlsp(folder, *arguments, **options):
    command = [*IRLSP, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def irlsp_json(folder, *arguments, **options):
    """The exit status, and what was printed."""
    done = irlsp(folder, *arguments, "--format", "json", **options)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def findings(folder, *arguments, **options):
    status, report = irlsp_json(folder, "report", *arguments, **options)
    assert status == 0
    return report["findings"]
