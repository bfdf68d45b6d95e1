"""The compiled readers and their source, run as plain Python, must agree."""

import shutil
import subprocess
import sys

import pytest

from tests.paths import DATA, EXAMPLES, ROOT

DIGEST = """
import hashlib, pathlib, sys
from irlsp.cli import main
from irlsp.compilers import open_dump

main(["--version"])
for folder in sys.argv[1:]:
    for path in sorted(pathlib.Path(folder).glob("*.bgv.gz")):
        dump = open_dump(path)
        graphs = [dump.graph(unit.judged) for unit in dump.units if unit.judged is not None]
        print(hashlib.sha256(ascii((dump.units, dump.summarize(), graphs)).encode()).hexdigest())
"""
FOLDERS = [*sorted(EXAMPLES.glob("*/graal_dumps")), DATA / "broken/writer-failed"]


def digests(package_parent):
    command = [sys.executable, "-c", DIGEST, *FOLDERS]
    return subprocess.check_output(command, cwd=package_parent, text=True).splitlines()


def test_both_give_the_same_summaries_and_graphs(tmp_path):
    version, *compiled = digests(ROOT)
    if "compiled" not in version:
        pytest.skip("lacks the compiled readers, which need a C compiler at install time")
    shutil.copytree(ROOT / "irlsp", tmp_path / "irlsp", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    version, *pure = digests(tmp_path)
    assert "pure Python" in version
    assert len(pure) > 30
    assert pure == compiled
