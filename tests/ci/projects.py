"""Copies of the examples to write expectations in, and the commands run on them."""

import json
import shutil
import subprocess
import sys

from tests.paths import EXAMPLES

CASES = "src/demo/Cases.java"


def copy_example(name, folder):
    shutil.copytree(EXAMPLES / name, folder, dirs_exist_ok=True)
    return folder


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def expect(root, method, expectation, file=CASES):
    """On the method's first line, so that no line moves."""
    lines = (root / file).read_text(encoding="utf-8").split("\n")
    at = next(at for at, line in enumerate(lines) if "static" in line and f" {method}(" in line)
    lines[at] += f" // irlsp: expect {expectation}"
    (root / file).write_text("\n".join(lines), encoding="utf-8")


def irlsp(root, *arguments):
    command = [sys.executable, "-m", "irlsp", *map(str, arguments)]
    done = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done


def irlsp_json(root, *arguments):
    done = irlsp(root, *arguments, "--format", "json")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)
