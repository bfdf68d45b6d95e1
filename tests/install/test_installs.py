"""Each installer, from each kind of source, with no Node, and the result at work outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.parse import urldefrag

import pytest

from irlsp.formats.readers import LARGE_BYTES
from tests.command import IRLSP
from tests.files import example
from tests.paths import ROOT
from tests.server.editor import VS_CODE, Editor, file_of
from tests.server.workspaces import CASES, ESCAPES, warnings
from tests.tools import program

pytestmark = pytest.mark.live

# All that a user's PATH is taken to hold: no Node, and a C compiler only where a test says so.
BASICS = ("basename", "git", "sed", "sh", "uname")
LOG = "window/logMessage"
COMPILER = ("cc", "gcc", "as", "ld")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def project_files():
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def sources(distributions, tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    for name in project_files():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repository / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "The working tree"]):
        run("git", *words, cwd=repository)
    (pure,) = distributions.glob("*-none-any.whl")
    (compiled,) = distributions.glob("*-cp3*.whl")
    (sdist,) = distributions.glob("*.tar.gz")
    return {"pure wheel": pure, "wheel": compiled, "sdist": sdist, "git": f"git+{repository.as_uri()}"}


def users_environment(home, programs):
    (home / "bin").mkdir()
    for name in programs:
        (home / "bin" / name).symlink_to(program(name))
    inherited = {name: value for name, value in os.environ.items() if name not in ("CC", "IRLSP_PURE_PYTHON")}
    return inherited | {
        "PATH": str(home / "bin"),
        "CFLAGS": "-O0 -g0",  # Quicker. The wheel is built with the usual flags.
        "PIPX_HOME": str(home / "pipx"),
        "PIPX_BIN_DIR": str(home / "bin"),
        "PIPX_MAN_DIR": str(home / "man"),
        "UV_CACHE_DIR": str(home / "uv-cache"),  # Or another test's build of the sdist is taken.
        "UV_TOOL_DIR": str(home / "uv"),
        "UV_TOOL_BIN_DIR": str(home / "bin"),
        "IRLSP_CACHE_DIR": str(home / "cache"),
    }


def pip(source, home, **options):
    run(sys.executable, "-m", "venv", home / "venv")
    run(home / "venv" / "bin" / "pip", "install", source, **options)
    return home / "venv" / "bin" / "irlsp"


def pipx(source, home, **options):
    run(sys.executable, "-m", "pipx", "install", source, **options)
    return home / "bin" / "irlsp"


def uv(source, home, *more, **options):
    run(sys.executable, "-m", "uv", "tool", "install", "--python", sys.executable, *more, source, **options)
    return home / "bin" / "irlsp"


def uv_with_oldest_libraries(source, home, **options):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (home / "oldest.txt").write_text("\n".join(declared).replace(">=", "=="))
    return uv(source, home, "--constraints", home / "oldest.txt", **options)


def findings(irlsp, workspace, **options):
    return json.loads(run(*irlsp, "report", "--format", "json", cwd=workspace, **options))["findings"]


@pytest.mark.parametrize(
    ("install", "source", "has_compiler", "readers"),
    [
        (pip, "wheel", False, "compiled"),
        (pip, "git", True, "compiled"),
        (pipx, "sdist", False, "pure Python"),
        (uv, "git", False, "pure Python"),
        (uv_with_oldest_libraries, "pure wheel", False, "pure Python"),
    ],
)
def test_install(install, source, has_compiler, readers, sources, tmp_path):
    env = users_environment(tmp_path, BASICS + COMPILER * has_compiler)
    workspace = example("java", tmp_path / "workspace")
    irlsp = install(sources[source], tmp_path, env=env, cwd=workspace)

    assert f"({readers} readers)" in run(irlsp, "--version", env=env)
    assert list(tmp_path.rglob("site-packages/irlsp/launch/irlsp-instrument.jar"))
    found = findings([irlsp], workspace, env=env)
    assert ESCAPES in {(finding["rule"], finding["line"]) for finding in found}
    assert found == findings(IRLSP, workspace)

    (dump,) = workspace.glob("graal_dumps/*Cases.escapes(*")
    run(irlsp, "graph", dump, "-o", "graph.html", env=env, cwd=workspace)
    assert "Point" in (workspace / "graph.html").read_text(encoding="utf-8")

    with Editor(workspace, command=[irlsp, "serve"], env=env, capabilities=VS_CODE) as editor:
        editor.until(lambda: ESCAPES in warnings(editor))
        manual = file_of(urldefrag(editor.shown(CASES)[0]["codeDescription"]["href"]).url)
        assert "<h2>allocation</h2>" in manual.read_text(encoding="utf-8")
        assert "<script" in editor.request("irlsp/viewerPage", {"nonce": "abc"})
        if source == "pure wheel":
            (workspace / "graal_dumps" / "large.bgv").write_bytes(dump.read_bytes().ljust(LARGE_BYTES, b"\0"))
            editor.until(lambda: any("without a C compiler" in each for each in editor.messages(LOG)))
    assert "Traceback" not in editor.log


def test_the_wheel_holds_the_package_and_nothing_else(sources):
    with zipfile.ZipFile(sources["pure wheel"]) as wheel:
        carried = {name for name in wheel.namelist() if ".dist-info/" not in name}
    package = {name for name in project_files() if name.startswith("irlsp/") and not name.endswith(".pxd")}
    manual = {"irlsp/docs/ci.md", "irlsp/docs/rules.md"}
    assert {name for name in carried if Path(name).suffix != ".pxd"} == package | manual
